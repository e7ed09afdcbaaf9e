/* Brings this core's blocks into L1 as tiles. */
#include "ckernels/transpose/blocks.h"

/* These rows become columns, which in bfp8_b share an exponent with real ones. */
static void pad_rows(const struct matrices *from, struct block block, uint32_t tiles)
{
    cradle_dtype format = from->tensor.format;
    uint32_t across = tiles_for(block.columns), first = block.rows / TILE_SIDE * across;
    for (uint32_t tile = first; tile < first + across; tile++)
        tile_pad_rows(tiles + tile * format_page_bytes(format), format, block.rows % TILE_SIDE,
                      PAD_WITH_COPIES);
    noc_async_read_barrier();
}

void kernel_main(void)
{
    const struct transpose_args *args = get_args();
    uint32_t pages = args->height * args->width;
    uint32_t rows_page = take_rows_page(&args->from, CB_READER_ROWS);
    for (uint32_t index = args->first; index < args->end; index++) {
        struct block block = block_at(args, index);
        cb_reserve_back(CB_IN, pages);
        move_block(&args->from, block, get_write_ptr(CB_IN), rows_page);
        noc_async_read_barrier();
        if (args->transposes && block.rows % TILE_SIDE)
            pad_rows(&args->from, block, get_write_ptr(CB_IN));
        cb_push_back(CB_IN, pages);
    }
}
