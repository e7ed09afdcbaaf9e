/*
 * exp(-a) I0(a), with a = |x|. The 16-bit formats take r P(r^2), with r = 1 / sqrt(a + OFFSET).
 * fp32 takes a polynomial in a under SPLIT, then one in a - CENTRE, and then scaled.h's asymptote.
 */
#include "ckernels/sfpu/bessel/scaled.h"
#include "ckernels/sfpu/functions.h"

static const float OFFSET = 0x1.4p1f;
static const float P_BF16[] = {0x1.98f27ep-2f, 0x1.d3fc88p-2f, 0x1.107748p2f,
                               -0x1.075cdap5f, 0x1.461d72p7f,  -0x1.55630ap7f};
static const float P_FP16[] = {0x1.9873cp-2f,  0x1.24ff44p-1f, -0x1.1af246p-2f, 0x1.105aaep5f,
                               -0x1.31f9f6p8f, 0x1.78177p10f,  -0x1.6ff812p11f, 0x1.f8353ap10f};

static const float SPLIT = 0x1.8p-1f;
static const float NEAR[] = {0x1p0f,         -0x1p0f,         0x1.7fff88p-1f, -0x1.aa9a08p-2f,
                             0x1.7475ecp-3f, -0x1.06f172p-4f, 0x1.1ddbbap-6f, -0x1.698p-9f};
static const float CENTRE = 0x1.b1p0f;
static const float MIDDLE[] = {0x1.5dc406p-2f,  -0x1.f7a4cep-4f,  0x1.dde4fp-5f,   -0x1.a26264p-6f,
                               0x1.3e84fep-7f,  -0x1.a39af4p-9f,  0x1.e2607cp-11f, -0x1.ea4998p-13f,
                               0x1.c0e426p-15f, -0x1.72cff8p-17f, 0x1.ed3f28p-20f, -0x1.6ap-23f};
static const float TAIL[] = {0x1.08a5eep-11f, 0x1.988c24p-5f, 0x1.c28098p-6f, 0x1.f36752p-5f,
                             -0x1.bc035cp-1f, 0x1.db12f6p3f,  -0x1.19ba6ap7f, 0x1.9022c2p9f,
                             -0x1.42508ep11f, 0x1.0eead4p12f, -0x1.734p11f};

static vec i0e_16(vec a)
{
    vec r = v_rough_rsqrt(v_add(a, OFFSET)), t = v_mul(r, r);
    return v_mul(r, sfpu_precision() == SFPU_BF16 ? v_poly(t, P_BF16) : v_poly(t, P_FP16));
}

static vec i0e_32(vec a)
{
    vec nearer = v_select(v_iless(a, SPLIT), v_poly(a, NEAR), v_poly(v_sub(a, CENTRE), MIDDLE));
    return v_scaled_bessel_fp32(a, nearer, TAIL, V_COUNT(TAIL));
}

vec sfpu_i0e(vec x)
{
    vec a = v_abs(x);
    return v_zero_at_infinity(a, sfpu_precision() == SFPU_FP32 ? i0e_32(a) : i0e_16(a));
}

SFPU_OP(i0e, .summary = "exp(-|x|) * i0(x), which never overflows", .reference = "i0e(x)",
        .keeps_subnormals = true, .monotonic = true, .bf16 = {.max_ulp = 1},
        .fp32 = {.max_ulp = 2});
