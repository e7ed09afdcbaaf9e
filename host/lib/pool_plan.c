/*
 * Chooses the blocks of a max_pool2d: tries a range of sizes, and keeps the one with the fewest
 * estimated cycles. The estimate only ranks plans; its figures are read off the model's traces.
 */
#include <math.h>

#include "host/lib/pool.h"

enum {
    NOC_BYTES_A_CYCLE = 32,
    DRAM_BYTES_A_CYCLE = 170, /* for the whole chip */
    TRANSFER_CYCLES = 60,     /* of the reader or the writer, to start one */
    L1_LATENCY = 200,
    DRAM_LATENCY = 500,
    BLOCK_CYCLES = 200, /* on every RISC */
    STAGE_CYCLES = 250, /* to drain the pipeline and set up the next stage */
    CORE_CYCLES = 4,    /* so that no core is started for nothing */
    SWEEP_CYCLES = 40,  /* for each pair of quads */
    HALF_CYCLES = 70,   /* the least that a half of Dst takes in SFPSWAP's engine */
    TILE_CYCLES = 50,   /* to decode or encode 16-bit values */
    REDO_ODDS = 64,     /* against a bad verdict */
};

/* Cycles of the SFPU for a row of one tap, in the first pass and in the second. */
static const double VALUE_TAP_CYCLES[2] = {2.7, 1.5}, INDEX_TAP_CYCLES[2] = {8, 8.5};

/* Only the first of these is tried of the numbers of blocks one after another; then they grow. */
enum { EVERY_COUNT_UP_TO = 8, MOST_SIZES = 128 };

static double at_least(double a, double b)
{
    return a > b ? a : b;
}

/* ---- The estimate */

static double transfer_cycles(const struct pool_args *args, const struct tensor *tensor,
                              const struct pool_pitch *pitch, const int32_t *size, bool writing,
                              double *bytes)
{
    struct pool_traffic traffic = pool_traffic(args, tensor, pitch, size);
    double transfers = 1;
    if (tensor->layout == LAYOUT_TILED)
        transfers = 2.0 * (double)traffic.units / args->block_groups;
    /* Parts of pages at both ends of a run go face by face, and exponents on their own. */
    if (writing && pool_is_paged(tensor))
        transfers += (tensor->layout == LAYOUT_TILED ? 2 * args->block_groups : 1.5) *
                     (tensor->format == FORMAT_BFP8_B ? 2 : 1);
    *bytes += (double)traffic.bytes;
    return at_least((double)traffic.bytes / NOC_BYTES_A_CYCLE,
                    (double)traffic.runs * transfers * TRANSFER_CYCLES);
}

static double recode_cycles(const struct pool_args *args, const struct tensor *tensor,
                            const struct pool_pitch *pitch, const int32_t *size, double tile_cycles)
{
    struct pool_traffic traffic = pool_traffic(args, tensor, pitch, size);
    double pages = (double)traffic.bytes / format_page_bytes(tensor->format);
    return STAGE_CYCLES +
           (pages + (pool_is_paged(tensor) ? (double)traffic.runs : 0)) * tile_cycles;
}

static double sweep_cycles(const struct pool_axis *axis, uint32_t steps, uint32_t lanes,
                           uint32_t width, uint32_t depth)
{
    uint64_t pairs = pool_divide_up(lanes * pool_divide_up(width, QUAD_ROWS), 2);
    double tap = 2.0 * (double)(2 + pool_smaller(width, QUAD_ROWS) * (2 + (depth + 1) / 2));
    double first = depth == 1 ? (double)pool_smaller(axis->kernel, 3) : axis->kernel;
    double taps = first + (steps - 1.0) * (double)pool_smaller(axis->stride, axis->kernel);
    return (double)pairs * (SWEEP_CYCLES + taps * tap);
}

static double gmpool_cycles(const struct pool_args *args, const struct pool_plan *plan)
{
    const struct pool_axis *down = &args->axes[AXIS_Y], *across = &args->axes[AXIS_X];
    double cycles = sweep_cycles(across, args->block[AXIS_X], args->block[AXIS_Y],
                                 args->block_groups, plan->one_sweep ? down->kernel : 1);
    if (plan->one_sweep)
        return cycles;
    return cycles + 2 * STAGE_CYCLES +
           sweep_cycles(down, args->block[AXIS_Y], plan->strip[AXIS_X], args->block_groups, 1);
}

