/*
 * A plan is one row's units in order, with a CUT between passes. Dynamic programming finds the best
 * cuts for an order, and annealing moves units and cuts; both go by estimates, from several first
 * orders. Only the best few plans have their passes really interleaved.
 */
#include "host/sfpasm/schedule/schedule.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/model/tensix/expander.h"
#include "host/sfpasm/fail.h"
#include "host/sfpasm/macro/loop.h"
#include "host/sfpasm/schedule/anneal.h"

enum {
    CUT = MAX_UNITS - 1,
    LONGEST_PASS = 56, /* in units */
    MEMO_ENTRIES = 1 << 15,
    FIRST_ORDERS = 16,
    FEW_ORDERS = 4,
    MOST_ORDERS = 64,
    MOVES_A_UNIT = 20,
    HEAT_WORDS = TILE_VECTORS / 2,
    /* In words. The estimates are worst for long passes, so plans of fewer cuts get a chance. */
    CUT_RELUCTANCE = 2 * TILE_VECTORS,
    CUT_HANDICAP = 2 * TILE_VECTORS,
    CACHED_WORDS = 128,
    FINALISTS = 6,
    RECUTS = 6,
    SHORT_ROW = 26,    /* in units */
    FIRST_EFFORT = 60, /* of interleaving, for each finalist */
    LAST_EFFORT = 240, /* and for the winner */
};

struct finalist {
    int words, strips;
    struct pass plan;
};

struct planner {
    const struct program *program;
    bool has_loops, uses_macros;
    int scratch_tiles, strips, passes, finalist_count;
    struct finalist finalists[FINALISTS + 1]; /* the best first */
    int last_use[MAX_NODES];                  /* places in the plan that was last surveyed */
    int replaces[MAX_UNITS];
    int8_t scratch[MAX_NODES];
    struct estimate {
        uint64_t key;
        int words;
    } memo[MEMO_ENTRIES];
};

/* A pass's row, what scratch holds after it, and how many values found no room there. */
struct stretch {
    struct row row;
    int holder[MAX_WAITING];
    int unspilled;
};

static const struct insn *first_insn(const struct program *program, int unit)
{
    return &program->insns[program->units[unit].first];
}

static int scratch_room(const struct planner *planner)
{
    return planner->scratch_tiles * planner->strips;
}

static void survey(struct planner *planner, const struct pass *plan)
{
    const struct program *program = planner->program;

    for (int at = 0; at < plan->count; at++) {
        int unit = plan->items[at].unit;
        for (int i = 0; i < program->units[unit].count; i++)
            for (int use = 0; use < USES; use++)
                if (first_insn(program, unit)[i].use[use] != NONE)
                    planner->last_use[first_insn(program, unit)[i].use[use]] = at;
    }
}

/* Appends the results of a unit that are used at or after place `end`. */
static int add_lasting(const struct planner *planner, int unit, int end, int *values, int count)
{
    for (int i = 0; i < planner->program->units[unit].count; i++) {
        const struct insn *insn = first_insn(planner->program, unit) + i;
        if (insn->result != NONE && planner->last_use[insn->result] >= end)
            values[count++] = insn->result;
        if (insn->second_result != NONE && planner->last_use[insn->second_result] >= end)
            values[count++] = insn->second_result;
    }
    return count;
}

static int live_before(const struct planner *planner, const struct pass *plan, int end, int *values)
{
    int count = 0;

    for (int at = 0; at < end; at++)
        count = add_lasting(planner, plan->items[at].unit, end, values, count);
    return count;
}

/* The pass from `start` to `end`. A value is spilled as soon as a scratch strip is free for it. */
static void collect(struct planner *planner, const struct pass *plan, int start, int end,
                    struct stretch *stretch)
{
    int waiting[MAX_NODES], count = 0, spilled = 0;

    stretch->row.program = planner->program;
    stretch->row.strips = planner->strips;
    stretch->row.replaces = planner->replaces;
    stretch->row.count = 0;
    for (int at = start; at < end; at++) {
        stretch->row.items[stretch->row.count++] = plan->items[at];
        count = add_lasting(planner, plan->items[at].unit, end, waiting, count);
        for (int strip = 0; strip < scratch_room(planner) && spilled < count; strip++) {
            int *holder = &stretch->holder[strip], value = waiting[spilled];
            if (*holder != NONE && planner->last_use[*holder] > at)
                continue;
            int spill = planner->program->values[value].spill;
            stretch->row.items[stretch->row.count++] = (struct item){.unit = spill};
            planner->replaces[spill] = *holder;
            planner->scratch[value] = strip;
            *holder = value;
            spilled++;
        }
    }
    stretch->unspilled = count - spilled;
}

