/* From a plan to a loop's tasks, versions and edges. */
#include <string.h>

#include "host/sfpasm/macro/loop.h"
#include "host/sfpasm/macro/tasks.h"

struct builder {
    struct loop *loop;
    const struct loop_source *source;
    const struct loop_plan *plan;
    bool failed;
    int templates;
    int last_in_region, region_start; /* a task, and the first version that the region made */
    int load_count;
    int8_t loads[MAX_TASKS];
    int8_t members[MACROS]; /* a version in each macro's web, or NONE */
    uint8_t units[MACROS];  /* a bit for each sub-unit that it has booked */
    bool overwritten[MAX_VERSIONS];
    int8_t parent[MAX_VERSIONS];
};

/* The version that holds each value. An entry is valid only if it has the number of this build. */
static unsigned build_number, valid[MAX_NODES];
static int8_t current[MAX_NODES];

static int root(const struct builder *builder, int version)
{
    while (builder->parent[version] != version)
        version = builder->parent[version];
    return version;
}

static void tie(struct builder *builder, int a, int b)
{
    builder->parent[root(builder, a)] = root(builder, b);
}

static void join_macro(struct builder *builder, int macro, int version)
{
    if (builder->members[macro] != NONE)
        tie(builder, version, builder->members[macro]);
    builder->members[macro] = version;
}

static int add_result(struct builder *builder, int task)
{
    int version = loop_add_version(builder->loop, task);

    builder->parent[version] = version;
    builder->overwritten[version] = false;
    return version;
}

static void hold(int value, int version)
{
    valid[value] = build_number;
    current[value] = version;
}

/* Adds a task, and a version for what it writes. Returns that. */
static int add_writer(struct builder *builder, struct task task)
{
    int index = loop_add_task(builder->loop, task);

    return builder->loop->tasks[index].out = add_result(builder, index);
}

static int add_load(struct builder *builder, int value)
{
    struct task load = task_of(TASK_LOAD, ISA(SFPLOAD, 0), value);

    load.uses_now |= (builder->source->program->graph->nodes[value].op == V_INPUT_SIGN)
                     << HALF_WRITE;
    int version = add_writer(builder, load);
    builder->loads[builder->load_count++] = builder->loop->task_count - 1;
    hold(value, version);
    return version;
}

static void add_rigid_edges(struct loop *loop, int first, int second)
{
    loop_add_edge(loop, first, second, 1);
    loop_add_edge(loop, second, first, -1);
}

/* Other rows must keep out of a region, so its tasks follow one another and take every resource. */
static void extend_region(struct builder *builder, int index)
{
    struct loop *loop = builder->loop;
    struct task *task = &loop->tasks[index];
    int before = builder->last_in_region;

    task->uses_now = SFPU_BIT(RESOURCES) - 1;
    builder->last_in_region = index;
    if (before == NONE)
        return;
    const struct task *previous = &loop->tasks[before];
    if (previous->latency > 1 && loop->versions[previous->out].readers >> index & 1) {
        struct task nop = task_of(TASK_WORD, ISA(SFPNOP, 0), previous->node);
        nop.uses_now = task->uses_now;
        add_rigid_edges(loop, before, loop_add_task(loop, nop));
        before = loop->task_count - 1;
    }
    add_rigid_edges(loop, before, index);
}

/* Of a version, or else of a constant. */
static int add_copy(struct builder *builder, int version, int value)
{
    struct task copy = task_of(TASK_WORD, ISA(SFPMOV, .mod1 = SFPMOV_ALL_LANES), value);

    copy.in[USE_C] = version;
    copy.constant[USE_C] = version == NONE ? value : NONE;
    int result = add_writer(builder, copy);
    if (builder->last_in_region != NONE && version >= builder->region_start)
        extend_region(builder, builder->loop->task_count - 1);
    return result;
}

