#include "host/ops/reduce/plan.h"

#include "host/ops/relayout.h"

#include <math.h>

/* As sfpu_reduce_share_bytes has them. A round's shares fill one page of fp32. */
enum { SHARE_BYTES = 512, FACE_BYTES = 1024 };

/* In tiles. Tilizing more of fp32 at once would take the part of Dst that holds the statistics. */
enum { GREATEST_BLOCK = 8, GREATEST_FP32_ROWS_BLOCK = 2, DST_TILES = 2 };
enum { STREAMED_BLOCKS = 4, STREAMED_AFFINE_PAGES = 3, OUT_PAGES = 16, RESULTS_AT_ONCE = 4 };

/* ---- The walk */

static uint32_t product(const cradle_shape *shape, int first, int end)
{
    uint32_t result = 1;
    for (int axis = first; axis < end; axis++)
        result *= (uint32_t)shape->size[axis];
    return result;
}

static enum walk usual_walk(const struct reduce_problem *problem)
{
    int last = problem->shape.rank - 1, axis = problem->axis;
    bool tiled = problem->input.layout == CRADLE_TILED;
    if (axis == EVERY_AXIS || (!last && !reduce_is_norm(problem->layer)))
        return tiled ? WALK_TILES : WALK_PAGES;
    if (axis == last)
        return WALK_ROWS;
    return tiled && product(&problem->shape, axis + 1, last) == 1 ? WALK_COLUMNS : WALK_FACES;
}

static struct reduce_plan walk_by(const struct reduce_problem *problem, enum walk walk)
{
    const cradle_shape *shape = &problem->shape;
    int last = shape->rank - 1, axis = problem->axis;
    cradle_layout layout = problem->input.layout;
    bool tiled = layout == CRADLE_TILED, every = axis == EVERY_AXIS;
    uint32_t rows = product(shape, 0, last), columns = (uint32_t)shape->size[last];
    uint32_t length = every ? rows * columns : (uint32_t)shape->size[axis];
    uint32_t outer = product(shape, 0, axis), groups = divide_up(columns, FACE_SIDE);
    uint32_t lines = 0, a_tile = TILE_SIDE; /* values of one result */
    struct reduce_plan plan = {.bands = 1};

    if (walk == WALK_ROWS) {
        plan.bands = divide_up(rows, TILE_SIDE);
        plan.whole_tiles = lies_in_tiles(shape->rank, layout, 1, (struct matrix_rows){rows, 0});
    } else if (walk == WALK_COLUMNS) {
        plan.bands = outer * divide_up(columns, TILE_SIDE);
        plan.whole_tiles = lies_in_tiles(shape->rank, layout, outer, (struct matrix_rows){length, 0});
    } else if (walk == WALK_FACES) {
        lines = product(shape, axis + 1, last) * (tiled ? 1 : groups);
        plan.bands = outer * divide_up(lines, FACE_SIDE) * (tiled ? groups : 1);
        a_tile = TILE_FACES;
    } else if (walk == WALK_TILES) {
        rows = last ? rows : divide_up(length, TILE_SIDE);
        columns = last ? columns : TILE_SIDE;
        plan.whole_tiles = true;
        a_tile = PAGE_VALUES;
    } else {
        lines = every ? rows * groups : groups;
        plan.bands = every ? 1 : rows;
        plan.whole_tiles = plan.bands == 1;
        a_tile = PAGE_VALUES;
    }
    plan.tiles = walk == WALK_TILES   ? divide_up(rows, TILE_SIDE) * divide_up(columns, TILE_SIDE)
                 : walk == WALK_PAGES ? divide_up(lines, PAGE_FACE_ROWS)
                                      : divide_up(length, a_tile);
    bool with_centre = problem->layer == LAYER_ARGMAX || problem->layer == LAYER_SOFTMAX;
    uint32_t clean = length / a_tile;
    if (walk == WALK_TILES && last)
        clean = columns % TILE_SIDE ? 0 : rows / TILE_SIDE * (columns / TILE_SIDE);
    if (walk == WALK_PAGES && every && columns % FACE_SIDE)
        clean = columns / PAGE_VALUES;
    plan.args =
        (struct reduce_args){.layer = problem->layer,
                             .walk = walk,
                             .rows = rows,
                             .columns = columns,
                             .lines = lines,
                             .clean_tiles = clean,
                             .tilizes = walk == WALK_ROWS && !tiled,
                             .share_bytes = walk == WALK_FACES ? (1 + with_centre) * FACE_BYTES : SHARE_BYTES,
                             .input.length = length};
    return plan;
}

bool reduce_takes_whole_tiles(const struct reduce_problem *problem)
{
    return walk_by(problem, usual_walk(problem)).whole_tiles;
}

/* ---- Teams */

