/*
 * erf(x) is a polynomial in |x| in the 16-bit formats. In fp32 it is 2x + x * Q(x^2) under 1, and
 * 1 - G(|x| - 1)^4 beyond: the fourth root of erfc is gentle enough for a polynomial.
 */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/special.h"
#include "ckernels/sfpu/subnormal.h"

/*
 * From its limit on, each result is 1. The bf16 op, whose result is truncated, takes
 * a * P(a) * TRUNCATED_FACTOR with P(0) near 2, so that 2a serves for a * P(a) if a is subnormal.
 */
static const float LIMIT_TRUNCATED = 0x1.1p1f;
static const float P_TRUNCATED[] = {0x1.feb568p0f, 0x1.d3343cp-5f, -0x1.de1abp-1f, 0x1.bd6e3p-2f,
                                    -0x1.f21b1ep-5f};
static const float TRUNCATED_FACTOR = 0x1.22p-1f;
static const float LIMIT_BF16 = 0x1.4p1f;
static const float P_BF16[] = {0x1.86bb88p9f, 0x1.c9c2dp4f,   -0x1.8106aap8f,
                               0x1.7c55f8p7f, -0x1.fb3538p4f, 0x1.7ap-10f};
static const float LIMIT_FP16 = 0x1.7p1f;
static const float P_FP16[] = {-0x1.e34a3cp8f, 0x1.6e64fp-3f, 0x1.346fbp7f,   0x1.f8ff56p4f,
                               -0x1.afcfbap6f, 0x1.bb14bep5f, -0x1.82587ep3f, -0x1.32p-9f};
static const float LIMIT_FP32 = 0x1p2f;
static const float Q[] = {-0x1.be4516p-1f, -0x1.81274p-2f, 0x1.ce2d3ap-4f, -0x1.b7fbfp-6f,
                          0x1.54146p-8f,   -0x1.a44p-11f,  0x1.4ap-14f};
static const float G[] = {0x1.427128p-1f, -0x1.a9763ap-2f, 0x1.1f6952p-8f,  0x1.9dbf56p-5f,
                          -0x1.8ad23p-9f, -0x1.a1fbf4p-8f, 0x1.f5548cp-10f, -0x1.678p-13f};

static const float FOURTH_POWER_LESS_ONE[] = {0, -1};

/* The largest subnormals have normal results. Half of erf'(0), rounded up so that none is lost. */
static const float HALF_SLOPE = 0x1.20dd76p-1f;

static vec of_subnormal(vec x)
{
    return v_mul(v_doubled_subnormal(x), HALF_SLOPE);
}

static vec truncated_bf16(vec x)
{
    vec a = v_clamped_abs(x, LIMIT_TRUNCATED), y = v_mul(a, v_poly(a, P_TRUNCATED));

    return v_mul(v_select(v_is_zero(y), v_doubled_subnormal(a), y), TRUNCATED_FACTOR);
}

static vec erf_16(vec x)
{
    vec y = sfpu_precision() == SFPU_BF16 ? v_monic(v_clamped_abs(x, LIMIT_BF16), P_BF16)
                                          : v_monic(v_clamped_abs(x, LIMIT_FP16), P_FP16);

    return v_select(v_is_zero(y), of_subnormal(x), y);
}

/* Its sign is arbitrary. With x + x * Q, the product would underflow for the least x. */
static vec erf_32(vec x)
{
    vcond under_one = v_is_negative(v_exponent(x));
    vec twice = v_twice(x), near = v_mad(x, v_poly(v_mul(x, x), Q), twice);
    vec far = v_ladder(v_poly(v_sub(v_clamped_abs(x, LIMIT_FP32), 1), G), FOURTH_POWER_LESS_ONE);

    return v_select(v_both(under_one, v_is_zero(twice)), of_subnormal(x),
                    v_select(under_one, near, far));
}

vec sfpu_erf(vec x)
{
    if (sfpu_is_bf16_op(sfpu_erf)) {
        return v_truncated(v_copysign(truncated_bf16(x), x));
    }
    return v_copysign(sfpu_precision() == SFPU_FP32 ? erf_32(x) : erf_16(x), x);
}

SFPU_OP(erf, .summary = "error function", .reference = "erf(x)", .keeps_subnormals = true,
        .monotonic = true, .bf16 = {.max_ulp = 1}, .fp32 = {.max_ulp = 2});
