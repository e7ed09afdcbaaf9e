/* atan2(y, x) = atan(low / high) of the two magnitudes, reflected into the point's octant. */
#include <float.h>

#include "ckernels/sfpu/arctangent.h"
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/newton.h"
#include "ckernels/sfpu/quotient.h"
#include "ckernels/sfpu/special.h"

/* For w from -4.5 to -4, w * parabola(w) is LEAST_RATIO. */
static const float PARABOLA[] = {0x1.97e2b6p2f, 0x1.afbe1ap3f};
static const float LEAST_RATIO = -0x1.32p6f;

/* The angle of such a ratio t is t * P(t^2), or t * ladder(t) * GAIN. */
static const float P_FP16[] = {-0x1.ac53b8p-7f, 0x1.8dc526p-21f, -0x1.36e82cp-34f, 0x1.b001ccp-48f,
                               -0x1.39f6aap-62f};
static const float LADDER_BF16[] = {-0x1.3138a6p13f, 0x1.0de942p28f};
static const float GAIN_BF16 = -0x1.3p-35f;

/* An angle that is to be truncated is up to this much too high, so its mirror must be too. */
static const float TRUNCATION_BIAS = 0x1p-8f;

/* So much larger, a quotient's residual cannot underflow. */
static const float HEADROOM = 0x1p32f;

/* y, but NaN if the nonzero x is. */
static vec or_nan(vec y, vec x)
{
    return v_mad(v_finite(x), 0, y);
}

/*
 * low / high * LEAST_RATIO. The complement of any normal number's bits is about -4.25 over it, and
 * that of infinity's is zero. inf / inf is a negative NaN, which the bound takes for a ratio of 1.
 */
static vec rough_ratio(vec low, vec high)
{
    vec seed = v_not(high);
    return v_max(v_mul(v_mul(low, seed), v_parabola(v_finite(high), seed, PARABOLA)),
                 or_nan(v_float(LEAST_RATIO), high));
}

/* low / high within 0.7 ULP. Both are scaled to put high between 2 and 4, even if it is infinite.
 */
static vec ratio(vec low, vec high)
{
    vec scaled = v_set_exponent(high, FLOAT_BIAS + 1), bottom = or_nan(scaled, high);
    vec top = v_mul(v_min(v_mul(low, v_and(v_not(high), FLOAT_INFINITY)), scaled), HEADROOM);
    vec inverse = v_rough_minus_reciprocal(bottom);
    vec rough = v_mul(top, inverse);
    return v_mul(v_mad(v_mad(rough, bottom, top), inverse, rough), -1 / HEADROOM);
}

/*
 * From the first octant to the upper half plane. The angle runs backward in the second octant and
 * the fourth, and there x's bits less those of |y| are negative.
 */
static vec unfolded(vec angle, vec y, vec x, double right_angle)
{
    angle = v_select(v_iless(x, v_abs_or_nan(y)), v_sub(right_angle, angle), angle);
    return v_select(v_is_negative(x), v_add(angle, right_angle), angle);
}

vec sfpu_atan2(vec y, vec x)
{
    vec low = v_min(v_abs(x), v_abs(y));
    vec high = v_max(v_max(v_abs(x), v_abs(y)), FLT_MIN); /* so that 0 / 0 is 0 */
    vec t = sfpu_precision() == SFPU_FP32 ? ratio(low, high) : rough_ratio(low, high);

    if (sfpu_is_bf16_op(sfpu_atan2)) {
        vec angle = unfolded(v_mul(t, v_ladder(t, LADDER_BF16)), y, x,
                             (M_PI_2 + TRUNCATION_BIAS) / GAIN_BF16);
        return v_truncated(v_copysign(v_mul(angle, GAIN_BF16), y));
    }
    vec angle =
        sfpu_precision() == SFPU_FP32 ? v_atan_reduced(t) : v_mul(t, v_poly(v_mul(t, t), P_FP16));
    return v_copysign(unfolded(angle, y, x, M_PI_2), y);
}

SFPU_OP(atan2, .summary = "the angle of the point (x, y)", .reference = "atan2(y, x)",
        .bf16 = {.max_ulp = 1, .slots = 30, .vendor_slots = 49, .vendor_ulp = 200},
        .fp32 = {.max_ulp = 2, .slots = 48, .vendor_slots = 64, .vendor_ulp = 1.32e7});