static uint32_t count_passes(const struct reduce_problem *problem)
{
    if (problem->layer == LAYER_LAYER_NORM)
        return problem->input.dtype == CRADLE_FP32 ? 4 : 3;
    return problem->layer == LAYER_SOFTMAX ? 3 : reduce_keeps_shape(problem->layer) ? 2 : 1;
}

/* The rounds' sizes are the factors of the team's. Returns false if there are no such. */
static bool form_teams(const struct reduce_problem *problem, uint32_t size,
                       struct reduce_plan *plan)
{
    struct reduce_args *args = &plan->args;
    uint32_t most = cradle_page_bytes(CRADLE_FP32) / args->share_bytes, step = 1;
    while (step < size && args->rounds < MOST_ROUNDS) {
        uint32_t count = most;
        while (size / step % count)
            count--;
        args->round[args->rounds++] = (struct round){.step = step, .senders = count};
        step *= count;
    }
    plan->team_size = size;
    plan->teams = divide_up(plan->bands, divide_up(plan->bands, problem->most_cores / size));
    return step == size;
}

void reduce_assign(const struct reduce_plan *plan, uint32_t core, struct reduce_args *args)
{
    uint64_t team = core / plan->team_size, member = core % plan->team_size;
    args->first_band = (uint32_t)(team * plan->bands / plan->teams);
    args->bands = (uint32_t)((team + 1) * plan->bands / plan->teams) - args->first_band;
    args->first_tile = (uint32_t)(member * plan->tiles / plan->team_size);
    args->tiles = (uint32_t)((member + 1) * plan->tiles / plan->team_size) - args->first_tile;
    /* Only a team's first core needs the result, but only answers keep the others from running on. */
    bool gathers = args->bands == 1 && !reduce_keeps_shape(args->layer);
    for (struct round *round = args->round; round < args->round + args->rounds; round++) {
        round->place = member / round->step % round->senders;
        round->first_core = core - round->place * round->step;
        round->receivers = gathers ? 1 : round->senders;
        round->senders = gathers && round->place ? 0 : round->senders;
    }
}

/* ---- L1 */

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

/* `parts` is how many stay in L1 at once, or 0 if the tiles only pass through. Returns the bytes.
 */
static uint64_t lay_out(const struct reduce_problem *problem, uint32_t most_block, uint32_t parts,
                        struct reduce_plan *plan)
{
    struct reduce_args *args = &plan->args;
    cradle_dtype in = problem->input.dtype, out = problem->out_dtype;
    uint32_t part = divide_up(plan->tiles, plan->team_size);
    if (args->tilizes &&
        (in == CRADLE_FP32 || (reduce_keeps_shape(problem->layer) && out == CRADLE_FP32)))
        most_block = least(most_block, GREATEST_FP32_ROWS_BLOCK);
    args->blocks = divide_up(part, most_block);
    args->block =
        args->blocks > 1 ? DST_TILES * divide_up(part, DST_TILES * args->blocks) : part + !part;
    args->out_block = !reduce_keeps_shape(problem->layer) ? RESULTS_AT_ONCE : args->tilizes ? args->block : 1;
    args->reads = parts ? 1 : count_passes(problem);

    bool roomy = most_block > DST_TILES || args->tilizes;
    uint32_t streamed = (roomy ? STREAMED_BLOCKS : 2) * args->block;
    uint32_t out_blocks =
        roomy && reduce_keeps_shape(problem->layer) ? divide_up(OUT_PAGES, args->out_block) : 2;
    uint32_t affine = parts ? divide_up(part, AFFINE_TILES) + 1 : STREAMED_AFFINE_PAGES;
    bool can_skew = problem->chip->dram_read_alignment > FACE_SIDE * sizeof(uint16_t);
    cradle_buffer *buffers = plan->buffers;
    buffers[CB_TILES] =
        (cradle_buffer){in, .pages = parts ? parts * args->blocks * args->block : streamed};
    buffers[CB_ROWS] = (cradle_buffer){in, .pages = args->tilizes ? streamed : 0};
    buffers[CB_AFFINE] =
        (cradle_buffer){problem->affine_dtype, .pages = problem->affine_dtype ? affine : 0};
    buffers[CB_SKEWED] =
        (cradle_buffer){in, .pages = can_skew && !plan->whole_tiles ? args->block + 1 : 0};
    buffers[CB_RESULTS] = (cradle_buffer){
        out, .pages = args->tilizes && reduce_keeps_shape(problem->layer) ? args->block : 0};
    buffers[CB_OUT] = (cradle_buffer){out, .pages = out_blocks * args->out_block};
    buffers[CB_SHARE] = (cradle_buffer){CRADLE_FP32, .pages = args->rounds > 0};
    buffers[CB_SHARES] = (cradle_buffer){CRADLE_FP32, .pages = SHARES_A_ROUND * args->rounds};