static double pass_cycles(const struct pool_args *args, uint32_t lanes, uint32_t outputs,
                          uint32_t taps, int pass)
{
    uint32_t groups = args->block_groups, rows = pool_smaller(groups, CHUNK_ROWS);
    bool indices = pool_has_indices(args);
    uint64_t chunks = pool_divide_up(lanes, CHUNK_ROWS / rows) * pool_divide_up(groups, rows);
    uint64_t halves = chunks * (indices ? taps : pool_divide_up(taps, CHUNK_TAPS));
    double tap = (indices ? INDEX_TAP_CYCLES : VALUE_TAP_CYCLES)[pass];
    return STAGE_CYCLES + outputs * ((double)halves * HALF_CYCLES + tap * taps * lanes * groups);
}

/* For one strip. */
static double sfpswap_cycles(const struct pool_args *args, const struct pool_plan *plan)
{
    const int32_t *strip = plan->strip, *block = args->block;
    return pass_cycles(args, strip[AXIS_Y], block[AXIS_X],
                       pool_smaller(args->axes[AXIS_X].kernel, strip[AXIS_X]), 0) +
           pass_cycles(args, block[AXIS_X], block[AXIS_Y],
                       pool_smaller(args->axes[AXIS_Y].kernel, strip[AXIS_Y]), 1);
}

/* The reader, the compute kernel and the writer overlap, but for a core's first and last blocks. */
static double estimate(const struct pool_job *job, enum pool_engine engine)
{
    const struct pool_args *args = &job->args;
    const struct pool_plan *plan = &args->plans[engine];
    double strips = 1, in_bytes = 0, out_bytes = 0, write = 0;
    for (int axis = 0; axis < AXES; axis++)
        strips *= (double)pool_divide_up(pool_input_size(args, plan, axis), plan->strip[axis]);
    double latency = args->input.memory == MEMORY_DRAM ? DRAM_LATENCY : L1_LATENCY;
    double read =
        latency + transfer_cycles(args, &args->input, &plan->in, plan->strip, false, &in_bytes);

    double tile = engine == ENGINE_GMPOOL ? TILE_CYCLES : 2 * TILE_CYCLES;
    double compute =
        engine == ENGINE_GMPOOL ? gmpool_cycles(args, plan) : sfpswap_cycles(args, plan);
    if (plan->decoded)
        compute += recode_cycles(args, &args->input, &plan->in, plan->strip, tile);
    compute = strips * compute + BLOCK_CYCLES;
    for (int which = 0; which <= pool_has_indices(args); which++) {
        const struct tensor *output = &args->outputs[which];
        write += transfer_cycles(args, output, &plan->out, args->block, true, &out_bytes);
        if (plan->result[which])
            compute += recode_cycles(args, output, &plan->out, args->block, tile);
    }
    if (args->input.memory == MEMORY_DRAM) {
        double sharing = (double)job->cores / DRAM_BYTES_A_CYCLE;
        read = at_least(read, in_bytes * sharing);
        write = at_least(write, out_bytes * sharing);
    }
    double rounds = (double)pool_divide_up(job->blocks, job->cores);
    double moves =
        args->input.memory == MEMORY_DRAM ? strips * read + write : at_least(strips * read, write);
    return read + at_least(compute, (strips - 1) * read) + write +
           (rounds - 1) * at_least(compute, moves) + job->cores * CORE_CYCLES;
}

/* ---- The search */

static bool gmpool_applies(const struct pool_args *args)
{
    for (int axis = 0; axis < AXES; axis++)
        if (args->axes[axis].dilation != 1 || args->axes[axis].kernel > RING_ROWS)
            return false;
    return (args->input.format == FORMAT_BF16 || args->input.format == FORMAT_BFP8_B) &&
           args->outputs[0].format != FORMAT_FP16 && !pool_has_indices(args);
}

static struct pool_plan *start_plan(struct pool_job *job, enum pool_engine engine, bool one_sweep)
{
    struct pool_plan *plan = &job->args.plans[engine];
    *plan = (struct pool_plan){.one_sweep = one_sweep};
    for (int axis = 0; axis < AXES; axis++)
        plan->strip[axis] = pool_input_size(&job->args, plan, axis);
    return plan;
}

