/*
 * Reciprocals and roots of ordinary numbers: a seed made from the argument's bits, and Newton-like
 * steps. Unlike sfpu_reciprocal, sfpu_sqrt and sfpu_rsqrt, they spend nothing on special values.
 */
#ifndef CRADLE_CKERNELS_SFPU_NEWTON_H
#define CRADLE_CKERNELS_SFPU_NEWTON_H

#include "host/sfpasm/sfpasm.h"

/* 1 / sqrt(x) within 4%, times a factor that `magic` sets. Halving the bits halves the logarithm.
 */
static inline vec v_rsqrt_seed(vec x, uint32_t magic)
{
    return v_isub(magic, v_shift(x, -1));
}

/* (a * b + c[0])^2 + c[1]: a quadratic in a * b, in two slots. */
static inline vec v_parabola(vec a, vec b, const float *c)
{
    vec centred = v_mad(a, b, c[0]);
    return v_mad(centred, centred, c[1]);
}

/* 32^(n / 2) / sqrt(x) to 14 bits, for positive x and small n. Six slots. */
vec v_rough_rsqrt_scaled(vec x, int n);

/* 1 / sqrt(x) to 14 bits, for positive x. Six slots. */
static inline vec v_rough_rsqrt(vec x)
{
    return v_rough_rsqrt_scaled(x, 0);
}

/*
 * sqrt(x) for x >= 0, infinity and NaN too. It is within 0.87 ULP in fp32, in eleven slots.
 * Otherwise it is good to 14 bits, in six.
 */
vec v_sqrt(vec x);

/* All ones, which is a NaN, if the normal number x is negative; otherwise what counts as zero. */
static inline vec v_nan_if_negative(vec x)
{
    return sfpu_has(SFPU_EXTENSIONS) ? v_at_least_mask(-0x1p-127f, x)
                                     : v_iadd(v_leading_zeros(x), -1);
}

/*
 * Without IEEE's specials, a NaN's mantissa tells zero from the other numbers, as 0 * infinity
 * keeps that of the addend. So x's class is an infinity if x is a number, CLASS_ZERO if it is zero
 * or subnormal, and the least NaN if it is NaN. It has x's sign.
 */
#define CLASS_ZERO (FLOAT_INFINITY | float_to_bits(V_FREE_0_8373) | 1)
static inline vec v_classify(vec x)
{
    return v_mad(x, INFINITY, V_FREE_0_8373);
}

#endif
