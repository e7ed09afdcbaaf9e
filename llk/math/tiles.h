/*
 * TRISC1: tiles on their way into Dst and out of it. This RISC feeds the SFPU a word a cycle, so
 * what it does between two ops adds to their time, and beside a long op each jump also misses its
 * instruction cache. So the usual case of each call is a few instructions without a jump, and the
 * other two threads check the kernel's arguments.
 */
#ifndef CRADLE_LLK_MATH_TILES_H
#define CRADLE_LLK_MATH_TILES_H

#include "llk/math/convert.h"

enum { MOVE_ROWS = 8 };

BEGIN_C_LINKAGE

/* Sets up for the tiles of a buffer. */
RARE void math_select(uint32_t cb);

/* The general cases of math_copy and math_pack. */
void math_copy_any(uint32_t cb, uint32_t tile, uint32_t count);
RARE void math_copy_one(uint32_t cb, uint32_t tile);
RARE void math_narrow_for(uint32_t cb, uint32_t tile, uint32_t count);

END_C_LINKAGE

/* From SrcA, whose banks go back to the unpacker. */
INLINE void math_move_tiles(uint32_t tile, uint32_t count)
{
    for (uint32_t first = dst_row(tile); count; count--, first += DST_TILE_ROWS) {
        math_seek_row(first);
#pragma GCC unroll 8
        for (uint32_t row = 0; row < DST_TILE_ROWS; row += MOVE_ROWS)
            TENSIX(MOVA2D, .src_row = row, .move8_rows = 1, .dst_row = row);
        TENSIX(SETRWC, .flip_srca = 1);
    }
}

INLINE void math_prepare_for(uint32_t cb)
{
    if (UNLIKELY(!has_buffer(dst.sources, cb)))
        math_select(cb);
}

/* What is stored after a call the compiler knows, and need not load for the next tile or op. */
INLINE void math_copy(uint32_t cb, uint32_t tile, uint32_t count)
{
    unsigned set = tile_set(tile, count), marks = dst.marks, half = dst.half;
    if (!__builtin_constant_p(count) || count != 1) {
        math_copy_any(cb, tile, count);
    } else if (!has_buffer(dst.quick_sources, cb) || marks & set << MARK_WRITTEN) {
        math_copy_one(cb, tile);
        dst.half = half;
    } else {
        math_set_offset(dst_row(tile));
        TENSIX(MOP, .nested = 1);
    }
    dst.marks = marks | set << MARK_WRITTEN | set << MARK_FRESH;
}

INLINE void math_commit(void)
{
    if (math_fresh_tiles() && dst.for_sfpu)
        math_make_packable();
    dst.marks = 0;
    math_hand_over_half();
}

INLINE void math_pack(uint32_t cb, uint32_t tile, uint32_t count)
{
    if (has_buffer(dst.narrow_targets, cb))
        math_narrow_for(cb, tile, count);
}

#endif
