#include "host/sfpasm/macro/tasks.h"

#include "host/sfpasm/fail.h"

enum { MAX_CONSTANTS = 2 * MAX_TASKS, SEQUENCE_WORDS = 3 };

struct task task_of(enum task_kind kind, uint32_t word, int node)
{
    static const uint8_t USES_OF_UNIT[SFPU_UNITS] = {[SFPU_UNIT_SIMPLE] = SFPU_BIT(SIMPLE_UNIT),
                                                     [SFPU_UNIT_ROUND] = SFPU_BIT(SIMPLE_UNIT),
                                                     [SFPU_UNIT_MAD] = SFPU_BIT(MAD_UNIT),
                                                     [SFPU_UNIT_STORE] = SFPU_BIT(STORE_UNIT)};
    const struct sfpu_timing timing = sfpu_timing(word);

    return (struct task){kind,
                         word,
                         node,
                         NONE,
                         {NONE, NONE, NONE, NONE},
                         {NONE, NONE, NONE, NONE},
                         .out = NONE,
                         .second_out = NONE,
                         .macro = NONE,
                         .via = NONE,
                         .latency = timing.latency,
                         .uses_now = SFPU_BIT(ISSUE_SLOT) | USES_OF_UNIT[timing.unit] |
                                     ISA_IS(SFPSWAP, word) << MAD_UNIT};
}

int loop_add_task(struct loop *loop, struct task task)
{
    for (int use = 0; use < USES; use++)
        if (task.in[use] != NONE)
            loop->versions[task.in[use]].readers |= 1ull << loop->task_count;
    loop->tasks[loop->task_count] = task;
    return loop->task_count++;
}

int loop_add_version(struct loop *loop, int task)
{
    loop->versions[loop->version_count] =
        (struct version){task, loop->version_count, NONE, .readers = 0};
    return loop->version_count++;
}

void loop_add_edge(struct loop *loop, int from, int to, int gap)
{
    if (loop->edge_count == MAX_EDGES)
        fail(op_site(), "internal error: a loop has too many edges");
    loop->edges[loop->edge_count++] = (struct edge){from, to, gap};
}

static bool is_copy_of_constant(const struct task *task)
{
    return task->insn == NONE && task->constant[USE_C] != NONE;
}

struct claim {
    int value, words; /* that a register would save in each row */
    bool is_swapped;  /* only a programmable register survives SFPSWAP */
};

/* The strongest first. */
static int list_claims(const struct loop *loop, const struct program *program, struct claim *claims)
{
    int count = 0;

    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++)
        for (int use = 0; use < USES; use++) {
            int value = task->constant[use], at = 0;
            if (value == NONE || program->values[value].fixed_register != NONE)
                continue;
            int words = program->values[value].load_words - is_copy_of_constant(task);
            if (!words)
                continue;
            while (at < count && claims[at].value != value)
                at++;
            struct claim claim = at < count ? claims[at] : (struct claim){value, 0, false};
            count += at == count;
            claim.words += words;
            claim.is_swapped |= ISA_IS(SFPSWAP, task->word);
            for (; at && !claims[at - 1].is_swapped &&
                   (claim.is_swapped || claims[at - 1].words < claim.words);
                 at--)
                claims[at] = claims[at - 1];
            claims[at] = claim;
        }
    return count;
}

static bool is_held(const struct loop *loop, const struct program *program, int value)
{
    for (int i = 0; i < loop->held_count; i++)
        if (loop->held[i].value == value)
            return true;
    return program->values[value].fixed_register != NONE;
}

/* Makes task `last` the end of a load of the constant. */
static void load_constant(struct loop *loop, const struct program *program, int last, int value)
{
    const struct task load = task_of(TASK_CONSTANT, ISA(SFPLOADI, 0), value);
    const int out = loop->tasks[last].out;

    loop->tasks[last] = load;
    loop->tasks[last].out = out;
    if (program->values[value].load_words == 1)
        return;
    const int first = loop_add_task(loop, load), half = loop_add_version(loop, first);
    loop->tasks[first].out = loop->tasks[last].in[USE_D] = half;
    loop->tasks[last].uses_now |= SFPU_BIT(HALF_WRITE);
    loop->versions[half].readers = 1ull << last;
    loop->versions[half].next = out;

    /* The half goes into the web just before the whole. */
    const int web = loop->versions[out].web;
    loop->versions[half].web = web;
    for (int v = 0; v < loop->version_count; v++) {
        if (v != half && loop->versions[v].next == out)
            loop->versions[v].next = half;
        if (web == out && loop->versions[v].web == web)
            loop->versions[v].web = half;
    }
}