static bool is_constant(const struct builder *builder, int value)
{
    return builder->source->program->values[value].kind == VALUE_CONSTANT;
}

/* Whether instruction `at` can be the last to read the value; if `eagerly`, by delaying it. */
static bool can_be_last(const struct builder *builder, int at, int value, bool eagerly)
{
    uint64_t others = builder->source->readers[value] >> at >> 1 << 1 << at;

    if (is_constant(builder, value) ||
        (valid[value] == build_number && builder->overwritten[current[value]]))
        return false;
    return !(others & (eagerly ? builder->source->insns[at].later : UINT64_MAX));
}

static int version_of(struct builder *builder, int value)
{
    return valid[value] == build_number ? current[value] : add_load(builder, value);
}

/* A version of the value that instruction `at` may overwrite. */
static int own_version(struct builder *builder, int at, int value, bool eagerly)
{
    if (is_constant(builder, value))
        return add_copy(builder, NONE, value);
    int version = version_of(builder, value);
    if (can_be_last(builder, at, value, eagerly))
        return version;
    if (builder->source->is_computed[value])
        return add_copy(builder, version, value);
    /* Those that still need it load it again. */
    if (builder->overwritten[version])
        version = add_load(builder, value);
    valid[value] = 0;
    return version;
}

/* An instruction's word and the values of its register fields. */
struct form {
    uint32_t word;
    int use[USES];
};

static struct form in_place_form(const struct insn *insn)
{
    return (struct form){insn->in_place, {NONE, NONE, NONE, insn->in_place_of}};
}

static void exchange(int *a, int *b)
{
    int first = *a;

    *a = *b;
    *b = first;
}

static struct form issued_form(const struct builder *builder, int at)
{
    const struct insn *insn = builder->source->insns[at].insn;
    const bool other = builder->plan->insns[at].other_form;
    struct form form = {.word = insn->word};

    memcpy(form.use, insn->use, sizeof form.use);
    if (insn->in_place_of != NONE && can_be_last(builder, at, insn->in_place_of, other) &&
        can_be_last(builder, at, insn->in_place_of, false) != other)
        return in_place_form(insn);
    if (insn->commutes && can_be_last(builder, at, form.use[USE_C], other) &&
        (other || !can_be_last(builder, at, form.use[USE_D], false)))
        exchange(&form.use[USE_C], &form.use[USE_D]);
    return form;
}

/* A macro replaces VB or VC, and a word that works in place has VD as one of those. */
static struct form booked_form(struct builder *builder, int at, int *via)
{
    const struct insn *insn = builder->source->insns[at].insn;
    const struct choice_of_form *choice = &builder->plan->insns[at];
    struct form form = {.word = insn->word};

    memcpy(form.use, insn->use, sizeof form.use);
    if (insn->in_place_of != NONE)
        form = in_place_form(insn);
    *via = choice->via != NONE && form.use[choice->via] != NONE ? choice->via : NONE;
    for (int use = USES - 1; use >= 0 && choice->via != NONE && *via == NONE; use--)
        *via = form.use[use] != NONE && !is_constant(builder, form.use[use]) ? use : NONE;
    if (*via == USE_A) {
        exchange(&form.use[USE_A], &form.use[USE_B]);
        *via = USE_B;
    }
    /* The round sub-unit can shift too. */
    if (ISA_IS(SFPSHFT, form.word) && *via != NONE && choice->other_form) {
        form = (struct form){ISA(SFPSHFT2_IMM, .imm12 = ISA_DECODE(SFPSHFT, form.word).imm12),
                             {NONE, form.use[*via], NONE, NONE}};
        *via = USE_B;
    }
    int inputs = 0;
    for (int use = 0; use < USES; use++)
        inputs += form.use[use] != NONE;
    builder->failed |= *via == NONE ? inputs > 1 : is_constant(builder, form.use[*via]);
    builder->failed |=
        insn->kind == INSN_SWAP && (*via != USE_D || !is_constant(builder, form.use[USE_C]));
    return form;
}

