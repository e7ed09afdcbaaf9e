/*
 * atanh(a) = n ln(2) / 2 + atanh(s), where s = (1 + a - d) / (1 + a + d) and d = 2^n (1 - a).
 * Under 1/2, n is 0 and s is a. Beyond, d is exact and lies near 1 + a, so that s is small.
 */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/logarithm.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/quotient.h"

/* d lies between half of this and this. */
static const float GREATEST = 2.5f;

/* atanh(s) = s + s^3 P(s^2), up to 1/2. */
static const float P_16[] = {0x1.4fcp-2f, 0x1.0e8p-2f};
static const float P_FP32[] = {0x1.555664p-2f, 0x1.99263p-3f, 0x1.2c7942p-3f, 0x1.514p-4f,
                               0x1.748p-3f};

vec sfpu_atanh(vec x)
{
    bool fp32 = sfpu_precision() == SFPU_FP32;
    vec a = v_abs(x), minus_gap = v_sub(a, 1);
    vec exponent = v_set_mantissa(v_isub(-GREATEST, minus_gap), 0);
    vec minus_d = v_iadd(minus_gap, exponent);
    vec minus_sum = v_sub(v_sub(minus_d, 1), a);
    vec inverse = fp32 ? v_minus_reciprocal(minus_sum) : v_rough_minus_reciprocal(minus_sum);

    vcond near = v_iless(a, 0.5f);
    vec s = v_select(near, a, v_mul(v_add(v_add(minus_d, 1), a), inverse));
    vec n = v_select(near, 0, v_add(v_from_int(exponent), v_log_pole(minus_gap, 0)));
    vec square = v_mul(s, s), p = fp32 ? v_poly(square, P_FP32) : v_poly(square, P_16);
    return v_copysign(v_mad(n, -LOG_SUM_FACTOR / 2, v_mad(v_mul(square, s), p, s)), x);
}

SFPU_OP(atanh, .summary = "inverse hyperbolic tangent", .reference = "atanh(x)",
        .keeps_subnormals = true, .monotonic = true, .bf16 = {.max_ulp = 1},
        .fp32 = {.max_ulp = 2});
