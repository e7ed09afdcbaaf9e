/*
 * Modulo scheduling by depth-first search. A task takes its resources in every cycle that agrees
 * with its time modulo the interval. The task with the fewest choices goes next, as near to its
 * neighbours as it can, and the search starts again when it has strayed too far.
 */
#include <string.h>

#include "host/sfpasm/macro/loop.h"

enum { FAR = 1000, STEPS_A_TASK = 6, MOST_TRIES = 4 };

/* A search that comes within NEAR tasks of its end earns more rounds. */
enum { FEWEST_ROUNDS = 2, NEAR = 5 };

/* Shortfalls, on the scale of tasks that found no place. */
enum { LACK_OF_REGISTERS = 10, CONTRADICTION = 16 };

/* Rows of it fill whole vector registers of the host. */
typedef int16_t times[MAX_TASKS];

struct state {
    times earliest, latest;
    uint64_t placed;
    uint32_t taken[RESOURCES];               /* a bit for each cycle of the interval */
    uint64_t in_use[SFPU_WORKING_REGISTERS]; /* the phases in which more than i registers are */
    int16_t from[MAX_VERSIONS], to[MAX_VERSIONS]; /* the phases that a version has been given */
};

struct timer {
    struct loop *loop;
    int interval, steps_left;
    int fewest_unplaced;
    uint64_t seed;
    times after[MAX_TASKS],
        before[MAX_TASKS]; /* the least time from one task to another, and back */
    uint64_t feeders[MAX_TASKS], neighbours[MAX_TASKS];
};

static void require(struct timer *timer, int from, int to, int gap)
{
    if (gap > timer->after[from][to])
        timer->after[from][to] = (int16_t)gap;
}

/* A web must end before the next row that has its register begins it. */
static void limit_webs(struct timer *timer)
{
    const struct loop *loop = timer->loop;

    for (const struct version *v = loop->versions; v < loop->versions + loop->version_count; v++) {
        const struct version *first = &loop->versions[v->web];
        const int longest = (first->is_fixed ? 1 : loop->rows) * timer->interval -
                            is_booked(&loop->tasks[first->task]);
        for (uint64_t readers = v->readers; readers; readers &= readers - 1) {
            const int reader = __builtin_ctzll(readers);
            require(timer, reader, first->task, -longest);
            timer->feeders[reader] |= 1ull << v->task;
        }
    }
}

/* Floyd and Warshall's method. False if the edges cannot all hold. */
static bool find_distances(struct timer *timer)
{
    const struct loop *loop = timer->loop;
    const int count = loop->task_count;

    for (int t = 0; t < count; t++) {
        for (int u = 0; u < MAX_TASKS; u++)
            timer->after[t][u] = timer->before[t][u] = -FAR;
        timer->after[t][t] = 0;
        timer->feeders[t] = timer->neighbours[t] = 0;
    }
    for (const struct edge *e = loop->edges; e < loop->edges + loop->edge_count; e++) {
        require(timer, e->from, e->to, e->gap);
        timer->neighbours[e->from] |= 1ull << e->to;
        timer->neighbours[e->to] |= 1ull << e->from;
    }
    limit_webs(timer);
    for (int via = 0; via < count; via++) {
        times onward;
        memcpy(onward, timer->after[via], sizeof onward);
        if (onward[via] > 0)
            return false;
        for (int t = 0; t < count; t++) {
            const int16_t first = timer->after[t][via];
            for (int u = 0; u < MAX_TASKS && first > -FAR / 2; u++) {
                const int16_t through = (int16_t)(first + onward[u]);
                timer->after[t][u] = through > timer->after[t][u] ? through : timer->after[t][u];
            }
        }
    }
    for (int t = 0; t < count; t++)
        for (int u = 0; u < count; u++)
            timer->before[u][t] = timer->after[t][u];
    return true;
}

/* The cycles for which registers would lack even if every version lived as briefly as it can. */
static int lacking_cycles(const struct timer *timer)
{
    const struct loop *loop = timer->loop;
    int cycles = 0;

    for (const struct version *v = loop->versions; v < loop->versions + loop->version_count; v++) {
        int life = 1;
        for (uint64_t readers = v->readers; readers; readers &= readers - 1) {
            const int distance = timer->after[v->task][__builtin_ctzll(readers)];
            life = distance > life ? distance : life;
        }
        cycles += life;
    }
    return cycles - loop->registers * timer->interval;
}

static int wrapped(int time, int period)
{
    return (time + 2 * FAR * period) % period;
}

