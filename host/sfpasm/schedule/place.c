#include "host/sfpasm/schedule/place.h"

#include <string.h>

#include "host/model/tensix/expander.h"

enum {
    NEARBY = 3,       /* steps, over which a loaded constant can be expected to keep its register */
    CLAIM_SCALE = 16, /* of a word saved, against a pass's favour */
    CACHED_BODY = REPLAY_WORDS + 64, /* a longer loop falls out of TRISC1's instruction cache */
    LONG_BODY_WORDS = 6,             /* a body that REPLAY cannot hold should earn this much */
};

struct placer {
    struct placement *out;
    const struct program *program;
    const struct pass *pass;
    int capacity;
    int8_t pressure[MAX_STEPS]; /* working registers that hold something as a step starts */
    int16_t loads[MAX_STEPS];   /* words of them before a step */
};

/* By value or instance. An entry is valid only if it has the number of this call to `place`. */
static unsigned call, computed[MAX_NODES], live[INSTANCES], needed[INSTANCES];
static int16_t next_need[INSTANCES];

static const struct value *value_of(const struct placer *placer, int instance)
{
    return &placer->program->values[instance_value(instance)];
}

static int instance_in_row(const struct placer *placer, int value, int row)
{
    if (value == NONE)
        return NONE;
    return value * MAX_ROWS + (placer->program->values[value].kind == VALUE_CONSTANT ? 0 : row);
}

static void reserve_table(struct placer *placer, int lookup)
{
    const struct node *nodes = placer->program->graph->nodes, *node = &nodes[lookup];
    struct placement *out = placer->out;

    if (out->table != NONE) {
        out->faults +=
            node->op != nodes[out->table].op || memcmp(&node->in[1], &nodes[out->table].in[1],
                                                       (node->count - 1) * sizeof *node->in) != 0;
        return;
    }
    out->table = lookup;
    for (int word = 0; word < node->count - 1; word++) {
        out->faults += out->reserved >> table_register(word) & 1;
        out->reserved |= SFPU_BIT(table_register(word));
        out->words += placer->program->values[node->in[1 + word]].load_words;
    }
}

static void list_steps(struct placer *placer)
{
    struct placement *out = placer->out;

    for (int i = 0; i < placer->pass->count; i++) {
        struct item item = placer->pass->items[i];
        struct unit unit = placer->program->units[item.unit];
        int start = out->step_count;

        for (int k = 0; k < unit.count; k++) {
            const struct insn *insn = &placer->program->insns[unit.first + k];
            struct step *step = &out->steps[out->step_count++];
            *step = (struct step){.insn = insn,
                                  .word = insn->word,
                                  .result = instance_in_row(placer, insn->result, item.row),
                                  .second_result =
                                      instance_in_row(placer, insn->second_result, item.row),
                                  .unit_start = start,
                                  .row = item.row};
            for (int use = 0; use < USES; use++)
                step->use[use] = instance_in_row(placer, insn->use[use], item.row);
            if (insn->result != NONE)
                computed[insn->result] = call;
            if (insn->second_result != NONE)
                computed[insn->second_result] = call;
            if (insn->kind == INSN_LOOKUP)
                reserve_table(placer, insn->node);
            if (insn->kind == INSN_ACCUMULATE && item.row == 0) {
                out->faults += out->reserved >> GUARD_REGISTER & 1;
                out->reserved |= SFPU_BIT(GUARD_REGISTER);
            }
        }
    }
}

/* During the backward walk: how unwelcome it is to overwrite this instance. 0 if it dies here. */
static int cost_of_overwriting(const struct placer *placer, int instance)
{
    const struct value *value = value_of(placer, instance);

    if (value->kind == VALUE_CONSTANT)
        return value->load_words == 1 ? 1 : 3;
    if (computed[instance_value(instance)] == call)
        return live[instance] == call ? 2 : 0;
    return needed[instance] == call;
}

