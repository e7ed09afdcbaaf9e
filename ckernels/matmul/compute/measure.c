#include "ckernels/matmul/compute/measure.h"

/* A block that is a line short leaves the last core none, and it takes its neighbour's. */
static void bound_lines(const struct chunk *chunk, uint32_t which)
{
    const struct measuring *team = &ARGS->operands[which].measuring;
    uint32_t all = lines_of(chunk, which), depth = chunk->depth.count;
    uint32_t first = min_u32(team->rank * team->lines, all - 1);
    uint32_t lines = min_u32(team->lines, all - first);
    const struct page_runs tiles = which == LEFT
                                       ? (struct page_runs){first * depth, 1, lines * depth, 0}
                                       : (struct page_runs){first, depth, lines, all};
    bound_squares(chunk_cb(chunk->slot, which), &tiles, which == RIGHT, which);
}

void measure_chunk(const struct chunk *chunk)
{
    uint32_t first = measures(&ARGS->operands[LEFT]) ? LEFT : RIGHT;
    uint32_t end = measures(&ARGS->operands[RIGHT]) ? OPERANDS : RIGHT;
    if (first == end)
        return;
    wait_for_chunk(chunk_cb(chunk->slot, LEFT));
    pack_reconfig_l1_acc(false);
    cb_reserve_back(CB_OWN_BOUNDS, OPERANDS);
    tile_regs_acquire();
    for (uint32_t which = first; which < end; which++)
        bound_lines(chunk, which);
    tile_regs_commit();
    tile_regs_wait();
    pack_block_at(first, CB_OWN_BOUNDS, first, end - first);
    tile_regs_release();
    cb_push_back(CB_OWN_BOUNDS, OPERANDS);
}

void await_bounds(uint32_t bounds[OPERANDS])
{
    bool is_shared = work.shares_bounds;
    uint32_t cb = is_shared ? CB_BOUNDS : CB_OWN_BOUNDS, pages = is_shared ? 1 : OPERANDS;
    cb_wait_front(cb, pages);
    bounds[LEFT] = read_tile_value(cb, 0, 0);
    bounds[RIGHT] = read_tile_value(cb, pages - 1, is_shared);
    cb_pop_front(cb, pages);
}

void take_magnitudes(const struct chunk *chunk)
{
    pack_reconfig_l1_acc(false);
    for (uint32_t which = 0; which < OPERANDS; which++) {
        uint32_t out = CB_MAGNITUDES + which, pages = work.chunk_pages[which];
        cb_reserve_back(out, pages);
        magnitude_block(chunk_cb(chunk->slot, which), lines_of(chunk, which) * chunk->depth.count,
                        out);
        cb_push_back(out, pages);
    }
    dst_use_all_tiles();
    wait_for_chunk(CB_MAGNITUDES);
}

uint32_t least_sum_of_magnitudes(const struct chunk *chunk)
{
    mm_init_short(CB_MAGNITUDES + LEFT, CB_MAGNITUDES + RIGHT);
    cb_reserve_back(CB_CREDIT, 1);
    tile_regs_acquire();
    for (uint32_t row = 0; row < chunk->block.rows.count; row += work.band_rows) {
        for (uint32_t column = 0; column < chunk->block.columns.count; column += work.run_columns) {
            const struct matmul_shape shape = half_at(chunk, row, column);
            multiply_half(CB_MAGNITUDES, row, column, &shape, MATH_LOFI);
            least_take_tiles(0, shape.rows * shape.columns, !row && !column);
        }
    }
    least_to_tile(0);
    tile_regs_commit();
    tile_regs_wait();
    pack_tile(0, CB_CREDIT);
    tile_regs_release();
    cb_push_back(CB_CREDIT, 1);
    cb_wait_front(CB_CREDIT, 1);
    uint32_t least = read_tile_value(CB_CREDIT, 0, 0);
    cb_pop_front(CB_CREDIT, 1);
    return least;
}
