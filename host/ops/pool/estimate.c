/*
 * How long a plan takes: counts the steps of one block as the scripts would have them, and prices
 * them by timing.h. This only ranks plans, so it leaves out the launch.
 */
#include <math.h>

#include "host/ops/pool/plan.h"

/* ---- The reader and the writer */

/*
 * About how far a block's pixels lie from its core's shard, in shards. Below 1 this is also the
 * share of them that crosses the NoC. A tall block spreads over several shards. And the cores drift
 * away from their shards if there are more of one than of the other, or the last blocks are short.
 */
static double remoteness(const struct pool_plan *plan, const struct tensor *tensor, bool writing)
{
    const struct pool_problem *problem = plan->problem;
    const struct pool_axis *down = &problem->axes[AXIS_Y];
    double shards = (double)tensor->pages / tensor->chunk_pages;
    double shards_an_image = shards / problem->images;
    double height = writing ? (double)plan->block[AXIS_Y] / down->outputs
                            : (double)pool_span(down, plan->block[AXIS_Y]) / down->size;
    double excess = (double)plan->counts[AXIS_Y] * plan->block[AXIS_Y] / down->outputs - 1;
    double drift = fabs(shards - (double)plan->shares / plan->share) + excess * shards_an_image;
    return plan->cores == 1 && tensor->banks == 1 ? 0 : (height * shards_an_image + drift) / 2;
}

/* The cycles that a byte takes, while all the cores move theirs. */
static double byte_cycles(const struct pool_plan *plan, const struct tensor *tensor, bool writing)
{
    const struct pool_costs *costs = &plan->problem->costs;
    if (tensor->memory == MEMORY_DRAM)
        return pool_larger(1, (double)plan->cores / tensor->banks) / costs->dram_rate;
    /* On a grid, routes grow as the root of the distance in shards, up to a full circle. */
    double remote = remoteness(plan, tensor, writing),
           route = pool_smaller(pool_smaller(remote, sqrt(remote)), 2);
    return pool_larger(1, route * pool_smaller(plan->cores / 2.0, costs->link_sharers) / 3) /
           costs->link_rate;
}

/* For the reader or the writer to ask for a box of `size` pixels. Follows moves.c. */
static double request_cycles(const struct pool_plan *plan, const struct tensor *tensor,
                             struct pool_traffic traffic, const int32_t *size, bool writing)
{
    const struct pool_problem *problem = plan->problem;
    bool tiled = tensor->layout == LAYOUT_TILED;
    double runs = (double)traffic.runs, lines = size[AXIS_Y], transfers = runs;
    if (tiled)
        transfers = 2.0 * (double)traffic.bytes / format_page_bytes(tensor->format) / plan->groups;
    /* A tensor is dealt to its banks in chunks, and a move ends where a chunk does. */
    double chunks_a_pixel = (double)problem->groups / PAGE_ROWS / tensor->chunk_pages;
    double crossed = lines * size[AXIS_X] * chunks_a_pixel;
    double moves = pool_smaller(runs, lines);
    /* Short lines within one chunk are repeats of one move. */
    const struct pool_axis *across = &problem->axes[AXIS_X];
    if (runs == lines && !pool_moves_in_pages(tensor) &&
        traffic.bytes / traffic.runs <= problem->chip->noc_packet_bytes)
        moves = pool_smaller(moves, 1 + lines * (writing ? across->outputs : across->size) *
                                            chunks_a_pixel);
    moves += tiled || runs > lines ? pool_smaller(crossed, transfers) : crossed;
    /* Parts of pages at both ends of a run go face by face, and exponents on their own. */
    if (writing && pool_moves_in_pages(tensor))
        moves +=
            runs * (tiled ? 2 * plan->groups : 1.5) * (tensor->format == FORMAT_BFP8_B ? 2 : 1);
    double movers = tensor->memory == MEMORY_L1 ? pool_smaller(moves, MOVERS) : 1;
    return (transfers * problem->costs.transfer + moves * problem->costs.move) / movers;
}

static double transfer_cycles(const struct pool_plan *plan, const struct tensor *tensor,
                              struct pool_traffic traffic, const int32_t *size, bool writing)
{
    return pool_larger((double)traffic.bytes * byte_cycles(plan, tensor, writing),
                       request_cycles(plan, tensor, traffic, size, writing));
}

