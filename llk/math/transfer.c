/* TRISC1's part of llk/transfer.h. */
#include "llk/transfer.h"

#include "llk/math/tiles.h"

void math_transfer_init(const struct transfer *how)
{
    math_change_source(how->from, false);
    if (dst.format == FORMAT_FP32)
        math_lend_scratch();
}

CODE_GROUP(transfers)
void math_transfer(const struct transfer *how, const struct transfer_batch *batch)
{
    bool widens = how->from == FORMAT_FP16 && dst.format == FORMAT_FP32;
    bool narrows = dst_narrows_to(how->to);
    uint32_t tiles = batch->tiles;
    if (min_u32(tiles, how->half_tiles) > dst.tiles)
        math_use_scratch();
    for (uint32_t times = batch->count; times; times--) {
        for (uint32_t left = tiles, count; left; left -= count) {
            count = min_u32(left, how->half_tiles);
            math_await_half();
            if (dst.direct)
                math_await_unpacked();
            else
                math_move_tiles(0, count);
            if (UNLIKELY(widens))
                math_widen_fp16(tile_set(0, count));
            if (UNLIKELY(narrows))
                math_narrow(tile_set(0, count), how->to, 0);
            math_hand_over_half();
            dst_flip();
        }
    }
}
