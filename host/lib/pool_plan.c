/*
 * Chooses the blocks of a max_pool2d: tries a range of sizes, and keeps the one with the fewest
 * estimated cycles. The estimate only ranks plans; its figures are read off the model's traces.
 */
#include <math.h>

#include "firmware/launch.h"
#include "host/lib/pool.h"

enum {
    NOC_BYTES_A_CYCLE = 32,
    DRAM_BYTES_A_CYCLE = 170, /* for the whole chip */
    TRANSFER_CYCLES = 45,     /* of the reader or the writer, to start one */
    REMOTE_PENALTY = 4,       /* for reading from other cores, which then share the NoC's links */
    L1_LATENCY = 200,
    DRAM_LATENCY = 500,
    BLOCK_CYCLES = 60,
    STAGE_CYCLES = 200, /* to drain the pipeline and set up the next commands */
    CORE_CYCLES = 2,    /* so that no core is started for nothing */
    BANK_CYCLES = 23,   /* for a bank of SrcA to go to math and come back */
    PAIR_CYCLES = 20,
    HALF_CYCLES = 30, /* to hand on a half of Dst in a pass */
    TILE_CYCLES = 55, /* to decode or encode 16-bit values */
    REDO_ODDS = 64,   /* against a bad verdict */
};

/* Cycles of the SFPU for a row of one tap, in the first pass and in the second. */
static const double VALUE_TAP_CYCLES[2] = {2.7, 1.5}, INDEX_TAP_CYCLES[2] = {8, 8.5};

/* Each number of blocks along an axis is tried up to here, and then they grow geometrically. */
enum { EVERY_COUNT_UP_TO = 8, MOST_SIZES = 128 };

static double at_least(double a, double b)
{
    return a > b ? a : b;
}

/* ---- The estimate */

/* About how much of a block lies in other cores' shards: it does if its band of lines is tall. */
static double remote_share(const struct pool_plan *plan, bool writing)
{
    const struct pool_problem *problem = plan->problem;
    const struct pool_axis *down = &problem->axes[AXIS_Y];
    double band = writing ? plan->block[AXIS_Y] : (double)pool_span(down, plan->block[AXIS_Y]);
    double shard = (double)problem->images * (writing ? down->outputs : down->size) / plan->cores;
    return plan->cores == 1 ? 0 : fmin(1, band / shard / 2);
}

static double transfer_cycles(const struct pool_plan *plan, const struct tensor *tensor,
                              struct pool_traffic traffic, bool writing)
{
    double bytes = (double)traffic.bytes, transfers = (double)traffic.runs;
    bool tiled = tensor->layout == LAYOUT_TILED;
    if (tiled)
        transfers = 2 * bytes / format_page_bytes(tensor->format) / plan->groups;
    /* Parts of pages at both ends of a run go face by face, and exponents on their own. */
    if (writing && pool_is_paged(tensor))
        transfers += (double)traffic.runs * (tiled ? 2 * plan->groups : 1.5) *
                     (tensor->format == FORMAT_BFP8_B ? 2 : 1);
    double rate = NOC_BYTES_A_CYCLE;
    if (tensor->memory == MEMORY_DRAM)
        rate = fmin(rate, (double)DRAM_BYTES_A_CYCLE / plan->cores);
    else
        rate /= 1 + REMOTE_PENALTY * remote_share(plan, writing);
    return at_least(bytes / rate, transfers * TRANSFER_CYCLES);
}

static double recode_cycles(enum pool_path path, const struct tensor *tensor,
                            struct pool_traffic traffic)
{
    double pages = (double)traffic.bytes / format_page_bytes(tensor->format);
    return STAGE_CYCLES + (pages + (pool_is_paged(tensor) ? (double)traffic.runs : 0)) *
                              TILE_CYCLES * (path == PATH_BF16 ? 1 : 2);
}

static double sweep_cycles(const struct pool_axis *axis, uint32_t steps, uint32_t lanes,
                           uint32_t width, uint32_t tap_rows)
{
    double pairs = (double)pool_divide_up(lanes * pool_divide_up(width, QUAD), 2);
    if (lanes == 1 && width <= QUAD && pool_splits_lane(axis, steps))
        steps /= 2;
    double tap = 2.0 * (double)(3 + pool_min(width, QUAD) * pool_max(2, 1 + (tap_rows + 1) / 2));
    double first = tap_rows == 1 ? (double)pool_min(axis->kernel, 3) : axis->kernel;
    double step = at_least(tap * (double)pool_min(axis->stride, axis->kernel), BANK_CYCLES);
    return pairs * (PAIR_CYCLES + first * tap + (steps - 1) * step);
}