static double read_latency(const struct pool_plan *plan)
{
    const struct pool_costs *costs = &plan->problem->costs;
    const struct tensor *input = &plan->problem->input;
    if (input->memory == MEMORY_DRAM)
        return costs->dram_latency;
    return costs->local_latency +
           costs->remote_latency * pool_smaller(remoteness(plan, input, false), 1);
}

/* Whether a single core can use a tensor where it lies, as load.c and store.c decide. */
static bool is_in_place(const struct pool_plan *plan, enum pool_path path, bool writing)
{
    const struct pool_problem *problem = plan->problem;
    const struct pool_layout *layout = &plan->layouts[path];
    const struct tensor *tensor = writing ? &problem->outputs[VALUES] : &problem->input;
    if (tensor->memory != MEMORY_L1 || tensor->banks > 1 || plan->cores > 1)
        return false;
    if (pool_moves_in_pages(tensor))
        return !writing || pool_out_pitch(layout, VALUES).joined;
    uint64_t line = (uint64_t)problem->axes[AXIS_X].size * problem->groups;
    bool read = pool_slide_can_reach(layout->strip[AXIS_Y], line) &&
                (!layout->one_slide || ((plan->blocks == 1 || !pool_loads_runs(problem)) &&
                                        !problem->axes[AXIS_Y].padding));
    return path == PATH_GMPOOL && tensor->format == FORMAT_BF16 && (writing || read);
}

/* ---- Decoding and encoding. `tile` is the time for one of 16-bit values. */

/* The SFPU widens fp16, and rounds to either 16-bit format, in about so many cycles a page. */
static double sfpu_cycles(enum pool_path path, cradle_dtype format, bool encoding)
{
    enum { VECTORS = 32, WIDEN_FP16 = 9, NARROW_BF16 = 10, NARROW_FP16 = 21 };
    if (path == PATH_GMPOOL)
        return 0;
    return VECTORS * (format == FORMAT_FP16 ? (encoding ? NARROW_FP16 : WIDEN_FP16)
                                            : (encoding && format == FORMAT_BF16) * NARROW_BF16);
}

static double convert_cycles(const struct pool_plan *plan, enum pool_path path,
                             const struct tensor *tensor, struct pool_traffic traffic, double tile,
                             bool encoding)
{
    const struct pool_costs *costs = &plan->problem->costs;
    double pages = (double)traffic.bytes / format_page_bytes(tensor->format);
    double commands = pool_is_tiled(plan->problem)  ? 2 * pages / plan->groups
                      : pool_moves_in_pages(tensor) ? 2.0 * (double)traffic.runs
                                                    : 1;
    return costs->set_up +
           pool_larger(commands * costs->convert,
                       pages * pool_larger(tile * (path == PATH_GMPOOL ? 1 : 2),
                                           sfpu_cycles(path, tensor->format, encoding)));
}

/* ---- The GMPOOL path */

/* The RISCs queue their words ahead of the unpacker, so whichever is slower sets the pace. */
struct slide_time {
    double unpacker, riscs;
};

/* Adds `count` pairs of banks, of `rings` rings each, that go along a track. */
static void add_pairs(struct slide_time *time, const struct pool_problem *problem, double count,
                      const struct pool_axis *axis, double steps, uint32_t rings, uint32_t tap_rows)
{
    /* For each bank, three words seek the tap. A load takes a cycle, and one for two face rows. */
    const struct pool_costs *costs = &problem->costs;
    double tap = pool_loads_runs(problem)
                     ? 2.0 * (double)(3 + rings * (1 + pool_divide_up(tap_rows, 2)))
                     : 2.0 * (2 + tap_rows * (1 + 2 * rings));
    /* Taps of one face row fill the first window in runs, unless too few lie in the image. */
    bool in_runs = tap_rows == 1 && !(steps == 1 && pool_overhangs(axis));
    double first =
        costs->pair +
        tap * (in_runs ? 1 + axis->kernel * (pool_loads_runs(problem) ? 0.25 : 0.8) : axis->kernel);
    double new_taps = (double)pool_min(axis->stride, axis->kernel);
    double step = new_taps * pool_larger(tap, rings < BANK_RINGS ? costs->partial_tap : 0);
    time->unpacker += count * (first + (steps - 1) * pool_larger(step, costs->bank_trip));
    time->riscs += count * costs->pack_pair;
}