static void choose_form(const struct placer *placer, struct step *step)
{
    int in_place = instance_in_row(placer, step->insn->in_place_of, step->row);
    int c = step->use[USE_C], d = step->use[USE_D];

    if (in_place != NONE && !cost_of_overwriting(placer, in_place)) {
        step->word = step->insn->in_place;
        step->use[USE_A] = step->use[USE_B] = step->use[USE_C] = NONE;
        step->use[USE_D] = in_place;
    } else if (step->insn->commutes &&
               cost_of_overwriting(placer, c) < cost_of_overwriting(placer, d)) {
        step->use[USE_C] = d;
        step->use[USE_D] = c;
    }
}

static bool overwrites(const struct step *step, int use)
{
    return use == USE_D || (use == USE_C && step->insn->kind == INSN_SWAP);
}

static int note_need(struct placer *placer, int t, int use)
{
    struct placement *out = placer->out;
    const struct step *step = &out->steps[t];
    int instance = step->use[use], next = needed[instance] == call ? next_need[instance] : NONE;

    if (next != NONE && out->needs[next].from == step->unit_start)
        return next;
    if (next != NONE)
        out->needs[next].previous = out->need_count;
    out->needs[out->need_count] =
        (struct need){.instance = instance,
                      .from = step->unit_start,
                      .to = t,
                      .previous = NONE,
                      .next = next,
                      .fate = use == USE_D            ? OVERWRITTEN
                              : overwrites(step, use) ? SWAPPED
                                                      : INTACT,
                      .pinned = value_of(placer, instance)->fixed_register != NONE};
    needed[instance] = call;
    return next_need[instance] = out->need_count++;
}

static bool end_life(int instance)
{
    if (instance == NONE || live[instance] != call)
        return false;
    live[instance] = 0;
    return true;
}

/* Finds last uses, the needs, and the registers that computed values hold. */
static void walk_backward(struct placer *placer)
{
    struct placement *out = placer->out;
    int held = 0;

    for (int t = out->step_count - 1; t >= 0; t--) {
        struct step *step = &out->steps[t];
        step->result_is_used = end_life(step->result);

        held -= step->result_is_used + end_life(step->second_result);
        choose_form(placer, step);
        int survivors = held;
        for (int use = USES - 1; use >= 0; use--) {
            int instance = step->use[use];
            step->need[use] = NONE;
            if (instance == NONE)
                continue;
            if (computed[instance_value(instance)] != call) {
                step->need[use] = note_need(placer, t, use);
            } else if (live[instance] != call) {
                live[instance] = call;
                step->last[use] = true;
                held++;
            }
        }
        /* A result that only sets flags still has to go somewhere. */
        bool stray = step->result != NONE && !step->result_is_used && step->use[USE_D] == NONE;
        placer->pressure[t] = held + (stray && held == survivors);
        out->strain += 1 << (held < 12 ? held : 12);
        out->peak = held > out->peak ? held : out->peak;
    }
}

/* The words that a constant register would save in one iteration. */
static int claim(const struct placer *placer, const struct need *first)
{
    const struct need *needs = placer->out->needs;
    int words = value_of(placer, first->instance)->load_words, saved = 0;

    for (const struct need *need = first;; need = &needs[need->next]) {
        const struct need *before = need == first ? NULL : &needs[need->previous];
        if (!before || before->fate != INTACT || need->from - before->to > NEARBY)
            saved += words;
        saved -= need->fate == OVERWRITTEN;
        if (need->next == NONE)
            return saved;
    }
}