static double bf16_cycles(const struct pool_plan *plan, const struct pool_layout *layout)
{
    const struct pool_axis *down = &plan->problem->axes[AXIS_Y];
    double cycles =
        sweep_cycles(&plan->problem->axes[AXIS_X], plan->block[AXIS_X], plan->block[AXIS_Y],
                     plan->groups, layout->one_sweep ? down->kernel : 1);
    if (layout->one_sweep)
        return cycles;
    return cycles + 2 * STAGE_CYCLES +
           sweep_cycles(down, plan->block[AXIS_Y], 1, layout->strip[AXIS_X] * plan->groups, 1);
}

static double pass_cycles(const struct pool_plan *plan, uint32_t lanes, uint32_t outputs,
                          uint32_t taps, int pass)
{
    uint32_t groups = plan->groups, rows = pool_min(groups, CHUNK_ROWS);
    bool indices = pool_output_count(plan->problem) > 1;
    uint64_t chunks =
        pool_divide_up(lanes, pool_chunk_pieces(groups)) * pool_divide_up(groups, rows);
    double halves = (double)(chunks * (indices ? taps : pool_divide_up(taps, CHUNK_TAPS)));
    double tap = (indices ? INDEX_TAP_CYCLES : VALUE_TAP_CYCLES)[pass];
    return STAGE_CYCLES + outputs * at_least(halves * HALF_CYCLES + tap * taps * lanes * groups,
                                             halves * 5 * HALF_CYCLES);
}

/* For one strip. */
static double fp32_cycles(const struct pool_plan *plan, const struct pool_layout *layout)
{
    const struct pool_axis *axes = plan->problem->axes;
    const int32_t *strip = layout->strip, *block = plan->block;
    return pass_cycles(plan, strip[AXIS_Y], block[AXIS_X],
                       pool_min(axes[AXIS_X].kernel, strip[AXIS_X]), 0) +
           pass_cycles(plan, block[AXIS_X], block[AXIS_Y],
                       pool_min(axes[AXIS_Y].kernel, strip[AXIS_Y]), 1);
}

/* The reader, the compute kernel and the writer overlap, but for a core's first and last blocks. */
static double estimate(const struct pool_plan *plan, enum pool_path path)
{
    const struct pool_problem *problem = plan->problem;
    const struct pool_layout *layout = &plan->layouts[path];
    bool in_dram = problem->input.memory == MEMORY_DRAM;
    double strips = 1, write = 0;
    for (int axis = 0; axis < AXES; axis++)
        strips *= (double)pool_divide_up(pool_input_size(plan, layout, axis), layout->strip[axis]);
    struct pool_traffic in = pool_traffic(plan, &problem->input, &layout->in, layout->strip);
    double read =
        (in_dram ? DRAM_LATENCY : L1_LATENCY) + transfer_cycles(plan, &problem->input, in, false);

    double compute = path == PATH_BF16 ? bf16_cycles(plan, layout) : fp32_cycles(plan, layout);
    if (layout->decoded)
        compute += recode_cycles(path, &problem->input, in);
    compute = strips * compute + BLOCK_CYCLES;
    for (int which = 0; which < pool_output_count(problem); which++) {
        const struct tensor *output = &problem->outputs[which];
        struct pool_traffic out = pool_traffic(plan, output, &layout->out, plan->block);
        write += transfer_cycles(plan, output, out, true);
        compute += layout->result[which] ? recode_cycles(path, output, out) : 0;
    }
    /* On one core everything lies in place. */
    if (!in_dram && problem->most_cores == 1 && path == PATH_BF16 &&
        (!layout->one_sweep || plan->blocks == 1))
        read = write = 0;
    double rounds = (double)pool_divide_up(plan->blocks, plan->cores);
    double moves = in_dram ? strips * read + write : at_least(strips * read, write);
    return read + at_least(compute, (strips - 1) * read) + write +
           (rounds - 1) * at_least(compute, moves) + plan->cores * CORE_CYCLES;
}

/* ---- The search */

struct search {
    struct pool_plan trial, best;
    double cycles;
};

static bool bf16_path_applies(const struct pool_problem *problem)
{
    for (int axis = 0; axis < AXES; axis++)
        if (problem->axes[axis].dilation != 1 || problem->axes[axis].kernel > RING_ROWS)
            return false;
    return (problem->input.format == FORMAT_BF16 || problem->input.format == FORMAT_BFP8_B) &&
           problem->outputs[VALUES].format != FORMAT_FP16 && pool_output_count(problem) == 1;
}

static int32_t *start_layout(struct pool_plan *plan, enum pool_path path, bool one_sweep)
{
    struct pool_layout *layout = &plan->layouts[path];
    *layout = (struct pool_layout){.one_sweep = one_sweep};
    for (int axis = 0; axis < AXES; axis++)
        layout->strip[axis] = pool_input_size(plan, layout, axis);
    return layout->strip;
}

