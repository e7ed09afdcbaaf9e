/* TRISC1: moves tiles from SrcA to Dst, and leaves them there as the packers need them. */
#ifndef CRADLE_LLK_MATH_H
#define CRADLE_LLK_MATH_H

#include "llk/dst.h"

/* Sets up the SFPU for one kernel: constants, lane state and address modifiers 1 to 3. */
typedef void sfpu_setup(void);

struct math {
    sfpu_setup *setup;  /* the last to have run */
    uint32_t row;       /* of the tile that is being worked on */
    uint32_t loadable;  /* the tiles that are in the form that SFPU kernels load */
    uint32_t copy_mask; /* all ones if a copy gives that form */
};

#ifdef __cplusplus
extern "C" {
#endif

extern struct math math;

void math_init(void);
void math_select(uint32_t cb);
void math_await_unpacker(bool reused);
void math_configure_mop(uint32_t tiles);
void math_set_up(sfpu_setup *setup);

/* From llk/convert.c. */
void math_widen_fp16(uint32_t tiles);
void math_make_loadable(uint32_t tiles);
void math_make_packable(void);

#ifdef __cplusplus
}
#endif

/* Dst addresses then count from `row`. */
INLINE void math_seek_row(uint32_t row)
{
    math.row = row;
    /* An addition, since the encoder would mask the row again at every tile. */
    tensix_push(ISA(SETC16, .cfg_index = CFG_WORD(THREAD_DEST_OFFSET)) + row);
    TENSIX(SETRWC, .dst = 1, .srca = 1);
}

INLINE void math_seek(uint32_t tile)
{
    math_seek_row(dst_row(tile));
}

INLINE void math_await_half(void)
{
    semaphore_wait(SEMAPHORE_COMMITTED, BLOCK_FPU | BLOCK_SFPU, UNTIL_BELOW_MAX);
}

INLINE void math_hand_over_half(void)
{
    tensix_stall(BLOCK_SYNC, UNTIL_FPU_IDLE | UNTIL_SFPU_IDLE);
    semaphore_post(SEMAPHORE_COMMITTED);
}

INLINE void math_await_unpacked(void)
{
    semaphore_wait(SEMAPHORE_UNPACKED, BLOCK_FPU | BLOCK_SFPU, UNTIL_NOT_ZERO);
    semaphore_get(SEMAPHORE_UNPACKED);
}

INLINE void math_acquire(void)
{
    math_await_half();
    math.loadable = 0;
}

enum { MOVE_ROWS = 8 };

/* From SrcA to the Dst address `first_row`. SrcA's bank goes back to the unpacker. */
INLINE void math_move_tile(uint32_t first_row)
{
#pragma GCC unroll 8
    for (uint32_t row = 0; row < TILE_ROWS; row += MOVE_ROWS)
        TENSIX(MOVA2D, .src_row = row, .move8_rows = 1, .dst_row = first_row + row);
    TENSIX(SETRWC, .flip_srca = 1);
}

/*
 * The same for the number of tiles that math_configure_mop was given, from address 0 on. It takes
 * a few cycles more but two words of code, which is the better buy beside a kernel that fills the
 * instruction cache.
 */
INLINE void math_move_by_mop(void)
{
    TENSIX(MOP, .nested = 1);
    TENSIX(SETRWC, .dst = 1);
}

INLINE void math_move_tiles(uint32_t tile, uint32_t count)
{
    for (uint32_t row = dst_row(tile); count; count--, row += TILE_ROWS) {
        math_seek_row(row);
        math_move_tile(0);
    }
}

INLINE void math_copy_tiles(uint32_t tile, uint32_t count, uint32_t set, bool reused)
{
    math.loadable = (math.loadable & ~set) | (math.copy_mask & set);
    if (UNLIKELY(dst.source_format == FORMAT_FP32)) {
        math_await_unpacker(reused);
        return;
    }
    math_move_tiles(tile, count);
    if (UNLIKELY(dst.source_format == FORMAT_FP16 && dst.format == FORMAT_FP32))
        math_widen_fp16(set);
}

INLINE void math_commit(void)
{
    if (UNLIKELY(dst.format == FORMAT_BF16 ? math.loadable : dst_narrows()))
        math_make_packable();
    math_hand_over_half();
}

#endif
