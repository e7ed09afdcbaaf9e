/* Chooses the blocks of a pooling op: tries a range of sizes, and keeps what should be fastest. */
#include <math.h>

#include "host/ops/pool/plan.h"

/* Falling back from GMPOOL to SFPSWAP is taken to be this rare, which only breaks ties. */
enum { FALL_BACK_ODDS = 1024 };

/* Every number of blocks along an axis is tried up to here, and beyond it ever fewer are. */
enum { EVERY_COUNT_UP_TO = 8, MOST_SIZES = 128 };

/* A launch that moves no page for several times this long is taken to be hung. */
enum { MOST_STRIP_CYCLES = 10000000 };

struct search {
    struct pool_plan trial;
    struct pool_shortlist *list;
};

static bool gmpool_applies(const struct pool_problem *problem)
{
    for (int axis = 0; axis < AXES; axis++)
        if (problem->axes[axis].dilation != 1 || problem->axes[axis].kernel > RING_ROWS)
            return false;
    return !problem->mean &&
           (problem->input.format == FORMAT_BF16 || problem->input.format == FORMAT_BFP8_B) &&
           problem->outputs[VALUES].format != FORMAT_FP16 && pool_output_count(problem) == 1;
}

static int32_t *start_layout(struct pool_plan *plan, enum pool_path path, bool one_slide)
{
    struct pool_layout *layout = &plan->layouts[path];
    *layout = (struct pool_layout){.one_slide = one_slide};
    for (int axis = 0; axis < AXES; axis++)
        layout->strip[axis] = pool_input_size(plan, layout, axis);
    return layout->strip;
}

/*
 * Lays out the SFPSWAP path, which every plan needs. The strips are halved until they fit, first in
 * height. Only a block that is one output wide can take a line in pieces.
 */