/* Halves the strips until they fit. Only a single column of outputs can take lines in pieces. */
static bool lay_out_in_strips(struct pool_plan *plan)
{
    int32_t *strip = start_layout(plan, PATH_FP32, false);
    while (!pool_lay_out(plan, PATH_FP32)) {
        int axis = strip[AXIS_Y] > 1 ? AXIS_Y : AXIS_X;
        if (strip[axis] == 1 || (axis == AXIS_X && plan->block[AXIS_X] > 1))
            return false;
        strip[axis] = pool_divide_up(strip[axis], 2);
    }
    return true;
}

static void consider(struct search *search, enum pool_path first, double cycles)
{
    search->trial.first_path = first;
    if (cycles < search->cycles) {
        search->cycles = cycles;
        search->best = search->trial;
    }
}

static void try_blocks(struct search *search, const int32_t *block, uint32_t groups)
{
    struct pool_plan *plan = &search->trial;
    const struct pool_problem *problem = plan->problem;
    /* A block's results must fit, whatever its strips. */
    if ((double)block[AXIS_Y] * block[AXIS_X] * groups * FACE_SIDE * sizeof(float) > L1_SIZE)
        return;
    plan->groups = groups;
    plan->group_count = pool_divide_up(problem->groups, groups);
    plan->blocks = problem->images * plan->group_count;
    for (int axis = 0; axis < AXES; axis++) {
        plan->block[axis] = block[axis];
        plan->counts[axis] = pool_divide_up(problem->axes[axis].outputs, block[axis]);
        plan->blocks *= plan->counts[axis];
    }
    plan->cores = pool_min(plan->blocks, problem->most_cores);
    if (!lay_out_in_strips(plan))
        return;
    double fp32 = estimate(plan, PATH_FP32);
    consider(search, PATH_FP32, fp32);
    if (!bf16_path_applies(problem))
        return;

    const struct pool_axis *axes = problem->axes;
    bool fits_ring = pool_slot_rows(axes[AXIS_Y].kernel) * axes[AXIS_X].kernel <= RING_ROWS;
    for (int one_sweep = 0; one_sweep <= fits_ring; one_sweep++) {
        start_layout(plan, PATH_BF16, one_sweep);
        if (pool_lay_out(plan, PATH_BF16))
            consider(search, PATH_BF16, estimate(plan, PATH_BF16) + fp32 / REDO_ODDS);
    }
}

/* Sizes that split `total` about evenly, from at most `most` down to `unit`, in multiples of that.
 */
static int list_sizes(uint32_t total, uint32_t most, uint32_t unit, int32_t *sizes)
{
    int count = 0;
    uint32_t units = pool_divide_up(total, unit);
    for (uint32_t parts = pool_divide_up(total, most), size = 0; size != 1;) {
        size = pool_divide_up(units, parts);
        int32_t rounded = pool_min(size * unit, total);
        if (!count || sizes[count - 1] != rounded)
            sizes[count++] = rounded;
        parts += 1 + parts / EVERY_COUNT_UP_TO;
    }
    return count;
}

cradle_status pool_plan(const struct pool_problem *problem, struct pool_plan *plan)
{
    enum { MOST_SIDE = 2048 }; /* outputs or groups in a block: more would not fit */
    bool tiled = pool_is_tiled(problem);
    int32_t heights[MOST_SIZES], widths[MOST_SIZES], groups[MOST_SIZES];
    int height_count = list_sizes(problem->axes[AXIS_Y].outputs, MOST_SIDE, 1, heights);
    int width_count = list_sizes(problem->axes[AXIS_X].outputs, MOST_SIDE, 1, widths);
    int group_count =
        list_sizes(problem->groups, tiled ? TILED_MAX_GROUPS : MOST_SIDE, QUAD, groups);
    for (uint32_t fewer = QUAD / 2; fewer > tiled; fewer /= 2)
        if (fewer < problem->groups)
            groups[group_count++] = fewer;

    struct search search = {.trial.problem = problem, .cycles = INFINITY};
    for (int g = 0; g < group_count; g++)
        for (int y = 0; y < height_count; y++)
            for (int x = 0; x < width_count; x++)
                try_blocks(&search, (int32_t[]){heights[y], widths[x]}, groups[g]);
    if (search.cycles == INFINITY)
        return fail(CRADLE_ERROR_MEMORY,
                    "tensors in L1 leave only %u KiB for max_pool2d's buffers; free some",
                    (problem->l1_end - L1_FREE_BASE) / 1024);
    *plan = search.best;
    return CRADLE_OK;
}
