/* mish(x) = x tanh(log(1 + e^x)) = x n / (n + 2), where n = e^x (e^x + 2). */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/logistic.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/special.h"

/*
 * fp32 has no room for a quotient's roundings. For |x| under 1, mish(x) = x (1/2 + NEAR(x)).
 * Beyond,
 * with a = |x| and e = exp(-a), it is -a e (1 + e BELOW(e)), or x - x e^2 ABOVE(e).
 */
static const float NEAR[] = {0x1.99999ap-4f,   0x1.47ae12p-2f,  -0x1.0625cep-6f, -0x1.77bbc8p-5f,
                             -0x1.841f14p-12f, 0x1.000cdep-7f,  0x1.b9c95ap-11f, -0x1.49a0fcp-10f,
                             -0x1.13a6c6p-12f, 0x1.699324p-13f, 0x1.54p-15f,     -0x1.eap-17f};
static const float BELOW[] = {-0x1.fffff4p-2f, -0x1.589136p-17f, 0x1.00370ep-2f,
                              -0x1.022074p-2f, 0x1.17p-3f,       -0x1.1dcp-5f};
static const float ABOVE[] = {0x1.0001cap1f, -0x1.002ba6p2f, 0x1.032dc4p2f, -0x1.e44c9cp-2f,
                              -0x1.5dd04p2f, 0x1.0a087cp3f,  -0x1.20cp2f};

/* From here on mish(x) is x; a little further, n would overflow. */
static const float HIGHEST = 20;

/* n is kept 2^DECAY_SHIFT times higher. A NaN comes through z or the excess, by its sign. */
static vec mish_16(vec x)
{
    vec excess = v_sub(v_max(x, HIGHEST), HIGHEST);
    vec z = v_copysign(v_min(v_abs_or_nan(v_min(x, HIGHEST)), DECAY_LIMIT), x);
    struct exp_parts parts = v_exp_reduce(z, DECAY_SHIFT);
    vec e = v_mul(parts.power, v_exp_reduced(parts.rest)), n = v_mul(e, v_mad(e, DECAY_UNSHIFT, 2));
    vec share = v_mul(n, v_rough_reciprocal(v_mad(n, DECAY_UNSHIFT, 2)));

    return v_copysign(v_mad(v_mul(z, share), DECAY_UNSHIFT, excess), z);
}

static vec mish_32(vec x)
{
    const int shift = 64; /* so that no term underflows before the result does */
    const float unshift = ldexpf(1, -shift);
    /* A negative NaN comes through a, and a positive one through the ramp. */
    vec a = v_min(v_abs_or_nan(x), DECAY_LIMIT), ramp = v_ramp(x);
    struct exp_parts parts = v_exp_reduce(v_neg(a), shift);
    vec r = parts.rest, curvature = v_expm1_curvature(r);
    vec mantissa = v_add(v_mad(curvature, r, r), 1);
    vec e = v_mul(v_mul(parts.power, unshift), mantissa), second = v_mul(mantissa, e);
    vec scale = v_mul(a, parts.power);
    vec excess = v_add(v_mad(curvature, r, v_mul(second, v_poly(e, BELOW))), r);
    vec lesser = v_select(v_is_negative(ramp), v_mad(scale, excess, scale),
                          v_mul(scale, v_mul(second, v_poly(e, ABOVE))));

    vec near = v_mul(v_mad(v_mul(x, 16), v_poly(x, NEAR), v_mul(x, 8)), 1.0f / 16);
    vec far = v_mad(lesser, -unshift, ramp);
    return v_copysign(v_select(v_is_negative(v_exponent(x)), near, far), ramp);
}

vec sfpu_mish(vec x)
{
    return sfpu_precision() == SFPU_FP32 ? mish_32(x) : mish_16(x);
}

SFPU_OP(mish, .summary = "x * tanh(softplus(x))", .reference = "x * tanh(log1p(exp(x)))",
        .keeps_subnormals = true, .bf16 = {.max_ulp = 1}, .fp32 = {.max_ulp = 2});
