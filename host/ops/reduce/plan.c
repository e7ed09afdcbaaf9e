#include "host/ops/reduce/plan.h"

#include "host/ops/relayout.h"

#include <math.h>

/* As sfpu_reduce_share_bytes has them. A round's shares fill one page of fp32 at most. */
enum { SHARE_BYTES = 256, FACE_BYTES = 1024, MOST_SHARES = 8 };

/* In tiles. Tilizing more of fp32 at once would take the part of Dst that holds the statistics. */
enum { USUAL_BLOCK = 4, ROWS_BLOCK = 8, FP32_ROWS_BLOCK = 2, EXPS_BLOCK = 16, DST_TILES = 2 };
enum { BRIEF_TILES = 16, STREAMED_BLOCKS = 4, STREAMED_AFFINE_PAGES = 4 };

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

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
        plan.whole_tiles =
            lies_in_tiles(shape->rank, layout, outer, (struct matrix_rows){length, 0});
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
    uint32_t across = divide_up(columns, TILE_SIDE);
    if (walk == WALK_TILES && last)
        clean = rows / TILE_SIDE * across;
    if (walk == WALK_PAGES && every && columns % FACE_SIDE)
        clean = columns / PAGE_VALUES;
    plan.args = (struct reduce_args){
        .layer = problem->layer,
        .walk = walk,
        .rows = rows,
        .columns = columns,
        .lines = lines,
        .clean_tiles = clean,
        .ragged_across = walk == WALK_TILES && columns % TILE_SIDE ? across : 0,
        .tilizes = walk == WALK_ROWS && !tiled,
        .share_bytes = walk == WALK_FACES                   ? (1 + with_centre) * FACE_BYTES
                       : problem->layer == LAYER_LAYER_NORM ? 2 * SHARE_BYTES
                                                            : SHARE_BYTES,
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
    uint32_t most = least(cradle_page_bytes(CRADLE_FP32) / args->share_bytes, MOST_SHARES),
             step = 1;
    while (step < size && args->rounds < MOST_ROUNDS) {
        uint32_t count = most;
        while (size / step % count) // NOLINT(clang-analyzer-core.DivideZero): 1 ends it
            count--;
        args->round[args->rounds++] = (struct round){.step = step, .senders = count};
        step *= count;
    }
    /* Whole chunks of DRAM, or whole halves of Dst, if the largest part is no larger for it. */
    uint32_t part = divide_up(plan->tiles, size);
    for (plan->unit = USUAL_BLOCK; plan->unit > 1; plan->unit /= 2)
        if (part % plan->unit == 0 && plan->tiles >= size * plan->unit && part > 0)
            break;
    plan->team_size = args->team_size = size;
    plan->teams = divide_up(plan->bands, divide_up(plan->bands, problem->most_cores / size));
    return step == size;
}

static void assign(const struct reduce_plan *plan, uint32_t core, struct reduce_args *args)
{
    uint64_t team = core / plan->team_size, member = core % plan->team_size;
    uint32_t units = divide_up(plan->tiles, plan->unit);
    uint32_t end = (uint32_t)((member + 1) * units / plan->team_size) * plan->unit;
    args->first_band = (uint32_t)(team * plan->bands / plan->teams);
    args->bands = (uint32_t)((team + 1) * plan->bands / plan->teams) - args->first_band;
    args->part.first = (uint32_t)(member * units / plan->team_size) * plan->unit;
    args->part.tiles = least(end, plan->tiles) - args->part.first;
    args->receives_affine = team && args->affine_receivers;
    args->affine_receivers = team ? 0 : args->affine_receivers;
    /* Only a team's first core needs the result, but only answers keep the others from running on.
     */
    bool gathers = args->bands == 1 && !reduce_keeps_shape(args->layer);
    for (struct round *round = args->round; round < args->round + args->rounds; round++) {
        round->place = member / round->step % round->senders;
        round->first_core = core - round->place * round->step;
        round->receivers = gathers ? 1 : round->senders;
        round->senders = gathers && round->place ? 0 : round->senders;
    }
}

