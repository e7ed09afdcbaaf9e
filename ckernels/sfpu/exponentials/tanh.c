/* tanh(x) is m / (m + 2) with m = expm1(2|x|), or in 16 bits a polynomial in |x|. */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/quotient.h"
#include "ckernels/sfpu/rounding.h"
#include "ckernels/sfpu/special.h"

/* From its limit on, the result is 1. */
static const float LIMIT_TRUNCATED = 0x1.ap1f;
static const float P_TRUNCATED[] = {0x1.417c9p7f,  0x1.6f5392p2f,  -0x1.412f16p6f,
                                    0x1.75200cp5f, -0x1.653c96p3f, 0x1.98p-8f};
static const float LIMIT_BF16 = 0x1.ep1f;
static const float P_BF16[] = {-0x1.605afep11f, -0x1.9bae02p5f, 0x1.3a4e4cp10f, -0x1.32fbb8p9f,
                               0x1.8d53bp5f,    0x1.41914p5f,   -0x1.7ce3b6p3f, -0x1.74p-12f};
static const float LIMIT = 9.125f;

/* The fp16 op is a + a^2 P(a - CENTRE). About 0, roundings would undo its order where it levels. */
static const float CENTRE_FP16 = 0x1.8p1f;
static const float LIMIT_FP16 = 0x1.0cp2f;
static const float P_FP16[] = {-0x1.c8437cp-3f, 0x1.3b59ccp-5f,   -0x1.de9d72p-10f,
                               -0x1.342e9ap-9f, 0x1.017ddp-10f,   -0x1.52a0c4p-12f,
                               0x1.adc606p-12f, -0x1.92d33cp-14f, -0x1.dc8304p-15f};

/* The large n that need a longer ln(2) hardly matter. expm1(2r) / 2 = r + r^2 * Q(r). */
static const float TO_N = 0x1.714p1f;
static const float HALF_LN2 = 0x1.62e43p-2f;
static const float Q_FP16[] = {0x1p0f, 0x1.57p-1f, 0x1.56p-2f};
static const float Q_FP32[] = {0x1p0f, 0x1.555488p-1f, 0x1.5554cp-2f, 0x1.124p-3f, 0x1.6d8p-5f};

static vec minus_tanh(vec a)
{
    struct nearest n = v_nearest_biased(a, TO_N, FLOAT_BIAS);
    vec r = v_mad(n.negated, HALF_LN2, a);
    vec power = v_shift(n.bits, FLOAT_MANTISSA_BITS);
    vec q = sfpu_precision() == SFPU_FP16 ? v_poly(r, Q_FP16) : v_poly(r, Q_FP32);
    vec half_m = v_mad(power, v_mad(v_mul(q, r), r, r), v_mad(power, 0.5f, -0.5f));
    /* Where tanh is all but level, a rough quotient would not be monotonic. */
    return v_minus_corrected_quotient(half_m, half_m);
}

vec sfpu_tanh(vec x)
{
    if (sfpu_is_bf16_op(sfpu_tanh)) {
        return v_truncated(v_copysign(v_monic(v_clamped_abs(x, LIMIT_TRUNCATED), P_TRUNCATED), x));
    }
    if (sfpu_precision() == SFPU_BF16) {
        return v_copysign(v_monic(v_clamped_abs(x, LIMIT_BF16), P_BF16), x);
    }
    if (sfpu_precision() == SFPU_FP16 && sfpu_is_whole_op(sfpu_tanh)) {
        vec a = v_clamped_abs(x, LIMIT_FP16);
        return v_copysign(v_mul(a, v_mad(a, v_poly(v_sub(a, CENTRE_FP16), P_FP16), 1)), x);
    }
    return v_copysign(minus_tanh(v_clamped_abs(x, LIMIT)), x);
}

SFPU_OP(tanh, .summary = "hyperbolic tangent", .reference = "tanh(x)", .keeps_subnormals = true,
        .monotonic = true, .bf16 = {.max_ulp = 0.81}, .fp32 = {.max_ulp = 2});
