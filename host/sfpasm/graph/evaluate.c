/* What each operation means, apart from any instruction. Only the MAD is the model's. */
#include <math.h>

#include "host/base/float_bits.h"
#include "host/sfpasm/chip.h"
#include "host/sfpasm/graph/graph.h"
#include "host/sfpasm/schedule/immediates.h"

enum { LANES = EVALUATED_LANES, WORD_BITS = 32 };

static uint32_t values[MAX_NODES][LANES];

static uint32_t with_sign(uint32_t x, uint32_t sign)
{
    return (x & ~FLOAT_SIGN) | (sign & FLOAT_SIGN);
}

static bool is_finite(uint32_t x)
{
    return float_exponent(x) != FLOAT_MAX_EXPONENT;
}

/* Orders sign and magnitude as an unsigned integer. */
static uint32_t rank(uint32_t x)
{
    return x & FLOAT_SIGN ? ~x : x | FLOAT_SIGN;
}

static uint32_t round_bf16(uint32_t x)
{
    if (!is_finite(x))
        return x & ~FLOAT_MANTISSA;
    return float_exponent(x) ? (x + (1u << (HALF_BITS - 1))) >> HALF_BITS << HALF_BITS : 0;
}

static uint32_t to_integer(uint32_t x, uint32_t largest, bool keep_sign)
{
    double size = fabsf(float_from_bits(x));
    uint32_t magnitude = size < largest ? (uint32_t)(size + 0.5) : largest;
    return keep_sign && magnitude ? with_sign(magnitude, x) : magnitude;
}

static uint32_t shift(uint32_t x, uint32_t distance)
{
    return distance & FLOAT_SIGN ? x >> -distance % WORD_BITS : x << distance % WORD_BITS;
}

static uint32_t reciprocal_seed(uint32_t x)
{
    const uint32_t size = with_sign(x, 0), half_step = 1u << (HALF_BITS - 1);
    const float middle = float_from_bits((size & -2 * half_step) | half_step);

    if (!float_exponent(x) || size >= float_to_bits(0x1p126f))
        return with_sign(float_exponent(x) ? 0 : FLOAT_INFINITY, x);
    return with_sign(round_bf16(float_to_bits(1 / middle)), x);
}

static uint64_t mantissa_product(uint32_t a, uint32_t b)
{
    return (uint64_t)(a & FLOAT_MANTISSA) * (b & FLOAT_MANTISSA);
}

static bool passes(enum vtest test, uint32_t x)
{
    bool set = test == V_SIGN_SET || test == V_SIGN_CLEAR ? x & FLOAT_SIGN : x;
    return set == (test == V_SIGN_SET || test == V_ANY_SET);
}

static uint32_t selected(const struct node *node, int lane)
{
    for (int i = FIRST_TESTED; i < node->count; i++)
        if (!passes(node->tests[i - FIRST_TESTED], values[node->in[i]][lane]))
            return values[node->in[IF_FALSE]][lane];
    return values[node->in[IF_TRUE]][lane];
}

static uint32_t looked_up(const struct node *node, uint32_t x)
{
    static const float ENDS3[] = {1, 2}, ENDS6[] = {0.5f, 1, 1.5f, 2, 3};
    const float *ends = node->op == V_LUT3 ? ENDS3 : ENDS6;
    const int last = node->op == V_LUT3 ? 2 : 5, *table = &node->in[1];
    uint32_t size = with_sign(x, 0);
    int piece = 0;

    while (piece < last && size >= float_to_bits(ends[piece]))
        piece++;
    if (node->op == V_LUT3) {
        uint32_t pair = values[table[piece]][0];
        return with_sign(
            mad_bits(sfpasm_chip()->mad, lut8_decode(pair >> LUT8_BITS), size, lut8_decode(pair)),
            x);
    }
    unsigned half = piece % 2 * HALF_BITS;
    return mad_bits(sfpasm_chip()->mad, lut16_decode(values[table[piece / 2]][0] >> half), size,
                    lut16_decode(values[table[LUT_REGISTERS + piece / 2]][0] >> half));
}

#define LANEWISE(name, expression)                                                                 \
    case V_##name:                                                                                 \
        for (int i = 0; i < LANES; i++)                                                            \
            result[i] = (expression);                                                              \
        break