/* `bits`, of which there are `period`, with bit `first` moved to bit 0. */
static uint64_t rotated(uint64_t bits, int first, int period)
{
    return (bits >> first | bits << 1 << (period - 1 - first)) & UINT64_MAX >> (64 - period);
}

static bool occupy(const struct timer *timer, struct state *state, int from, int to)
{
    const int period = 2 * timer->interval, top = timer->loop->registers - 1;

    for (; from < to; from += period) {
        const int length = to - from < period ? to - from : period;
        const uint64_t phases =
            rotated(UINT64_MAX >> (64 - length), wrapped(-from, period), period);
        if (state->in_use[top] & phases)
            return false;
        for (int level = top; level > 0; level--)
            state->in_use[level] |= state->in_use[level - 1] & phases;
        state->in_use[0] |= phases;
    }
    return true;
}

/* Makes the version's life reach this phase. False if there is no register for that. */
static bool stretch(const struct timer *timer, struct state *state, int version, int phase)
{
    int16_t *from = &state->from[version], *to = &state->to[version];

    if (*from == FAR * 4)
        *from = *to = (int16_t)phase;
    bool fits = occupy(timer, state, phase, *from) && occupy(timer, state, *to, phase);
    *from = phase < *from ? (int16_t)phase : *from;
    *to = phase > *to ? (int16_t)phase : *to;
    return fits;
}

static bool put(const struct timer *timer, struct state *state, int index, int time)
{
    struct loop *loop = timer->loop;
    struct task *task = &loop->tasks[index];
    const int results[] = {task->out, task->second_out}, cycle = wrapped(time, timer->interval);

    for (int use = 0; use < USES; use++)
        if (task->in[use] != NONE &&
            !stretch(timer, state, task->in[use],
                     read_phase(loop, &loop->versions[task->in[use]], index, time)))
            return false;
    for (int i = 0; i < 2; i++)
        if (results[i] != NONE && !(stretch(timer, state, results[i], write_phase(task, time)) &&
                                    stretch(timer, state, results[i], 2 * (time + task->latency))))
            return false;
    for (int resource = 0; resource < RESOURCES; resource++)
        state->taken[resource] |=
            (task->uses_now >> resource & 1u) << cycle | (task->uses_next >> resource & 1u)
                                                             << (cycle + 1) % timer->interval;
    for (int t = 0; t < MAX_TASKS; t++) {
        const int16_t earliest = (int16_t)(time + timer->after[index][t]);
        const int16_t latest = (int16_t)(time - timer->before[index][t]);
        state->earliest[t] = earliest > state->earliest[t] ? earliest : state->earliest[t];
        state->latest[t] = latest < state->latest[t] ? latest : state->latest[t];
    }
    task->time = (int16_t)time;
    state->placed |= 1ull << index;
    return true;
}

/* A bit for each cycle of the interval in which the task's resources are free. */
static uint64_t free_cycles(const struct timer *timer, const struct state *state,
                            const struct task *task)
{
    uint64_t taken = 0, taken_next = 0;

    for (int resource = 0; resource < RESOURCES; resource++) {
        taken |= task->uses_now >> resource & 1 ? state->taken[resource] : 0;
        taken_next |= task->uses_next >> resource & 1 ? state->taken[resource] : 0;
    }
    if (taken_next)
        taken |= rotated(taken_next, 1 % timer->interval, timer->interval);
    return ~taken & UINT64_MAX >> (64 - timer->interval);
}

/* Whether each sub-unit's unplaced words have enough slots in which nothing is booked on it. */
static bool has_slots(const struct timer *timer, const struct state *state, uint64_t unplaced)
{
    int mads = 0, simples = 0;

    for (; unplaced; unplaced &= unplaced - 1) {
        const unsigned uses = timer->loop->tasks[__builtin_ctzll(unplaced)].uses_now;
        mads += uses >> ISSUE_SLOT & uses >> MAD_UNIT & 1;
        simples += uses >> ISSUE_SLOT & uses >> SIMPLE_UNIT & 1;
    }
    return mads + __builtin_popcount(state->taken[ISSUE_SLOT] | state->taken[MAD_UNIT]) <=
               timer->interval &&
           simples + __builtin_popcount(state->taken[ISSUE_SLOT] | state->taken[SIMPLE_UNIT]) <=
               timer->interval;
}

/* A task's choices: bit i stands for the time `first` + i. */
struct options {
    int task, first;
    bool early; /* the earlier times are the better ones */
    uint64_t times;
};

static struct options options_of(const struct timer *timer, const struct state *state, int index)
{
    const int room = state->latest[index] - state->earliest[index] + 1;
    const int length = room < timer->interval ? room : timer->interval;
    struct options options = {index, .early = timer->feeders[index] & state->placed};