/* Follows add_slides in slides.c. */
static struct slide_time slide_time(const struct pool_problem *problem,
                                    const struct pool_axis *axis, uint32_t steps, uint32_t tracks,
                                    uint32_t width, uint32_t tap_rows)
{
    const struct pool_costs *costs = &problem->costs;
    uint32_t whole = width / (2 * BANK_RINGS), rest = width % (2 * BANK_RINGS);
    bool tracks_pair_up = rest && rest <= BANK_RINGS, odd_track = tracks_pair_up && tracks % 2;
    uint32_t pairs = tracks * (whole + (rest > BANK_RINGS)) + (tracks_pair_up ? tracks / 2 : 0);
    uint32_t commands =
        pool_min(whole, tracks) + (rest > BANK_RINGS || (rest && tracks > 1)) + odd_track;
    uint32_t rings = pool_min(width, BANK_RINGS);
    struct slide_time time = {commands * costs->slide, commands * costs->slide};
    add_pairs(&time, problem, pairs, axis, steps, rings, tap_rows);
    add_pairs(&time, problem, odd_track, axis, pool_splits_track(axis, steps) ? steps / 2 : steps,
              rings, tap_rows);
    return time;
}

/* A command takes a few tiles side by side through all lines, or through one if they are apart. */
static struct slide_time slide_to_tiles_time(const struct pool_plan *plan,
                                             const struct pool_layout *layout, uint32_t tap_rows)
{
    const struct pool_costs *costs = &plan->problem->costs;
    const struct pool_axis *axis = &plan->problem->axes[AXIS_X];
    uint32_t tiles = plan->groups / TILE_GROUPS, most = pool_tiles_at_once(plan);
    uint32_t whole = tiles / most, rest = tiles % most;
    double steps = plan->block[AXIS_X], lines = plan->block[AXIS_Y];
    double commands = (whole + (rest > 0)) * (layout->out.joined ? 1 : lines);
    double faces = (whole + (rest > 0)) * lines * steps / FACE_SIDE + commands;
    struct slide_time time = {commands * costs->slide + faces * costs->faces,
                              commands * costs->slide};
    add_pairs(&time, plan->problem, lines * whole, axis, steps, most, tap_rows);
    add_pairs(&time, plan->problem, lines * (rest > 0), axis, steps, rest, tap_rows);
    return time;
}

static double gmpool_cycles(const struct pool_plan *plan, const struct pool_layout *layout)
{
    const struct pool_costs *costs = &plan->problem->costs;
    const struct pool_axis *axes = plan->problem->axes;
    uint32_t tap_rows = layout->one_slide ? axes[AXIS_Y].kernel : 1;
    struct slide_time across = pool_packs_tiles(plan->problem, PATH_GMPOOL)
                                   ? slide_to_tiles_time(plan, layout, tap_rows)
                                   : slide_time(plan->problem, &axes[AXIS_X], plan->block[AXIS_X],
                                                plan->block[AXIS_Y], plan->groups, tap_rows);
    double cycles = pool_larger(across.unpacker, across.riscs) + costs->block;
    if (layout->one_slide)
        return cycles;
    bool end_to_end =
        layout->in.pixel == plan->groups && layout->partial_pitch.pixel == plan->groups;
    uint32_t tracks = end_to_end ? 1 : layout->strip[AXIS_X];
    struct slide_time down = slide_time(plan->problem, &axes[AXIS_Y], plan->block[AXIS_Y], tracks,
                                        layout->strip[AXIS_X] / tracks * plan->groups, 1);
    return cycles + pool_larger(down.unpacker, down.riscs) + 2 * costs->set_up;
}

/* ---- The SFPSWAP path, whose pace the SFPU sets, or with small chunks the RISCs */

/* The SFPU's cycles for a vector of a window, whose taps come in `halves` halves of Dst. */
static double vector_cycles(uint32_t taps, uint32_t halves, int axis, bool indices, bool fp16)
{
    enum { LOAD_AND_SWAP = 3, LOAD_AND_STORE = 2, MARK_NANS = 4, TAP_WITH_INDEX = 17 };
    bool first_fold = axis == AXIS_X; /* which squares each tap, to find NaNs of either sign */
    if (indices)
        return taps * (TAP_WITH_INDEX + first_fold);
    int finds_nans = first_fold * (fp16 ? 2 : 1);
    return (taps - 1) * (LOAD_AND_SWAP + finds_nans) +
           halves * (LOAD_AND_STORE + finds_nans * MARK_NANS);
}

