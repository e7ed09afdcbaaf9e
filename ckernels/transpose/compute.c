/* Transposes each block: its tiles, and their order. The packers change the format. */
#include "llk/compute.h"

#include "ckernels/transpose/args.h"

/* `count` tiles, `step` pages apart, become a row of the result. */
INLINE void make_row(uint32_t page, uint32_t step, uint32_t count, bool transposes)
{
    for (uint32_t part; count; count -= part) {
        part = min_u32(count, dst_tiles());
        tile_regs_acquire();
        for (uint32_t tile = 0; tile < part; tile++, page += step) {
            if (transposes)
                transpose_wh_tile(CB_IN, page, tile);
            else
                copy_tile(CB_IN, page, tile);
        }
        tile_regs_commit();
        tile_regs_wait();
        pack_block(0, CB_OUT, part);
        tile_regs_release();
    }
}

void kernel_main(void)
{
    const struct transpose_args *args = get_args();
    if (!args->computes)
        return;
    uint32_t pages = args->height * args->width;
    init_sfpu(CB_IN, CB_OUT);
    if (args->transposes)
        transpose_wh_init_short(CB_IN);
    for (uint32_t index = args->first; index < args->end; index++) {
        struct block block = block_at(args, index);
        uint32_t down = tiles_for(block.rows), across = tiles_for(block.columns);
        cb_wait_front(CB_IN, pages);
        cb_reserve_back(CB_OUT, pages);
        if (!args->transposes)
            make_row(0, 1, down * across, false);
        for (uint32_t column = 0; args->transposes && column < across; column++)
            make_row(column, across, down, true);
        cb_pop_front(CB_IN, pages);
        cb_push_back(CB_OUT, pages);
    }
}
