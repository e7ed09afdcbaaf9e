/*
 * The hardware's own fp16 has neither infinities, NaN nor subnormals, so IEEE fp16 travels as raw
 * bits. Its exponent field is the low five bits of an fp32's, if that is scaled by 2^-16 or 2^16,
 * or by 2^112, which also puts both formats' infinities and NaNs in the same place.
 */
#include "host/sfpasm/graph/convert.h"

#include "host/base/float_bits.h"
#include "host/sfpasm/fail.h"
#include "host/sfpasm/graph/recording.h"
#include "host/sfpasm/schedule/immediates.h"

enum {
    FP16_DROPPED_BITS = 13,  /* of fp32's mantissa */
    FP16_SPARE_EXPONENT = 3, /* bits that fp32's exponent has more */
    SPARE_EXPONENT_ONES = 0x70000000,
    QUIET_NAN = 0x7fc00000,
};

#define FP16_LEAST_NORMAL 0x1p-14f
#define FP16_OVERFLOW     0x1p16f

/*
 * Without IEEE's specials, a NaN that leaves a MAD keeps the mantissa of the product. This much
 * more than 1 is enough for it to round to an fp16 NaN, and too little for the largest finite
 * product.
 */
#define NAN_WIDENING (sfpu_has(SFPU_IEEE_SPECIALS) ? 1 : 1 + 0xfffp-23)

/* `aligned` has the fp16's fields where an fp32 has them. */
static vec widen_fp16(vec aligned, vec sign, unsigned steps)
{
    vec size = v_mul(v_or(aligned, SPARE_EXPONENT_ONES), 0x1p-112f);

    /* A subnormal was given a hidden bit, and an exponent that is one too low. */
    if (steps & FP16_SUBNORMAL_IN)
        size = v_min(size, v_mad(size, 2, -FP16_LEAST_NORMAL));
    return steps & FP16_SIGN_IN ? v_copysign(size, sign) : size;
}

vec convert_high_fp16(vec word)
{
    return widen_fp16(v_shift(word, -FP16_SPARE_EXPONENT), word, FP16_SAFE);
}

vec convert_operand(int index, unsigned steps)
{
    vec loaded = recording_leaf(V_INPUT, index);

    if (sfpu_dtype() != SFPU_FP16)
        return loaded;

    vec aligned = v_shift(loaded, FP16_DROPPED_BITS);
    if (!(steps & FP16_CARRIED_SIGN))
        return widen_fp16(aligned, recording_leaf(V_INPUT_SIGN, index), steps);

    /* The sign lies in the lowest spare bit, so adding ones to those carries it to the top. */
    vec value = widen_fp16(v_iadd(aligned, SPARE_EXPONENT_ONES), loaded, 0);
    recording.carried = value.node;
    return value;
}

/* Adds and takes away the power of two whose last place is that of the fp16. */
static vec nearest_even_fp16(vec size)
{
    vec binade = v_and(v_min(v_max(size, FP16_LEAST_NORMAL), FP16_OVERFLOW), FLOAT_INFINITY);
    const float precision_ratio = 1 << FP16_DROPPED_BITS;

    return v_mad(binade, -precision_ratio, v_mad(binade, precision_ratio, size));
}

static vec narrow_fp16(vec x, vec sign, bool to_even, unsigned steps)
{
    vec size = steps & FP16_ABS_OUT ? v_abs(x) : x;
    float scale = steps & FP16_OVERFLOW_OUT ? 0x1p16f : 0x1p-16f;

    if (to_even)
        size = nearest_even_fp16(size);
    if (steps & FP16_OVERFLOW_OUT)
        size = v_mul(v_mul(size, 0x1p112 / NAN_WIDENING), 0x1p-96 * NAN_WIDENING);
    else
        size = v_mul(size, scale);
    /* The subnormals go into the binade below the normal ones, whose exponent field is 0. */
    if (steps & FP16_SUBNORMAL_OUT)
        size = v_max(size, v_mad(size, 0.5f, scale * FP16_LEAST_NORMAL / 2));
    if (steps & FP16_ROUND_OUT)
        size = v_iadd(size, 1 << (FP16_DROPPED_BITS - 1));
    vec word = v_shift(size, FP16_SPARE_EXPONENT);
    if (steps & FP16_SIGN_OUT)
        return v_copysign(word, sign);
    return steps & FP16_OVERFLOW_OUT ? v_abs(word) : word;
}

