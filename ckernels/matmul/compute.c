/*
 * Multiplies blocks. Each chunk's products are summed in Dst, a few tiles at a time, and added up
 * in L1. With the last chunk, each band of the block is rounded to the result's format.
 */
#include "ckernels/matmul/compute/ways.h"

#define ARGS ((const struct matmul_args *)get_args())

struct chunk {
    const struct block *block;
    struct span depth;
    struct choice choice;
    bool is_first;
    uint32_t target; /* the buffer that its products go to */
};

struct work work;

/* Ends a half of Dst whose tiles are `rows` runs of `columns`. */
INLINE void pack_runs(uint32_t cb, uint32_t page, uint32_t rows, uint32_t columns)
{
    tile_regs_commit();
    tile_regs_wait();
    for (uint32_t row = 0; row < rows; row++)
        pack_block_at(row * columns, cb, page + row * work.pitch, columns);
    tile_regs_release();
}

/* The packers round to bf16 in no time, but only the SFPU keeps NaNs, or can round to fp16. */
static void finish_band(uint32_t rows, uint32_t columns, bool may_be_nan)
{
    cradle_dtype format = work.out_format;
    if (format == FORMAT_FP16 || (format == FORMAT_BF16 && may_be_nan))
        dst_set_format(FORMAT_FP32);
    pack_reconfig_l1_acc(false);
    cb_wait_front(CB_SUMS, work.band_pages);
    cb_reserve_back(CB_OUT, work.band_pages);
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0, count; column < columns; column += count) {
            uint32_t page = row * work.pitch + column;
            count = min_u32(columns - column, dst_tiles());
            tile_regs_acquire();
            copy_block(CB_SUMS, page, 0, count);
            pack_runs(CB_OUT, page, 1, count);
        }
    }
    cb_pop_front(CB_SUMS, work.band_pages);
    cb_push_back(CB_OUT, work.band_pages);
    dst_use_all_tiles();
}

static void wait_for_chunk(void)
{
    cb_wait_front(CB_LEFT, work.chunk_pages[CB_LEFT]);
    cb_wait_front(CB_RIGHT, work.chunk_pages[CB_RIGHT]);
}

static void pop_chunk(uint32_t left_cb, uint32_t right_cb)
{
    cb_pop_front(left_cb, work.chunk_pages[CB_LEFT]);
    cb_pop_front(right_cb, work.chunk_pages[CB_RIGHT]);
}

/* ---- On the SFPU, a tile at a time */

static void add_on_sfpu(const struct block *block, struct span depth, uint32_t row, uint32_t column)
{
    uint32_t rows = values_in(&ARGS->rows, block->rows.first + row);
    for (uint32_t k = 0; k < depth.count; k++)
        matmul_tiles_sfpu(CB_LEFT, CB_RIGHT, row * depth.count + k,
                          k * block->columns.count + column, rows,
                          values_in(&work.depth, depth.first + k));
}

static void band_on_sfpu(const struct chunk *chunk, uint32_t page, uint32_t first, uint32_t rows)
{
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < chunk->block->columns.count; column++) {
            tile_regs_acquire();
            fill_tiles(0, 2, 0);
            add_on_sfpu(chunk->block, chunk->depth, first + row, column);
            pack_runs(chunk->target, page + row * work.pitch + column, 1, 1);
        }
    }
}

/* The block is one tile, whose sum stays in Dst from chunk to chunk. */
static void block_on_sfpu(const struct block *block)
{
    cb_reserve_back(CB_SUMS, 1);
    tile_regs_acquire();
    fill_tiles(0, 2, 0);
    for (uint32_t part = 0; part < work.depth.parts; part++) {
        wait_for_chunk();
        add_on_sfpu(block, part_of(&work.depth, part), 0, 0);
        pop_chunk(CB_LEFT, CB_RIGHT);
    }
    pack_runs(CB_SUMS, 0, 1, 1);
    cb_push_back(CB_SUMS, 1);
    finish_band(1, 1, true);
}

/* ---- On the matrix unit */

static void take_magnitudes(const struct chunk *chunk)
{
    for (uint32_t cb = CB_LEFT; cb <= CB_RIGHT; cb++) {
        uint32_t out = CB_LEFT_MAGNITUDES + cb, pages = work.chunk_pages[cb];
        struct span side = cb == CB_LEFT ? chunk->block->rows : chunk->block->columns;
        cb_reserve_back(out, pages);
        magnitude_block(cb, side.count * chunk->depth.count, out);
        cb_push_back(out, pages);
    }
    dst_use_all_tiles();
    cb_wait_front(CB_LEFT_MAGNITUDES, work.chunk_pages[CB_LEFT]);
    cb_wait_front(CB_RIGHT_MAGNITUDES, work.chunk_pages[CB_RIGHT]);
}

static void band_on_matrix_unit(const struct chunk *chunk, uint32_t page, uint32_t first,
                                uint32_t rows)
{
    uint32_t columns = chunk->block->columns.count, depth = chunk->depth.count;
    uint32_t run = work.run_columns, phases = work.phases;
    enum way way = chunk->choice.way;
    for (uint32_t column = 0; column < columns; column += run) {
        struct matmul_shape shape = {rows, min_u32(columns - column, run), depth, depth, columns};
        uint32_t tiles = rows * shape.columns;
        tile_regs_acquire();
        if (way == WAY_ONE_OFFSET)
            fill_tiles(0, tiles, chunk->choice.offset);
        if (way == WAY_OWN_OFFSETS) {
            matmul_set_fidelity(MATH_LOFI);
            matmul_panels(CB_LEFT_MAGNITUDES, CB_RIGHT_MAGNITUDES, first * depth, column, 0, false,
                          &shape);
            offset_raise(0, tiles, !first && !column);
        }
        matmul_set_fidelity((enum math_fidelity)phases);
        matmul_panels(CB_LEFT, CB_RIGHT, first * depth, column, 0, false, &shape);
        if (way == WAY_OWN_OFFSETS)
            offset_drop(0, tiles);
        pack_runs(chunk->target, page + column, rows, shape.columns);
    }
}

