/*
 * The search for a pass's best loop: a random walk over plans, led by the least interval that each
 * allows. A plan that promises more than the best loop so far is timed. The walk is seeded and all
 * in integers, so every machine finds the same loop.
 */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "host/sfpasm/fail.h"
#include "host/sfpasm/macro/loop.h"

enum {
    MOST_RESIDENT = 6,
    EFFORT_SCALE = 40,
    MOVE_EFFORT = 8, /* what a move of the walk counts as */
    HEAT_WORDS = 14,
    /* What a plan counts beyond the best loop, if its timing fell short or it promises no gain. */
    SHORTFALL_WORDS = 3,
    NO_GAIN_WORDS = 15,
    LEAST_FILLING = 8,
    LAP_EFFORT = 20000, /* after which the walk returns to its best plan */
    LEAST_GAIN = 6,     /* in words */
    TRIED_PLANS = 1 << 12,
    KNOWN_PASSES = 1 << 10,
    PASS_WORDS = 3, /* to return to the first row, and to set how the macros store */
};

struct walk {
    struct loop_source source;
    struct loop trial, *best;
    bool uses_macros;
    struct loop_plan best_plan;
    int best_words, effort;
    uint64_t state;
    struct tried {
        uint64_t key;
        int shortfall;
    } tried[TRIED_PLANS];
};

static unsigned draw(struct walk *walk, unsigned limit)
{
    walk->state = hash_mix(walk->state, 0);
    return (uint32_t)walk->state % limit;
}

/* A kernel of one pass leaves its programmable constants, templates and sequences to its init. */
static int words_around(const struct loop_source *source, const struct loop *loop)
{
    return PASS_WORDS + loop->resident_words + (source->is_whole ? 0 : loop->setup_words);
}

/* Filling and draining the pipeline has idle cycles. Some are left out, and some load constants. */
static int likely_words(const struct loop_source *source, const struct loop *loop, int span)
{
    const int idle = span > loop->least_interval ? span - loop->least_interval : 0;
    const int filled = loop->resident_words < idle / 3 ? loop->resident_words : idle / 3;

    return TILE_VECTORS * loop->least_interval + idle - filled + words_around(source, loop);
}

static uint64_t loop_hash(const struct loop *loop)
{
    uint64_t hash = loop->registers;

    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++) {
        hash = hash * 31 + task->word + (uint8_t)task->via +
               ((uint8_t)(task->macro == NONE ? NONE : loop->carriers[task->macro]) << 8);
        for (int use = 0; use < USES; use++)
            hash = hash * 67 + (uint8_t)task->in[use];
    }
    return hash_mix(hash, 0);
}

/* Returns 0, or the shortfall. */
static int try_timing(struct walk *walk, const struct loop_plan *plan, int interval)
{
    const int shortfall = loop_time(&walk->trial, interval, &walk->effort);
    const int words =
        shortfall ? INT_MAX : loop_settle(&walk->trial) + words_around(&walk->source, &walk->trial);

    if (words < walk->best_words) {
        *walk->best = walk->trial;
        walk->best_plan = *plan;
        walk->best_words = words;
    }
    return shortfall;
}

/* What the plan may cost, or INT_MAX if it is no plan. */
static int judge(struct walk *walk, const struct loop_plan *plan)
{
    struct loop *loop = &walk->trial;
    int times[MAX_TASKS], span = 0;

    walk->effort -= MOVE_EFFORT;
    if (!loop_build(loop, &walk->source, plan) || !loop_earliest_times(loop, times))
        return INT_MAX;
    for (int t = 0; t < loop->task_count; t++)
        span = times[t] >= span ? times[t] + 1 : span;
    const int least = likely_words(&walk->source, loop, span + span / 4);
    if (least + LEAST_GAIN > walk->best_words || loop->least_interval > LONGEST_INTERVAL)
        return least + NO_GAIN_WORDS;

    int interval = loop->least_interval + (walk->best_words - LEAST_GAIN - least) / TILE_VECTORS;
    interval = interval < loop->least_interval + 2 ? interval : loop->least_interval + 2;
    interval = interval < LONGEST_INTERVAL ? interval : LONGEST_INTERVAL;
    const uint64_t key = loop_hash(loop) + interval;
    struct tried *tried = &walk->tried[key % TRIED_PLANS];
    if (tried->key != key) {
        *tried = (struct tried){key, try_timing(walk, plan, interval)};
        while (!tried->shortfall && --interval >= loop->least_interval &&
               !try_timing(walk, plan, interval))
            continue;
    }
    return walk->best_words + tried->shortfall * SHORTFALL_WORDS;
}

