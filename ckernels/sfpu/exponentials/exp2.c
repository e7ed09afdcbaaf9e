/* 2^x = 2^n * P(f), where x = n + f exactly and |f| <= 1/2. It is exact at the integers. */
#include "ckernels/sfpu/exponentials/exp2.h"
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/rounding.h"
#include "ckernels/sfpu/special.h"

static const float P_16[] = {0x1p0f, 0x1.63p-1f, 0x1.fp-3f, 0x1.bf8p-5f};
static const float P_FP32[] = {0x1p0f,         0x1.62e43p-1f,   0x1.ebfbd8p-3f, 0x1.c6af5ap-5f,
                               0x1.3b3016p-7f, 0x1.5f1b4cp-10f, 0x1.404p-13f};

struct exp2_parts v_exp2_split(vec x)
{
    vec clamped = v_copysign(v_clamped_abs(x, EXP2_LIMIT), x);
    struct nearest n = v_nearest_biased(clamped, 1, 2 * FLOAT_BIAS);
    vec half = v_nearest_biased(clamped, 0.5f, FLOAT_BIAS).bits;

    return (struct exp2_parts){n.negated, v_add(clamped, n.negated),
                               v_shift(half, FLOAT_MANTISSA_BITS),
                               v_shift(v_isub(n.bits, half), FLOAT_MANTISSA_BITS)};
}

vec v_exp2_reduced(vec rest)
{
    return sfpu_precision() == SFPU_FP32 ? v_poly(rest, P_FP32) : v_poly(rest, P_16);
}

vec sfpu_exp2(vec x)
{
    struct exp2_parts e = v_exp2_split(x);
    return v_mul(v_mul(v_exp2_reduced(e.rest), e.first), e.second);
}

SFPU_OP(exp2, .summary = "2 to the power x", .reference = "exp2(x)", .keeps_subnormals = true,
        .monotonic = true, .bf16 = {.max_ulp = 0.89}, .fp32 = {.max_ulp = 0.96});