static struct estimate *memo_of(struct planner *planner, const struct row *row)
{
    uint64_t key = planner->strips;

    for (int i = 0; i < row->count; i++)
        key = hash_mix(key, row->items[i].unit);
    struct estimate *entry = &planner->memo[key % MEMO_ENTRIES];
    if (entry->key != key)
        *entry = (struct estimate){key, (planner->uses_macros ? loop_estimate(row) : 0)
                                            ?: interleave_estimate(row)};
    return entry;
}

static int estimate(struct planner *planner, const struct stretch *stretch)
{
    if (!stretch->row.count)
        return 0;
    return memo_of(planner, &stretch->row)->words + stretch->unspilled * FAULT_WORDS;
}

static int pass_end(const struct pass *plan, int start)
{
    while (start < plan->count && plan->items[start].unit != CUT)
        start++;
    return start;
}

static void fill_scratch(struct stretch *stretch, const int *values, int count)
{
    for (int strip = 0; strip < MAX_WAITING; strip++)
        stretch->holder[strip] = strip < count ? values[strip] : NONE;
}

static int plan_cost(const void *context, const struct pass *plan)
{
    struct planner *planner = (struct planner *)context;
    struct stretch stretch;
    int words = 0;

    survey(planner, plan);
    fill_scratch(&stretch, NULL, 0);
    for (int start = 0, end; start < plan->count; start = end + 1) {
        end = pass_end(plan, start);
        collect(planner, plan, start, end, &stretch);
        words += estimate(planner, &stretch);
    }
    return words;
}

static bool must_precede(const void *context, struct item first, struct item second)
{
    return ((const struct planner *)context)->program->feeds[first.unit][second.unit];
}

static int count_cuts(const struct pass *plan)
{
    int cuts = 0;

    for (int at = 0; at < plan->count; at++)
        cuts += plan->items[at].unit == CUT;
    return cuts;
}

static void remove_cuts(struct pass *plan)
{
    int count = 0;

    for (int at = 0; at < plan->count; at++)
        if (plan->items[at].unit != CUT)
            plan->items[count++] = plan->items[at];
    plan->count = count;
}

/* Cuts the plan anew where that is best, if each cut is charged `reluctance` words more. */
static void cut(struct planner *planner, struct pass *plan, int reluctance)
{
    int least[MAX_STEPS + 1] = {0}, start_of[MAX_STEPS + 1] = {0}, live[MAX_NODES];
    struct stretch stretch;

    remove_cuts(plan);
    survey(planner, plan);
    for (int end = 1; end <= plan->count; end++)
        least[end] = INT_MAX / 2;
    for (int start = 0; start < plan->count; start++) {
        int live_count = live_before(planner, plan, start, live);
        for (int end = start + 1; end <= plan->count && live_count <= scratch_room(planner);
             end++) {
            if (end - start > LONGEST_PASS && least[end] < INT_MAX / 2)
                continue;
            fill_scratch(&stretch, live, live_count);
            collect(planner, plan, start, end, &stretch);
            if (stretch.unspilled)
                continue;
            int words = least[start] + estimate(planner, &stretch) + reluctance;
            if (words < least[end]) {
                least[end] = words;
                start_of[end] = start;
            }
        }
    }
    for (int at = start_of[plan->count], cuts = 1; at && cuts < MAX_PASSES; at = start_of[at]) {
        memmove(&plan->items[at + 1], &plan->items[at], (plan->count++ - at) * sizeof *plan->items);
        plan->items[at] = (struct item){.unit = CUT};
        cuts++;
    }
}

static void refine(struct planner *planner, struct pass *plan)
{
    anneal(&(struct annealing){.order = plan,
                               .moves = MOVES_A_UNIT * plan->count,
                               .heat = HEAT_WORDS,
                               .cost = plan_cost,
                               .must_precede = must_precede,
                               .context = planner});
}

/* A slot means most to a short kernel, and without macros there is little to choose. */
static int loop_effort(const struct planner *planner, int effort)
{
    if (!planner->uses_macros)
        return effort == LAST_EFFORT ? effort * 2 : effort / 4;
    if (planner->program->row_units > SHORT_ROW)
        return effort;
    return effort * (effort == LAST_EFFORT ? 6 : 2);
}

/*
 * TRISC1 pushes most of a long body itself. With the words that fill and drain the pipeline, that
 * overflows its share of the instruction cache, and each fetch of four then takes a cycle more.
 */
static int cycles_to_fetch(const struct loop *loop, int passes)
{
    const int body = loop->rows * loop->interval, span = loop_span(loop);

    return body > REPLAY_WORDS && 2 * body + span > CACHED_WORDS / passes ? span : 0;
}