/* An instruction that shares a value with this one, or with one that does. */
static int near(struct walk *walk, int at)
{
    const struct loop_source *source = &walk->source;

    for (int steps = 1 + draw(walk, 3); steps; steps--) {
        const struct insn *insn = source->insns[at].insn;
        int value = draw(walk, 2) ? insn->result : insn->use[draw(walk, USES)];
        if (value == NONE || source->program->values[value].kind == VALUE_CONSTANT)
            continue;
        int found[MAX_LOOP_INSNS], count = 0;
        for (int other = 0; other < source->count; other++)
            if (other != at &&
                (source->readers[value] >> other & 1 || source->insns[other].insn->result == value))
                found[count++] = other;
        at = count ? found[draw(walk, count)] : at;
    }
    return at;
}

static void book_somewhere(struct walk *walk, struct loop_plan *plan, int at, int macro)
{
    if (walk->source.insns[at].region != NONE)
        return;
    plan->insns[at].macro = macro;
    plan->insns[at].via = (int)draw(walk, USES + 1) - 1;
    plan->insns[at].other_form = draw(walk, 2);
}

/* A booked instruction, or NONE. */
static int any_booked(struct walk *walk, const struct loop_plan *plan)
{
    int found[MAX_LOOP_INSNS], count = 0;

    for (int at = 0; at < walk->source.count; at++)
        if (plan->insns[at].macro != NONE)
            found[count++] = at;
    return count ? found[draw(walk, count)] : NONE;
}

static int unused_macro(const struct walk *walk, const struct loop_plan *plan)
{
    unsigned used = 0;

    for (int at = 0; at < walk->source.count; at++)
        used |= plan->insns[at].macro == NONE ? 0 : SFPU_BIT(plan->insns[at].macro);
    return __builtin_ctz(~used) % MACROS;
}

static void change(struct walk *walk, struct loop_plan *plan)
{
    const int at = draw(walk, walk->source.count), booked = any_booked(walk, plan);
    const int kind = !walk->uses_macros ? 3 + draw(walk, 4)
                     : booked == NONE   ? draw(walk, 7)
                                        : draw(walk, 16);

    if (kind < 3) {
        const int macro = unused_macro(walk, plan);
        plan->carriers[macro] = draw(walk, 3) ? NONE : (int8_t)draw(walk, 3);
        book_somewhere(walk, plan, at, macro);
    } else if (kind == 3) {
        plan->insns[at].reloads ^= true;
    } else if (kind < 6) {
        plan->insns[booked == NONE || kind == 4 ? at : near(walk, booked)].other_form ^= true;
    } else if (kind == 6) {
        plan->resident = (int8_t)abs(plan->resident +
                                     (plan->resident == MOST_RESIDENT || draw(walk, 2) ? -1 : 1));
    } else if (kind < 13) {
        book_somewhere(walk, plan, near(walk, booked), plan->insns[booked].macro);
    } else if (kind < 15) {
        plan->insns[booked] = (struct choice_of_form){.macro = NONE};
    } else {
        plan->carriers[plan->insns[booked].macro] = (int8_t)((int)draw(walk, 4) - 1);
    }
}

static struct loop_plan plain_plan(int resident)
{
    struct loop_plan plan = {.resident = resident};

    for (int at = 0; at < MAX_LOOP_INSNS; at++)
        plan.insns[at].macro = NONE;
    return plan;
}

/* False if the plan surely breaks a rule, or costs more than is allowed, whatever it copies. */
static bool is_worth_building(const struct walk *walk, const struct loop_plan *plan, int allowed)
{
    unsigned units[MACROS] = {0};
    int templates = 0, slots = 0, macros = 0;

    for (int at = 0; at < walk->source.count; at++) {
        const struct source_insn *from = &walk->source.insns[at];
        const int macro = plan->insns[at].macro;
        if (macro == NONE) {
            slots += 1 + (from->insn->kind == INSN_SWAP);
            continue;
        }
        const bool may_round = ISA_IS(SFPSHFT, from->insn->in_place) && plan->insns[at].other_form;
        const unsigned used = may_round ? SFPU_BIT(SFPU_UNIT_ROUND) : from->units;
        if (units[macro] & used)
            return false;
        macros += !units[macro];
        units[macro] |= used;
        templates += used != SFPU_BIT(SFPU_UNIT_STORE);
    }
    slots += macros > walk->source.loads ? macros : walk->source.loads;
    return templates <= TEMPLATES && TILE_VECTORS * slots + LEAST_FILLING <= allowed;
}

static void wander(struct walk *walk)
{
    struct loop_plan plan = plain_plan(MOST_RESIDENT);

    /* The first loop has as many constants in registers as leave room for the rows. */
    int cost = judge(walk, &plan);
    while (walk->best_words > INT_MAX / 4 && plan.resident-- > 0)
        cost = judge(walk, &plan);
    for (int restart = walk->effort - LAP_EFFORT;
         walk->effort > 0 && walk->best_words < INT_MAX / 4;) {
        if (walk->effort < restart) {
            restart -= LAP_EFFORT;
            plan = walk->best_plan;
            cost = walk->best_words;
        }
        struct loop_plan trial = plan;
        do
            change(walk, &trial);
        while (!draw(walk, 3));
        const int allowed = cost + HEAT_WORDS * __builtin_ctz(1 + draw(walk, UINT16_MAX));
        walk->effort--;
        if (!is_worth_building(walk, &trial, allowed))
            continue;
        const int words = judge(walk, &trial);
        if (words <= allowed) {
            plan = trial;
            cost = words;
        }
    }
}

