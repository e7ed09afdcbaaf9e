/* log10(x) = n log10(2) + f P(f), where x = 2^n (1 + f). */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/logarithm.h"
#include "ckernels/sfpu/polynomial.h"

/* The least 1 + f. */
static const float LEAST = 0x1.6ap-1f;
static const float P_16[] = {0x1.bcb3bep-2f, -0x1.bc4p-3f, 0x1.2b4p-3f, -0x1.e18p-4f, 0x1.39p-4f};

/* log10(2) in two parts of one sign, so that infinities add. In fp32, P(f) = SLOPE + Q(f). */
static const float LOG10_2[] = {0x1.34p-2f, 0x1.04d428p-12f};
static const float SLOPE = 0x1.bccp-2f;
static const float Q[] = {-0x1.09edaap-15f, -0x1.bcb7aap-3f, 0x1.287c66p-3f,
                          -0x1.bcc144p-4f,  0x1.6301c2p-4f,  -0x1.269d42p-4f,
                          0x1.09f872p-4f,   -0x1.ff4p-5f,    0x1.368p-5f};

vec sfpu_log10(vec x)
{
    const float high = -LOG10_2[0] / LOG_EXPONENT_UNIT, low = -LOG10_2[1] / LOG_EXPONENT_UNIT;
    struct log_parts parts = v_log_reduce(x, LEAST, 0);
    vec f = v_sub(-1, parts.minus_mantissa);

    if (sfpu_precision() != SFPU_FP32) {
        return v_mad(f, v_poly(f, P_16), v_mul(parts.minus_exponent, high + low));
    }
    vec lesser = v_mad(f, v_poly(f, Q), v_mul(parts.minus_exponent, low));
    return v_mad(parts.minus_exponent, high, v_mad(f, SLOPE, lesser));
}

SFPU_OP(log10, .summary = "base 10 logarithm", .reference = "log10(x)", .keeps_subnormals = true,
        .monotonic = true, .bf16 = {.max_ulp = 0.78}, .fp32 = {.max_ulp = 2});
