/*
 * Multiplies blocks. Each chunk's products are summed in Dst, a few tiles at a time, and added up
 * in L1. With the last chunk, each band of the block is rounded to the result's format.
 */
#include "ckernels/matmul/compute/measure.h"
#include "ckernels/matmul/compute/ways.h"

/* A chunk's product. */
struct step {
    struct chunk chunk;
    struct choice choice;
    uint32_t target;          /* the buffer that it goes to */
    bool may_be_nan;          /* the block's sums, so far */
    const struct chunk *next; /* the one to measure meanwhile, if any */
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

/* ---- On the SFPU, a tile at a time */

static void add_on_sfpu(const struct chunk *chunk, uint32_t row, uint32_t column)
{
    uint32_t rows = values_in(&ARGS->rows, chunk->block.rows.first + row);
    uint32_t depth = chunk->depth.count, cb = chunk_cb(chunk->slot, LEFT);
    for (uint32_t k = 0; k < depth; k++)
        matmul_tiles_sfpu(cb + LEFT, cb + RIGHT, row * depth + k,
                          k * chunk->block.columns.count + column, rows,
                          values_in(&ARGS->depth, chunk->depth.first + k));
}

static void band_on_sfpu(const struct step *step, uint32_t page, uint32_t first, uint32_t rows)
{
    for (uint32_t row = 0; row < rows; row++) {
        for (uint32_t column = 0; column < step->chunk.block.columns.count; column++) {
            tile_regs_acquire();
            fill_tiles(0, 2, 0);
            add_on_sfpu(&step->chunk, first + row, column);
            pack_runs(step->target, page + row * work.pitch + column, 1, 1);
        }
    }
}

/* Each block is one tile, whose sum stays in Dst from chunk to chunk. */
static void blocks_on_sfpu(void)
{
    struct chunk chunk = first_chunk(ARGS);
    do {
        if (!chunk.part) {
            tile_regs_acquire();
            fill_tiles(0, 2, 0);
        }
        wait_for_chunk(chunk_cb(chunk.slot, LEFT));
        add_on_sfpu(&chunk, 0, 0);
        pop_chunk(chunk_cb(chunk.slot, LEFT));
        if (chunk.part + 1 == work.parts) {
            cb_reserve_back(CB_SUMS, 1);
            pack_runs(CB_SUMS, 0, 1, 1);
            cb_push_back(CB_SUMS, 1);
            finish_band(1, 1, true);
        }
    } while (next_chunk(ARGS, &chunk));
}

/* ---- On the matrix unit */

/* Each way has a loop of its own, since math's RISC has little time and a small cache. */
INLINE void band_by(enum way way, const struct step *step, uint32_t page, uint32_t row)
{
    const struct chunk *chunk = &step->chunk;
    uint32_t cb = chunk_cb(chunk->slot, LEFT), target = step->target, offset = step->choice.offset;
    struct matmul_shape shape = half_at(chunk, row, 0);
    for (uint32_t column = 0; column < shape.in1_pitch; column += shape.columns) {
        shape.columns = min_u32(shape.columns, shape.in1_pitch - column);
        uint32_t tiles = shape.rows * shape.columns;
        tile_regs_acquire();
        if (way == WAY_ONE_OFFSET)
            fill_tiles(0, tiles, offset);
        if (way == WAY_OWN_OFFSETS) {
            multiply_half(CB_MAGNITUDES, row, column, &shape, MATH_LOFI);
            offset_raise(0, tiles);
        }
        multiply_half(cb, row, column, &shape, work.phases);
        if (way == WAY_OWN_OFFSETS)
            offset_drop(0, tiles);
        pack_runs(target, page + column, shape.rows, shape.columns);
    }
}

static void band_on_matrix_unit(const struct step *step, uint32_t page, uint32_t row)
{
    if (MATMUL_NEEDS_OFFSET && step->choice.way == WAY_ONE_OFFSET)
        band_by(WAY_ONE_OFFSET, step, page, row);
    else if (MATMUL_NEEDS_OFFSET && step->choice.way == WAY_OWN_OFFSETS)
        band_by(WAY_OWN_OFFSETS, step, page, row);
    else
        band_by(WAY_PLAIN, step, page, row);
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

/*
 * The next chunk is measured before the last band, when it has had time to arrive and its bounds
 * have time to go round. The last chunk finishes each band at once, for the writer to start on.
 */
static void multiply_chunk(const struct step *step)
{
    const struct chunk *chunk = &step->chunk;
    uint32_t all_rows = chunk->block.rows.count, columns = chunk->block.columns.count, rows = 0;
    bool is_last = chunk->part + 1 == work.parts, finishes = is_last && step->target == CB_SUMS;
    for (uint32_t first = 0; first < all_rows; first += rows) {
        uint32_t page = is_last ? 0 : first * work.pitch;
        rows = min_u32(all_rows - first, work.band_rows);
        if (step->next && first + rows == all_rows)
            measure_chunk(step->next);
        pack_reconfig_l1_acc(chunk->part);
        if (step->target == CB_OUT)
            cb_reserve_back(CB_OUT, work.band_pages);
        if (UNLIKELY(step->choice.way == WAY_SFPU)) {
            band_on_sfpu(step, page, first, rows);
        } else {
            if (!first || finishes || first + rows == all_rows)
                mm_init_short(chunk_cb(0, LEFT), chunk_cb(0, RIGHT));
            band_on_matrix_unit(step, page, first);
        }
        if (is_last)
            cb_push_back(step->target, work.band_pages);
        if (finishes)
            finish_band(rows, columns, step->may_be_nan);
    }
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

static void take_step(struct step *step, struct account *account)
{
    const struct chunk *chunk = &step->chunk;
    if (!chunk->part) {
        *account = (struct account){0};
        step->may_be_nan = false;
    }
    wait_for_chunk(chunk_cb(chunk->slot, LEFT));
    if (work.math == MATMUL_CHECKED)
        step->choice = choose_way(account, chunk);
    step->may_be_nan |= step->choice.way == WAY_SFPU;
    bool needs_sums = work.parts > 1 || step->may_be_nan || work.out_format == FORMAT_FP16;
    step->target = needs_sums ? CB_SUMS : CB_OUT;
    if (needs_sums && !chunk->part)
        cb_reserve_back(CB_SUMS, cb_config(CB_SUMS)->pages);
    if (step->choice.addend)
        add_to_sums(&chunk->block, step->choice.addend);
    multiply_chunk(step);
    if (step->choice.way == WAY_OWN_OFFSETS)
        pop_chunk(CB_MAGNITUDES);
    pop_chunk(chunk_cb(chunk->slot, LEFT));
    if (needs_sums && chunk->part + 1 == work.parts)
        skip_unused_bands(&chunk->block);
}

static void blocks_on_matrix_unit(void)
{
    struct chunk next = first_chunk(ARGS);
    struct account account;
    struct step step;
    step.choice = (struct choice){WAY_PLAIN, 0, 0};
    mm_init_short(chunk_cb(0, LEFT), chunk_cb(0, RIGHT));
    if (work.shares_bounds)
        measure_chunk(&next);
    for (bool more = true; more;) {
        step.chunk = next;
        more = next_chunk(ARGS, &next);
        step.next = more && work.shares_bounds ? &next : NULL;
        take_step(&step, &account);
    }
}

void kernel_main(void)
{
    if (ARGS->pads)
        return;
    work = (struct work){.parts = ARGS->depth.parts,
                         .most_depth = ARGS->depth.most,
                         .pitch = ARGS->columns.most,
                         .band_rows = ARGS->band_rows,
                         .band_pages = ARGS->band_rows * ARGS->columns.most,
                         .run_columns = ARGS->run_columns,
                         .chunk_pages = {chunk_pages(ARGS, LEFT), chunk_pages(ARGS, RIGHT)},
                         .math = ARGS->math,
                         .phases = ARGS->phases,
                         .shares_bounds = ARGS->shares_bounds,
                         .in_format = get_dataformat(chunk_cb(0, LEFT)),
                         .out_format = get_dataformat(CB_OUT)};
    init_sfpu(chunk_cb(0, LEFT), CB_OUT);
    dst_use_all_tiles();
    if (work.math == MATMUL_ON_SFPU)
        blocks_on_sfpu();
    else
        blocks_on_matrix_unit();
}
