/*
 * Long division, 14 bits a step. A step takes x, with |x| <= 2^14 m / 2 or about, to x - q m, where
 * q is an integer near their quotient. No step rounds: q has 14 bits and each half of m has 12, so
 * each product fits the multiply-add's 26, and each difference fits fp32. Any q leaves x the same
 * modulo m, so the reciprocal's error only makes |x| a little larger. That holds for every pair.
 *
 * The number of steps is fixed. In a lane that needs fewer, the first quotients are 0.
 */
#include "ckernels/sfpu/long_division.h"

#include "ckernels/sfpu/exact.h"
#include "ckernels/sfpu/quotient.h"
#include "ckernels/sfpu/rounding.h"
#include "ckernels/sfpu/subnormal.h"

enum { STEP_BITS = 14, HALF_DIGITS = 12, SHORT_STEPS = 3 };

/* x less the multiple of m * 2^place that is nearest. A 16-bit m needs no halves. */
static vec step(vec x, vec m, int place, cradle_dtype format)
{
    const float shift = ldexpf(ROUNDING_SHIFT, place);
    vec minus_q = v_sub(v_mad(x, v_minus_reciprocal(m), shift), shift);
    vec high = v_and(m, -(1 << HALF_DIGITS));

    if (format != SFPU_FP32)
        return v_mad(minus_q, m, x);
    return v_mad(minus_q, v_sub(m, high), v_mad(minus_q, high, x));
}

static vec not_negative(vec x, vec m)
{
    return v_select(v_is_negative(x), v_add(x, m), x);
}

/* The size of the result, from that of fmod, and the operand whose sign it has. */
struct signed_size {
    vec size, sign;
};

static struct signed_size give_sign(vec rest, vec m, vec a, vec b, bool floored)
{
    vcond adds = v_both(v_is_negative(v_xor(a, b)), v_is_nonzero(rest));

    if (!floored)
        return (struct signed_size){rest, a};
    return (struct signed_size){v_select(adds, v_sub(m, rest), rest), v_select(adds, b, a)};
}

/* ---- Moderate operands, as they are */

/* If this is within the limit, |a / b| is too, and |b| lies between 2^-59 and 2^60. */
static const float MODERATE_LIMIT = 0x1p40f;
static vec extremity(vec a, vec b)
{
    vec twice_reciprocal = v_isub(FLOAT_INFINITY, v_and(b, FLOAT_INFINITY));

    return v_mad(v_add(v_abs(a), 0x1p-20f), twice_reciprocal, v_mul(v_abs(b), 0x1p-20f));
}

static vec rest_of_moderate(vec a, vec b, cradle_dtype format, bool floored)
{
    vec x = v_abs(a), m = v_abs(b);

    for (int i = SHORT_STEPS - 1; i >= 0; i--)
        x = step(x, m, i * STEP_BITS, format);
    /* Arithmetic would flush a subnormal a. */
    vec rest = v_select(v_iless(v_abs(a), m), v_abs(a), not_negative(x, m));
    struct signed_size y = give_sign(rest, m, a, b, floored);
    return v_copysign(y.size, y.sign);
}

/* ---- Any operands, by their mantissas */

enum {
    HEADROOM = 2,      /* x starts as a quarter of a's mantissa, which is under m / 2 */
    LEAST_SHIFT = -30, /* where a is so much smaller than b that only its sign matters */
    SHIFT_BIAS = 512,  /* v_min and v_max order integers only if they are positive */
};

/*
 * x is shifted left before each step, by up to 278 bits in all. A lane that needs less starts with
 * x scaled down. That must not underflow, so the steps come in runs of at most seven.
 */
static const int RUNS[] = {7, 7, 3, 3};
enum { RUN_COUNT = sizeof RUNS / sizeof *RUNS };

struct parts {
    vec mantissa, exponent; /* the exponent is biased, and below 1 for a subnormal */
};

/* Nothing here is shared with the tests of special values, so nothing more has to wait in Dst. */
static struct parts split(vec x)
{
    vcond subnormal = v_is_zero(v_biased_exponent(x));
    vec normal = v_select(subnormal, v_from_int(x), x), exponent = v_biased_exponent(normal);

    return (struct parts){v_set_mantissa(1, normal),
                          v_select(subnormal, v_iadd(exponent, -SUBNORMAL_BITS), exponent)};
}

/* The value must not be negative, and a subnormal must come out exact. */
static vec join(vec value, vec exponent)
{
    vec below = v_iadd(v_iadd(v_exponent(value), exponent), -1);
    vec size = v_select(v_is_negative(below), v_shift(v_significand(value), below),
                        v_set_exponent(value, v_iadd(below, 1)));

    return v_select(v_is_zero(value), value, size);
}

/* Shifts x left, modulo m, by the part of `shift` that lies from `least` to `most`. */
static vec run(vec x, vec m, vec shift, int least, int most, int steps, cradle_dtype format)
{
    vec part = v_min(v_max(shift, v_bits(SHIFT_BIAS + least)), v_bits(SHIFT_BIAS + most));

    x = v_mul(x, v_shift(v_iadd(part, FLOAT_BIAS - SHIFT_BIAS - most), FLOAT_MANTISSA_BITS));
    for (int i = 0; i < steps; i++)
        x = step(v_mul(x, 1 << STEP_BITS), m, 0, format);
    return x;
}

static vec rest_of_any(vec a, vec b, cradle_dtype format, bool floored)
{
    struct parts top = split(a), bottom = split(b);
    vec shift = v_iadd(v_isub(top.exponent, bottom.exponent), SHIFT_BIAS + HEADROOM);
    vec x = v_mul(top.mantissa, 1.0f / (1 << HEADROOM)), m = bottom.mantissa;

    for (int i = 0; i < RUN_COUNT; i++) {
        int later = 0;
        for (int k = i + 1; k < RUN_COUNT; k++)
            later += RUNS[k] * STEP_BITS;
        x = run(x, m, shift, later ? later : LEAST_SHIFT, later + RUNS[i] * STEP_BITS, RUNS[i],
                format);
    }
    struct signed_size y = give_sign(not_negative(x, m), m, a, b, floored);
    return v_copysign(join(y.size, bottom.exponent), y.sign);
}

static vec with_special_values(vec a, vec b, vec y, bool floored)
{
    vcond stays = v_iless(v_abs(a), v_abs(b));
    vcond defined =
        v_both(v_both(v_iless(v_abs(a), INFINITY), v_is_nonzero(v_abs(b))), v_unless(v_is_nan(b)));

    if (floored) {
        y = v_select(v_is_zero(v_abs(a)), a, v_select(v_iless(v_abs(b), INFINITY), y, b));
        stays = v_both(stays, v_unless(v_is_negative(v_xor(a, b))));
    }
    return v_select(defined, v_select(stays, a, y), NAN);
}

vec v_rest_of_division(vec a, vec b, cradle_dtype format, bool floored)
{
    if (format == SFPU_FP16)
        return with_special_values(a, b, rest_of_moderate(a, b, format, floored), floored);
    if (sfpu_tile_is_small(extremity(a, b), MODERATE_LIMIT))
        return rest_of_moderate(a, b, format, floored);
    return with_special_values(a, b, rest_of_any(a, b, format, floored), floored);
}