static vec nearest_even_bf16(vec x)
{
    vec last_place = v_and(v_shift(x, -HALF_BITS), 1);
    vec rounded = v_iadd(v_iadd(x, last_place), INT16_MAX);

    return v_select(v_iless(v_abs(x), FLOAT_INFINITY + 1), rounded, v_bits(QUIET_NAN));
}

/* Whether any NaN that this value can be is the one that a MAD with IEEE's specials gives. */
static bool has_quiet_nans(vec x)
{
    const struct node *node = recorded(x);

    switch (node->op) {
    case V_CONSTANT:
        return !isnan(float_from_bits(node->value)) || (node->value & ~FLOAT_SIGN) == QUIET_NAN;
    case V_NEG:
    case V_ABS:
    case V_NEG_ABS:
    case V_COPYSIGN:
        return has_quiet_nans((vec){node->in[0]});
    case V_MIN:
    case V_MAX:
    case V_SELECT:
        return has_quiet_nans((vec){node->in[0]}) && has_quiet_nans((vec){node->in[1]});
    default:
        return node->op == V_MAD;
    }
}

static vec narrow_bf16(vec x, unsigned steps)
{
    /* Adding a half leaves that NaN one. */
    if (steps & BF16_KEEP_NAN && sfpu_has(SFPU_IEEE_SPECIALS))
        return v_iadd(has_quiet_nans(x) ? x : v_add(x, -0.0f), 1 << (HALF_BITS - 1));

    vec y = steps & BF16_NEAREST ? v_round_bf16(x) : x;

    if (steps & BF16_KEEP_NAN)
        y = v_mad(x, 0x1p-64f, y);
    if (steps & BF16_ADD_HALF)
        y = v_iadd(y, 1 << (HALF_BITS - 1));
    if (steps & BF16_ROUND_UP)
        y = v_iadd(y, UINT16_MAX);
    bool never_minus_zero = recorded(x)->op == V_MAD && !sfpu_has(SFPU_IEEE_SPECIALS);
    return steps & BF16_KEEP_SIGN && !never_minus_zero ? v_copysign(y, x) : y;
}

vec convert_result(vec result, cradle_dtype dtype, unsigned steps)
{
    enum vop mark = recorded(result)->op;
    vec x = is_rounding_mark(mark) ? (vec){recorded(result)->in[0]} : result;
    bool signed_last = recorded(x)->op == V_COPYSIGN;
    vec size = signed_last ? (vec){recorded(x)->in[0]} : x;
    vec sign = signed_last ? (vec){recorded(x)->in[1]} : x;

    if (mark == V_ENCODED && dtype != SFPU_FP16)
        fail(recorded(result)->site, "v_fp16_result is for fp16 alone");
    if (dtype == SFPU_FP32 || mark == V_ENCODED)
        return x;
    if (dtype == SFPU_FP16)
        return narrow_fp16(size, sign, mark == V_ROUNDED_TO_EVEN, steps);
    if (mark == V_TRUNCATED)
        return x;
    if (mark == V_ROUNDED_UP)
        steps = BF16_ROUND_UP;
    if (mark == V_ROUNDED_TO_EVEN || steps & BF16_KEEP_SUBNORMAL)
        return nearest_even_bf16(x);
    return signed_last ? v_copysign(narrow_bf16(size, steps & ~BF16_KEEP_SIGN), sign)
                       : narrow_bf16(x, steps);
}
