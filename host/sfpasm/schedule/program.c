#include "host/sfpasm/schedule/program.h"

#include <stdlib.h>

#include "host/base/float_bits.h"
#include "host/sfpasm/fail.h"
#include "host/sfpasm/schedule/immediates.h"
#include "host/sfpasm/schedule/regions.h"
#include "host/sfpasm/sfpasm.h"

static int fixed_register(uint32_t bits)
{
    if (bits == 0)
        return SFPU_REG_ZERO;
    if (bits == float_to_bits(1))
        return SFPU_REG_ONE;
    return bits == float_to_bits(V_FREE_0_8373) ? SFPU_REG_0_8373 : NONE;
}

static struct value describe(const struct node *node)
{
    struct value value = {VALUE_COMPUTED, 1, NONE, NONE, NONE};

    if (is_constant_node(node)) {
        value.kind = VALUE_CONSTANT;
        value.load_words = node->op == V_CONSTANT && single_load(node->value) ? 1 : 2;
        value.fixed_register = node->op == V_CONSTANT ? fixed_register(node->value) : NONE;
    } else if (!node->count) {
        value.kind = VALUE_OPERAND;
    }
    return value;
}

static void lower_value(struct program *program, const struct regions *regions, int value);

static bool defines(const struct insn *insns, int count, int value)
{
    for (int i = 0; i < count; i++)
        if (insns[i].result == value)
            return true;
    return false;
}

/* The value of lowest number that the instructions still wait for, or NONE. */
static int first_missing(const struct program *program, const struct insn *insns, int count)
{
    int missing = NONE;

    for (int i = 0; i < count; i++)
        for (int use = 0; use < USES; use++) {
            int value = insns[i].use[use];
            if (value != NONE && program->values[value].kind == VALUE_COMPUTED &&
                program->values[value].unit == NONE && !defines(insns, count, value) &&
                (missing == NONE || value < missing))
                missing = value;
        }
    return missing;
}

/* Adds the unit after those that it needs. */
static int add_unit(struct program *program, const struct regions *regions,
                    const struct insn *insns, int count)
{
    for (int value; (value = first_missing(program, insns, count)) != NONE;)
        lower_value(program, regions, value);
    if (program->unit_count == MAX_UNITS - 1 || program->insn_count + count > MAX_INSNS)
        fail(op_site(), "the kernel is longer than about %d instructions", MAX_UNITS / 2);

    int unit = program->unit_count++;
    program->units[unit] = (struct unit){program->insn_count, count};
    for (const struct insn *insn = insns; insn < insns + count; insn++) {
        program->insns[program->insn_count++] = *insn;
        for (int use = 0; use < USES; use++)
            if (insn->use[use] != NONE && program->values[insn->use[use]].unit != NONE)
                program->feeds[program->values[insn->use[use]].unit][unit] = true;
        if (insn->result != NONE)
            program->values[insn->result].unit = unit;
        if (insn->second_result != NONE)
            program->values[insn->second_result].unit = unit;
    }
    return unit;
}

/* The maximum that comes with a minimum, or the other way round; or NONE. */
static int other_extreme(const struct graph *graph, const struct regions *regions, int value)
{
    const struct node *node = &graph->nodes[value];

    if (is_constant_node(&graph->nodes[node->in[1]]))
        return NONE;
    for (int n = 0; n < graph->count; n++) {
        const struct node *other = &graph->nodes[n];
        if (other->op == (node->op == V_MIN ? V_MAX : V_MIN) && other->in[0] == node->in[0] &&
            other->in[1] == node->in[1] && regions->of_node[n] == NONE)
            return n;
    }
    return NONE;
}

static void lower_value(struct program *program, const struct regions *regions, int value)
{
    if (regions->of_node[value] != NONE) {
        const struct region *region = &regions->list[regions->of_node[value]];
        add_unit(program, regions, region->insns, region->insn_count);
        return;
    }
    struct insn insn = insn_for_node(program->graph, value);
    if (insn.kind == INSN_SWAP)
        insn.second_result = other_extreme(program->graph, regions, value);
    add_unit(program, regions, &insn, 1);
}

static struct insn last_insn(const struct graph *graph, int n, bool guard)
{
    int result = graph_nth_result(graph, n);
    struct insn insn = insn_from_word(0, result);

    if (guard) {
        insn.kind = INSN_ACCUMULATE;
        insn.word = ISA(SFPMAD, .vc = GUARD_REGISTER, .vd = GUARD_REGISTER);
        insn.use[USE_A] = insn.use[USE_B] = result;
    } else {
        /* SFPSTORE cannot read most constant registers; as USE_D a constant is copied. */
        insn.kind = INSN_STORE;
        insn.tile = n;
        insn.use[is_constant_node(&graph->nodes[result]) ? USE_D : USE_C] = result;
    }
    return insn;
}

static bool loads_second_operand(const struct graph *graph)
{
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->count; node++)
        if ((node->op == V_INPUT || node->op == V_INPUT_SIGN) && node->value == 1)
            return true;
    return false;
}

/* A result that overwrites an operand is stored last, after all that may load it. */
static void add_stores(struct program *program, const struct regions *regions, bool guard)
{
    const struct graph *graph = program->graph;
    const int count = graph_result_count(graph);
    const struct insn stores[] = {last_insn(graph, 0, guard), last_insn(graph, count - 1, guard)};

    if (count == 1 || loads_second_operand(graph)) {
        add_unit(program, regions, stores, count);
        return;
    }
    int second = add_unit(program, regions, &stores[1], 1);
    program->feeds[second][add_unit(program, regions, stores, 1)] = true;
}

struct program *program_create(const struct graph *graph, bool guard)
{
    struct program *program = allocate(sizeof *program);
    struct regions *regions = allocate(sizeof *regions);

    if (sfpu_has(SFPU_EXTENSIONS)) {
        graph_fold_negations(&program->folded, graph);
        graph = &program->folded;
    }
    program->graph = graph;
    for (int n = 0; n < graph->count; n++)
        program->values[n] = describe(&graph->nodes[n]);
    regions_find(regions, graph);
    add_stores(program, regions, guard);
    program->row_units = program->unit_count;

    for (int n = 0; n < graph->count; n++) {
        struct insn spill = insn_from_word(0, n);
        spill.kind = INSN_SPILL;
        spill.use[USE_C] = n;
        if (program->values[n].unit != NONE)
            program->values[n].spill = add_unit(program, regions, &spill, 1);
    }
    free(regions);
    return program;
}
