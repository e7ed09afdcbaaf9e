/* Transposes each block: its tiles, and their order. The packers change the format. */
#include "llk/compute.h"

#include "ckernels/transpose/args.h"

/* `count` tiles, `step` pages apart, fill the next pages. */
INLINE void copy_tiles(uint32_t from, uint32_t to, uint32_t page, uint32_t step, uint32_t count,
                       bool transposes)
{
    for (uint32_t part; count; count -= part) {
        part = min_u32(count, dst_tiles());
        tile_regs_acquire();
        for (uint32_t tile = 0; tile < part; tile++, page += step) {
            if (transposes)
                transpose_wh_tile(from, page, tile);
            else
                copy_tile(from, page, tile);
        }
        tile_regs_commit();
        tile_regs_wait();
        pack_block(0, to, part);
        tile_regs_release();
    }
}

enum stage { COPY, TILIZE, UNTILIZE, TRANSPOSE };

/* Takes a block of `down` bands from one buffer to another, in each of which it has `pages`. */
static void run_stage(enum stage stage, uint32_t from, uint32_t to, uint32_t down, uint32_t across,
                      uint32_t pages)
{
    uint32_t left = pages;
    cb_wait_front(from, pages);
    cb_reserve_back(to, pages);
    if (stage == COPY) {
        copy_tiles(from, to, 0, 1, down * across, false);
    } else if (stage == TRANSPOSE) {
        transpose_wh_init_short(from);
        for (uint32_t column = 0; column < across; column++)
            copy_tiles(from, to, column, across, down, true);
    } else {
        for (; down; down--, left -= across) {
            if (stage == TILIZE)
                tilize_block(from, across, to);
            else
                untilize_block(from, across, to);
            cb_pop_front(from, across);
        }
    }
    cb_pop_front(from, left);
    cb_push_back(to, pages);
}

void kernel_main(void)
{
    const struct transpose_args *args = get_args();
    if (!args->computes)
        return;
    uint32_t pages = args->height * args->width;
    bool tilizes = is_row_major(&args->from), untilizes = is_row_major(&args->to);
    init_sfpu(CB_IN, CB_OUT);
    for (uint32_t index = args->first; index < args->end; index++) {
        struct block block = block_at(args, index);
        uint32_t down = tiles_for(block.rows), across = tiles_for(block.columns);
        if (!args->transposes) {
            enum stage stage = tilizes == untilizes ? COPY : tilizes ? TILIZE : UNTILIZE;
            run_stage(stage, CB_IN, CB_OUT, down, across, pages);
            continue;
        }
        if (tilizes)
            run_stage(TILIZE, CB_IN, CB_TILIZED, down, across, pages);
        run_stage(TRANSPOSE, tilizes ? CB_TILIZED : CB_IN, untilizes ? CB_TRANSPOSED : CB_OUT, down,
                  across, pages);
        if (untilizes)
            run_stage(UNTILIZE, CB_TRANSPOSED, CB_OUT, across, down, pages);
    }
}
