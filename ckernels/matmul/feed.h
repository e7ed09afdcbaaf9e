/* Brings an operand's chunks into its buffer. The reader and the writer each feed one operand. */
#ifndef CRADLE_MATMUL_FEED_H
#define CRADLE_MATMUL_FEED_H

#include "ckernels/matmul/args.h"
#include "firmware/dataflow.h"
#include "firmware/padding.h"

struct feed {
    const struct matmul_args *args;
    uint32_t cb, chunks; /* so far */
};

/* Which of the operand's matrices goes with one of the result's. */
static uint32_t matrix_for(const struct feed *feed, uint32_t matrix)
{
    uint32_t own = 0;
    for (uint32_t at = 0; at < feed->args->batch_axes * BATCH_WORDS; at += BATCH_WORDS) {
        uint32_t size = get_common_arg_val(at + BATCH_SIZE);
        own += matrix % size * get_common_arg_val(at + BATCH_LEFT_STEP + feed->cb);
        matrix /= size;
    }
    return own;
}

/* Zeros along the inner axis add nothing. Copies along the other keep the bounds as they are. */
static void pad(uint32_t cb, uint32_t address, struct span rows, uint32_t last_rows,
                struct span columns, uint32_t last_columns)
{
    cradle_dtype format = get_dataformat(cb);
    uint32_t bytes = format_page_bytes(format), pitch = columns.count * bytes;
    for (uint32_t row = 1; last_columns < TILE_SIDE && row <= rows.count; row++)
        tile_pad_columns(address + row * pitch - bytes, format,
                         row == rows.count ? last_rows : TILE_SIDE, last_columns,
                         cb == CB_LEFT ? PAD_WITH_ZEROS : PAD_WITH_COPIES);
    noc_async_read_barrier();
    for (uint32_t column = 0; last_rows < TILE_SIDE && column < columns.count; column++)
        tile_pad_rows(address + (rows.count - 1) * pitch + column * bytes, format, last_rows,
                      cb == CB_LEFT ? PAD_WITH_COPIES : PAD_WITH_ZEROS);
    noc_async_read_barrier();
}

/* Returns the chunk's bytes. */
static uint32_t read_chunk(const struct feed *feed, const struct block *block, uint32_t chunk,
                           uint32_t address)
{
    const struct matmul_args *args = feed->args;
    const struct operand *operand = &args->operands[feed->cb];
    bool is_left = feed->cb == CB_LEFT;
    const struct axis *down = is_left ? &args->rows : &args->depth;
    const struct axis *across = is_left ? &args->depth : &args->columns;
    struct span depth = part_of(&args->depth, chunk);
    struct span rows = is_left ? block->rows : depth, columns = is_left ? depth : block->columns;
    uint32_t pitch = columns.count * get_tile_size(feed->cb);
    uint32_t page = (matrix_for(feed, block->matrix) * down->tiles + rows.first) * across->tiles +
                    columns.first;
    if (columns.count == across->tiles)
        noc_async_read_pages(&operand->tensor, page, rows.count * columns.count, address);
    for (uint32_t row = 0; columns.count != across->tiles && row < rows.count; row++)
        noc_async_read_pages(&operand->tensor, page + row * across->tiles, columns.count,
                             address + row * pitch);
    noc_async_read_barrier();

    uint32_t last_rows = values_in(down, rows.first + rows.count - 1);
    uint32_t last_columns =
        operand->is_padded ? TILE_SIDE : values_in(across, columns.first + columns.count - 1);
    if (last_rows < TILE_SIDE || last_columns < TILE_SIDE)
        pad(feed->cb, address, rows, last_rows, columns, last_columns);
    return rows.count * pitch;
}

static void feed_chunk(struct feed *feed, const struct block *block, uint32_t chunk)
{
    uint32_t cb = feed->cb % OPERANDS, pages = chunk_pages(feed->args, cb);
    const struct operand *operand = &feed->args->operands[cb];
    uint32_t room = get_semaphore(cb * OPERAND_SEMAPHORES + SEMAPHORE_ROOM);
    uint32_t sent = get_semaphore(cb * OPERAND_SEMAPHORES + SEMAPHORE_SENT);
    uint32_t receivers = operand->receivers, chunks = ++feed->chunks;
    cb_reserve_back(cb, pages);
    if (operand->sender != get_core_index()) {
        noc_semaphore_inc(get_noc_addr(operand->sender, room), 1);
        noc_semaphore_wait(sent, chunks);
        cb_push_back(cb, pages);
        return;
    }
    uint32_t address = get_write_ptr(cb), bytes = read_chunk(feed, block, chunk, address);
    cb_push_back(cb, pages);
    if (!receivers)
        return;
    uint64_t all = get_noc_multicast_addr(operand->corner, operand->opposite, 0);
    noc_semaphore_wait(room, chunks * receivers);
    noc_semaphore_set(sent, chunks);
    noc_async_write_multicast(address, all + address, bytes, receivers, true);
    noc_semaphore_set_multicast(sent, all + sent, receivers);
}

#endif
