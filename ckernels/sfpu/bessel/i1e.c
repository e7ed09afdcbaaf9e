/*
 * exp(-a) I1(a), with a = |x|. The 16-bit formats take a r^3 P(r^2), with r = 1 / sqrt(a + OFFSET).
 * fp32 takes a / 2 + a^2 NEAR(a) under 1/2, then a polynomial in a - CENTRE, and then scaled.h's
 * asymptote.
 */
#include "ckernels/sfpu/bessel/scaled.h"
#include "ckernels/sfpu/functions.h"

static const float OFFSET = 0x1p1f;
static const float P_BF16[] = {0x1.980f92p-2f, 0x1.220ba4p0f,  -0x1.387eap-2f,
                               0x1.bcec46p4f,  -0x1.27991cp6f, 0x1.ab55f8p5f};
static const float P_FP16[] = {0x1.987ab2p-2f, 0x1.09f37cp0f,  0x1.75276p1f,  -0x1.8c0f62p3f,
                               0x1.40215ap7f,  -0x1.3d6b44p9f, 0x1.f00f56p9f, -0x1.169662p9f};

static const float NEAR[] = {-0x1.fffff8p-2f, 0x1.3ffed8p-2f,  -0x1.2a8da6p-3f,
                             0x1.bd544p-5f,   -0x1.094a88p-6f, 0x1.954p-9f};
static const float CENTRE = 0x1.7ccp0f;
static const float MIDDLE[] = {0x1.c0859ep-3f,   0x1.9318d4p-9f,  -0x1.ce8cfap-6f,  0x1.40ca4p-6f,
                               -0x1.2c58e2p-7f,  0x1.bbe9f6p-9f,  -0x1.121c5cp-10f, 0x1.24a5f4p-12f,
                               -0x1.16c1dep-14f, 0x1.d9d4d4p-17f, -0x1.39e2a6p-19f, 0x1.b8p-23f};
static const float TAIL[] = {0x1.08a722p-11f, -0x1.326588p-3f, -0x1.79bf38p-5f, -0x1.3bab06p-4f,
                             0x1.f05066p-1f,  -0x1.08c0e6p4f,  0x1.368daep7f,   -0x1.b4a824p9f,
                             0x1.5c054cp11f,  -0x1.2167bp12f,  0x1.888p11f};

/* In this order, no product underflows before the result does. */
static vec i1e_16(vec a)
{
    vec r = v_rough_rsqrt(v_add(a, OFFSET)), t = v_mul(r, r);
    vec p = sfpu_precision() == SFPU_BF16 ? v_poly(t, P_BF16) : v_poly(t, P_FP16);
    return v_mul(v_mul(v_mul(a, v_mul(r, p)), r), r);
}

static vec i1e_32(vec a)
{
    vec near = v_mad(v_mul(a, v_poly(a, NEAR)), a, v_mul(a, 0.5f));
    vec nearer = v_select(v_iless(a, 0.5f), near, v_poly(v_sub(a, CENTRE), MIDDLE));
    return v_scaled_bessel_fp32(a, nearer, TAIL, V_COUNT(TAIL));
}

vec sfpu_i1e(vec x)
{
    vec a = v_abs(x), y = sfpu_precision() == SFPU_FP32 ? i1e_32(a) : i1e_16(a);
    return v_copysign(v_zero_at_infinity(a, y), x);
}

SFPU_OP(i1e, .summary = "exp(-|x|) * i1(x), which never overflows", .reference = "i1e(x)",
        .keeps_subnormals = true, .bf16 = {.max_ulp = 1}, .fp32 = {.max_ulp = 2});
