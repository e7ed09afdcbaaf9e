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

/* ---- bf16 ---- */

/*
 * The integer nearest to y, with the sign of x. A large bf16 has so many low zeros that it comes
 * back at most one fp32 step short, which rounding up mends; that also keeps a NaN from being cut
 * to an infinity.
 */
static inline vec nearest_bf16(vec y, vec x)
{
    return v_rounded_up(v_copysign(v_nearest(y, 1).value, x));
}

/* |x| less almost a half: less by half of the step below 1, so that no value passes a tie. */
static inline vec trunc_bf16(vec x)
{
    const float almost_half = 0.5f - 0x1p-9f;

    if (!sfpu_has(SFPU_IEEE_SPECIALS))
        return nearest_bf16(v_sub(v_abs(x), almost_half), x);
    /* No NaN needs rounding up, and a factor keeps a large x from coming back short. */
    return v_truncated(
        v_copysign(v_nearest(v_mad(v_abs(x), 1 + 0x1p-20f, -almost_half), 1).value, x));
}

/*
 * floor(x) + 1 is the integer nearest to (x + 1/2)(1 + c * bits), where SFPCAST reads x's bits as a
 * number. The factor sends an integer up, and a tiny negative x down. It leaves a large x a little
 * off either way, so this needs a NaN that survives rounding to nearest. ceil is its mirror.
 */
static inline vec directed_by_factor(vec x, float direction)
{
    vec factor = v_mad(v_from_int(x), direction * -0x1.1p-41f, 1);
    vec shifted = v_mad(v_sub(x, direction / 2), factor, ROUNDING_SHIFT + direction);

    return v_copysign(v_sub(shifted, ROUNDING_SHIFT), x);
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
    if (sfpu_has(SFPU_IEEE_SPECIALS))
        return directed_by_factor(x, direction);

    vec bits = v_from_int(x);
    vec half = v_mad(bits, v_mad(bits, -0x1.08p-70f, direction * 0x1p-40f), 0.5f);

    return nearest_bf16(v_mad(x, direction, half), x);
}

/* ---- fp16 ---- */

/*
 * An fp16's fields need no decoding to be rounded. Under exponent bits that scale them by this
 * unit, zero and the subnormals read as 2^-15 to 2^-14, and infinity and NaN as large integers.
 */
#define FP16_UNIT        0x1p-16f
#define FP16_ALMOST_HALF (0.5f - 0x1p-12f)
enum { FP16_TO_FLOAT_SHIFT = 13, FP16_FROM_FLOAT_SHIFT = 3, FP16_UNIT_EXPONENT = 0x30000000 };

static inline vec fp16_size(uint32_t high_exponent)
{
    return v_or(v_shift(v_fp16_operand(0), FP16_TO_FLOAT_SHIFT), high_exponent);
}

static inline vec fp16_result(vec size, vec sign)
{
    return v_fp16_result(v_copysign(v_shift(size, FP16_FROM_FLOAT_SHIFT), sign));
}

/* The integer nearest to |x| + offset, with the sign of x. */
static inline vec nearest_fp16(vec x, float offset)
{
    vec size = fp16_size(FP16_UNIT_EXPONENT);

    return fp16_result(
        v_nearest_multiple(offset ? v_add(size, offset * FP16_UNIT) : size, FP16_UNIT), x);
}

/*
 * |x| moves almost a half, up or down as its sign says. That takes a zero to a tie, and the least
 * subnormal past it. A larger |x| moves less, so that no integer's sum is rounded to a tie.
 */
static inline vec directed_fp16(vec x, float direction)
{
    vec size = fp16_size(FP16_UNIT_EXPONENT);
    vec move = v_copysign(v_mad(size, -0x1p-20f, (0.5 - 0x1p-15 + 0x1p-25) * FP16_UNIT), x);

    return fp16_result(v_nearest_multiple(v_mad(move, direction, size), FP16_UNIT), move);
}

/* ---- fp32 ---- */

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