/* The part starts at a block whose bank the fewest cores start at. `starts` counts those. */
static void stagger(struct reduce_args *args, uint32_t *starts)
{
    const struct tensor *input = &args->input.tensor;
    struct part *part = &args->part;
    uint32_t first = args->first_band * args->input.band_pages + part->first;
    uint32_t best = tensor_locate(input, first).bank;
    for (uint32_t i = 1; i < input->banks && i * part->block < part->tiles; i++) {
        uint32_t bank = tensor_locate(input, first + i * part->block).bank;
        if (starts[bank] < starts[best]) {
            best = bank;
            part->start = i * part->block;
        }
    }
    starts[best]++;
}

void reduce_assign(const struct reduce_plan *plan, struct reduce_args *args)
{
    const struct reduce_args *all = &plan->args;
    /* Indices have to rise, and weights that pass through come in their order. */
    bool staggers = all->input.band_pages && all->input.tensor.memory == MEMORY_DRAM &&
                    all->layer != LAYER_ARGMAX && !(reduce_is_norm(all->layer) && all->reads > 1);
    uint32_t starts[CRADLE_MAX_CORES] = {0};
    for (uint32_t core = 0; core < plan->teams * plan->team_size; core++) {
        args[core] = *all;
        assign(plan, core, &args[core]);
        if (staggers)
            stagger(&args[core], starts);
    }
}

/* ---- L1 */

/* What is kept between the passes over a part, from the quickest way to the least. */
enum keeping { KEEP_EXPS, KEEP_TILES, KEEP_NOTHING, KEEP_LEAST };

static uint64_t bytes_of(const cradle_buffer *buffer)
{
    return buffer->pages ? (uint64_t)buffer->pages * cradle_page_bytes(buffer->dtype) : 0;
}

/* With one short part, the time of a block at each end counts for more than the blocks' own costs.
 */
static bool is_brief(const struct reduce_plan *plan)
{
    return plan->bands == plan->teams && plan->tiles <= BRIEF_TILES * plan->team_size &&
           !plan->args.tilizes && plan->args.layer != LAYER_ARGMAX;
}

static uint32_t greatest_block(const struct reduce_problem *problem, const struct reduce_plan *plan,
                               enum keeping keeping)
{
    bool wide = problem->input.dtype == CRADLE_FP32 ||
                (reduce_keeps_shape(problem->layer) && problem->out_dtype == CRADLE_FP32);
    if (keeping == KEEP_LEAST || is_brief(plan))
        return DST_TILES;
    if (plan->args.tilizes)
        return wide ? FP32_ROWS_BLOCK : ROWS_BLOCK;
    return problem->layer == LAYER_SOFTMAX && keeping != KEEP_EXPS ? EXPS_BLOCK : USUAL_BLOCK;
}

/* Returns the bytes. */
static uint64_t lay_out(const struct reduce_problem *problem, enum keeping keeping,
                        struct reduce_plan *plan)
{
    struct reduce_args *args = &plan->args;
    cradle_dtype in = problem->input.dtype, out = problem->out_dtype;
    bool keeps_shape = reduce_keeps_shape(problem->layer), stays = keeping <= KEEP_TILES;
    uint32_t tiles = divide_up(plan->tiles, plan->team_size);
    uint32_t blocks = divide_up(tiles, greatest_block(problem, plan, keeping));
    uint32_t block = blocks > 1 ? DST_TILES * divide_up(tiles, DST_TILES * blocks) : tiles + !tiles;
    uint32_t pages = blocks * block,
             streamed = (keeping == KEEP_LEAST ? 2 : STREAMED_BLOCKS) * block;
    args->part = (struct part){.block = block, .pages = pages};
    args->reads = stays ? 1 : count_passes(problem);
    args->keeps_exps = keeping == KEEP_EXPS;
    /* DRAM can start on the first of two results while the second is being made. */
    bool singly = is_brief(plan) && pages == DST_TILES && reduce_is_norm(problem->layer);
    args->out_block = singly ? 1 : block;
    args->blocks_at_once = block > DST_TILES ? 2 : 3;

