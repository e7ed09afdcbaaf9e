/* Only the best few plans have their passes really interleaved or pipelined. One of them wins. */
#include "host/sfpasm/schedule/schedule.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "host/model/tensix/expander.h"
#include "host/sfpasm/fail.h"
#include "host/sfpasm/macro/loop.h"
#include "host/sfpasm/schedule/plan.h"

enum {
    FIRST_ORDERS = 16,
    FEW_ORDERS = 4,
    MOST_ORDERS = 64,
    CACHED_WORDS = 128,
    RECUTS = 6,
    SHORT_ROW = 26,    /* in units */
    FIRST_EFFORT = 60, /* of interleaving, for each finalist */
    LAST_EFFORT = 240, /* and for the winner */
};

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
                        int passes, int effort)
{
    int words = INT_MAX;
    const struct loop *loop = planner->has_loops ? loop_search(row, planner->uses_macros,
                                                               loop_effort(planner, effort), &words)
                                                 : NULL;

    words += loop ? cycles_to_fetch(loop, passes) : 0;
    if (!loop || interleave_estimate(row) < words + TILE_VECTORS) {
        const int interleaved = interleave(pass, row, effort);
        loop = interleaved <= words ? NULL : loop;
        words = interleaved <= words ? interleaved : words;
    }
    pass->loop = loop;
    pass->rows = loop ? loop->rows : pass->rows;
    if (planner->uses_macros)
        plan_memo(planner, row)->words = words;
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
    plan_survey(planner, plan);
    plan_fill_scratch(&stretch, NULL, 0);
    for (int start = 0, end; start < plan->count; start = end + 1) {
        end = plan_pass_end(plan, start);
        plan_collect(planner, plan, start, end, &stretch);
        if (stretch.row.count)
            schedule->words += realise_pass(planner, &schedule->passes[schedule->count++],
                                            &stretch.row, plan_count_cuts(plan) + 1, effort);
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
        plan_cut(planner, &trial.plan, 0);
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
        plan_search_from(planner, &plan, seed);
    plan_search_from(planner, &plan, 0);
    plan_search_in_strips(planner, &plan, 2);

    realise_best(planner, schedule, usual);
    const bool must_fit = scratch_tiles && !planner->uses_macros && !program->has_fallback;
    if (must_fit && !can_be_built(schedule, program)) {
        planner->finalist_count = 0;
        plan_search_in_strips(planner, &plan, MAX_STRIPS);
        realise_best(planner, schedule, usual);
    }
    /* With no scratch, only a lucky order may fit the registers. */
    for (int seed = FIRST_ORDERS;
         !scratch_tiles && seed < MOST_ORDERS && !can_be_built(schedule, program);) {
        planner->finalist_count = 0;
        for (int end = seed + FEW_ORDERS; seed < end; seed++)
            plan_search_from(planner, &plan, seed);
        realise_best(planner, schedule, usual);
    }
    if (!can_be_built(schedule, program)) {
        if (must_fit)
            plan_out_of_registers(planner, &plan);
        schedule->count = 0;
    }
    free(planner);
}
