/* TRISC1: what all of its operations share. */
#ifndef CRADLE_LLK_MATH_H
#define CRADLE_LLK_MATH_H

#include "llk/dst.h"
#include "llk/words.h"

#include LLK_CHIP_FILE(units.h)

/* Sets up the SFPU for one kernel: constants, lane state and address modifiers 1 to 3. */
typedef void sfpu_setup(void);

/* An op's kernel for one format. It may have a parameter: see sfpu_call. */
typedef void sfpu_rows(void);

struct math {
    sfpu_setup *setup;     /* the last to have run */
    sfpu_rows *rows[2];    /* its kernel for the first tile of a half, and for the others */
    unsigned row;          /* the first of the tile that an op is working on */
    unsigned srca_format;  /* enum data_format */
    unsigned calculates;   /* the matrix unit is set up for arithmetic, not for copies */
    unsigned scratch_used; /* the packers may be reading the other half's scratch */
    unsigned kept_row;     /* where in each half's scratch llk/statistics.h keeps its state, or 0 */
};

BEGIN_C_LINKAGE

extern struct math math;

void math_start(void);

/* After Dst's format has changed. */
void math_follow_format(void);

/* Begins every set-up for another source, as unpack_change_source does. */
void math_change_source(cradle_dtype format, bool for_sfpu);

void math_set_up(sfpu_setup *setup);

END_C_LINKAGE

/* Dst addresses then count from `row`, plus the Dst counter. */
INLINE void math_set_offset(uint32_t row)
{
    tensix_push(ISA(SETC16, .cfg_index = CFG_WORD(THREAD_DEST_OFFSET)) + row);
}

/* copy_tile and the ops count on finding them so, and all that may come between leaves them so. */
INLINE void math_zero_counters(void)
{
    TENSIX(SETRWC, .dst = 1, .srca = 1);
}

INLINE void math_seek_row(uint32_t row)
{
    math_set_offset(row);
    math_zero_counters();
}

INLINE void math_seek(uint32_t tile)
{
    math_seek_row(dst_row(tile));
}

/* What an address modifier does to the Src counters, as bits of their word, and to Dst's. */
INLINE void math_set_modifier(uint32_t modifier, uint32_t src_bits, uint32_t dst_rows)
{
    thread_config_write(THREAD_SRC_MOD(THREAD_MOD_SRCA_INCR, modifier), src_bits);
    thread_config_write(CFG_NTH(THREAD_MOD_DEST_INCR, modifier),
                        CFG_BITS(THREAD_MOD_DEST_INCR, dst_rows));
}

INLINE void math_await_half(void)
{
    semaphore_wait(SEMAPHORE_COMMITTED, BLOCK_FPU | BLOCK_SFPU, UNTIL_BELOW_MAX);
}

INLINE void math_hand_over_half(void)
{
    signal_when(UNTIL_FPU_IDLE | UNTIL_SFPU_IDLE, SEMAPHORE_COMMITTED);
}

/* The packers are to read this half's scratch. The next op's setup waits for them if it must. */
INLINE void math_lend_scratch(void)
{
    math.scratch_used = true;
    math.setup = NULL;
}

/* For all that overwrites scratch. */
INLINE void math_use_scratch(void)
{
    math.kept_row = 0;
}

/* The other side is unpack_finish_direct. */
INLINE void math_await_unpacked(void)
{
    await_signal(SEMAPHORE_UNPACKED, BLOCK_FPU | BLOCK_SFPU);
}

/* The other side is unpack_await_math. */
INLINE void math_signal_unpacker(void)
{
    signal_in_turn(UNTIL_FPU_IDLE | UNTIL_SFPU_IDLE, SEMAPHORE_MATH_DONE);
}

/* Returns once the packers have released every half. tensix_sync must follow the last commit. */
INLINE void math_await_packers(void)
{
    while (mmio_read(SEMAPHORE(SEMAPHORE_COMMITTED)))
        continue;
}

#endif