    uint32_t affine = stays ? divide_up(tiles, AFFINE_TILES) + 1 : STREAMED_AFFINE_PAGES;
    uint32_t exps = args->keeps_exps ? pages : block;
    bool can_skew = problem->chip->dram_read_alignment > FACE_SIDE * sizeof(uint16_t);
    cradle_buffer *buffers = plan->buffers;
    buffers[CB_TILES] = (cradle_buffer){in, .pages = stays ? pages : streamed};
    buffers[CB_ROWS] = (cradle_buffer){in, .pages = args->tilizes ? streamed : 0};
    buffers[CB_AFFINE] =
        (cradle_buffer){problem->affine_dtype, .pages = problem->affine_dtype ? affine : 0};
    buffers[CB_SKEWED] =
        (cradle_buffer){in, .pages = can_skew && !plan->whole_tiles ? block + 1 : 0};
    buffers[CB_RESULTS] = (cradle_buffer){out, .pages = args->tilizes && keeps_shape ? block : 0};
    buffers[CB_OUT] = (cradle_buffer){out, .pages = keeps_shape ? streamed : 2 * RESULTS_AT_ONCE};
    buffers[CB_SHARE] = (cradle_buffer){CRADLE_FP32, .pages = args->rounds > 0};
    buffers[CB_SHARES] = (cradle_buffer){CRADLE_FP32, .pages = SHARES_A_ROUND * args->rounds};
    buffers[CB_EXPS] =
        (cradle_buffer){CRADLE_FP32, .pages = problem->layer == LAYER_SOFTMAX ? exps : 0};

    uint64_t bytes = 0;
    for (cradle_buffer *buffer = buffers; buffer < buffers + REDUCE_BUFFERS; buffer++) {
        bytes += bytes_of(buffer);
        if (!buffer->pages)
            *buffer = (cradle_buffer){0};
    }
    return bytes;
}

/* By steps of `step` pages, up to `most`, for as long as there is `room`. */
static void grow(cradle_buffer *buffer, uint32_t step, uint64_t most, uint64_t *room)
{
    uint64_t bytes = (uint64_t)step * cradle_page_bytes(buffer->dtype);
    for (; buffer->pages < most && bytes <= *room; *room -= bytes)
        buffer->pages += step;
}

/*
 * DRAM is slower while it both reads and writes. So what is left of L1 lets the reads get as far
 * ahead as they can, and then spares the SFPU from waiting for the writes.
 */
static void use_room(const struct reduce_problem *problem, uint64_t room, struct reduce_plan *plan)
{
    struct reduce_args *args = &plan->args;
    uint64_t all = (uint64_t)divide_up(plan->bands, plan->teams) * args->part.pages;
    bool stays = reduce_keeps_shape(problem->layer) && args->reads == 1;
    cradle_buffer *input = &plan->buffers[args->tilizes ? CB_ROWS : CB_TILES];
    grow(input, stays && !args->tilizes ? args->part.pages : args->part.block, all, &room);
    if (stays)
        grow(&plan->buffers[CB_OUT], args->part.block, all, &room);
    args->input_pages = input->pages;
}

/* Takes the first that fits. If none does, the launch says what L1 holds. */
static bool fit_l1(const struct reduce_problem *problem, struct reduce_plan *plan)
{
    enum keeping keeping = problem->layer == LAYER_SOFTMAX      ? KEEP_EXPS
                           : reduce_keeps_shape(problem->layer) ? KEEP_TILES
                                                                : KEEP_NOTHING;
    for (; keeping <= KEEP_LEAST; keeping++) {
        uint64_t bytes = lay_out(problem, keeping, plan);
        if (bytes <= problem->l1_bytes) {
            use_room(problem, problem->l1_bytes - bytes, plan);
            return true;
        }
    }
    return false;
}

/* A short part's weights are so few that every team may as well read them. */
static void share_affine(const struct reduce_problem *problem, struct reduce_plan *plan)
{
    struct reduce_args *args = &plan->args;
    bool shares = problem->affine_dtype && args->reads == 1 && args->part.pages >= AFFINE_TILES;
    args->affine_receivers = shares ? plan->teams - 1 : 0;
}

/* ---- Estimates. The figures are modelled cycles on Wormhole, read from timelines. */

/* In bf16. A tile's first pass overlaps its read. */
static const struct cost {
    double first_pass, later_passes, a_band, a_round;
} COSTS[] = {[LAYER_SUM] = {135, 0, 1100, 700},        [LAYER_MEAN] = {135, 0, 1250, 700},
             [LAYER_AMAX] = {200, 0, 1100, 700},       [LAYER_ARGMAX] = {560, 0, 1700, 800},
             [LAYER_SOFTMAX] = {200, 700, 2300, 1200}, [LAYER_LAYER_NORM] = {135, 620, 3000, 1200},
             [LAYER_RMS_NORM] = {230, 300, 1900, 900}};

