/* TRISC2's part of llk/transfer.h. */
#include "llk/transfer.h"

#include "llk/pack/pack.h"

#if !PACK_MAKES_PLANES
#define pack_planes_init(pitch)       __builtin_unreachable()
#define pack_planes_to(address, rows) ((void)(rows))
#define pack_planes(tiles, rows)      __builtin_unreachable()
#endif

INLINE enum transfer_kind packed_as(const struct transfer *how)
{
    bool in_order = how->kind == TRANSFER_TILIZE && !TILIZE_INTERLEAVES;
    return in_order || transfer_goes_by_rows(how) ? TRANSFER_PAGES : how->kind;
}

void pack_transfer_init(const struct transfer *how)
{
    enum transfer_kind kind = packed_as(how);
    pack.ready_cb = CB_COUNT;
    if (kind == TRANSFER_PAGES || kind == TRANSFER_TILIZE)
        pack_tiles_init(how->to);
    else if (kind == TRANSFER_UNTILIZE)
        pack_band_init(how->to, how->pitch);
    else
        pack_planes_init(how->pitch);
}

INLINE void pack_batch(enum transfer_kind kind, const struct transfer *how,
                       const struct transfer_batch *batch)
{
    uint32_t to = batch->to, tiles = batch->tiles, left = batch->count, step = batch->to_step;
    uint32_t page_bytes = format_page_bytes(how->to), plane_rows = batch->plane_rows;
    for (; left; left--, to += step) {
        if (kind == TRANSFER_PLANES)
            pack_planes_to(to, plane_rows);
        for (uint32_t done = 0, count; done < tiles; done += count) {
            count = min_u32(tiles - done, how->half_tiles);
            pack_wait();
            if (kind == TRANSFER_PAGES)
                pack_tiles(dst.half, to + done * page_bytes, count);
            else if (kind == TRANSFER_TILIZE)
                pack_interleaved_tiles(to + done * page_bytes, count);
            else if (kind == TRANSFER_UNTILIZE)
                pack_band(to + done * (page_bytes / TILE_SIDE), how->pitch, count);
            else
                pack_planes(count, plane_rows);
            pack_release();
            dst_flip();
        }
    }
}

CODE_GROUP(transfers)
void pack_transfer(const struct transfer *how, const struct transfer_batch *batch)
{
    if (PACK_MAKES_PLANES && how->kind == TRANSFER_PLANES)
        pack_batch(TRANSFER_PLANES, how, batch);
    else if (packed_as(how) == TRANSFER_UNTILIZE)
        pack_batch(TRANSFER_UNTILIZE, how, batch);
    else if (TILIZE_INTERLEAVES && packed_as(how) == TRANSFER_TILIZE)
        pack_batch(TRANSFER_TILIZE, how, batch);
    else
        pack_batch(TRANSFER_PAGES, how, batch);
}
