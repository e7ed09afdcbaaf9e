/* log1p(x) = n log(2) + f + f^2 Q(f), where f = x / 2^n + (1 / 2^n - 1) is exact. */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/logarithm.h"
#include "ckernels/sfpu/polynomial.h"

/* Never under x near 0, where it is too coarse and x itself will do. */
static const float FROM_BITS[] = {-0x1.64e3ep6f,   -0x1.00ee14p-29f,  -0x1.54a718p-60f,
                                  -0x1.83ce8p-92f, -0x1.6bdf8cp-125f, -0x1.63ap-24f};
/* For f from -1/4 to 1/2. Their degrees are odd, so that infinity gives infinity. */
static const float Q_16[] = {-0x1.004p-1f, 0x1.5ap-2f, -0x1.fep-3f, 0x1.01cp-3f};
static const float Q_FP32[] = {-0x1p-1f,    0x1.555564p-2f, -0x1.0000b2p-2f, 0x1.99939cp-3f,
                               -0x1.55p-3f, 0x1.248p-3f,    -0x1.06p-3f,     0x1.e14p-4f,
                               -0x1.6ep-4f, 0x1.21cp-5f};

/* LOG_SUM_FACTOR in 16 bits, so that its product with an exponent field is exact. */
#define SHORT_FACTOR (-0x1.62e4p-1f / LOG_EXPONENT_UNIT)

/* Less the bits of -(1 + x), this has the exponent of 4 / 2^n, which unlike 1 / 2^n is normal. */
enum { SCALE_MAGIC = FLOAT_HIDDEN_BIT / 2 };

static vec of_bf16(vec x, vec minus_sum)
{
    vec bits = v_log_bits(minus_sum, x, FROM_BITS), pole = v_log_pole(minus_sum, 0);

    /* Only a negative NaN comes through the minimum, and only a signed zero through a sum. */
    return sfpu_has(SFPU_IEEE_SPECIALS)
               ? v_sub(v_min(v_log_from_bits(minus_sum, bits, FROM_BITS), x), pole)
               : v_min(v_log_from_bits(minus_sum, v_add(bits, pole), FROM_BITS), x);
}

vec sfpu_log1p(vec x)
{
    vec minus_sum = v_sub(-1, x);

    if (sfpu_is_bf16_op(sfpu_log1p)) {
        return v_truncated(of_bf16(x, minus_sum));
    }
    const bool fp32 = sfpu_precision() == SFPU_FP32;
    const float field_at_one = (float)float_to_bits(4);
    vec scale = v_set_mantissa(v_isub(SCALE_MAGIC, minus_sum), 0);
    vec field = v_add(v_from_int(scale), v_log_pole(minus_sum, fp32 ? LOG_SUM_FACTOR : 0));
    vec four_f = v_mad(x, scale, v_add(scale, -4));
    if (fp32) {
        vec f = v_mul(four_f, 0.25f);
        return v_copysign(v_log_sum(v_add(field, -field_at_one), f, v_poly(f, Q_FP32)), x);
    }
    /* With 16 bits to get right, 1 + f Q(f) may be rounded. */
    vec q = v_stretched_poly(four_f, Q_16, V_COUNT(Q_16), 0.25f, 0.25f * 0.25f);
    vec of_power = v_mad(field, SHORT_FACTOR, -field_at_one * SHORT_FACTOR);
    return v_copysign(v_mad(four_f, v_mad(four_f, q, 0.25f), of_power), x);
}

SFPU_OP(log1p, .summary = "log(1 + x)", .reference = "log1p(x)", .keeps_subnormals = true,
        .monotonic = true, .bf16 = {.max_ulp = 0.93}, .fp32 = {.max_ulp = 0.984});
