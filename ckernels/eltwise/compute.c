/* Applies an op to a run of pages. */
#include "ckernels/eltwise/args.h"
#include "ckernels/eltwise/math_loop.h"

/* An op's operands lie side by side in Dst, and its result replaces the first. */
INLINE void compute_half(uint32_t first, uint32_t count, int32_t scalar)
{
    tile_regs_acquire();
    if (ARITY == 1)
        copy_block(0, first, 0, count);
    for (uint32_t page = 0; page < count; page++) {
        for (uint32_t input = 0; ARITY > 1 && input < ARITY; input++)
            copy_tile(input, first + page, ARITY * page + input);
        OP_TILE(ARITY * page, scalar);
    }
    tile_regs_commit();

    tile_regs_wait();
    if (ARITY == 1)
        pack_block(0, ELTWISE_OUT, count);
    for (uint32_t page = 0; ARITY > 1 && page < count; page++)
        pack_tile(ARITY * page, ELTWISE_OUT);
    tile_regs_release();
}

void kernel_main(void)
{
    const struct eltwise_args *args = get_args();
    int32_t scalar = args->scalar;

    init_sfpu(0, ELTWISE_OUT);
    OF(OP, _tile_init)();
#if COMPILE_FOR_MATH && SHAPE
    if (math_loop_for_one_format(args->pages, scalar))
        return;
#endif
    uint32_t half = dst_tiles() / ARITY, block = args->block;
    for (uint32_t left = args->pages, count; left; left -= count) {
        count = min_u32(left, block);
        for (uint32_t input = 0; input < ARITY; input++)
            cb_wait_front(input, count);
        cb_reserve_back(ELTWISE_OUT, count);
        for (uint32_t first = 0; first < count; first += half)
            compute_half(first, min_u32(count - first, half), scalar);
        for (uint32_t input = 0; input < ARITY; input++)
            cb_pop_front(input, count);
        cb_push_back(ELTWISE_OUT, count);
    }
}
