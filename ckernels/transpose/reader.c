/* Brings this core's blocks into L1 as tiles. */
#include "ckernels/transpose/blocks.h"

/* These rows become columns, which in bfp8_b share an exponent with real ones. */
static void pad(const struct matrices *from, struct block block, uint32_t address)
{
    const struct tile_block tiles = {address, from->tensor.format, tiles_for(block.rows),
                                     tiles_for(block.columns)};
    if (!is_row_major(from)) {
        pad_rows(&tiles, block.rows % TILE_SIDE, PAD_WITH_COPIES);
        return;
    }
    uint32_t pitch = 2 * tiles.across * format_face_row_bytes(tiles.format);
    uint32_t end = address + block.rows * pitch;
    noc_async_read_runs(get_noc_addr(get_core_index(), end - pitch), end,
                        &(struct noc_runs){pitch, -block.rows % TILE_SIDE, 0, pitch});
    noc_async_read_barrier();
}

void kernel_main(void)
{
    const struct transpose_args *args = get_args();
    uint32_t pages = args->height * args->width;
    uint32_t aside = args->from.lying == LIES_IN_TILES ? 0 : get_write_ptr(CB_ASIDE);
    for (uint32_t index = args->first; index < args->end; index++) {
        struct block block = block_at(args, index);
        cb_reserve_back(CB_IN, pages);
        move_block(&args->from, block, get_write_ptr(CB_IN), aside);
        noc_async_read_barrier();
        if (args->transposes && block.rows % TILE_SIDE)
            pad(&args->from, block, get_write_ptr(CB_IN));
        cb_push_back(CB_IN, pages);
    }
}
