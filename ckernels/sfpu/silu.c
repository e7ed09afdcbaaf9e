/* silu(x) = x * sigmoid(x) = max(x, 0) - a / (1 + exp(a)), with a = |x|. */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/logistic.h"
#include "ckernels/sfpu/special.h"

static const float LOG2_E = (float)M_LOG2E;

/* The denominator is 8^-n times its value: it stays finite, and the seed stays normal. */
enum { N = 4 };

static vec silu_16(vec a, vec ramp)
{
    struct exp2_factors e = v_exp2_factors(v_mad(a, LOG2_E, EXP2_ORIGIN - 3 * N), 0);
    vec minus_sum = v_mad(e.line, e.correction, -ldexpf(1, -3 * N));
    return v_mad(v_mul(a, v_rough_reciprocal(minus_sum)), ldexpf(1, -3 * N), ramp);
}

static vec silu_32(vec a, vec ramp)
{
    struct decay e = v_decay(v_neg(a));
    vec excess = v_expm1_reduced(e.rest);
    vec top = v_add(a, a); /* so that the least quotients stay normal */
    vec quotient = v_minus_quotient_of_sum(top, top, excess, v_mad(e.power, excess, e.power));
    return v_mad(v_mul(quotient, e.shifted), DECAY_UNSHIFT / 2, ramp);
}

vec sfpu_silu(vec x)
{
    /* A negative NaN comes through a, and a positive one through the ramp. */
    vec a = v_min(v_abs_or_nan(x), DECAY_LIMIT);
    vec ramp = v_ramp(x);
    return v_copysign(sfpu_precision() == SFPU_FP32 ? silu_32(a, ramp) : silu_16(a, ramp), ramp);
}

SFPU_OP(silu, .summary = "x * sigmoid(x)", .reference = "x * sigmoid(x)",
        .bf16 = {.max_ulp = 0.914, .slots = 24, .vendor_slots = 49, .vendor_ulp = 0.914},
        .fp32 = {.max_ulp = 2, .slots = 44, .vendor_slots = 63, .vendor_ulp = 2.94});
