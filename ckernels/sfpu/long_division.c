/*
 * Long division of the mantissas, 14 bits a step. A step takes x, with |x| <= m / 2 or about, to
 * x * 2^14 - q * m, where q is an integer near their quotient. No step rounds: q has 14 bits and each
 * half of m has 12, so each product fits the multiply-add's 26, and each difference fits fp32. Any q
 * leaves x the same modulo m, so the reciprocal's error only makes |x| a little larger.
 *
 * The number of steps is fixed. A lane that needs fewer starts with x scaled down, and its first
 * quotients are 0. That scaling must not underflow, so the steps come in runs of at most seven.
 */
#include "ckernels/sfpu/long_division.h"

#include "ckernels/sfpu/exact.h"
#include "ckernels/sfpu/quotient.h"
#include "ckernels/sfpu/rounding.h"
#include "ckernels/sfpu/subnormal.h"

enum {
    STEP_BITS = 14,
    HALF_DIGITS = 12,
    HEADROOM = 2,      /* x starts as a quarter of a's mantissa, which is under m / 2 */
    LEAST_SHIFT = -30, /* where a is so much smaller than b that only its sign matters */
    SHIFT_BIAS = 512,  /* v_min and v_max order integers only if they are positive */
};

/* Exponents differ by up to 276. The last run alone serves for a difference of 40. */
static const int RUNS[] = {7, 7, 3, 3};
enum { RUN_COUNT = sizeof RUNS / sizeof *RUNS };
static const float LAST_RUN_LIMIT = 0x1p40f;

struct parts {
    vec mantissa, exponent;
};

/* Nothing here is shared with the tests of special values, so nothing more has to wait in Dst. */
static struct parts split(vec x, cradle_dtype format)
{
    vcond subnormal = v_is_zero(v_biased_exponent(x));
    vec normal = format == SFPU_FP16 ? x : v_select(subnormal, v_from_int(x), x);
    vec exponent = v_biased_exponent(normal);

    if (format != SFPU_FP16)
        exponent = v_select(subnormal, v_iadd(exponent, -SUBNORMAL_BITS), exponent);
    return (struct parts){v_set_mantissa(1, normal), exponent};
}

static vec step(vec x, vec m, cradle_dtype format)
{
    vec high = v_and(m, -(1 << HALF_DIGITS)), raised = v_mul(x, 1 << STEP_BITS);
    vec shifted = v_mad(raised, v_minus_reciprocal(m), ROUNDING_SHIFT);
    vec minus_q = v_sub(shifted, ROUNDING_SHIFT);

    if (format != SFPU_FP32)
        return v_mad(minus_q, m, raised);
    return v_mad(minus_q, v_sub(m, high), v_mad(minus_q, high, raised));
}

/* Shifts x left, modulo m, by the part of `shift` that lies from `least` to `most`. */
static vec run(vec x, vec m, vec shift, int least, int most, int steps, cradle_dtype format)
{
    vec part = v_min(v_max(shift, v_bits(SHIFT_BIAS + least)), v_bits(SHIFT_BIAS + most));

    x = v_mul(x, v_shift(v_iadd(part, FLOAT_BIAS - SHIFT_BIAS - most), FLOAT_MANTISSA_BITS));
    for (int i = 0; i < steps; i++)
        x = step(x, m, format);
    return x;
}

/* At least twice the power of two between them, and not finite if b is subnormal or 0. */
static vec quotient_bound(vec a, vec b)
{
    return v_mul(a, v_isub(FLOAT_INFINITY, v_and(b, FLOAT_INFINITY)));
}

struct division v_long_division(vec a, vec b, cradle_dtype operands)
{
    struct parts top = split(a, operands), bottom = split(b, operands);
    vec shift = v_iadd(v_isub(top.exponent, bottom.exponent), SHIFT_BIAS + HEADROOM);
    vec x = v_mul(top.mantissa, 1.0f / (1 << HEADROOM)), m = bottom.mantissa;
    bool last_alone =
        operands == SFPU_FP16 || sfpu_tile_is_small(quotient_bound(a, b), LAST_RUN_LIMIT);

    for (int i = last_alone ? RUN_COUNT - 1 : 0; i < RUN_COUNT; i++) {
        int later = 0;
        for (int k = i + 1; k < RUN_COUNT; k++)
            later += RUNS[k] * STEP_BITS;
        x = run(x, m, shift, later ? later : LEAST_SHIFT, later + RUNS[i] * STEP_BITS, RUNS[i],
                operands);
    }
    return (struct division){v_select(v_is_negative(x), v_add(x, m), x), m, bottom.exponent};
}

vec v_in_divisor_binade(struct division division, vec value)
{
    vec below = v_iadd(v_iadd(v_exponent(value), division.exponent), -1);
    vec size = v_select(v_is_negative(below), v_shift(v_significand(value), below),
                        v_set_exponent(value, v_iadd(below, 1)));

    return v_select(v_is_zero(value), value, size);
}

vec v_unless_undefined(vec a, vec b, vec y)
{
    vcond defined = v_both(v_both(v_iless(v_abs(a), INFINITY), v_is_nonzero(v_abs(b))),
                           v_unless(v_is_nan(b)));

    return v_select(defined, y, NAN);
}