static struct cost cost_of(const struct reduce_problem *problem, const struct reduce_args *args)
{
    enum { LONG_EXPONENTIALS = 700, WIDENING = 300, NARROWING = 500, TILIZING = 150 };
    struct cost cost = COSTS[problem->layer];
    cradle_dtype out = problem->out_dtype;
    double widening = problem->input.dtype == CRADLE_FP16 ? WIDENING : 0;
    cost.first_pass += widening + TILIZING * args->tilizes;
    if (!reduce_keeps_shape(problem->layer))
        return cost;
    if (problem->layer == LAYER_SOFTMAX && (out == CRADLE_FP32 || out == CRADLE_FP16))
        cost.later_passes += LONG_EXPONENTIALS;
    if (problem->layer == LAYER_SOFTMAX && !args->keeps_exps)
        cost.later_passes *= 2;
    cost.later_passes += widening * (count_passes(problem) - 1) + TILIZING * args->tilizes +
                         (out == CRADLE_FP16 ? NARROWING : 0);
    return cost;
}

/* The reader's own time for a part. */
static double reading_cycles(const struct reduce_problem *problem, const struct reduce_plan *plan)
{
    enum { A_BLOCK = 350, A_ROW = 70, A_SHIFTED_TILE = 500, A_FACE = 130, A_TILED_FACE = 450 };
    const struct reduce_args *args = &plan->args;
    double a_block = A_BLOCK + (args->tilizes ? fmin(args->rows, TILE_SIDE) * A_ROW : 0);
    if (args->walk == WALK_COLUMNS && !plan->whole_tiles)
        a_block += args->part.block * A_SHIFTED_TILE;
    if (args->walk == WALK_FACES)
        a_block += args->part.block * TILE_FACES *
                   (problem->input.layout == CRADLE_TILED ? A_TILED_FACE : A_FACE);
    return divide_up(args->part.pages, args->part.block) * a_block;
}

static double estimate(const struct reduce_problem *problem, const struct reduce_plan *plan)
{
    enum { A_PEER = 50 };
    const double WHILE_MIXED = 1.25; /* about half of the time, at two thirds of the rate */
    const struct reduce_args *args = &plan->args;
    const cradle_chip *chip = problem->chip;
    const struct cost cost = cost_of(problem, args);
    bool keeps_shape = reduce_keeps_shape(problem->layer),
         in_l1 = problem->input.memory == CRADLE_L1;
    double part = divide_up(plan->tiles, plan->team_size);
    double bands = divide_up(plan->bands, plan->teams);
    double later = part * cost.later_passes + cost.a_band;
    for (uint32_t round = 0; round < args->rounds; round++)
        later += cost.a_round + A_PEER * args->round[round].senders;

    double page = cradle_page_bytes(problem->input.dtype);
    double rows = args->tilizes ? fmin(args->rows, TILE_SIDE) : 0;
    double reading =
        fmax(part * page / chip->bytes_a_cycle.noc_link, reading_cycles(problem, plan));
    double rate = in_l1 ? problem->input.cores * chip->bytes_a_cycle.noc_link
                        : chip->dram_banks * chip->bytes_a_cycle.dram_read;
    double tiles = args->tilizes ? rows / TILE_SIDE * plan->tiles : plan->tiles;
    double one_way = plan->bands * tiles * page / rate;
    double traffic = one_way * (args->reads + keeps_shape);
    if (keeps_shape && !in_l1 && (bands > 1 || args->reads > 1))
        traffic *= WHILE_MIXED;

    /* The first part has to arrive, and the last to leave. A near tie goes to the less busy. */
    double a_part = fmax(one_way / bands, reading);
    double a_band = fmax(part * cost.first_pass + later, args->reads * reading);
    double first = fmax(a_part, part * cost.first_pass) + later + (keeps_shape ? a_part / 2 : 0);
    return fmax(first + (bands - 1) * a_band, traffic) + bands * a_band / 8;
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
    share_affine(problem, &best);
    return best;
}
