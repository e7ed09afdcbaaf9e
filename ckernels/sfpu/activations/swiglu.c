/*
 * silu(x) * g. The last step is that product, as in a backward op, so a sweep of the factor bounds
 * every pair. In fp32 the product can double the factor's error in ULP, and silu's own is too
 * large.
 */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/logistic.h"
#include "ckernels/sfpu/special.h"

/* A mask that leaves 16 bits, so that the quotient's products with 1 and p subtract exactly. */
static const uint32_t SHORT = 0xffffff00;

/* As in silu.c, max(x, 0) - a p / (1 + p + excess); but the residual never rounds that sum. */
static vec finer_silu(vec x)
{
    const int shift = 64; /* so that the residual cannot underflow */
    const float unshift = ldexpf(1, -shift);
    vec a = v_min(v_abs_or_nan(x), DECAY_LIMIT), ramp = v_ramp(x);
    struct exp_parts e = v_exp_reduce_inverse(a, shift);
    vec p = v_mul(e.power, unshift), excess = v_expm1_reduced(e.rest), top = v_mul(a, e.power);
    vec inverse = v_rough_minus_reciprocal(v_add(v_add(p, 1), excess));
    vec rough = v_and(v_mul(top, inverse), SHORT);
    vec residual = v_mad(rough, excess, v_mad(rough, p, v_add(top, rough)));

    return v_copysign(v_mad(v_mad(residual, inverse, rough), unshift, ramp), ramp);
}

vec sfpu_swiglu(vec x, vec g)
{
    return v_signed_gradient(g, sfpu_precision() == SFPU_FP32 ? finer_silu(x) : sfpu_silu(x));
}

SFPU_OP(swiglu, .summary = "silu(x) * g", .operands = {"x", "g"},
        .reference = "g * (x * sigmoid(x))");
