/*
 * erfc(a) is exp(-a P(a)) in the 16-bit formats. In fp32 it is t exp(SLOPE v + v G(v) - a^2), with
 * t = 1 / (1 + a / 2) and v = t - 1. For a negative x it is 2 less that.
 */
#include "ckernels/sfpu/exponential.h"
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/quotient.h"
#include "ckernels/sfpu/special.h"

/* Here the result underflows, and v_decay gives 0. */
static const float LIMIT = 0x1.27p3f;
static const float P_BF16[] = {0x1.1f7fb6p0f,   0x1.4dd4dep-1f,   0x1.6d471p-4f,  -0x1.021534p-6f,
                               0x1.c7b7cap-10f, -0x1.bea684p-14f, 0x1.708c64p-19f};
static const float P_FP16[] = {0x1.20b708p0f,  0x1.46e9cp-1f,    0x1.a0ecd8p-4f, -0x1.59494cp-6f,
                               0x1.75e0fap-9f, -0x1.ca32d2p-13f, 0x1.d81ebp-18f};

/* It is short, so that its product is exact, and leaves G small. */
static const float SLOPE = 0x1.4p0f;
static const float G[] = {0x1.baf3bcp-8f,  -0x1.367da4p-2f, -0x1.4a021ep-3f, 0x1.8e6f72p-3f,
                          -0x1.de6ef2p-5f, -0x1.bcddbap-4f, -0x1.f5f04p-4f,  -0x1.cd588p-2f,
                          -0x1.da614ap-2f, -0x1.2bcp-3f};

/* A short, rough r stands in for t = r / (1 - e). The logarithm of their ratio joins the exponent.
 */
static vec erfc_32(vec a)
{
    vec r = v_and(v_rough_reciprocal(v_mad(a, 0.5f, 1)), HALF_THE_BITS), rough_v = v_sub(r, 1);
    vec minus_e = v_mad(v_mul(r, 0.5f), a, rough_v);
    vec excess = v_mul(r, v_mad(minus_e, minus_e, v_neg(minus_e))), v = v_add(rough_v, excess);
    vec corrections = v_mad(excess, SLOPE, v_mul(minus_e, v_mad(minus_e, 0.5f, -1)));
    struct exp_parts e =
        v_gaussian_reduce(a, 1, v_mul(rough_v, SLOPE), v_mad(v, v_poly(v, G), corrections), 0);

    return v_mul(v_mad(r, v_expm1_reduced(e.rest), r), e.power);
}

static vec erfc_16(vec a)
{
    vec p = sfpu_precision() == SFPU_BF16 ? v_poly(a, P_BF16) : v_poly(a, P_FP16);
    return v_decay(v_mul(a, p), 0);
}

vec sfpu_erfc(vec x)
{
    vec a = v_clamped_abs(x, LIMIT), y = sfpu_precision() == SFPU_FP32 ? erfc_32(a) : erfc_16(a);
    return v_select(v_is_negative(x), v_sub(2, y), y);
}

SFPU_OP(erfc, .summary = "1 - erf(x), accurate where that is small", .reference = "erfc(x)",
        .keeps_subnormals = true, .monotonic = true, .bf16 = {.max_ulp = 1},
        .fp32 = {.max_ulp = 2});