static void add_to_sums(const struct block *block, uint32_t addend)
{
    pack_reconfig_l1_acc(true);
    tile_regs_acquire();
    fill_tiles(0, 1, addend);
    tile_regs_commit();
    tile_regs_wait();
    for (uint32_t row = 0; row < block->rows.count; row++)
        for (uint32_t column = 0; column < block->columns.count; column++)
            pack_block_at(0, CB_SUMS, row * work.pitch + column, 1);
    tile_regs_release();
}

/* The last chunk finishes each band one band late, when the packers are long through with it. */
static void multiply_chunk(const struct chunk *chunk, bool is_last, bool may_be_nan)
{
    uint32_t all_rows = chunk->block->rows.count, columns = chunk->block->columns.count;
    uint32_t band_rows = work.band_rows, rows = 0;
    bool finishes = is_last && chunk->target == CB_SUMS;
    for (uint32_t first = 0; first < all_rows; first += rows) {
        uint32_t page = is_last ? 0 : first * work.pitch;
        rows = min_u32(all_rows - first, band_rows);
        pack_reconfig_l1_acc(!chunk->is_first);
        if (chunk->target == CB_OUT)
            cb_reserve_back(CB_OUT, work.band_pages);
        if (chunk->choice.way == WAY_SFPU) {
            band_on_sfpu(chunk, page, first, rows);
        } else {
            if (!first || (finishes && first > band_rows))
                mm_init_short(CB_LEFT, CB_RIGHT);
            band_on_matrix_unit(chunk, page, first, rows);
        }
        if (is_last)
            cb_push_back(chunk->target, work.band_pages);
        if (finishes && first)
            finish_band(band_rows, columns, may_be_nan);
    }
    if (finishes)
        finish_band(rows, columns, may_be_nan);
}

/* Every block takes all of CB_SUMS, so that the next starts at its first page. */
static void skip_unused_bands(const struct block *block)
{
    uint32_t band_rows = work.band_rows, bands = (block->rows.count + band_rows - 1) / band_rows;
    if (bands * band_rows >= ARGS->rows.most)
        return;
    cb_push_back(CB_SUMS, work.band_pages);
    cb_wait_front(CB_SUMS, work.band_pages);
    cb_pop_front(CB_SUMS, work.band_pages);
}

static void block_by_chunks(const struct block *block)
{
    uint32_t parts = work.depth.parts;
    struct account account = {0};
    struct chunk chunk = {.block = block, .target = CB_SUMS};
    bool may_be_nan = false;
    for (uint32_t part = 0; part < parts; part++) {
        chunk.depth = part_of(&work.depth, part);
        chunk.is_first = !part;
        wait_for_chunk();
        if (work.math == MATMUL_CHECKED)
            chunk.choice = choose_way(&account, block, chunk.depth.count, parts - part);
        may_be_nan |= chunk.choice.way == WAY_SFPU;
        if (parts == 1 && !may_be_nan && work.out_format != FORMAT_FP16)
            chunk.target = CB_OUT;
        else if (!part)
            cb_reserve_back(CB_SUMS, cb_config(CB_SUMS)->pages);

        bool has_magnitudes = MATMUL_NEEDS_OFFSET && chunk.choice.way == WAY_OWN_OFFSETS;
        if (has_magnitudes)
            take_magnitudes(&chunk);
        if (chunk.choice.addend)
            add_to_sums(block, chunk.choice.addend);
        multiply_chunk(&chunk, part + 1 == parts, may_be_nan);
        if (has_magnitudes)
            pop_chunk(CB_LEFT_MAGNITUDES, CB_RIGHT_MAGNITUDES);
        pop_chunk(CB_LEFT, CB_RIGHT);
    }
    if (chunk.target == CB_SUMS)
        skip_unused_bands(block);
}

void kernel_main(void)
{
    work = (struct work){.depth = ARGS->depth,
                         .pitch = ARGS->columns.most,
                         .band_rows = ARGS->band_rows,
                         .band_pages = ARGS->band_rows * ARGS->columns.most,
                         .run_columns = ARGS->run_columns,
                         .chunk_pages = {chunk_pages(ARGS, CB_LEFT), chunk_pages(ARGS, CB_RIGHT)},
                         .math = ARGS->math,
                         .phases = ARGS->phases,
                         .in_format = get_dataformat(CB_LEFT),
                         .out_format = get_dataformat(CB_OUT)};
    init_sfpu(CB_LEFT, CB_OUT);
    dst_use_all_tiles();
    mm_init_short(CB_LEFT, CB_RIGHT);
    for (uint32_t turn = ARGS->first; turn < ARGS->end; turn += ARGS->step) {
        struct block block = block_at(ARGS, turn);
        if (work.math == MATMUL_ON_SFPU)
            block_on_sfpu(&block);
        else
            block_by_chunks(&block);
    }
}