/* What a loop is found to cost takes the place of its estimate. */
static int realise_pass(struct planner *planner, struct pass *pass, const struct row *row,
                        int effort)
{
    int words = INT_MAX;
    const struct loop *loop = planner->has_loops ? loop_search(row, planner->uses_macros,
                                                               loop_effort(planner, effort), &words)
                                                 : NULL;

    words += loop ? cycles_to_fetch(loop, planner->passes) : 0;
    if (!loop || interleave_estimate(row) < words + TILE_VECTORS) {
        const int interleaved = interleave(pass, row, effort);
        loop = interleaved <= words ? NULL : loop;
        words = interleaved <= words ? interleaved : words;
    }
    pass->loop = loop;
    pass->rows = loop ? loop->rows : pass->rows;
    if (planner->uses_macros)
        memo_of(planner, row)->words = words;
    return words;
}

/* Replaces the schedule if the finalist's is better, and returns whether it was. */
static bool realise(struct planner *planner, const struct finalist *finalist, int effort,
                    struct schedule *best)
{
    const struct pass *plan = &finalist->plan;
    struct schedule *schedule = allocate(sizeof *schedule);
    struct stretch stretch;

    planner->strips = finalist->strips;
    planner->passes = count_cuts(plan) + 1;
    survey(planner, plan);
    fill_scratch(&stretch, NULL, 0);
    for (int start = 0, end; start < plan->count; start = end + 1) {
        end = pass_end(plan, start);
        collect(planner, plan, start, end, &stretch);
        if (stretch.row.count)
            schedule->words +=
                realise_pass(planner, &schedule->passes[schedule->count++], &stretch.row, effort);
        if (stretch.unspilled)
            break;
    }
    schedule->strips = planner->strips;
    memcpy(schedule->scratch, planner->scratch, sizeof schedule->scratch);
    bool better = !stretch.unspilled && schedule->words < best->words;
    if (better)
        *best = *schedule;
    free(schedule);
    return better;
}

static bool can_be_built(const struct schedule *schedule, const struct program *program)
{
    struct placement *placement = allocate(sizeof *placement);
    int faults = !schedule->count;

    for (int p = 0; p < schedule->count && !faults; p++) {
        if (schedule->passes[p].loop)
            continue;
        place(placement, program, &schedule->passes[p]);
        faults = placement->faults || !schedule->passes[p].count;
    }
    free(placement);
    return !faults;
}

/* The place in the plan before which most values are live. Returns how many. */
static int most_live(struct planner *planner, struct pass *plan, int *worst)
{
    int live[MAX_NODES], most = 0;

    remove_cuts(plan);
    survey(planner, plan);
    for (int at = *worst = 0; at < plan->count; at++) {
        int count = live_before(planner, plan, at, live);
        *worst = count > most ? at : *worst;
        most = count > most ? count : most;
    }
    return most;
}

static _Noreturn void out_of_registers(struct planner *planner, struct pass *plan)
{
    const struct node *nodes = planner->program->graph->nodes;
    int live[MAX_NODES], worst;
    char *text = NULL;
    size_t size;
    FILE *list = open_memstream(&text, &size);

    most_live(planner, plan, &worst);
    int most = live_before(planner, plan, worst, live);
    for (const int *value = live; list && value < live + most; value++)
        fprintf(list, "\n%s:%d: note: live: the result of %s", nodes[*value].site.file,
                nodes[*value].site.line, vop_name(nodes[*value].op));
    if (list)
        fclose(list);
    fail(nodes[first_insn(planner->program, plan->items[worst].unit)->node].site,
         "out of registers: %d values are live here, but there are %d registers (less any "
         "table), and only %d "
         "values can wait for a later pass%s",
         most, SFPU_WORKING_REGISTERS, scratch_room(planner), text ? text : "");
}

/* Plans of the same cost and as many passes count as one. */
static void nominate(struct planner *planner, const struct pass *plan)
{
    struct finalist *list = planner->finalists;
    int cuts = count_cuts(plan), at = 0;
    int words = plan_cost(planner, plan) + cuts * CUT_HANDICAP;

    for (; at < planner->finalist_count && list[at].words <= words; at++)
        if (list[at].words == words && count_cuts(&list[at].plan) == cuts)
            return;
    memmove(&list[at + 1], &list[at], (planner->finalist_count - at) * sizeof *list);
    list[at] = (struct finalist){words, planner->strips, *plan};
    planner->finalist_count += planner->finalist_count < FINALISTS;
}