    if (length <= 0)
        return options;
    options.early |= state->latest[index] > FAR / 2;
    options.first = options.early ? state->earliest[index] : state->latest[index] - length + 1;
    options.times = rotated(free_cycles(timer, state, &timer->loop->tasks[index]),
                            wrapped(options.first, timer->interval), timer->interval) &
                    UINT64_MAX >> (64 - length);
    return options;
}

static unsigned draw(struct timer *timer, unsigned limit)
{
    timer->seed = timer->seed * 6364136223846793005u + 1; /* Knuth's multiplier */
    return (timer->seed >> 32) * limit >> 32;
}

/* Among the neighbours of what is placed. A part that has none starts beside the rest. */
static struct options most_constrained(struct timer *timer, const struct state *state,
                                       uint64_t unplaced)
{
    enum { NOISE = 6 };
    const int any = __builtin_ctzll(unplaced);
    struct options best = {any, 0, true, free_cycles(timer, state, &timer->loop->tasks[any])};
    int least = FAR;

    for (; unplaced; unplaced &= unplaced - 1) {
        const int index = __builtin_ctzll(unplaced);
        if (!(timer->neighbours[index] & state->placed))
            continue;
        const struct options options = options_of(timer, state, index);
        const int count = __builtin_popcountll(options.times);
        if (count <= 1)
            return options;
        const int score = 2 * count + (int)draw(timer, NOISE);
        if (score < least) {
            least = score;
            best = options;
        }
    }
    return best;
}

static bool finish(struct loop *loop)
{
    int first = FAR;

    for (int t = 0; t < loop->task_count; t++)
        first = loop->tasks[t].time < first ? loop->tasks[t].time : first;
    for (int t = 0; t < loop->task_count; t++)
        loop->tasks[t].time = (int16_t)(loop->tasks[t].time - first);
    bool done = loop_assign_registers(loop);
    for (int t = 0; t < loop->task_count && !done; t++)
        loop->tasks[t].time = (int16_t)(loop->tasks[t].time + first);
    return done;
}

static bool place_rest(struct timer *timer, const struct state *state)
{
    const uint64_t unplaced = ~state->placed & ((1ull << timer->loop->task_count) - 1);

    if (__builtin_popcountll(unplaced) < timer->fewest_unplaced)
        timer->fewest_unplaced = __builtin_popcountll(unplaced);
    if (!unplaced)
        return finish(timer->loop);
    if (!has_slots(timer, state, unplaced))
        return false;
    struct options options = most_constrained(timer, state, unplaced);
    for (int tries = 0; options.times && tries < MOST_TRIES && timer->steps_left > 0; tries++) {
        const int at =
            options.early ? __builtin_ctzll(options.times) : 63 - __builtin_clzll(options.times);
        struct state next = *state;
        options.times &= ~(1ull << at);
        timer->steps_left--;
        if (options.times && !draw(timer, 8))
            continue;
        if (put(timer, &next, options.task, options.first + at) && place_rest(timer, &next))
            return true;
    }
    return false;
}

static int rounds_earned(const struct timer *timer)
{
    return FEWEST_ROUNDS +
           (timer->fewest_unplaced < NEAR ? 3 * (NEAR - timer->fewest_unplaced) : 0);
}

int loop_time(struct loop *loop, int interval, int *effort)
{
    static struct timer timer;

    timer.loop = loop;
    timer.interval = loop->interval = interval;
    timer.seed = (uint64_t)*effort;
    loop->rows = interval * MAX_ROWS <= LONGEST_INTERVAL ? MAX_ROWS : 2;
    *effort -= loop->task_count;
    if (!find_distances(&timer))
        return CONTRADICTION;
    const int lacking = lacking_cycles(&timer);
    if (lacking > 0)
        return LACK_OF_REGISTERS + lacking / 4;
    timer.fewest_unplaced = loop->task_count;
    for (int round = 0; round < rounds_earned(&timer); round++) {
        struct state state = {.placed = 0};
        for (int t = 0; t < MAX_TASKS; t++) {
            state.earliest[t] = -FAR;
            state.latest[t] = FAR;
        }
        for (int v = 0; v < loop->version_count; v++)
            state.from[v] = FAR * 4;
        timer.steps_left = STEPS_A_TASK * loop->task_count;
        bool done = put(&timer, &state, (int)draw(&timer, loop->task_count), 0) &&
                    place_rest(&timer, &state);
        *effort -= STEPS_A_TASK * loop->task_count - timer.steps_left + 1;
        if (done)
            return 0;
    }
    return 1 + timer.fewest_unplaced;
}
