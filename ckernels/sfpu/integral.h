/* What floor, ceil, trunc, frac and round share. All are exact, for subnormals and -0 too. */
#ifndef CRADLE_CKERNELS_SFPU_INTEGRAL_H
#define CRADLE_CKERNELS_SFPU_INTEGRAL_H

#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/rounding.h"

/* From here on every float is an integer. */
#define INTEGERS_ONLY 0x1p23f

/*
 * Whether v_nearest serves for every x. An fp16 is small enough. A large bf16 has so many low zeros
 * that it comes back at most one fp32 step short, which v_rounded_up mends, as it does a NaN.
 */
#define takes_16_bits(function) (sfpu_is_whole_op(function) && sfpu_precision() != SFPU_FP32)

static inline vcond may_have_fraction(vec x)
{
    return v_iless(v_abs(x), INTEGERS_ONLY);
}

/* The integer nearest to x, ties to even, for an x that may_have_fraction. */
static inline vec nearest_integer(vec x)
{
    return v_copysign(v_sub(v_add(v_abs(x), INTEGERS_ONLY), INTEGERS_ONLY), x);
}

/* a < b, for floats of one sign. SFPABS makes them ordered integers, and flushes no subnormal. */
static inline vcond less_exactly(vec a, vec b)
{
    return v_iless(v_iabs(a), v_iabs(b));
}

/* How many bits of x lie after the point: negative from 2^24 on, and over 23 below 1. */
static inline vec fraction_bits(vec exponent)
{
    return v_isub(23, exponent);
}

static inline vec without_low_bits(vec x, vec count)
{
    return v_and(x, v_shift(-1, count));
}

#endif
