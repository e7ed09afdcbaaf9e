#include "host/sfpasm/graph/recording.h"

#include <string.h>

#include "host/base/float_bits.h"
#include "host/sfpasm/declaration.h"
#include "host/sfpasm/fail.h"
#include "host/sfpasm/schedule/immediates.h"

struct recording recording;

void recording_start(struct request request)
{
    recording.request = request;
    recording.graph.count = recording.column_count = 0;
    recording.words = 0;
    memset(recording.columns, 0, sizeof recording.columns);
    recording.guarded = recording.carried = NONE;
}

static vec add(struct node node)
{
    return (vec){graph_add(&recording.graph, node)};
}

vec recording_leaf(enum vop op, uint32_t value)
{
    return add((struct node){.op = op, .value = value, .site = op_site()});
}

cradle_dtype sfpu_dtype(void)
{
    return recording.request.dtype;
}

cradle_dtype sfpu_precision(void)
{
    return sfpu_dtype() == SFPU_BFP8_B ? SFPU_BF16 : sfpu_dtype();
}

bool sfpasm_is_whole_op(sfpasm_function function)
{
    return function == recording.request.op->function;
}

vec v_fp16_operand(int index)
{
    if (sfpu_dtype() != SFPU_FP16 || index < 0 || index >= recording.request.op->arity)
        fail(op_site(), "v_fp16_operand(%d) needs the op to have that operand, in fp16", index);
    return recording_leaf(V_INPUT, index);
}

vec v_bits(uint32_t bits)
{
    return recording_leaf(V_CONSTANT, bits);
}

vec v_float(float value)
{
    return v_bits(float_to_bits(value));
}

vec sfpasm_scalar(struct sfpasm_site site, const char *expression)
{
    int word = word_for(recording.request.op, site, expression);

    recording.words |= 1u << word;
    recording.columns[FIRST_WORD + word] = initial_word(recording.request.op, word, sfpu_dtype());
    return recording_leaf(V_VARYING, FIRST_WORD + word);
}

int sfpasm_integer(struct sfpasm_site site, const char *name)
{
    const struct sfpu_op *op = recording.request.op;
    int scalar = scalar_named(op, name);

    if (scalar == NONE || op->scalars[scalar].type != SFPU_INT)
        fail(site, "sfpu_scalar needs the op to declare a scalar %s%sof type SFPU_INT", name,
             *name ? " " : "");
    return scalar_in_case(op, scalar, recording.request.index);
}

vec v_varying(float value)
{
    if (case_count(recording.request.op) == 1)
        return v_float(value);
    if (recording.column_count == FIRST_WORD)
        fail(op_site(), "more than %d constants vary with the scalar", FIRST_WORD);
    recording.columns[recording.column_count] = float_to_bits(value);
    return recording_leaf(V_VARYING, recording.column_count++);
}

/* A value as an operand: a mark for the result's rounding means nothing there. */
static int operand(struct sfpasm_site site, vec x)
{
    // NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see how many operands an operation has.
    if (x.node < 0 || x.node >= recording.graph.count)
        fail(site, "an operand is uninitialised, or was kept from an earlier run of the function");
    return is_rounding_mark(recorded(x)->op) ? recorded(x)->in[0] : x.node;
}

static bool is_constant(vec x)
{
    return recorded(x)->op == V_CONSTANT;
}

enum part { MAGNITUDE, SIGN };

/* An fp16 operand is put together from its magnitude and its sign, and many uses need only one. */
static int part_of(int value, enum part part)
{
    const struct node *node = recorded((vec){value});
    bool joined = node->op == V_COPYSIGN && recorded((vec){node->in[SIGN]})->op == V_INPUT_SIGN;

    if (value == recording.carried && part == SIGN)
        return recording_leaf(V_INPUT_SIGN, 0).node;
    return joined ? node->in[part] : value;
}

