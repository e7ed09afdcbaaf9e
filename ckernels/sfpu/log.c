/* log(x) = n log(2) + f + f^2 Q(f), where x = 2^n (1 + f). */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/logarithm.h"
#include "ckernels/sfpu/polynomial.h"

static const float LN2 = 0x1.62e43p-1f;
static const float FROM_BITS[] = {-0x1.655cc6p6f,  0x1.1d8858p-29f,  -0x1.928fp-60f,
                                  0x1.f7971ap-92f, -0x1.05003p-124f, 0x1.63ccp-24f};
static const float Q_16[] = {-0x1.ff8p-2f, 0x1.57cp-2f, -0x1.14cp-2f, 0x1.6e8p-3f};
static const float Q_FP32[] = {-0x1p-1f,       0x1.55554ep-2f, -0x1.0001eep-2f,
                               0x1.99a21ep-3f, -0x1.548p-3f,   0x1.22cp-3f,
                               -0x1.0dp-3f,    0x1.05cp-3f,    -0x1.3cp-4f};

vec sfpu_log(vec x)
{
    vec minus_x = v_mul(x, -1);
    vec pole = v_log_pole(minus_x, INFINITY);

    if (sfpu_is_bf16_op(sfpu_log)) {
        /* Any factor under -2 would do for the pole, and this one has a register already. */
        vec bits = v_mad(pole, FROM_BITS[0], v_log_bits(x, minus_x, FROM_BITS));
        return v_truncated(v_log_from_bits(x, bits, FROM_BITS));
    }
    struct log_parts parts = v_log_reduce(x);
    vec f = parts.fraction;
    vec q = sfpu_precision() == SFPU_FP32 ? v_poly(f, Q_FP32) : v_poly(f, Q_16);
    return v_mad(parts.exponent, LN2 / LOG_EXPONENT_UNIT, v_log_series(f, q, pole));
}

SFPU_OP(log, .summary = "natural logarithm", .reference = "log(x)",
        .bf16 = {.max_ulp = 0.78, .slots = 15, .vendor_slots = 28, .vendor_ulp = 0.78},
        .fp32 = {.max_ulp = 0.96, .slots = 28, .vendor_slots = 38, .vendor_ulp = 0.961});
