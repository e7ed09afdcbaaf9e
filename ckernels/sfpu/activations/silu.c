/* silu(x) = x * sigmoid(x) = max(x, 0) - a / (1 + exp(a)), with a = |x|. */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/logistic.h"
#include "ckernels/sfpu/special.h"

static const float LOG2_E = (float)M_LOG2E;

/* The bf16 op: see struct logistic_fit. */
static const float POSITION_AT_ZERO = 0x1.780e26p8f;
static const float PARABOLA[] = {0x1.29p-1f, 0x1.bcp-7f, 0x1.5c79dep-1f};
static const uint32_t SEED = 0xff360000;
static const float SCALED_ONE = 0x1.0ap-7f;
static const float NEWTON_OFFSET = 0x1.71082p1f;

/* The denominators are scaled down by 2^DECAY_SHIFT, to stay finite. */
static vec silu_16(vec a, vec ramp)
{
    if (sfpu_is_bf16_op(sfpu_silu)) {
        struct logistic_fit fit = {SEED, PARABOLA, SCALED_ONE, v_float(NEWTON_OFFSET)};
        vec lesser = v_logistic_bf16(v_mad(a, LOG2_E, POSITION_AT_ZERO), fit);
        return v_mad(v_mul(a, lesser), -DECAY_UNSHIFT, ramp);
    }
    struct exp2_factors e = v_exp2_factors(v_mad(a, LOG2_E, EXP2_ORIGIN - DECAY_SHIFT), 0);
    vec minus_lesser = v_rough_reciprocal(v_mad(e.line, e.correction, -DECAY_UNSHIFT));
    return v_mad(v_mul(a, minus_lesser), DECAY_UNSHIFT, ramp);
}

/* With exp(a) = (1 + excess) / p, the quotient is a * p / (1 + excess + p). */
static vec silu_32(vec a, vec ramp)
{
    const int shift = 64; /* so that the quotient's residual cannot underflow */
    const float unshift = ldexpf(1, -shift);
    struct exp_parts e = v_exp_reduce_inverse(a, shift);
    vec tail = v_mad(e.power, unshift, v_expm1_reduced(e.rest));
    return v_mad(v_minus_quotient(v_mul(a, e.power), tail), unshift, ramp);
}

vec sfpu_silu(vec x)
{
    /* fp16 has no result so small that sigmoid would underflow. The floor is for -infinity. */
    if (sfpu_precision() == SFPU_FP16 && sfpu_is_whole_op(sfpu_silu)) {
        return v_copysign(v_mul(v_max(x, -32), sfpu_sigmoid(x)), x);
    }
    /* A negative NaN comes through a, and a positive one through the ramp. */
    vec a = v_min(v_abs_or_nan(x), DECAY_LIMIT);
    vec ramp = v_ramp(x);
    return v_copysign(sfpu_precision() == SFPU_FP32 ? silu_32(a, ramp) : silu_16(a, ramp), ramp);
}

SFPU_OP(silu, .summary = "x * sigmoid(x)", .reference = "x * sigmoid(x)", .keeps_subnormals = true,
        .bf16 = {.max_ulp = 0.914}, .fp32 = {.max_ulp = 2});