const struct loop *loop_search(const struct row *row, bool uses_macros, int effort, int *words)
{
    static struct known_pass {
        uint64_t key;
        int words, effort;
        struct loop loop;
        struct known_pass *next;
    } * known[KNOWN_PASSES];
    static struct walk walk;
    uint64_t key = graph_hash(row->program->graph) + !uses_macros;

    for (int i = 0; i < row->count; i++)
        key = hash_mix(hash_mix(key, row->items[i].unit), row->replaces[row->items[i].unit]);
    if (!loop_source_of(&walk.source, row))
        return NULL;
    struct known_pass **link = &known[key % KNOWN_PASSES];
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    if (!*link) {
        *link = allocate(sizeof **link);
        **link = (struct known_pass){.key = key, .words = INT_MAX / 2};
    }
    struct known_pass *pass = *link;
    if (pass->effort < effort) {
        walk.best = allocate(sizeof *walk.best);
        walk.best_words = INT_MAX / 2;
        walk.effort = EFFORT_SCALE * effort * walk.source.count;
        walk.state = key + effort;
        memset(walk.tried, 0, sizeof walk.tried);
        walk.uses_macros = uses_macros;
        wander(&walk);
        pass->effort = effort;
        if (walk.best_words < pass->words) {
            pass->words = walk.best_words;
            pass->loop = *walk.best;
        }
        free(walk.best);
    }
    *words = pass->words;
    return pass->words < INT_MAX / 4 ? &pass->loop : NULL;
}

int loop_estimate(const struct row *row)
{
    static struct loop_source source;
    static struct loop loop;
    struct loop_plan plan = plain_plan(SFPU_WORKING_REGISTERS);
    int times[MAX_TASKS], cycles = 0, span = 0;

    if (!loop_source_of(&source, row) || !loop_build(&loop, &source, &plan) ||
        !loop_earliest_times(&loop, times) || !loop.task_count)
        return 0;
    /* The registers that the rows need, by lifetimes in their own order. */
    int peak = 0, live[MAX_TASKS + 1] = {0};
    for (const struct version *v = loop.versions; v < loop.versions + loop.version_count; v++) {
        const int last = v->readers ? 63 - __builtin_clzll(v->readers) : v->task + 1;
        for (int t = v->task; t < last; t++) {
            cycles++;
            peak = ++live[t] > peak ? live[t] : peak;
        }
    }
    for (int t = 0; t < loop.task_count; t++)
        span = times[t] >= span ? times[t] + 1 : span;
    span = span > loop.task_count ? span : loop.task_count;
    int needed = (10 * cycles * span / loop.task_count * 13 / 10 /
                      (loop.least_interval > 6 ? loop.least_interval - 3 : 3) +
                  9) /
                 10;
    needed = needed > peak + 1 ? needed : peak + 1;
    if (needed > SFPU_WORKING_REGISTERS + 1)
        return 0;
    plan.resident = needed < SFPU_WORKING_REGISTERS ? SFPU_WORKING_REGISTERS - needed : 0;
    if (!loop_build(&loop, &source, &plan))
        return 0;

    int accesses = 0, free[SFPU_UNITS] = {0}, bound[RESOURCES] = {0};
    for (const struct task *task = loop.tasks; task < loop.tasks + loop.task_count; task++) {
        accesses += task->kind == TASK_LOAD || task->kind == TASK_STORE;
        free[sfpu_timing(task->word).unit] +=
            task->insn != NONE && task->uses_now != SFPU_BIT(RESOURCES) - 1;
        for (int resource = 0; resource < RESOURCES; resource++)
            bound[resource] += task->uses_now >> resource & 1;
    }
    int hidden = 0;
    for (int unit = SFPU_UNIT_SIMPLE; unit <= SFPU_UNIT_ROUND; unit++)
        hidden += free[unit] < accesses ? free[unit] : accesses;
    hidden = hidden < TEMPLATES ? hidden : TEMPLATES;
    int quarters = 4 * bound[ISSUE_SLOT] - 3 * hidden;
    for (int resource = MAD_UNIT; resource <= SIMPLE_UNIT; resource++)
        quarters = quarters > 4 * bound[resource] + 1 ? quarters : 4 * bound[resource] + 1;
    if (quarters > 4 * LONGEST_INTERVAL)
        return 0;
    return quarters * TILE_VECTORS / 4 + span * 5 / 4 - quarters / 4 +
           words_around(&source, &loop) + (source.is_whole ? 0 : 3 * accesses + hidden);
}
