/* Clamps and products that get NaN, infinities and signed zeros right in few slots. */
#ifndef CRADLE_CKERNELS_SFPU_SPECIAL_H
#define CRADLE_CKERNELS_SFPU_SPECIAL_H

#include "ckernels/sfpu/polynomial.h"

/*
 * The next float toward zero: an infinity becomes finite. x must not be zero. A NaN stays one, or
 * becomes infinite if only its lowest mantissa bit is set, as it is after most arithmetic.
 */
static inline vec v_finite(vec x)
{
    return v_iadd(x, -1);
}

/* x if |x| < 2, and some finite value for an infinity or a NaN. */
static inline vec v_finite_if_small(vec x)
{
    return v_and(x, ~float_to_bits(2));
}

/*
 * x * scale + offset, clamped to the finite floats. With a scale of 2^128 / limit, that clamps x on
 * both sides in two slots. NaN gives an infinity, for a later inf - inf to turn back into NaN.
 * The sum must never be zero: use an offset, and a scale that is no power of two.
 */
static inline vec v_saturate(vec x, float scale, float offset)
{
    return v_finite(v_mad(x, scale, offset));
}

/* min(|x|, limit), or NaN if x is NaN: a negative NaN is below every limit. Four slots. */
static inline vec v_clamped_abs(vec x, float limit)
{
    return v_min(v_abs_or_nan(v_neg_abs(x)), limit);
}

/* max(x, 0), but -0 where x is negative, so that it still has the sign of x. A -NaN is lost. */
static inline vec v_ramp(vec x)
{
    return v_max(x, -0.0f);
}

/* a * b with IEEE's sign on a zero too. `sign` has that sign, for a chip that needs to be told. */
static inline vec v_signed_product(vec a, vec b, vec sign)
{
    return sfpu_has(SFPU_IEEE_SPECIALS) ? v_mad(a, b, -0.0f) : v_copysign(v_mul(a, b), sign);
}

/* 2x, which is +0 if x is zero or subnormal. */
static inline vec v_twice(vec x)
{
    return sfpu_has(SFPU_IEEE_SPECIALS) ? v_mul(x, 2) : v_add(x, x);
}

/*
 * grad * slope, with any sign. Where the true product is among the least normal numbers, a slope
 * that is a little low would have it flushed. In bf16, where the slope is good to 2^-10, it is
 * raised by that much. fp32 has no room for that, and makes the upper half of the subnormals from
 * twice the product, by halving its bits.
 */
static inline vec v_unsigned_gradient(vec grad, vec slope)
{
    vec product = v_mul(grad, slope), twice = v_mul(grad, v_mul(slope, 2));
    vec unsigned_if_zero = sfpu_has(SFPU_IEEE_SPECIALS) ? v_abs(product) : product;
    vcond flushed = v_both(v_is_zero(unsigned_if_zero), v_is_negative(v_exponent(twice)));

    return by_precision(v_mul(grad, v_mul(slope, 1 + 0x1p-10f)), product,
                        v_select(flushed, v_shift(v_abs(twice), -1), product));
}

/* grad * |slope| likewise, with IEEE's sign on a zero result. */
static inline vec v_gradient(vec grad, vec slope)
{
    return v_copysign(v_unsigned_gradient(grad, slope), grad);
}

/* grad * slope likewise. */
static inline vec v_signed_gradient(vec grad, vec slope)
{
    return v_copysign(v_unsigned_gradient(grad, slope), v_xor(grad, slope));
}

#endif