    uint64_t bytes = 0;
    for (cradle_buffer *buffer = buffers; buffer <= buffers + CB_SHARES; buffer++) {
        if (buffer->pages)
            bytes += (uint64_t)buffer->pages * cradle_page_bytes(buffer->dtype);
        else
            *buffer = (cradle_buffer){0};
    }
    return bytes;
}

/* Takes the first that fits. If none does, the launch says what L1 holds. */
static bool fit_l1(const struct reduce_problem *problem, struct reduce_plan *plan)
{
    uint32_t most_parts =
        reduce_keeps_shape(problem->layer) ? least(divide_up(plan->bands, plan->teams), 2) : 0;
    for (uint32_t parts = most_parts + 1; parts--;)
        if (lay_out(problem, GREATEST_BLOCK, parts, plan) <= problem->l1_bytes)
            return true;
    return lay_out(problem, DST_TILES, 0, plan) <= problem->l1_bytes;
}

/* ---- Estimates. The figures are modelled cycles on Wormhole, read from timelines. */

static double cycles_a_tile(const struct reduce_problem *problem, const struct reduce_plan *plan)
{
    static const double IN_BF16[] = {
        [LAYER_SUM] = 200,     [LAYER_MEAN] = 200,     [LAYER_AMAX] = 230,
        [LAYER_ARGMAX] = 600,  [LAYER_SOFTMAX] = 1250, [LAYER_LAYER_NORM] = 1000,
        [LAYER_RMS_NORM] = 750};
    enum { LONG_EXPONENTIALS = 1600, WIDENING = 300, NARROWING = 500, TILIZING = 150 };
    cradle_dtype out = problem->out_dtype;
    double cycles = IN_BF16[problem->layer];
    if (problem->layer == LAYER_SOFTMAX && (out == CRADLE_FP32 || out == CRADLE_FP16))
        cycles += LONG_EXPONENTIALS;
    if (problem->input.dtype == CRADLE_FP16)
        cycles += WIDENING * count_passes(problem);
    if (out == CRADLE_FP16 && reduce_keeps_shape(problem->layer))
        cycles += NARROWING;
    return cycles + TILIZING * plan->args.tilizes * (1 + reduce_keeps_shape(problem->layer));
}

static double estimate(const struct reduce_problem *problem, const struct reduce_plan *plan)
{
    enum { A_PASS = 400, A_RESULT = 600, A_ROUND = 700, A_PEER = 70, A_READ = 70, A_BLOCK = 600 };
    const struct reduce_args *args = &plan->args;
    const cradle_chip *chip = problem->chip;
    double part = divide_up(plan->tiles, plan->team_size), exchange = 0;
    double bands = divide_up(plan->bands, plan->teams);
    for (uint32_t round = 0; round < args->rounds; round++)
        exchange += A_ROUND + A_PEER * args->round[round].senders;
    double computing = part * cycles_a_tile(problem, plan) + count_passes(problem) * A_PASS + exchange +
                       (reduce_keeps_shape(problem->layer) ? 0 : A_RESULT);

    double page = cradle_page_bytes(problem->input.dtype);
    double rows = args->tilizes ? fmin(args->rows, TILE_SIDE) : 0;
    double reading = args->reads * (part * page / chip->bytes_a_cycle.noc_link +
                                    args->blocks * (A_BLOCK + rows * A_READ));

    double rate = problem->input.memory == CRADLE_L1
                      ? problem->input.cores * chip->bytes_a_cycle.noc_link
                      : chip->dram_banks * chip->bytes_a_cycle.dram_read;
    double values = product(&problem->shape, 0, problem->shape.rank);
    double one_way = values / PAGE_VALUES * page / rate;
    double traffic = one_way * (args->reads + reduce_keeps_shape(problem->layer));

    /* A core's later passes wait for all of its first part. A near tie goes to the less busy. */
    double busy = bands * fmax(computing, reading);
    return fmax(busy + (reduce_keeps_shape(problem->layer) ? one_way / bands : 0), traffic) +
           busy / 8;
}

static void try_teams(const struct reduce_problem *problem, enum walk walk,
                      struct reduce_plan *best)
{
    const struct reduce_plan walked = walk_by(problem, walk);
    for (uint32_t size = 1; size <= least(problem->most_cores, walked.tiles + !walked.tiles);
         size++) {
        struct reduce_plan plan = walked;
        if (!form_teams(problem, size, &plan))
            continue;
        plan.cycles = fit_l1(problem, &plan) ? estimate(problem, &plan) : INFINITY;
        if (!best->teams || plan.cycles < best->cycles)
            *best = plan;
    }
}

struct reduce_plan reduce_plan(const struct reduce_problem *problem)
{
    struct reduce_plan best = {0};
    enum walk walk = usual_walk(problem);
    try_teams(problem, walk, &best);
    if (walk == WALK_ROWS && problem->input.layout == CRADLE_ROW_MAJOR &&
        !reduce_is_norm(problem->layer))
        try_teams(problem, WALK_PAGES, &best);
    return best;
}