/* The same for a sum, with its factor and its rounding. */
static double sum_cycles(const struct pool_plan *plan, uint32_t taps, uint32_t halves, int axis)
{
    enum { LOAD_AND_ADD = 2, LOAD_AND_STORE = 2, CARRY = 12, ROUND = 8 };
    bool carries = pool_carries(plan->problem, &plan->layouts[PATH_SFPSWAP], axis);
    bool last = axis == AXIS_Y || plan->layouts[PATH_SFPSWAP].one_fold;
    bool rounds = last && pool_result_format(plan, PATH_SFPSWAP) == FORMAT_BF16;
    return (taps - 1) * LOAD_AND_ADD + halves * LOAD_AND_STORE + (halves - 1) * carries * CARRY +
           rounds * ROUND;
}

/* With `groups` of each track in a chunk. */
static double fold_cycles(const struct pool_plan *plan, uint32_t tracks, uint32_t outputs,
                          uint32_t taps, int axis, uint32_t groups, bool indices)
{
    enum { VECTOR_ROWS = 2 };
    const struct pool_costs *costs = &plan->problem->costs;
    double chunks = (double)(pool_divide_up(tracks, pool_chunk_tracks(groups)) *
                             pool_divide_up(plan->groups, groups));
    bool sums = plan->problem->mean;
    bool carries = pool_carries(plan->problem, &plan->layouts[PATH_SFPSWAP], axis);
    uint32_t first = pool_min(taps, pool_round_taps(indices, carries, false));
    uint32_t halves = 1 + pool_divide_up(taps - first, pool_round_taps(indices, carries, true));
    double vectors = (double)tracks * plan->groups / VECTOR_ROWS;
    double math =
        chunks * halves * costs->half_math +
        vectors * (sums ? sum_cycles(plan, taps, halves, axis)
                        : vector_cycles(taps, halves, axis, indices,
                                        pool_tap_format(plan, PATH_SFPSWAP) == FORMAT_FP16));
    return outputs * pool_larger(math, chunks * halves * costs->half);
}

/* The most outputs of a block whose windows start or end in the padding, and so have fewer taps. */
static uint32_t outputs_at_edges(const struct pool_plan *plan, int which)
{
    const struct pool_axis *axis = &plan->problem->axes[which];
    return pool_divide_up(axis->padding, axis->stride) * (plan->counts[which] == 1 ? 2 : 1);
}

/* A chunk runs on into the next line only if that has as many taps, so not at the image's edge. */
static double fold_to_tiles_cycles(const struct pool_plan *plan, const struct pool_layout *layout,
                                   uint32_t taps)
{
    uint32_t lines = plan->block[AXIS_Y], tracks = plan->block[AXIS_X];
    bool joined = pool_out_pitch(layout, VALUES).joined;
    uint32_t alone = joined ? pool_min(outputs_at_edges(plan, AXIS_Y), lines - 1) : lines - 1;
    uint32_t groups = pool_tiled_chunk_groups(plan->groups, joined ? lines : 1, tracks);
    return fold_cycles(plan, tracks, alone, taps, AXIS_Y, groups, false) +
           fold_cycles(plan, (lines - alone) * tracks, 1, taps, AXIS_Y, groups, false);
}

static double fold_across_cycles(const struct pool_plan *plan, const struct pool_layout *layout,
                                 uint32_t groups, bool indices)
{
    const struct pool_axis *axis = &plan->problem->axes[AXIS_X];
    uint32_t taps = pool_min(axis->kernel, layout->strip[AXIS_X]), width = plan->block[AXIS_X];
    uint32_t alone = pool_outputs_are_tracks(plan, layout)
                         ? pool_min(outputs_at_edges(plan, AXIS_X), width)
                         : width;
    return fold_cycles(plan, layout->strip[AXIS_Y], alone, taps, AXIS_X, groups, indices) +
           fold_cycles(plan, width - alone, 1, taps, AXIS_X, groups, indices);
}