static void choose_programmed(struct placer *placer)
{
    struct placement *out = placer->out;
    int claims[MAX_NEEDS], firsts[MAX_NEEDS], count = 0;

    for (int n = 0; n < out->need_count; n++) {
        const struct need *need = &out->needs[n];
        if (need->previous != NONE || need->pinned ||
            value_of(placer, need->instance)->kind != VALUE_CONSTANT)
            continue;
        int saved = claim(placer, need);
        firsts[count] = n;
        claims[count] = saved * CLAIM_SCALE + placer->pass->favour[instance_value(need->instance)];
        count += saved > 0;
    }
    while (count && out->programmed_count < PROGRAMMABLE_REGISTERS) {
        int best = 0;
        for (int i = 1; i < count; i++)
            best = claims[i] > claims[best] ? i : best;
        int instance = out->needs[firsts[best]].instance;
        for (int n = firsts[best]; n != NONE; n = out->needs[n].next)
            out->needs[n].pinned = true;
        out->programmed[out->programmed_count++] = instance_value(instance);
        out->words += placer->pass->is_whole ? 0 : value_of(placer, instance)->load_words + 1;
        claims[best] = claims[--count];
        firsts[best] = firsts[count];
    }
}

// NOLINTBEGIN(clang-analyzer-core.*): every step has had its pressure set by now.
static void occupy(struct placer *placer, int from, int end)
{
    for (int t = from; t < end; t++)
        placer->pressure[t]++;
}

static bool has_room(const struct placer *placer, int from, int end)
{
    for (int t = from; t < end; t++)
        if (placer->pressure[t] >= placer->capacity)
            return false;
    return true;
}
// NOLINTEND(clang-analyzer-core.*)

static bool must_copy(const struct placer *placer, int t, int use)
{
    const struct step *step = &placer->out->steps[t];

    if (step->use[use] == NONE || !overwrites(step, use))
        return false;
    if (step->need[use] == NONE)
        return !step->last[use];

    const struct need *need = &placer->out->needs[step->need[use]];
    return need->pinned ? use == USE_D : need->to > t || need->kept;
}

static void add_unavoidable_pressure(struct placer *placer)
{
    struct placement *out = placer->out;

    for (struct need *need = out->needs; need < out->needs + out->need_count; need++) {
        need->loaded = !need->pinned;
        if (need->loaded)
            occupy(placer, need->from, need->to + 1);
    }
    for (int t = 0; t < out->step_count; t++) {
        placer->pressure[t] += must_copy(placer, t, USE_C) + must_copy(placer, t, USE_D);
        if (placer->pressure[t] > placer->capacity)
            out->faults += placer->pressure[t] - placer->capacity;
    }
}

/* The first step at which keeping the need's register takes one more. */
static int gap_start(const struct need *need)
{
    return need->to + (need->fate == INTACT);
}

/* Keeps a register from one need to the next, or round the loop to the first, if there is room. */
static void try_keeping(struct placer *placer, struct need *need)
{
    struct need *needs = placer->out->needs, *next = need;
    int steps = placer->out->step_count;

    if (need->next != NONE) {
        next = &needs[need->next];
        if (!has_room(placer, gap_start(need), next->from))
            return;
        occupy(placer, gap_start(need), next->from);
    } else {
        for (; next->previous != NONE; next = &needs[next->previous])
            if (next->loaded)
                return;
        if (!has_room(placer, gap_start(need), steps) || !has_room(placer, 0, next->from))
            return;
        occupy(placer, gap_start(need), steps);
        occupy(placer, 0, next->from);
        placer->out->words += value_of(placer, need->instance)->load_words;
    }
    need->kept = true;
    next->loaded = false;
}

/* Gives the free registers to the gaps between needs, first to those that save most for a step. */
static void keep_registers(struct placer *placer)
{
    struct placement *out = placer->out;
    struct gap {
        int need, price;
    } gaps[MAX_NEEDS];
    int count = 0;

    for (int n = 0; n < out->need_count; n++) {
        const struct need *need = &out->needs[n];
        const struct value *value = value_of(placer, need->instance);
        int saved = value->load_words - (need->fate != INTACT);
        if (need->pinned || !saved || (need->next == NONE && value->kind != VALUE_CONSTANT))
            continue;
        int length = need->next == NONE ? out->step_count : out->needs[need->next].from - need->to;
        struct gap gap = {n, 2 * length / saved};
        int at = count++;
        for (; at && gaps[at - 1].price > gap.price; at--)
            gaps[at] = gaps[at - 1];
        gaps[at] = gap;
    }
    for (int i = 0; i < count; i++)
        try_keeping(placer, &out->needs[gaps[i].need]);
    /* A constant may have had its turn round the loop before one of its longer gaps. */
    for (int i = 0; i < count; i++)
        if (out->needs[gaps[i].need].next == NONE && !out->needs[gaps[i].need].kept)
            try_keeping(placer, &out->needs[gaps[i].need]);
}