/* Each form gives the same bits as the operation that it stands for. */
vec sfpasm_operation(struct sfpasm_site site, enum vop op, const vec *operands)
{
    struct node node = {.op = op, .count = vop_operands(op), .site = site};
    vec in[3] = {0};

    for (int i = 0; i < node.count; i++)
        in[i].node = node.in[i] = operand(site, operands[i]);
    vec a = in[0], b = in[1];

    if (op == V_MUL)
        return sfpasm_operation(site, V_MAD, (vec[]){a, b, v_float(0)});
    if (op == V_ADD)
        return sfpasm_operation(site, V_MAD, (vec[]){a, v_float(1), b});
    if (op == V_SUB && is_constant(b))
        return sfpasm_operation(site, V_ADD, (vec[]){a, v_bits(recorded(b)->value ^ FLOAT_SIGN)});
    if (op == V_SUB)
        return sfpasm_operation(site, V_MAD, (vec[]){b, v_float(-1), a});
    if (op == V_ISUB && is_constant(b))
        return sfpasm_operation(site, V_IADD, (vec[]){a, v_bits(-recorded(b)->value)});
    if (op == V_MAD && a.node == b.node)
        node.in[0] = node.in[1] = part_of(a.node, MAGNITUDE);
    if (op == V_ABS || op == V_NEG_ABS || op == V_BIASED_EXPONENT)
        node.in[0] = part_of(a.node, MAGNITUDE);
    if (op == V_COPYSIGN)
        node.in[1] = part_of(b.node, SIGN);
    if (op == V_COPYSIGN && is_rounding_mark(recorded(operands[0])->op))
        return sfpasm_operation(site, recorded(operands[0])->op, (vec[]){add(node)});
    return add(node);
}

static uint32_t table_entry(struct sfpasm_site site, enum vop op, float value)
{
    uint32_t entry;

    if (!(op == V_LUT3 ? lut8_encode : lut16_encode)(float_to_bits(value), &entry))
        fail(site, "%a is not a value that this table can hold", value);
    return entry;
}

vec sfpasm_lookup(struct sfpasm_site site, enum vop op, vec x, const float *slope,
                  const float *offset)
{
    struct node node = {
        .op = op, .count = vop_operands(op), .in = {operand(site, x)}, .site = site};
    int *table = &node.in[1];

    for (int i = 0; i < LUT_REGISTERS && op == V_LUT3; i++)
        table[i] =
            v_bits(table_entry(site, op, slope[i]) << LUT8_BITS | table_entry(site, op, offset[i]))
                .node;
    for (int i = 0; i < 2 * LUT_REGISTERS && op == V_LUT6; i++) {
        const float *pair = (i < LUT_REGISTERS ? slope : offset) + 2 * (i % LUT_REGISTERS);
        table[i] =
            v_bits(table_entry(site, op, pair[1]) << HALF_BITS | table_entry(site, op, pair[0]))
                .node;
    }
    return add(node);
}

vcond sfpasm_test(enum vtest test, vec x)
{
    return (vcond){.count = 1, .tests = {{test, x}}};
}

vcond v_unless(vcond condition)
{
    if (condition.count == 1)
        condition.tests[0].test = opposite_test(condition.tests[0].test);
    else
        condition.inverted = !condition.inverted;
    return condition;
}

vcond sfpasm_both(struct sfpasm_site site, vcond a, vcond b)
{
    if (a.inverted || b.inverted)
        fail(site, "one condition cannot mix v_both and v_either; nest two v_selects");
    if (a.count + b.count > V_MAX_TESTS)
        fail(site, "a condition has more than %d tests; nest two v_selects", V_MAX_TESTS);
    for (int i = 0; i < b.count; i++)
        a.tests[a.count++] = b.tests[i];
    return a;
}

vec sfpasm_select(struct sfpasm_site site, vcond condition, vec if_true, vec if_false)
{
    struct node node = {.op = V_SELECT, .count = FIRST_TESTED + condition.count, .site = site};

    node.in[IF_TRUE] = operand(site, condition.inverted ? if_false : if_true);
    node.in[IF_FALSE] = operand(site, condition.inverted ? if_true : if_false);
    for (int i = 0; i < condition.count; i++) {
        node.in[FIRST_TESTED + i] = operand(site, condition.tests[i].of);
        node.tests[i] = condition.tests[i].test;
    }
    return add(node);
}

bool sfpasm_guard(struct sfpasm_site site, vec x, float limit)
{
    int guarded = operand(site, x);

    if (!(limit >= 0x1p-40f && limit <= 0x1p40f))
        fail(site, "the limit must lie between 2^-40 and 2^40");
    /* A guard serves one shape of code, and needs the scratch in which further operands lie. */
    if (case_count(recording.request.op) > 1 || recording.request.op->arity > 2)
        return false;
    if (recording.guarded == NONE) {
        recording.guarded = guarded;
        recording.limit = limit;
    }
    /* There is one flag, so any other question gets the answer that is always safe. */
    return !recording.request.slow && guarded == recording.guarded && limit >= recording.limit;
}
