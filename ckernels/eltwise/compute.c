/* Applies an op to a run of pages. */
#include "ckernels/eltwise/args.h"
#include "ckernels/eltwise/op.h"

/* Without an op a tile takes some 50 cycles, so the waits are shared by as many as can be. */
INLINE void copy_pages(uint32_t first, uint32_t count)
{
    tile_regs_acquire();
    copy_block(0, first, 0, count);
    tile_regs_commit();
    tile_regs_wait();
    pack_block(0, ELTWISE_OUT, count);
    tile_regs_release();
}

/*
 * An op's operands lie side by side in Dst, and its results replace the first. Each page takes a
 * half of Dst, so that the unpacker can fetch the next meanwhile.
 */
INLINE void compute_page(uint32_t page, __attribute__((unused)) const uint32_t *words)
{
    tile_regs_acquire();
    if (ARITY > 2)
        tile_regs_extend();
#pragma GCC unroll 4
    for (uint32_t input = 0; input < ARITY; input++)
        copy_tile(input, page, input);
    OP_TILE(0, words);
    tile_regs_commit();
    tile_regs_wait();
    for (uint32_t result = 0; result < RESULTS; result++)
        pack_tile(result, ELTWISE_OUT + result);
    tile_regs_release();
}

void kernel_main(void)
{
    const struct eltwise_args *args = get_args();
    uint32_t words[ELTWISE_MAX_WORDS];

#pragma GCC unroll 8
    for (uint32_t i = 0; i < ELTWISE_MAX_WORDS; i++)
        words[i] = args->words[i];
    init_sfpu(0, ELTWISE_OUT);
    OF(OP, _tile_init)();
    copy_tile_init(0);
    uint32_t half = !SHAPE ? dst_tiles() : 1, block = args->block;
    for (uint32_t left = args->pages, count; left; left -= count) {
        count = min_u32(left, block);
        for (uint32_t input = 0; input < ARITY; input++)
            cb_wait_front(input, count);
        for (uint32_t result = 0; result < RESULTS; result++)
            cb_reserve_back(ELTWISE_OUT + result, count);
            /* After a long op each jump misses TRISC1's instruction cache. */
#pragma GCC unroll 8
        for (uint32_t first = 0; first < count; first += half) {
            if (SHAPE)
                compute_page(first, words);
            else
                copy_pages(first, min_u32(count - first, half));
        }
        for (uint32_t input = 0; input < ARITY; input++)
            cb_pop_front(input, count);
        for (uint32_t result = 0; result < RESULTS; result++)
            cb_push_back(ELTWISE_OUT + result, count);
    }
}