static bool place_constants(struct loop *loop, const struct program *program, int resident)
{
    struct claim claims[MAX_CONSTANTS];
    const int count = list_claims(loop, program, claims), users = loop->task_count;

    loop->held_count =
        count < PROGRAMMABLE_REGISTERS + resident ? count : PROGRAMMABLE_REGISTERS + resident;
    loop->registers = SFPU_WORKING_REGISTERS;
    loop->setup_words = loop->resident_words = 0;
    for (int i = 0; i < count; i++) {
        if (i >= PROGRAMMABLE_REGISTERS && claims[i].is_swapped)
            return false;
        if (i >= loop->held_count)
            continue;
        const int words = program->values[claims[i].value].load_words;
        loop->held[i] = (struct held){claims[i].value, words, {NONE, NONE}};
        loop->registers -= i >= PROGRAMMABLE_REGISTERS;
        if (i < PROGRAMMABLE_REGISTERS)
            loop->setup_words += words + 1;
        else
            loop->resident_words += words;
    }
    for (int t = 0; t < users; t++)
        for (int use = 0; use < USES; use++) {
            struct task *task = &loop->tasks[t];
            int value = task->constant[use], last = t;
            if (value == NONE || is_held(loop, program, value))
                continue;
            if (!loop_has_room(loop, 2))
                return false;
            if (!is_copy_of_constant(task)) {
                last = loop_add_task(loop, task_of(TASK_CONSTANT, ISA(SFPLOADI, 0), value));
                task->in[use] = loop->tasks[last].out = loop_add_version(loop, last);
                task->constant[use] = NONE;
                loop->versions[task->in[use]].readers = 1ull << t;
            }
            load_constant(loop, program, last, value);
        }
    return true;
}

static void add_version_edges(struct loop *loop, const struct version *version)
{
    const int latency = loop->tasks[version->task].latency;
    const int next = version->next == NONE ? NONE : loop->versions[version->next].task;

    if (next != NONE && !version->readers)
        loop_add_edge(loop, version->task, next, latency);
    for (uint64_t readers = version->readers; readers; readers &= readers - 1) {
        const int reader = __builtin_ctzll(readers);
        loop_add_edge(loop, version->task, reader, latency);
        if (next != NONE && next != reader)
            loop_add_edge(loop, reader, next,
                          !is_booked(&loop->tasks[reader]) || is_booked(&loop->tasks[next]));
    }
}

bool loop_finish(struct loop *loop, const struct program *program, int resident)
{
    int used[RESOURCES] = {0};

    if (!place_constants(loop, program, resident))
        return false;
    for (int v = 0; v < loop->version_count; v++)
        add_version_edges(loop, &loop->versions[v]);
    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++) {
        for (int use = 0; use < USES && is_booked(task); use++)
            if (use != task->via && task->in[use] != NONE)
                loop->versions[loop->versions[task->in[use]].web].is_fixed = true;
        for (int resource = 0; resource < HALF_WRITE; resource++)
            used[resource] += (task->uses_now >> resource & 1) + (task->uses_next >> resource & 1);
        if (task->macro != NONE)
            loop->setup_words += is_booked(task) ? task->kind != TASK_STORE : SEQUENCE_WORDS;
    }
    loop->least_interval = 1;
    for (int resource = 0; resource < RESOURCES; resource++)
        if (used[resource] > loop->least_interval)
            loop->least_interval = used[resource];
    return true;
}

/* Bellman and Ford's method. A loop's edges are nearly in order, so few rounds settle it. */
bool loop_earliest_times(const struct loop *loop, int *times)
{
    enum { MOST_ROUNDS = 10 };

    for (int t = 0; t < loop->task_count; t++)
        times[t] = 0;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool changed = false;
        for (const struct edge *e = loop->edges; e < loop->edges + loop->edge_count; e++)
            if (times[e->to] < times[e->from] + e->gap) {
                times[e->to] = times[e->from] + e->gap;
                changed = true;
            }
        if (!changed)
            return true;
    }
    return false;
}
