/* log2(x) = n + f P(f), where x = 2^n (1 + f). */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/logarithm.h"
#include "ckernels/sfpu/polynomial.h"

/* Without this weight on the bits, their slope would have next to no mantissa for a NaN. */
static const float WEIGHT = -0x1.8p0f;
static const float FROM_BITS[] = {-0x1.01a974p7f, 0x1.8b9c46p-29f,   -0x1.107b1ap-59f,
                                  0x1.49663p-91f, -0x1.49daa6p-124f, -0x1.5628p-24f};
static const float P_16[] = {0x1.715128p0f, -0x1.71p-1f, 0x1.f14p-2f, -0x1.8e4p-2f, 0x1.008p-2f};
static const float P_FP32[] = {0x1.715476p0f,   -0x1.71546ep-1f, 0x1.ec7368p-2f,
                               -0x1.715d72p-2f, 0x1.26de8ep-2f,  -0x1.e94p-3f,
                               0x1.b9p-3f,      -0x1.a8cp-3f,    0x1.03cp-3f};

vec sfpu_log2(vec x)
{
    vec minus_x = v_mul(x, -1);

    if (sfpu_is_bf16_op(sfpu_log2)) {
        vec bits = v_mad(v_log_bits(x, minus_x, FROM_BITS), WEIGHT, v_log_pole(minus_x, INFINITY));
        return v_truncated(v_log_from_bits(x, bits, FROM_BITS));
    }
    struct log_parts parts = v_log_reduce(x);
    vec f = parts.fraction;
    vec p = sfpu_precision() == SFPU_FP32 ? v_poly(f, P_FP32) : v_poly(f, P_16);
    return v_mad(parts.exponent, 1 / LOG_EXPONENT_UNIT,
                 v_mad(f, p, v_log_pole(minus_x, -INFINITY)));
}

SFPU_OP(log2, .summary = "base 2 logarithm", .reference = "log2(x)",
        .bf16 = {.max_ulp = 0.766, .slots = 15, .vendor_slots = 30, .vendor_ulp = 0.766},
        .fp32 = {.max_ulp = 2, .slots = 26, .vendor_slots = 41, .vendor_ulp = 2.43});