/* Halves the strips until they fit. Only a single column of outputs can take lines in pieces. */
static bool plan_sfpswap(struct pool_job *job)
{
    int32_t *strip = start_plan(job, ENGINE_SFPSWAP, false)->strip;
    while (!pool_lay_out(job, ENGINE_SFPSWAP)) {
        int axis = strip[AXIS_Y] > 1 ? AXIS_Y : AXIS_X;
        if (strip[axis] == 1 || (axis == AXIS_X && job->args.block[AXIS_X] > 1))
            return false;
        strip[axis] = pool_divide_up(strip[axis], 2);
    }
    return true;
}

struct search {
    struct pool_job trial, best;
    double cycles;
};

static void consider(struct search *search, enum pool_engine first, double cycles)
{
    search->trial.args.first_engine = first;
    if (cycles < search->cycles) {
        search->cycles = cycles;
        search->best = search->trial;
    }
}

static void try_blocks(struct search *search, const int32_t *block, uint32_t groups)
{
    struct pool_job *job = &search->trial;
    struct pool_args *args = &job->args;
    /* A block's results must fit, whatever its strips. */
    if ((double)block[AXIS_Y] * block[AXIS_X] * groups * FACE_SIDE * sizeof(float) > L1_SIZE)
        return;
    args->block_groups = groups;
    job->group_count = pool_divide_up(args->groups, groups);
    job->blocks = job->images * job->group_count;
    for (int axis = 0; axis < AXES; axis++) {
        args->block[axis] = block[axis];
        job->counts[axis] = pool_divide_up(args->axes[axis].outputs, block[axis]);
        job->blocks *= job->counts[axis];
    }
    job->cores = pool_divide_up(job->blocks, pool_divide_up(job->blocks, job->most_cores));
    if (!plan_sfpswap(job))
        return;
    double exact = estimate(job, ENGINE_SFPSWAP);
    consider(search, ENGINE_SFPSWAP, exact);

    bool fits_ring =
        (uint64_t)ring_slot_rows(args->axes[AXIS_Y].kernel) * args->axes[AXIS_X].kernel <=
        RING_ROWS;
    for (int one_sweep = 0; one_sweep <= fits_ring && gmpool_applies(args); one_sweep++) {
        start_plan(job, ENGINE_GMPOOL, one_sweep);
        if (pool_lay_out(job, ENGINE_GMPOOL))
            consider(search, ENGINE_GMPOOL, estimate(job, ENGINE_GMPOOL) + exact / REDO_ODDS);
    }
}

/* Sizes that split `total` about evenly, from all of it down to `unit`, in multiples of that. */
static int list_sizes(uint32_t total, uint32_t most, uint32_t unit, int32_t *sizes)
{
    int count = 0;
    uint32_t units = pool_divide_up(total, unit);
    for (uint32_t parts = pool_divide_up(total, most), size = 0; size != 1;) {
        size = pool_divide_up(units, parts);
        int32_t rounded = pool_smaller(size * unit, total);
        if (!count || sizes[count - 1] != rounded)
            sizes[count++] = rounded;
        parts += 1 + parts / EVERY_COUNT_UP_TO;
    }
    return count;
}

cradle_status pool_plan(struct pool_job *job)
{
    enum { MOST_SIDE = 2048 }; /* outputs or groups in a block: more would not fit */
    const struct pool_args *args = &job->args;
    bool tiled = args->input.layout == LAYOUT_TILED;
    int32_t heights[MOST_SIZES], widths[MOST_SIZES], groups[MOST_SIZES];
    int height_count = list_sizes(args->axes[AXIS_Y].outputs, MOST_SIDE, 1, heights);
    int width_count = list_sizes(args->axes[AXIS_X].outputs, MOST_SIDE, 1, widths);
    int group_count =
        list_sizes(args->groups, tiled ? TILED_MAX_GROUPS : MOST_SIDE, QUAD_ROWS, groups);
    for (int32_t fewer = QUAD_ROWS / 2; fewer > tiled; fewer /= 2)
        if (fewer < args->groups)
            groups[group_count++] = fewer;

    struct search search = {.trial = *job, .cycles = INFINITY};
    for (int g = 0; g < group_count; g++)
        for (int y = 0; y < height_count; y++)
            for (int x = 0; x < width_count; x++)
                try_blocks(&search, (int32_t[]){heights[y], widths[x]}, groups[g]);
    if (search.cycles == INFINITY)
        return fail(CRADLE_ERROR_MEMORY,
                    "tensors in L1 leave only %u KiB for max_pool2d's buffers; free some",
                    (job->l1_end - L1_FREE_BASE) / 1024);
    *job = search.best;
    return CRADLE_OK;
}
