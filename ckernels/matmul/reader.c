/* Fills the slots. It does all the reading, since its NoC is by far the better for that. */
#include "ckernels/matmul/multicast.h"
#include "firmware/padding.h"
#include "firmware/strided.h"

/* An operand's part of a chunk, in its matrix. */
struct piece {
    const struct axis *down, *across;
    struct span rows, columns;
};

INLINE struct piece piece_of(const struct matmul_args *args, const struct chunk *chunk,
                             uint32_t which)
{
    return which == LEFT
               ? (struct piece){&args->rows, &args->depth, chunk->block.rows, chunk->depth}
               : (struct piece){&args->depth, &args->columns, chunk->depth, chunk->block.columns};
}

/* Which of the operand's matrices goes with one of the result's. */
static uint32_t matrix_for(const struct matmul_args *args, uint32_t which, uint32_t matrix)
{
    uint32_t own = 0;
    for (uint32_t at = 0; at < args->batch_axes * BATCH_WORDS; at += BATCH_WORDS) {
        uint32_t size = get_common_arg_val(at + BATCH_SIZE);
        own += matrix % size * get_common_arg_val(at + BATCH_LEFT_STEP + which);
        matrix /= size;
    }
    return own;
}

static void start_reading(const struct matmul_args *args, const struct chunk *chunk, uint32_t which)
{
    const struct tensor *tensor = &args->operands[which].tensor;
    const struct piece piece = piece_of(args, chunk, which);
    uint32_t cb = chunk_cb(chunk->slot, which), across = piece.across->tiles;
    uint32_t row = matrix_for(args, which, chunk->block.matrix) * piece.down->tiles;
    const struct strided rows = {IN_PAGES,
                                 (row + piece.rows.first) * across + piece.columns.first,
                                 piece.columns.count,
                                 across,
                                 piece.rows.count,
                                 piece.columns.count * get_tile_size(cb)};
    noc_async_read_set_trid(1 + cb);
    noc_async_read_strided(tensor, &rows, get_write_ptr(cb));
}

/* Zeros along the inner axis add nothing. Copies along the other keep the bounds as they are. */
static void pad(const struct matmul_args *args, const struct chunk *chunk, uint32_t which)
{
    const struct piece piece = piece_of(args, chunk, which);
    const struct launch_cb *buffer = cb_config(chunk_cb(chunk->slot, which));
    struct tile_block tiles = {buffer->address, (cradle_dtype)buffer->format, piece.rows.count,
                               piece.columns.count};
    uint32_t rows = values_in(piece.down, piece.rows.first + tiles.down - 1);
    uint32_t columns = values_in(piece.across, piece.columns.first + tiles.across - 1);
    if (args->operands[which].is_padded)
        *(which == LEFT ? &rows : &columns) = TILE_SIDE;
    if (columns < TILE_SIDE)
        pad_columns(&tiles, rows, columns, which == LEFT ? PAD_WITH_ZEROS : PAD_WITH_COPIES);
    if (rows < TILE_SIDE)
        pad_rows(&tiles, rows, which == LEFT ? PAD_WITH_COPIES : PAD_WITH_ZEROS);
}

/* Where a few senders would have many edges to pad, all cores do that first, in the tensor. */
static __attribute__((cold, noinline)) void pad_in_place(const struct matmul_args *args,
                                                         uint32_t which)
{
    const struct tensor *tensor = &args->operands[which].tensor;
    const struct axis *axis = which == LEFT ? &args->rows : &args->columns;
    const struct tile_block tile = {get_write_ptr(chunk_cb(0, which)), tensor->format, 1, 1};
    uint32_t real = values_in(axis, axis->tiles - 1), run = which == LEFT ? args->depth.tiles : 1;
    for (uint32_t edge = args->first; edge < tensor->pages / axis->tiles; edge += args->step) {
        uint32_t page = edge + (edge / run + 1) * (axis->tiles - 1) * run;
        noc_async_read_pages(tensor, page, 1, tile.address);
        noc_async_read_barrier();
        if (which == LEFT)
            pad_rows(&tile, real, PAD_WITH_COPIES);
        else
            pad_columns(&tile, TILE_SIDE, real, PAD_WITH_COPIES);
        noc_async_write_pages(tile.address, tensor, page, 1);
        noc_async_writes_flushed();
    }
}

/* Each operand's sender reads it, and the others tell that core that they have room. */
static void ask_for(const struct matmul_args *args, const struct chunk *chunk)
{
    for (uint32_t which = 0; which < OPERANDS; which++) {
        uint32_t sender = args->operands[which].sender, cb = chunk_cb(chunk->slot, which);
        cb_reserve_back(cb, chunk_pages(args, which));
        if (sender == get_core_index())
            start_reading(args, chunk, which);
        else
            noc_semaphore_inc(get_noc_addr(sender, get_semaphore(SEMAPHORE_ROOM + cb)), 1);
    }
}

static void pass_on(const struct matmul_args *args, const struct chunk *chunk, uint32_t which)
{
    noc_async_read_barrier_with_trid(1 + chunk_cb(chunk->slot, which));
    if (chunk->depth.count)
        pad(args, chunk, which);
    if (!args->operands[which].receivers)
        return;
    if (which != args->writer_operand) {
        multicast_chunk(args, chunk, which);
        return;
    }
    l1_fence();
    noc_semaphore_set(get_semaphore(SEMAPHORE_READ), chunk->serial + 1);
}

static void deliver(const struct matmul_args *args, const struct chunk *chunk)
{
    for (uint32_t which = 0; which < OPERANDS; which++)
        if (args->operands[which].sender == get_core_index())
            pass_on(args, chunk, which);
    for (uint32_t which = 0; which < OPERANDS; which++) {
        if (args->operands[which].receivers)
            noc_semaphore_wait_min(get_semaphore(SEMAPHORE_SENT + which), chunk->serial + 1);
        cb_push_back(chunk_cb(chunk->slot, which), chunk_pages(args, which));
    }
}

/*
 * The next chunk is asked for early if its slot is free, which keeps DRAM busy. But not beside the
 * first, and no further ahead: those reads would hold up the ones that are waited for.
 */
void kernel_main(void)
{
    const struct matmul_args *args = get_args();
    for (uint32_t which = 0; which < OPERANDS; which++)
        if (args->pads >> which & 1)
            pad_in_place(args, which);
    if (args->pads)
        return;
    struct chunk chunk = first_chunk(args), ahead = chunk;
    bool more = true;
    do {
        while (more && (ahead.serial == chunk.serial ||
                        (chunk.serial && ahead.serial == chunk.serial + 1 &&
                         cb_pages_reservable_at_back(chunk_cb(ahead.slot, RIGHT), 1)))) {
            ask_for(args, &ahead);
            more = next_chunk(args, &ahead);
        }
        deliver(args, &chunk);
    } while (next_chunk(args, &chunk));
}
