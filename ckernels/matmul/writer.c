/* Feeds the other operand, and writes the results. */
#include "ckernels/matmul/feed.h"

static void write_block(const struct matmul_args *args, const struct block *block)
{
    uint32_t band_rows = args->band_rows, pages = band_rows * args->columns.most;
    uint32_t pitch = args->columns.most * get_tile_size(CB_OUT), across = args->columns.tiles;
    uint32_t page =
        (block->matrix * args->rows.tiles + block->rows.first) * across + block->columns.first;
    for (uint32_t left = block->rows.count, rows; left; left -= rows) {
        rows = min_u32(left, band_rows);
        cb_wait_front(CB_OUT, pages);
        for (uint32_t row = 0; row < rows; row++, page += across)
            noc_async_write_pages(get_read_ptr(CB_OUT) + row * pitch, &args->out, page,
                                  block->columns.count);
        noc_async_writes_flushed();
        cb_pop_front(CB_OUT, pages);
    }
}

/* A block's first chunk is fetched before the block before it is written, so none is waited for. */
void kernel_main(void)
{
    const struct matmul_args *args = get_args();
    struct feed feed = {args, args->reader_operand != CB_RIGHT, 0};
    uint32_t chunks = args->depth.parts, turn = args->first;
    struct block next = block_at(args, turn);
    if (chunks)
        feed_chunk(&feed, &next, 0);
    while (turn < args->end) {
        struct block block = next;
        for (uint32_t chunk = 1; chunk < chunks; chunk++)
            feed_chunk(&feed, &block, chunk);
        turn += args->step;
        next = block_at(args, turn);
        if (chunks && turn < args->end)
            feed_chunk(&feed, &next, 0);
        write_block(args, &block);
    }
}
