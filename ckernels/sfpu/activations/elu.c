/* elu(x) is x above 0, and alpha * expm1(x) elsewhere. */
#include "ckernels/sfpu/activations/leaky.h"
#include "ckernels/sfpu/exponential.h"
#include "ckernels/sfpu/functions.h"

/* Below minus this, expm1 is -1. */
static const float LIMIT = 20;

/* expm1(x) = (2^n - 1 + 2^n r) + 2^n (expm1(r) - r), which is not rounded before the product. */
static vec elu_32(vec x, vec alpha)
{
    struct exp_parts e = v_exp_reduce(v_neg(v_min(v_abs_or_nan(x), LIMIT)), 0);
    vec base = v_sub(e.power, 1), linear = v_mul(e.power, e.rest), high = v_add(base, linear);
    vec low = v_mad(linear, v_expm1_curvature(e.rest), v_add(v_sub(base, high), linear));

    return v_leaky(x, alpha, high, v_mul(alpha, low));
}

vec sfpu_elu(vec x)
{
    vec alpha = v_scalar("alpha");
    return sfpu_precision() == SFPU_FP32 ? elu_32(x, alpha)
                                         : v_leaky(x, alpha, sfpu_expm1(x), v_float(0));
}

/* With any alpha but 1, the bounds are 1 ULP in bf16 and 2 in fp32. */
SFPU_OP(elu, .summary = "x, or alpha * (exp(x) - 1) below 0",
        .scalars = {{"alpha", SFPU_FLOAT, .initial = 1}},
        .reference = "x > 0 ? x : alpha * expm1(x)", .keeps_subnormals = true, .monotonic = true,
        .bf16 = {.max_ulp = 0.5, .absolute = "alpha == 1 ? 0 : 0.5 * ulp"},
        .fp32 = {.max_ulp = 1.36, .absolute = "alpha == 1 ? 0 : 0.64 * ulp"});