/* Whether the step would start by reading a result that is not ready. */
static bool is_too_early(const struct step *step, const struct step *before)
{
    bool reads = step->insn->kind == INSN_ACCUMULATE && before->insn->kind == INSN_ACCUMULATE;
    bool copies_other = false;

    if (!sfpu_is_late(before->word))
        return false;
    for (int use = 0; use < USES; use++) {
        bool is_result = step->use[use] != NONE && step->use[use] == before->result;
        if (is_result && step->copied[use])
            return true;
        reads |= is_result;
        copies_other |= step->copied[use];
    }
    return reads && !copies_other;
}

/* Brings the next load forward to step t, in place of a NOP. All lanes must be on there. */
static bool advance_load(struct placer *placer, int t)
{
    struct placement *out = placer->out;

    for (int n = out->need_count - 1; n >= 0 && out->steps[t].unit_start == t; n--) {
        struct need *need = &out->needs[n];
        if (!need->loaded || need->from <= t ||
            (need->previous != NONE && out->needs[need->previous].to >= t))
            continue;
        if (!has_room(placer, t, need->from))
            return false;
        occupy(placer, t, need->from);
        placer->loads[need->from] -= value_of(placer, need->instance)->load_words;
        placer->loads[t] += value_of(placer, need->instance)->load_words;
        need->from = t;
        return true;
    }
    return false;
}

static void count_words(struct placer *placer)
{
    struct placement *out = placer->out;
    int body = out->step_count, stalls = 0;

    memset(placer->loads, 0, out->step_count * sizeof *placer->loads);
    for (const struct need *need = out->needs; need < out->needs + out->need_count; need++) {
        const struct value *value = value_of(placer, need->instance);
        if (!need->loaded)
            continue;
        placer->loads[need->from] += value->load_words;
        if (need->previous == NONE && value->kind != VALUE_CONSTANT)
            body++;
        else
            out->waste += value->load_words;
    }
    for (int t = 0; t < out->step_count; t++) {
        struct step *step = &out->steps[t];
        for (int use = USE_C; use <= USE_D; use++)
            out->waste += step->copied[use] = must_copy(placer, t, use);
        step->after_nop =
            t && !placer->loads[t] && is_too_early(step, step - 1) && !advance_load(placer, t);
        out->waste += step->after_nop;
        stalls += sfpu_timing(step->word).issue_cycles > 1;
    }
    body += out->waste;
    out->words *= placer->pass->strips;
    out->words += (body + stalls + (body > CACHED_BODY ? body - CACHED_BODY : 0)) * TILE_VECTORS /
                      placer->pass->rows +
                  (body > REPLAY_WORDS ? LONG_BODY_WORDS : 0);
}

void place(struct placement *placement, const struct program *program, const struct pass *pass)
{
    struct placer placer;

    placer.out = placement;
    placer.program = program;
    placer.pass = pass;
    call++;
    memset(placement, 0, offsetof(struct placement, steps));
    placement->words = 1; /* to return to the first row */
    placement->table = NONE;
    placement->reserved = 0;

    list_steps(&placer);
    placer.capacity = SFPU_WORKING_REGISTERS - __builtin_popcount(placement->reserved);
    walk_backward(&placer);
    choose_programmed(&placer);
    add_unavoidable_pressure(&placer);
    keep_registers(&placer);
    count_words(&placer);
    if (!placement->faults && placement->table != NONE)
        placement->faults = !assign_registers(placement);
    placement->words += placement->faults * FAULT_WORDS;
}