double pool_estimate_folds(const struct pool_plan *plan)
{
    const struct pool_layout *layout = &plan->layouts[PATH_SFPSWAP];
    const struct pool_costs *costs = &plan->problem->costs;
    const int32_t *block = plan->block;
    uint32_t down = pool_min(plan->problem->axes[AXIS_Y].kernel, layout->strip[AXIS_Y]);
    uint32_t groups = pool_min(plan->groups, CHUNK_ROWS), width = block[AXIS_X];
    bool indices = pool_output_count(plan->problem) > 1,
         to_tiles = pool_packs_tiles(plan->problem, PATH_SFPSWAP);
    if (layout->one_fold)
        return costs->block + (layout->decoded ? costs->set_up + costs->half : 0) +
               fold_cycles(plan, width, block[AXIS_Y], pool_window_taps(plan->problem), AXIS_X,
                           groups, false);
    /* Each fold is set up, and ends in a barrier, which waits for its last half to be packed. */
    double cycles = costs->block + (2 + (indices && to_tiles)) * (costs->set_up + costs->half) +
                    fold_across_cycles(plan, layout, groups, indices);
    if (to_tiles)
        cycles += fold_to_tiles_cycles(plan, layout, down);
    if (indices || !to_tiles)
        cycles += fold_cycles(plan, width, block[AXIS_Y], down, AXIS_Y, groups, indices);
    return cycles;
}

/* ---- A core's blocks. Reading, computing and writing overlap, but for the first and the last. */

static double count_strips(const struct pool_plan *plan, const struct pool_layout *layout)
{
    double strips = 1;
    for (int axis = 0; axis < AXES; axis++)
        strips *= (double)pool_divide_up(pool_input_size(plan, layout, axis), layout->strip[axis]);
    return strips;
}

/* The compute kernel's cycles for a block. */
static double compute_cycles(const struct pool_plan *plan, enum pool_path path)
{
    const struct pool_problem *problem = plan->problem;
    const struct pool_costs *costs = &problem->costs;
    const struct pool_layout *layout = &plan->layouts[path];
    double cycles = path == PATH_GMPOOL ? gmpool_cycles(plan, layout) : pool_estimate_folds(plan);
    if (layout->decoded)
        cycles += convert_cycles(plan, path, &problem->input,
                                 pool_traffic(plan, &problem->input, &layout->in, layout->strip),
                                 layout->in.plane ? costs->to_planes : costs->tilize, false);
    cycles *= count_strips(plan, layout);
    for (int which = 0; which < pool_output_count(problem); which++) {
        const struct tensor *output = &problem->outputs[which];
        struct pool_pitch pitch = pool_out_pitch(layout, which);
        if (pool_encodes(plan, path, which))
            cycles +=
                convert_cycles(plan, path, output, pool_traffic(plan, output, &pitch, plan->block),
                               costs->tilize, true);
    }
    return cycles;
}

static double start_cycles(const struct pool_plan *plan, enum pool_path path)
{
    return path == PATH_SFPSWAP ? plan->problem->costs.start_folds : 0;
}

double pool_estimate(const struct pool_plan *plan, enum pool_path path)
{
    const struct pool_problem *problem = plan->problem;
    const struct pool_layout *layout = &plan->layouts[path];
    bool in_dram = problem->input.memory == MEMORY_DRAM;
    double strips = count_strips(plan, layout), compute = compute_cycles(plan, path);
    double read = 0, write = 0;
    struct pool_traffic in = pool_traffic(plan, &problem->input, &layout->in, layout->strip);
    if (!is_in_place(plan, path, false))
        read =
            transfer_cycles(plan, &problem->input, in, layout->strip, false) + read_latency(plan);
    for (int which = 0; which < pool_output_count(problem); which++) {
        const struct tensor *output = &problem->outputs[which];
        struct pool_pitch pitch = pool_out_pitch(layout, which);
        struct pool_traffic out = pool_traffic(plan, output, &pitch, plan->block);
        if (!is_in_place(plan, path, true))
            write += transfer_cycles(plan, output, out, plan->block, true);
    }
    /* Reads and writes have a NoC each, but DRAM serves only one at a time. */
    double moves = in_dram ? strips * read + write : pool_larger(strips * read, write);
    double later_blocks = (double)pool_blocks_a_core(plan) - 1;
    return start_cycles(plan, path) + read + pool_larger(compute, (strips - 1) * read) + write +
           later_blocks * pool_larger(compute, moves);
}

double pool_estimate_routed(const struct pool_plan *plan, const double moves[PHASES])
{
    enum { HIDDEN_TO_SHOWN = 8 }; /* moves and work never overlap entirely */
    double block = compute_cycles(plan, plan->first_path);
    double last_strip = block / count_strips(plan, &plan->layouts[plan->first_path]);
    double before = block * pool_blocks_a_core(plan) - last_strip;
    return start_cycles(plan, plan->first_path) + moves[FIRST_READ] +
           pool_larger(before, moves[MIDDLE]) +
           pool_smaller(before, moves[MIDDLE]) / HIDDEN_TO_SHOWN + last_strip + moves[LAST_WRITE];
}
