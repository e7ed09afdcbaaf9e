/* Away from their roots, asinh(a) and acosh(a) are log(2a) plus a polynomial in 1 / a^2. */
#ifndef CRADLE_CKERNELS_SFPU_HYPERBOLIC_AREA_H
#define CRADLE_CKERNELS_SFPU_HYPERBOLIC_AREA_H

#include "ckernels/sfpu/logarithm.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/quotient.h"

/* log(1 + f) = f + f^2 LOG(f), for 1 + f from LOG_LEAST to twice that. */
static const float LOG_LEAST = 0x1.6ap-1f;
static const float LOG_16[] = {-0x1.014p-1f, 0x1.67cp-2f, -0x1.c54p-3f};
static const float LOG_FP32[] = {-0x1.fffff6p-2f, 0x1.5557aep-2f, -0x1.00061ap-2f, 0x1.98a55cp-3f,
                                 -0x1.530b9cp-3f, 0x1.32db76p-3f, -0x1.278p-3f,    0x1.64cp-4f};

/* -1 / a^2 for a >= 1, but never so small that the reciprocal fails. */
static inline vec v_minus_inverse_square(vec a)
{
    vec square = v_min(v_mul(a, a), 0x1p40f);
    return sfpu_precision() == SFPU_FP32 ? v_minus_reciprocal(square)
                                         : v_rough_minus_reciprocal(square);
}

/* log(2a) + addend, for a >= 1, infinity and NaN too. The addend joins the smallest terms. */
static inline vec v_log_of_twice(vec a, vec addend)
{
    vec exponent = v_set_mantissa(v_iadd(a, -float_to_bits(LOG_LEAST / 2)), 0);
    vec f = v_mad(v_isub(a, exponent), 2, -1);
    vec q = sfpu_precision() == SFPU_FP32 ? v_poly(f, LOG_FP32) : v_poly(f, LOG_16);
    /* The product is lost in the sum, unless it is not finite. */
    vec n = v_mad(a, 0x1p-126f, v_from_int(exponent));

    return v_mad(n, -LOG_SUM_FACTOR, v_add(v_mad(v_mul(f, f), q, addend), f));
}

#endif
