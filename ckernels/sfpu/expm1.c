/* exp(x) - 1 = 2^n * expm1(rest) + (2^n - 1), where n is 0 near x = 0. */
#include "ckernels/sfpu/exponential.h"
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/rounding.h"
#include "ckernels/sfpu/special.h"

/*
 * 16 bits: n falls a little short of x / ln(2), so that it stays within +-127 up to the clamp,
 * where the result overflows. 2^f - 1 = f * P(f).
 */
static const float GAIN = 0x1.7p121f;
static const float TO_OCTAVES = 0x1.00ecd8p-121f;
static const float TO_N = 0x1.fcb63cp-122f;
static const float P[] = {0x1.62e03ep-1f, 0x1.eaffc2p-3f, 0x1.ca5acep-5f, 0x1.8dd504p-7f};
static const float P_BF16[] = {0x1.62e5p-1f, 0x1.ec0cfcp-3f, 0x1.c62e86p-5f, 0x1.38b476p-7f,
                               0x1.a3d024p-10f};

/*
 * fp32: the rest runs from ln(3/4) to ln(3/2), which bounds what 2^n magnifies. The first two parts
 * of ln(2) are subtracted exactly. expm1(r) = r + r^2 * Q(r).
 */
static const float OCTAVES[] = {-0x1.5cp-4f, 0x1.715476p0f};
static const float LN2[] = {0x1.63p-1f, -0x1.bdp-13f, -0x1.06p-29f};
static const float Q[] = {0x1p-1f,        0x1.55555ap-3f, 0x1.555524p-5f,
                          0x1.110612p-7f, 0x1.6ce25p-10f, 0x1.b74p-13f};
static const float SPAN[] = {-0x1.43a19p-1f, 0x1.2d63e6p-6f};

static vec expm1_16(vec x)
{
    vec scaled = v_saturate(x, GAIN, TO_OCTAVES);
    struct nearest n = v_nearest_biased(scaled, TO_N, V_EXPONENT_BIAS);
    vec f = v_mad(scaled, TO_OCTAVES, n.negated);
    vec excess = v_mul(f, sfpu_is_bf16_op(sfpu_expm1) ? v_poly(f, P_BF16) : v_poly(f, P));
    vec power = v_shift(n.bits, V_MANTISSA_BITS);
    return v_mad(power, excess, v_sub(power, 1));
}

static vec expm1_32(vec x)
{
    vec shifted = v_add(v_poly(x, OCTAVES), ROUNDING_SHIFT);
    vec minus_n = v_sub(ROUNDING_SHIFT, shifted);
    vec rest = v_mad(minus_n, LN2[2], v_mad(minus_n, LN2[1], v_mad(minus_n, LN2[0], x)));

    /* 2^128 is no float, so the result is 2^n * (expm1(rest) + 1 - 2^-n), by its exponent. */
    vec exponent = v_shift(shifted, V_MANTISSA_BITS);
    vec four_over_power = v_isub(4.0f, exponent);
    vec base = v_mad(four_over_power, -0.25f, 1);
    vec base_error = v_mad(four_over_power, -0.25f, v_sub(1, base));
    vec excess = v_add(rest, v_mad(v_mul(v_poly(rest, Q), rest), rest, base_error));
    return v_exp_or_limit(v_poly(x, SPAN), v_iadd(v_add(excess, base), exponent), -1);
}

vec sfpu_expm1(vec x)
{
    return v_copysign(sfpu_precision() == SFPU_FP32 ? expm1_32(x) : expm1_16(x), x);
}

SFPU_OP(expm1, .summary = "exp(x) - 1, accurate near 0", .reference = "expm1(x)",
        .bf16 = {.max_ulp = 0.5, .slots = 20, .vendor_slots = 35, .vendor_ulp = 0.5},
        .fp32 = {.max_ulp = 0.997, .slots = 34, .vendor_slots = 53, .vendor_ulp = 0.997});
