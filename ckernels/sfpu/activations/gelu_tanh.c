/*
 * gelu's tanh form is x sigmoid(z), with z = sqrt(8 / pi) (x + 0.044715 x^3). As for silu, that is
 * max(x, 0) - a / (1 + exp(|z|)), with a = |x|.
 */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/logistic.h"
#include "ckernels/sfpu/rounding.h"
#include "ckernels/sfpu/special.h"

/* Here the quotient underflows. */
static const float LIMIT = 10.25f;

/* z = x (LINEAR + CUBIC x^2), each in a short part and the rest. */
static const float LINEAR[] = {0x1.99p0f, -0x1.eeb30ap-10f};
static const float CUBIC[] = {0x1.24p-4f, 0x1.13ca94p-14f};

/* The denominator is scaled down by 2^DECAY_SHIFT, to stay finite. */
static vec gelu_tanh_16(vec a, vec ramp)
{
    vec slope =
        v_mad(v_mul(a, a), (CUBIC[0] + CUBIC[1]) * M_LOG2E, (LINEAR[0] + LINEAR[1]) * M_LOG2E);
    struct exp2_factors e = v_exp2_factors(v_mad(a, slope, EXP2_ORIGIN - DECAY_SHIFT), 0);
    vec minus_share = v_rough_reciprocal(v_mad(e.line, e.correction, -DECAY_UNSHIFT));
    return v_mad(v_mul(a, minus_share), DECAY_UNSHIFT, ramp);
}

/* |z| reaches 93, and needs 26 bits after the point. So a and z / a each get a short, exact head.
 */
static struct exp_parts reduce(vec a, int shift)
{
    vec head = v_nearest_multiple(a, 0x1p-6f), tail = v_sub(a, head), square = v_mul(head, head);
    vec lesser =
        v_mad(v_mul(tail, v_add(a, head)), CUBIC[0] + CUBIC[1], v_mad(square, CUBIC[1], LINEAR[1]));
    vec growth = v_nearest_multiple(v_mad(square, CUBIC[0], lesser), 0x1p-8f);
    vec slope = v_add(growth, LINEAR[0]);
    vec slope_tail = v_add(v_mad(square, CUBIC[0], v_neg(growth)), lesser);

    return v_exp_reduce_sum(v_mul(head, slope), v_mad(tail, slope, v_mul(a, slope_tail)), shift);
}

/* With exp(|z|) = (1 + excess) / p, the quotient is a * p / (1 + excess + p). */
static vec gelu_tanh_32(vec a, vec ramp)
{
    const int shift = 64; /* so that the quotient's residual cannot underflow */
    const float unshift = ldexpf(1, -shift);
    struct exp_parts e = reduce(a, -shift);
    vec p = v_isub(0x1p127f, e.power), tail = v_mad(p, unshift, v_expm1_reduced(e.rest));
    return v_mad(v_minus_quotient(v_mul(a, p), tail), unshift, ramp);
}

vec sfpu_gelu_tanh(vec x)
{
    /* A negative NaN comes through a, and a positive one through the ramp. */
    vec a = v_min(v_abs_or_nan(x), LIMIT), ramp = v_ramp(x);
    vec y = sfpu_precision() == SFPU_FP32 ? gelu_tanh_32(a, ramp) : gelu_tanh_16(a, ramp);
    return v_copysign(y, ramp);
}

SFPU_OP(gelu_tanh, .summary = "gelu's tanh form, which is gelu with approximate = tanh",
        .reference = "x * sigmoid(sqrt(8 / pi) * (x + 0.044715 * x * x * x))",
        .keeps_subnormals = true, .bf16 = {.max_ulp = 1}, .fp32 = {.max_ulp = 2});