static void evaluate_node(const struct node *node, const struct graph_inputs *inputs,
                          uint32_t *restrict result)
{
    const uint32_t *a = values[node->in[0]], *b = values[node->in[1]];

    switch (node->op) {
        LANEWISE(INPUT, inputs->operands[node->value][i]);
        LANEWISE(INPUT_SIGN, inputs->operands[node->value][i] << HALF_BITS);
        LANEWISE(CONSTANT, node->value);
        LANEWISE(VARYING, inputs->columns[node->value]);
        LANEWISE(MIN, rank(a[i]) < rank(b[i]) ? a[i] : b[i]);
        LANEWISE(MAX, rank(a[i]) < rank(b[i]) ? b[i] : a[i]);
        LANEWISE(LUT3, looked_up(node, a[i]));
        LANEWISE(LUT6, looked_up(node, a[i]));
        LANEWISE(NEG, a[i] ^ FLOAT_SIGN);
        LANEWISE(ABS, with_sign(a[i], 0));
        LANEWISE(ABS_OR_NAN, a[i] > (FLOAT_SIGN | FLOAT_INFINITY) ? a[i] : with_sign(a[i], 0));
        LANEWISE(NEG_ABS, with_sign(a[i], FLOAT_SIGN));
        LANEWISE(COPYSIGN, with_sign(a[i], b[i]));
        LANEWISE(EXPONENT, float_exponent(a[i]) - FLOAT_BIAS);
        LANEWISE(BIASED_EXPONENT, float_exponent(a[i]));
        LANEWISE(MANTISSA, a[i] & FLOAT_MANTISSA);
        LANEWISE(SIGNIFICAND, float_significand(a[i]));
        LANEWISE(SET_EXPONENT, float_with_exponent(a[i], b[i]));
        LANEWISE(COPY_EXPONENT, float_with_exponent(a[i], float_exponent(b[i])));
        LANEWISE(SET_MANTISSA, (a[i] & ~FLOAT_MANTISSA) | (b[i] & FLOAT_MANTISSA));
        LANEWISE(ADD_EXPONENT,
                 is_finite(a[i]) ? float_with_exponent(a[i], float_exponent(a[i]) + b[i]) : a[i]);
        LANEWISE(ROUND_BF16, round_bf16(a[i]));
        LANEWISE(TO_INT8, to_integer(a[i], INT8_MAX, true));
        LANEWISE(TO_INT16, to_integer(a[i], INT16_MAX, true));
        LANEWISE(TO_UINT8, to_integer(a[i], UINT8_MAX, false));
        LANEWISE(TO_UINT16, to_integer(a[i], UINT16_MAX, false));
        LANEWISE(FROM_INT, with_sign(float_to_bits((float)(int32_t)with_sign(a[i], 0)), a[i]));
        LANEWISE(IADD, a[i] + b[i]);
        LANEWISE(ISUB, a[i] - b[i]);
        LANEWISE(IABS, a[i] & FLOAT_SIGN ? -a[i] : a[i]);
        LANEWISE(AND, a[i] & b[i]);
        LANEWISE(OR, a[i] | b[i]);
        LANEWISE(XOR, a[i] ^ b[i]);
        LANEWISE(NOT, ~a[i]);
        LANEWISE(LEADING_ZEROS, a[i] ? __builtin_clz(a[i]) : WORD_BITS);
        LANEWISE(SHIFT, shift(a[i], b[i]));
        LANEWISE(RECIPROCAL_SEED, reciprocal_seed(a[i]));
        LANEWISE(BELOW_MASK, -(uint32_t)(rank(a[i]) < rank(b[i])));
        LANEWISE(AT_LEAST_MASK, -(uint32_t)(rank(a[i]) >= rank(b[i])));
        LANEWISE(IMUL_LOW, mantissa_product(a[i], b[i]) & FLOAT_MANTISSA);
        LANEWISE(IMUL_HIGH, mantissa_product(a[i], b[i]) >> FLOAT_MANTISSA_BITS);
        LANEWISE(SELECT, selected(node, i));
    default:
        mad_array(sfpasm_chip()->mad, result, a, b, values[node->in[2]], LANES);
    }
}

const uint32_t *graph_evaluate(const struct graph *graph, const struct graph_inputs *inputs,
                               int result)
{
    int last = graph_nth_result(graph, result);

    for (int n = 0; n <= last; n++)
        evaluate_node(&graph->nodes[n], inputs, values[n]);
    return values[last];
}