static bool lay_out_in_strips(struct pool_plan *plan)
{
    int32_t *strip = start_layout(plan, PATH_SFPSWAP, false);
    while (!pool_lay_out(plan, PATH_SFPSWAP)) {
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
    struct pool_shortlist *list = search->list;
    if (list->count == SHORTLISTED && cycles >= list->cycles[SHORTLISTED - 1])
        return;
    list->count += list->count < SHORTLISTED;
    int place = list->count - 1;
    for (; place && cycles < list->cycles[place - 1]; place--) {
        list->plans[place] = list->plans[place - 1];
        list->cycles[place] = list->cycles[place - 1];
    }
    list->plans[place] = search->trial;
    list->cycles[place] = cycles;
}

/* Every window must have all its taps, since a chunk's windows are alike. */
static bool one_fold_applies(const struct pool_problem *problem)
{
    return !pool_overhangs(&problem->axes[AXIS_Y]) && !pool_overhangs(&problem->axes[AXIS_X]) &&
           pool_output_count(problem) == 1 && !pool_packs_tiles(problem, PATH_SFPSWAP);
}

/* Leaves the better way laid out, and returns its cycles; infinity if there is none. */
static double choose_folds(struct pool_plan *plan)
{
    if (!lay_out_in_strips(plan) || pool_estimate_folds(plan) > MOST_STRIP_CYCLES)
        return INFINITY;
    double two = pool_estimate(plan, PATH_SFPSWAP);
    if (!one_fold_applies(plan->problem))
        return two;
    struct pool_layout of_two = plan->layouts[PATH_SFPSWAP];
    start_layout(plan, PATH_SFPSWAP, false);
    plan->layouts[PATH_SFPSWAP].one_fold = true;
    bool fits = pool_lay_out(plan, PATH_SFPSWAP) && pool_estimate_folds(plan) <= MOST_STRIP_CYCLES;
    double one = fits ? pool_estimate(plan, PATH_SFPSWAP) : INFINITY;
    if (two < one)
        plan->layouts[PATH_SFPSWAP] = of_two;
    return pool_smaller(one, two);
}

static void try_paths(struct search *search)
{
    struct pool_plan *plan = &search->trial;
    const struct pool_problem *problem = plan->problem;
    double sfpswap = choose_folds(plan);
    if (sfpswap == INFINITY)
        return;
    consider(search, PATH_SFPSWAP, sfpswap);
    if (!gmpool_applies(problem))
        return;

    const struct pool_axis *axes = problem->axes;
    bool fits_ring =
        pool_slot_rows(problem, axes[AXIS_Y].kernel) * axes[AXIS_X].kernel <= RING_ROWS;
    for (int one_slide = 0; one_slide <= fits_ring; one_slide++) {
        start_layout(plan, PATH_GMPOOL, one_slide);
        plan->first_path = PATH_GMPOOL;
        double fall_back = pool_checks_nans(plan) ? sfpswap / FALL_BACK_ODDS : 0;
        if (pool_lay_out(plan, PATH_GMPOOL))
            consider(search, PATH_GMPOOL, pool_estimate(plan, PATH_GMPOOL) + fall_back);
    }
}

static void try_blocks(struct search *search, const int32_t *block, uint32_t groups)
{
    struct pool_plan *plan = &search->trial;
    const struct pool_problem *problem = plan->problem;
    /* A block's results must fit, whatever its strips. */
    if ((double)block[AXIS_Y] * block[AXIS_X] * groups * FACE_SIDE * sizeof(float) >
        problem->l1.size)
        return;
    plan->groups = groups;
    plan->group_count = pool_divide_up(problem->groups, groups);
    plan->blocks = problem->images * plan->group_count;
    for (int axis = 0; axis < AXES; axis++) {
        plan->block[axis] = block[axis];
        plan->counts[axis] = pool_divide_up(problem->axes[axis].outputs, block[axis]);
        plan->blocks *= plan->counts[axis];
    }
    plan->cores = plan->shares = pool_min(plan->blocks, problem->most_cores);
    plan->share = 1;
    try_paths(search);

    /* The blocks may instead go to the cores that hold their input, if that is not the same. */
    const struct tensor *input = &problem->input;
    if (input->memory != MEMORY_L1 || input->banks > problem->most_cores ||
        input->pages == plan->cores * input->chunk_pages)
        return;
    plan->cores = input->banks;
    plan->share = input->chunk_pages;
    plan->shares = input->pages;
    try_paths(search);
}

/* Lists the multiples of `unit` that split `total` about evenly, from about `most` down. */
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

cradle_status pool_plan(const struct pool_problem *problem, struct pool_shortlist *list)
{
    enum { MOST_SIDE = 2048 }; /* outputs or groups in a block: more would not fit */
    bool tiled = pool_is_tiled(problem);
    int32_t heights[MOST_SIZES], widths[MOST_SIZES], groups[MOST_SIZES];
    int height_count = list_sizes(problem->axes[AXIS_Y].outputs, MOST_SIDE, 1, heights);
    int width_count = list_sizes(problem->axes[AXIS_X].outputs, MOST_SIDE, 1, widths);
    int group_count =
        list_sizes(problem->groups, tiled ? TILED_MAX_GROUPS : MOST_SIDE, BANK_RINGS, groups);
    /* Blocks too narrow to fill a bank of SrcA may still pay, but none can split a tile. */
    for (uint32_t fewer = BANK_RINGS / 2; fewer >= (tiled ? TILE_GROUPS : 1); fewer /= 2)
        if (fewer < problem->groups)
            groups[group_count++] = fewer;

    struct search search = {.trial.problem = problem, .list = list};
    list->count = 0;
    for (int g = 0; g < group_count; g++)
        for (int y = 0; y < height_count; y++)
            for (int x = 0; x < width_count; x++)
                try_blocks(&search, (int32_t[]){heights[y], widths[x]}, groups[g]);
    if (!list->count)
        return fail(CRADLE_ERROR_MEMORY,
                    "tensors in L1 leave only %u KiB for %s's buffers; free some",
                    problem->l1.size / 1024, problem->name);
    return CRADLE_OK;
}