static void book(struct builder *builder, struct task *task, int macro)
{
    const bool swaps = ISA_IS(SFPSWAP, task->word);
    const unsigned units = SFPU_BIT(sfpu_timing(task->word).unit) | swaps << SFPU_UNIT_MAD;

    builder->failed |= builder->units[macro] & units;
    builder->failed |= task->kind != TASK_STORE && ++builder->templates > TEMPLATES;
    builder->units[macro] |= units;
    task->macro = macro;
    task->uses_now &= ~SFPU_BIT(ISSUE_SLOT);
    if (swaps) {
        task->uses_now |= SFPU_BIT(HALF_WRITE);
        task->uses_next = SFPU_BIT(SIMPLE_UNIT) | SFPU_BIT(HALF_WRITE);
    }
}

/* The hardware would stall for a cycle after SFPSWAP, so an SFPNOP costs nothing. */
static void follow_swap(struct builder *builder, int swap)
{
    struct task nop = task_of(TASK_WORD, ISA(SFPNOP, 0), builder->loop->tasks[swap].node);

    nop.uses_now |= SFPU_BIT(SIMPLE_UNIT);
    int index = loop_add_task(builder->loop, nop);
    if (builder->last_in_region != NONE)
        extend_region(builder, index);
    else
        add_rigid_edges(builder->loop, swap, index);
}

static void add_operands(struct builder *builder, int at, const struct form *form,
                         struct task *task, unsigned overwrites)
{
    const struct choice_of_form *choice = &builder->plan->insns[at];
    const bool eagerly =
        builder->source->insns[at].region == NONE && (choice->macro != NONE || choice->other_form);

    for (int use = 0; use < USES && choice->reloads; use++)
        if (form->use[use] != NONE && !builder->source->is_computed[form->use[use]])
            valid[form->use[use]] = 0;
    for (int use = 0; use < USES; use++) {
        const int value = form->use[use];
        if (value == NONE)
            continue;
        if (overwrites >> use & 1)
            builder->overwritten[task->in[use] = own_version(builder, at, value, eagerly)] = true;
        else if (is_constant(builder, value))
            task->constant[use] = value;
        else
            task->in[use] = version_of(builder, value);
    }
}

static void add_insn(struct builder *builder, int at)
{
    const struct source_insn *from = &builder->source->insns[at];
    const struct insn *insn = from->insn;
    const int macro = builder->plan->insns[at].macro;
    const bool stores = insn->kind == INSN_STORE || insn->kind == INSN_SPILL;
    struct loop *loop = builder->loop;
    int via = NONE;

    if (from->region <= 0) {
        builder->last_in_region = NONE;
        builder->region_start = loop->version_count;
    }
    struct form form =
        macro != NONE && !stores ? booked_form(builder, at, &via) : issued_form(builder, at);
    struct task task = stores                    ? task_of(TASK_STORE, ISA(SFPSTORE, 0), insn->node)
                       : insn->kind == INSN_LOAD ? task_of(TASK_LOAD, ISA(SFPLOAD, 0), insn->node)
                                                 : task_of(TASK_WORD, form.word, insn->node);
    unsigned overwrites = macro == NONE || stores ? SFPU_BIT(USE_D)
                          : via == NONE           ? 0
                                                  : SFPU_BIT(via);
    if (insn->kind == INSN_SWAP && !is_constant(builder, form.use[USE_C]))
        overwrites |= SFPU_BIT(USE_C);
    task.insn = insn - builder->source->program->insns;
    task.via = stores ? (form.use[USE_C] == NONE ? USE_D : USE_C) : via;
    if (macro != NONE)
        book(builder, &task, macro);
    add_operands(builder, at, &form, &task, overwrites);

    const int index = loop_add_task(loop, task);
    struct task *added = &loop->tasks[index];
    if (insn->result != NONE)
        hold(insn->result, added->out = add_result(builder, index));
    if (overwrites & SFPU_BIT(USE_C) && insn->kind == INSN_SWAP) {
        tie(builder, added->second_out = add_result(builder, index), task.in[USE_C]);
        if (insn->second_result != NONE)
            hold(insn->second_result, added->second_out);
    }
    if (macro == NONE && added->out != NONE && task.in[USE_D] != NONE)
        tie(builder, added->out, task.in[USE_D]);
    if (macro != NONE && added->out != NONE)
        join_macro(builder, macro, added->out);
    if (macro != NONE && task.via != NONE)
        join_macro(builder, macro, task.in[task.via]);
    if (from->region != NONE)
        extend_region(builder, index);
    if (insn->kind == INSN_SWAP && macro == NONE)
        follow_swap(builder, index);
}

