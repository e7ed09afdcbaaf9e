/* Sends each block's results to their tensors, and judges whether the bf16 path's can stand. */
#include "ckernels/maxpool/moves.h"

static void write_blocks(enum pool_path path)
{
    for (const uint32_t *list = (const uint32_t *)ARGS->scripts[path].writes; *list != MOVES_END;) {
        cb_wait_front(POOL_CB_OUT, 1);
        list = move_page(list);
        noc_async_writes_flushed();
        cb_pop_front(POOL_CB_OUT, 1);
    }
}

/* A bf16 whose exponent has its top two bits set is 2^65 or more. */
static enum verdict judge(void)
{
    enum { ROW_PAIRS = FACE_SIDE / 2, TOP_EXPONENT_BITS = 0x40004000 };
    const uint32_t(*rows)[ROW_PAIRS] = (const void *)ARGS->watch;
    uint32_t both = 0;
    cb_wait_front(POOL_CB_WATCH, 1);
    for (uint32_t ring = 0; ring < QUAD; ring++, rows += WATCH_RING_ROWS) {
#pragma GCC unroll 8
        for (uint32_t pair = 0; pair < ROW_PAIRS; pair++) {
            uint32_t sums = rows[WATCH_SUM_ROW][pair], maxima = rows[WATCH_MAX_ROW][pair];
            both |= (sums & sums << 1) | (maxima & maxima << 1);
        }
    }
    return both & TOP_EXPONENT_BITS ? VERDICT_REDO : VERDICT_SOUND;
}

void kernel_main(void)
{
    write_blocks(ARGS->first_path);
    if (ARGS->first_path != PATH_BF16)
        return;
    enum verdict verdict = judge();
    if (verdict == VERDICT_REDO)
        noc_async_write_barrier();
    mmio_write(VERDICT, verdict);
    if (verdict == VERDICT_REDO)
        write_blocks(PATH_FP32);
}
