#include "host/sfpasm/schedule/plan.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "host/sfpasm/fail.h"
#include "host/sfpasm/macro/loop.h"
#include "host/sfpasm/schedule/anneal.h"

enum {
    CUT = MAX_UNITS - 1,
    LONGEST_PASS = 56, /* in units */
    MOVES_A_UNIT = 20,
    HEAT_WORDS = TILE_VECTORS / 2,
    /* In words. The estimates are worst for long passes, so plans of fewer cuts get a chance. */
    CUT_HANDICAP = 2 * TILE_VECTORS,
};

void plan_survey(struct planner *planner, const struct pass *plan)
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

void plan_collect(struct planner *planner, const struct pass *plan, int start, int end,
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

struct estimate *plan_memo(struct planner *planner, const struct row *row)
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
    return plan_memo(planner, &stretch->row)->words + stretch->unspilled * FAULT_WORDS;
}

int plan_pass_end(const struct pass *plan, int start)
{
    while (start < plan->count && plan->items[start].unit != CUT)
        start++;
    return start;
}

void plan_fill_scratch(struct stretch *stretch, const int *values, int count)
{
    for (int strip = 0; strip < MAX_WAITING; strip++)
        stretch->holder[strip] = strip < count ? values[strip] : NONE;
}

static int plan_cost(const void *context, const struct pass *plan)
{
    struct planner *planner = (struct planner *)context;
    struct stretch stretch;
    int words = 0;

    plan_survey(planner, plan);
    plan_fill_scratch(&stretch, NULL, 0);
    for (int start = 0, end; start < plan->count; start = end + 1) {
        end = plan_pass_end(plan, start);
        plan_collect(planner, plan, start, end, &stretch);
        words += estimate(planner, &stretch);
    }
    return words;
}

static bool must_precede(const void *context, struct item first, struct item second)
{
    return ((const struct planner *)context)->program->feeds[first.unit][second.unit];
}

int plan_count_cuts(const struct pass *plan)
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

void plan_cut(struct planner *planner, struct pass *plan, int reluctance)
{
    int least[MAX_STEPS + 1] = {0}, start_of[MAX_STEPS + 1] = {0}, live[MAX_NODES];
    struct stretch stretch;

    remove_cuts(plan);
    plan_survey(planner, plan);
    for (int end = 1; end <= plan->count; end++)
        least[end] = INT_MAX / 2;
    for (int start = 0; start < plan->count; start++) {
        int live_count = live_before(planner, plan, start, live);
        for (int end = start + 1; end <= plan->count && live_count <= scratch_room(planner);
             end++) {
            if (end - start > LONGEST_PASS && least[end] < INT_MAX / 2)
                continue;
            plan_fill_scratch(&stretch, live, live_count);
            plan_collect(planner, plan, start, end, &stretch);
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

/* The place in the plan before which most values are live. Returns how many. */
static int most_live(struct planner *planner, struct pass *plan, int *worst)
{
    int live[MAX_NODES], most = 0;

    remove_cuts(plan);
    plan_survey(planner, plan);
    for (int at = *worst = 0; at < plan->count; at++) {
        int count = live_before(planner, plan, at, live);
        *worst = count > most ? at : *worst;
        most = count > most ? count : most;
    }
    return most;
}

_Noreturn void plan_out_of_registers(struct planner *planner, struct pass *plan)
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
    int cuts = plan_count_cuts(plan), at = 0;
    int words = plan_cost(planner, plan) + cuts * CUT_HANDICAP;

    for (; at < planner->finalist_count && list[at].words <= words; at++)
        if (list[at].words == words && plan_count_cuts(&list[at].plan) == cuts)
            return;
    memmove(&list[at + 1], &list[at], (planner->finalist_count - at) * sizeof *list);
    list[at] = (struct finalist){words, planner->strips, *plan};
    planner->finalist_count += planner->finalist_count < FINALISTS;
}

static void search(struct planner *planner, struct pass *plan)
{
    for (int round = 0; round < 2; round++) {
        plan_cut(planner, plan, 0);
        refine(planner, plan);
    }
    nominate(planner, plan);

    int cuts = plan_count_cuts(plan);
    plan_cut(planner, plan, CUT_HANDICAP);
    if (plan_count_cuts(plan) < cuts) {
        refine(planner, plan);
        nominate(planner, plan);
    }
    if (plan_count_cuts(plan) == 1) {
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

void plan_search_from(struct planner *planner, struct pass *plan, uint64_t seed)
{
    const struct program *program = planner->program;
    bool placed[MAX_UNITS] = {0};

    plan->count = 0;
    append_unit(program, plan, program->row_units - 1, placed, seed);
    planner->strips = 1;
    search(planner, plan);
}

void plan_search_in_strips(struct planner *planner, struct pass *plan, int strips)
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