static bool overwrites_in_dst(const struct loop_source *source, const struct source_insn *store,
                              int value)
{
    const struct node *node = &source->program->graph->nodes[value];

    if (store->insn->kind == INSN_SPILL)
        return store->replaces == value;
    return !node->count && (int)node->value == store->insn->tile;
}

/* A load of the macro's web must be the macro. Failing that, the plan says which is. */
static int choose_carrier(struct builder *builder, int macro)
{
    const struct loop *loop = builder->loop;
    const int wanted = builder->plan->carriers[macro];

    for (int i = 0; i < builder->load_count; i++)
        if (root(builder, loop->tasks[builder->loads[i]].out) ==
            root(builder, builder->members[macro]))
            return builder->loads[i];
    if (wanted != NONE && wanted < builder->load_count)
        return builder->loads[wanted];
    add_writer(builder, task_of(TASK_CARRIER, ISA(SFPLOAD, 0),
                                loop->tasks[loop->versions[builder->members[macro]].task].node));
    return loop->task_count - 1;
}

static void add_carriers(struct builder *builder)
{
    struct loop *loop = builder->loop;

    for (int macro = 0; macro < MACROS; macro++) {
        loop->carriers[macro] =
            builder->members[macro] == NONE ? NONE : choose_carrier(builder, macro);
        if (loop->carriers[macro] == NONE)
            continue;
        struct task *carrier = &loop->tasks[loop->carriers[macro]];
        builder->failed |= carrier->macro != NONE;
        carrier->macro = macro;
        join_macro(builder, macro, carrier->out);
    }
    for (int t = 0; t < loop->task_count; t++) {
        const struct task *task = &loop->tasks[t];
        if (is_booked(task)) {
            loop_add_edge(loop, loop->carriers[task->macro], t, 1);
            loop_add_edge(loop, t, loop->carriers[task->macro], -LONGEST_DELAY);
        }
    }
}

/* A store comes after the loads of what it replaces. A booked one goes where its macro loaded. */
static void order_dst(struct builder *builder)
{
    const struct loop_source *source = builder->source;
    const struct source_insn *store = source->insns;
    struct loop *loop = builder->loop;

    for (int s = 0; s < loop->task_count; s++) {
        if (loop->tasks[s].kind != TASK_STORE)
            continue;
        while (store->insn != &source->program->insns[loop->tasks[s].insn])
            store++;
        for (int t = 0; t < loop->task_count; t++) {
            const struct task *load = &loop->tasks[t];
            if (load->kind != TASK_LOAD)
                continue;
            if (overwrites_in_dst(source, store, load->node))
                loop_add_edge(loop, t, s, 1);
            else
                builder->failed |= load->macro != NONE && load->macro == loop->tasks[s].macro;
        }
    }
}

