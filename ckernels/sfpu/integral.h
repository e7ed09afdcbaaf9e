/* What floor, ceil, trunc, frac and round share. All are exact, for subnormals and -0 too. */
#ifndef CRADLE_CKERNELS_SFPU_INTEGRAL_H
#define CRADLE_CKERNELS_SFPU_INTEGRAL_H

#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/rounding.h"

/* From here on every float is an integer. */
#define INTEGERS_ONLY 0x1p23f

/* The format of the function's operand, as far as it may count on one. */
#define operand_format(function) (sfpu_is_whole_op(function) ? sfpu_precision() : SFPU_FP32)

static inline vcond may_have_fraction(vec x)
{
    return v_iless(v_abs(x), INTEGERS_ONLY);
}

/*
 * The integer nearest to y, with the sign of x, as the result for a 16-bit x. An fp16 is small
 * enough for v_nearest. A large bf16 has so many low zeros that it comes back at most one fp32 step
 * short, which rounding up mends; that also keeps a NaN from being cut to an infinity.
 */
static inline vec nearest_16_bit(vec y, vec x)
{
    return v_rounded_up(v_copysign(v_nearest(y, 1).value, x));
}

/* |x| less almost a half: less by half of the step below 1, so that no value passes a tie. */
static inline vec lowered_16_bit(vec x)
{
    return v_sub(v_abs(x), 0.5f - (sfpu_precision() == SFPU_BF16 ? 0x1p-9f : 0x1p-12f));
}

/*
 * floor (direction -1) or ceil (+1) of a bf16. Its size is that of the ceiling of y = direction *
 * x: the integer nearest to y + 1/2, after a nudge that only matters at a tie. That must send an
 * integer down, but a tiny y up, even a subnormal that the MAD takes for 0. So it is a parabola in
 * the bits, which SFPCAST reads as a number: positive for y from 0 to about 1/8, and otherwise
 * negative.
 */
static inline vec directed_bf16(vec x, float direction)
{
    vec bits = v_from_int(x);
    vec half = v_mad(bits, v_mad(bits, -0x1.08p-70f, direction * 0x1p-40f), 0.5f);

    return nearest_16_bit(v_mad(x, direction, half), x);
}

/* The same for an fp16, which the MAD compares exactly with the nearest integer. */
static inline vec directed_fp16(vec x, float direction)
{
    vec n = v_nearest(x, 1).value;
    /* The product makes -0 equal to n. The assembler drops it on a chip that does not need it. */
    vcond wrong_side = direction < 0 ? v_less(v_mul(x, 1), n) : v_less(n, x);

    return v_copysign(v_select(wrong_side, v_add(n, direction), n), x);
}

/* How many bits lie after the point: negative from 2^24 on, and over 23 below 1. */
static inline vec fraction_bits(vec exponent)
{
    return v_isub(23, exponent);
}

static inline vec without_low_bits(vec x, vec count)
{
    return v_and(x, v_shift(-1, count));
}

#endif
