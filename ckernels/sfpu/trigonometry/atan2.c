/* atan2(y, x) = atan(low / high) of the two magnitudes, reflected into the point's octant. */
#include <float.h>

#include "ckernels/sfpu/arctangent.h"
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/newton.h"
#include "ckernels/sfpu/quotient.h"
#include "ckernels/sfpu/special.h"
#include "ckernels/sfpu/subnormal.h"

/* For w from 4 to 4.5, w * parabola(w) is RATIO_SCALE. */
static const float PARABOLA[] = {-0x1.97e2b6p2f, 0x1.afbe1ap3f};
static const float RATIO_SCALE = 0x1.32p6f;

/* The angle of such a ratio t is t * P(t^2), or in bf16
 * t * ((t^2 + c[0])^2 + c[1]) * FACTOR_BF16. */
static const float P_FP16[] = {0x1.ac610cp-7f, -0x1.912f96p-21f, 0x1.4be2eep-34f, -0x1.037bd4p-47f,
                               0x1.ad7f9ap-62f};
static const float SQUARING_ADDENDS_BF16[] = {-0x1.3138a6p13f, 0x1.0de942p28f};
static const float FACTOR_BF16 = 0x1.3p-35f;

/* An angle that is to be truncated is up to this much too high, so its mirror must be too. */
static const float TRUNCATION_BIAS = 0x1p-8f;

/* So much larger, a quotient's residual cannot underflow. */
static const float HEADROOM = 0x1p32f;

/* y, but NaN if x is. If x is zero, it is a NaN: a negative one, if the chip has those. */
static vec or_nan(vec y, vec x)
{
    return v_mad(v_finite(x), 0, y);
}

/*
 * low / high * RATIO_SCALE. The seed is about 4.25 over any normal number, and zero for infinity.
 * 0 / 0 and inf / inf are NaN, which yields to the bound. For zero that is first a negative NaN,
 * whose absolute value as an integer is subnormal. A chip without one never divides by zero.
 */
static vec rough_ratio(vec low, vec high)
{
    const bool positive_nans = sfpu_has(SFPU_IEEE_SPECIALS);
    high = positive_nans ? v_max(high, FLT_MIN) : high;
    vec seed = v_isub(INT32_MAX, high), bound = or_nan(v_float(RATIO_SCALE), high);
    return v_min(v_mul(v_mul(low, seed), v_parabola(v_finite(high), seed, PARABOLA)),
                 positive_nans ? bound : v_iabs(bound));
}

/* low / high within 0.8 ULP. Both are scaled to put high between 2 and 4, even from infinity. */
static vec ratio(vec low, vec larger)
{
    vec high = v_max(larger, FLT_MIN); /* so that 0 / 0 is 0 */
    vec scaled = v_set_exponent(high, FLOAT_BIAS + 1), bottom = or_nan(scaled, high);
    vec top = v_mul(v_min(v_mul(low, v_and(v_not(high), FLOAT_INFINITY)), scaled), HEADROOM);
    vec inverse = v_rough_minus_reciprocal(bottom);
    vec rough = v_mul(top, inverse);
    return v_mul(v_mad(v_mad(rough, bottom, top), inverse, rough), -1 / HEADROOM);
}

/*
 * From the first octant to the upper half plane. x's bits less those of |y| are negative in the
 * second and fourth octants, where the angle runs backward.
 */
static vec unfolded(vec angle, vec x, vec y_size, double right_angle)
{
    angle = v_select(v_iless(x, y_size), v_sub(right_angle, angle), angle);
    return v_select(v_is_negative(x), v_add(angle, right_angle), angle);
}

struct magnitudes {
    vec low, high;
};

/*
 * The two magnitudes in order, both scaled up if the lower is subnormal. If that takes the higher
 * to infinity, their ratio underflows anyway.
 */
static struct magnitudes normal_magnitudes(vec y, vec x)
{
    enum { SCALE = 24 };
    vec low = v_min(v_abs(x), v_abs(y)), high = v_max(v_abs(x), v_abs(y));

    /* No value of the other formats is subnormal in fp32. */
    if (sfpu_is_whole_op(sfpu_atan2) && sfpu_dtype() != SFPU_BF16 && sfpu_dtype() != SFPU_FP32) {
        return (struct magnitudes){low, high};
    }
    vec flushed = v_mul(low, 1);
    vcond subnormal = v_is_zero(flushed);
    vec scaled = v_select(subnormal, v_mul(high, ldexpf(1, SCALE)), high);

    low = v_select(subnormal, v_scale_subnormal(low, SCALE), flushed);
    return (struct magnitudes){low, v_select(v_both(subnormal, v_is_zero(scaled)),
                                             v_scale_subnormal(high, SCALE), scaled)};
}

vec sfpu_atan2(vec y, vec x)
{
    struct magnitudes size = normal_magnitudes(y, x);
    vec y_size = v_abs_or_nan(y); /* to take |y| again costs less than to keep it */

    if (sfpu_precision() == SFPU_FP32) {
        vec angle = v_atan_reduced(ratio(size.low, size.high));
        return v_copysign(unfolded(angle, x, y_size, M_PI_2), y);
    }
    vec t = rough_ratio(size.low, size.high);
    if (sfpu_is_bf16_op(sfpu_atan2)) {
        vec angle = unfolded(v_mul(t, v_ladder(t, SQUARING_ADDENDS_BF16)), x, y_size,
                             (M_PI_2 + TRUNCATION_BIAS) / FACTOR_BF16);
        return v_truncated(v_copysign(v_mul(angle, FACTOR_BF16), y));
    }
    return v_copysign(unfolded(v_mul(t, v_poly(v_mul(t, t), P_FP16)), x, y_size, M_PI_2), y);
}

SFPU_OP(atan2, .summary = "the angle of the point (x, y)", .reference = "atan2(y, x)",
        .keeps_subnormals = true, .bf16 = {.max_ulp = 1}, .fp32 = {.max_ulp = 2});