/* A web's versions follow one another as they were made, but that a macro's load is the first. */
static void link_webs(struct builder *builder)
{
    struct loop *loop = builder->loop;
    int8_t last[MAX_VERSIONS];

    memset(last, NONE, sizeof last);
    for (int macro = 0; macro < MACROS; macro++) {
        if (loop->carriers[macro] == NONE)
            continue;
        int first = loop->tasks[loop->carriers[macro]].out;
        builder->failed |= last[root(builder, first)] != NONE;
        last[root(builder, first)] = first;
    }
    for (int v = 0; v < loop->version_count; v++) {
        const struct task *writer = &loop->tasks[loop->versions[v].task];
        int8_t *before = &last[root(builder, v)];
        if (writer->macro != NONE && !is_booked(writer))
            continue;
        if (*before != NONE) {
            loop->versions[*before].next = v;
            loop->versions[v].web = loop->versions[*before].web;
        }
        *before = v;
    }
}

bool loop_build(struct loop *loop, const struct loop_source *source, const struct loop_plan *plan)
{
    enum { MOST_TASKS_AN_INSN = 8 };
    struct builder builder = {loop, source, plan, .members = {NONE, NONE, NONE, NONE}};

    build_number++;
    loop->task_count = loop->version_count = loop->edge_count = 0;
    for (int at = 0; at < source->count; at++) {
        if (builder.failed || !loop_has_room(loop, MOST_TASKS_AN_INSN))
            return false;
        add_insn(&builder, at);
    }
    if (builder.failed || !loop_has_room(loop, MACROS))
        return false;
    add_carriers(&builder);
    order_dst(&builder);
    link_webs(&builder);
    return !builder.failed && loop_finish(loop, source->program, plan->resident);
}

static unsigned units_of(const struct insn *insn)
{
    if (insn->kind == INSN_STORE || insn->kind == INSN_SPILL)
        return SFPU_BIT(SFPU_UNIT_STORE);
    return SFPU_BIT(sfpu_timing(insn->in_place ?: insn->word).unit) | (insn->kind == INSN_SWAP)
                                                                          << SFPU_UNIT_MAD;
}

bool loop_source_of(struct loop_source *source, const struct row *row)
{
    const struct program *program = row->program;

    source->program = program;
    source->is_whole = row_is_whole(row);
    source->count = 0;
    memset(source->readers, 0, program->graph->count * sizeof *source->readers);
    memset(source->is_computed, 0, program->graph->count * sizeof *source->is_computed);
    for (int i = 0; i < row->count; i++) {
        const struct unit unit = program->units[row->items[i].unit];
        const struct insn *first = &program->insns[unit.first];
        if (source->count + unit.count > MAX_LOOP_INSNS || row->strips > 1 ||
            first->kind == INSN_LOOKUP || first->kind == INSN_ACCUMULATE)
            return false;
        for (int k = 0; k < unit.count; k++)
            source->insns[source->count++] = (struct source_insn){
                first + k, ISA_IS(SFPENCC, first[unit.count - 1].word) ? k : NONE,
                row->replaces[row->items[i].unit], .units = units_of(first + k)};
    }
    for (int at = source->count - 1; at >= 0; at--) {
        struct source_insn *here = &source->insns[at];
        const int results[] = {here->insn->result, here->insn->second_result};
        uint64_t direct =
            here->region != NONE && !ISA_IS(SFPENCC, here->insn->word) ? 2ull << at : 0;
        for (int i = 0; i < 2; i++)
            if (results[i] != NONE) {
                source->is_computed[results[i]] = true;
                direct |= source->readers[results[i]];
            }
        for (here->later = direct; direct; direct &= direct - 1)
            here->later |= source->insns[__builtin_ctzll(direct)].later;
        for (int use = 0; use < USES; use++)
            if (here->insn->use[use] != NONE)
                source->readers[here->insn->use[use]] |= 1ull << at;
    }
    source->loads = 0;
    for (int value = 0; value < program->graph->count; value++)
        source->loads += source->readers[value] && !source->is_computed[value] &&
                         program->values[value].kind != VALUE_CONSTANT;
    return true;
}
