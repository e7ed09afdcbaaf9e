/*
 * Rounds to the nearest integer, ties to even; or to `decimals` places as torch does, in float:
 * round(x * 10^n) / 10^n, and for negative decimals round(x / 10^n) * 10^n.
 */
#include <float.h>
#include <stdlib.h>

#include "ckernels/sfpu/integral.h"
#include "ckernels/sfpu/polynomial.h"

/* The product of two floats of so many digits is exact in a MAD. */
enum { HALF_DIGITS = FLT_MANT_DIG / 2 };

vec sfpu_round(vec x)
{
    vec size = v_sub(v_add(v_abs(x), INTEGERS_ONLY), INTEGERS_ONLY);

    return v_select(may_have_fraction(x), v_copysign(size, x), x);
}

/* The correctly rounded x / divisor: an estimate, and a step by its exact residual (Markstein). */
static vec divide(vec x, float divisor)
{
    /* The MAD would flush the reciprocal of so large a divisor, or a quotient's low half. */
    if (divisor > 0x1p100f)
        return v_mul(divide(x, divisor * 0x1p-32f), 0x1p-32f);

    float divisor_low = fmodf(divisor, ldexpf(1, ilogbf(divisor) - (HALF_DIGITS - 1)));
    vec reciprocal = v_varying(1 / divisor);
    vec minus_high = v_varying(divisor_low - divisor);
    vec minus_low = v_varying(-divisor_low);

    vec quotient = v_mul(x, reciprocal);
    vec high = v_and(quotient, -(1 << HALF_DIGITS)), low = v_sub(quotient, high);
    vec residual = v_mad(high, minus_low, v_mad(high, minus_high, x));
    residual = v_mad(low, minus_low, v_mad(low, minus_high, residual));
    return v_mad(residual, reciprocal, quotient);
}

static float largest_rounding_to_zero(float power)
{
    float x = 0.5f / power;

    return x * power > 0.5f ? nextafterf(x, 0) : x;
}

static vec round_decimals(vec x, int decimals)
{
    float power = (float)pow(10, abs(decimals));
    vec scale = v_varying(power);
    vec rounded = decimals > 0 ? divide(sfpu_round(v_mul(x, scale)), power)
                               : v_mul(sfpu_round(divide(x, power)), scale);

    /* One last place is subnormal, and the division has flushed it. */
    if (1 / power < FLT_MIN && decimals > 0) {
        vcond rounds_to_one = v_iless(largest_rounding_to_zero(power), v_abs(x));
        vcond flushed = v_both(v_is_zero(v_abs(rounded)), rounds_to_one);
        rounded = v_select(flushed, pow(10, -decimals), rounded);
    }
    return v_select(v_iless(v_abs(rounded), INFINITY), v_copysign(rounded, x), x);
}

static vec sfpu_round_op(vec x)
{
    int decimals = sfpu_scalar();

    if (decimals == 0)
        return by_precision(nearest_bf16(x, x), nearest_fp16(x, 0), sfpu_round(x));
    /* Every finite float is less than half of so large a unit. */
    if (decimals < -FLT_MAX_10_EXP)
        return v_truncated(v_select(v_iless(v_abs(x), INFINITY), v_copysign(0, x), x));
    /* The power itself overflows, so the result is x. Only an op that is always x may be empty. */
    if (decimals > FLT_MAX_10_EXP)
        return v_copysign(x, x);
    /* The packer rounds a bfp8_b from the first bit that it drops, so it alone rounds. */
    vec rounded = round_decimals(x, decimals);
    return sfpu_dtype() == SFPU_BFP8_B ? v_truncated(rounded) : v_rounded_to_even(rounded);
}

SFPU_OP_OF(round, sfpu_round_op, .summary = "round to the nearest integer or decimal, ties to even",
           .reference = "round_decimals(x, n)", .exact = true,
           .absolute = "abs(decimals) > 10 ? ulp : 0",
           .scalar = {"decimals", SFPU_INT, -FLT_MAX_10_EXP - 1, FLT_MAX_10_EXP + 1,
                      .saturates = true});