static void search(struct planner *planner, struct pass *plan)
{
    for (int round = 0; round < 2; round++) {
        cut(planner, plan, 0);
        refine(planner, plan);
    }
    nominate(planner, plan);

    int cuts = count_cuts(plan);
    cut(planner, plan, CUT_RELUCTANCE);
    if (count_cuts(plan) < cuts) {
        refine(planner, plan);
        nominate(planner, plan);
    }
    if (count_cuts(plan) == 1) {
        remove_cuts(plan);
        refine(planner, plan);
        nominate(planner, plan);
    }
}

/* Appends a unit after those that feed it, depth first. A seed other than 0 shuffles them. */
static void append_unit(const struct program *program, struct pass *plan, int unit, bool *placed,
                        uint64_t seed)
{
    for (;;) {
        int next = NONE;
        for (int feeder = 0; feeder < unit; feeder++)
            if (program->feeds[feeder][unit] && !placed[feeder] &&
                (next == NONE || (seed && hash_mix(seed, feeder) < hash_mix(seed, next))))
                next = feeder;
        if (next == NONE)
            break;
        append_unit(program, plan, next, placed, seed);
    }
    placed[unit] = true;
    plan->items[plan->count++] = (struct item){.unit = unit};
}

static void search_from(struct planner *planner, struct pass *plan, uint64_t seed)
{
    const struct program *program = planner->program;
    bool placed[MAX_UNITS] = {0};

    plan->count = 0;
    append_unit(program, plan, program->row_units - 1, placed, seed);
    planner->strips = 1;
    search(planner, plan);
}

static void search_in_strips(struct planner *planner, struct pass *plan, int strips)
{
    const struct program *program = planner->program;
    int worst;

    /* The guard's sum would not last from one strip to the next. */
    if (planner->scratch_tiles && most_live(planner, plan, &worst) > planner->scratch_tiles &&
        first_insn(program, program->row_units - 1)->kind != INSN_ACCUMULATE) {
        planner->strips = strips;
        search(planner, plan);
    }
}

static void realise_best(struct planner *planner, struct schedule *schedule, bool usual)
{
    struct finalist winner = planner->finalists[0];
    schedule->words = INT_MAX;
    schedule->count = 0;
    for (int i = 0; i < planner->finalist_count; i++)
        if (realise(planner, &planner->finalists[i], FIRST_EFFORT, schedule))
            winner = planner->finalists[i];
    /* A loop's estimate is rough, so the best plans are cut again with what has been learnt. */
    for (int i = 0; i < RECUTS && planner->uses_macros; i++) {
        struct finalist trial =
            i % 2 ? planner->finalists[i / 2 % planner->finalist_count] : winner;
        planner->strips = trial.strips;
        cut(planner, &trial.plan, 0);
        if (realise(planner, &trial, FIRST_EFFORT, schedule))
            winner = trial;
    }
    if (usual)
        realise(planner, &winner, LAST_EFFORT, schedule);
}

void schedule_program(struct schedule *schedule, const struct program *program,
                      enum schedule_kind kind, int scratch_tiles)
{
    const bool usual = kind != SCHEDULE_RARE;
    struct planner *planner = allocate(sizeof *planner);
    struct pass plan = {0};

    if (program->row_units + MAX_PASSES > MAX_STEPS)
        fail(op_site(), "the kernel is longer than %d instructions", MAX_STEPS - MAX_PASSES);
    planner->program = program;
    planner->uses_macros = kind == SCHEDULE_MACRO;
    planner->has_loops = planner->uses_macros || (usual && scratch_tiles);
    planner->scratch_tiles = scratch_tiles;
    for (int unit = 0; unit < program->unit_count; unit++)
        planner->replaces[unit] = NONE;
    for (int seed = 1; seed < (usual ? FIRST_ORDERS : FEW_ORDERS); seed++)
        search_from(planner, &plan, seed);
    search_from(planner, &plan, 0);
    search_in_strips(planner, &plan, 2);

    realise_best(planner, schedule, usual);
    const bool must_fit = scratch_tiles && !planner->uses_macros && !program->has_fallback;
    if (must_fit && !can_be_built(schedule, program)) {
        planner->finalist_count = 0;
        search_in_strips(planner, &plan, MAX_STRIPS);
        realise_best(planner, schedule, usual);
    }
    /* With no scratch, only a lucky order may fit the registers. */
    for (int seed = FIRST_ORDERS;
         !scratch_tiles && seed < MOST_ORDERS && !can_be_built(schedule, program);) {
        planner->finalist_count = 0;
        for (int end = seed + FEW_ORDERS; seed < end; seed++)
            search_from(planner, &plan, seed);
        realise_best(planner, schedule, usual);
    }
    if (!can_be_built(schedule, program)) {
        if (must_fit)
            out_of_registers(planner, &plan);
        schedule->count = 0;
    }
    free(planner);
}
