/*
 * What asin and acos share. Each takes a root of a number that is negative outside the domain.
 * Scaled well, the root's seed then wraps around to a huge number, and the result is infinite.
 */
#ifndef CRADLE_CKERNELS_SFPU_ARCSINE_H
#define CRADLE_CKERNELS_SFPU_ARCSINE_H

#include "ckernels/sfpu/newton.h"

/* Every negative radicand is below -2^-22, so this scale makes its seed wrap. */
#define RADICAND_SCALE 0x1p20f

/* sqrt(z) = rough * (1 + excess * EXCESS_SLOPE), to 27 bits. */
struct split_root {
    vec rough;
    vec excess;
};

#define EXCESS_SLOPE (-RADICAND_SCALE / 2)

/* Takes z * RADICAND_SCALE. Eight slots. */
static inline struct split_root v_split_root(vec scaled)
{
    vec inverse = v_rough_rsqrt_scaled(scaled, -4); /* 32^-2 undoes the scale's root */
    vec rough = v_mul(scaled, inverse);
    return (struct split_root){rough, v_mad(rough, inverse, -1 / RADICAND_SCALE)};
}

/* A multiple of sqrt(-z) in six slots, for the z of a 16-bit value. The constants say which. */
static inline vec v_root_of_negated(vec z, uint32_t magic, const float *parabola)
{
    vec seed = v_rsqrt_seed(z, magic), root = v_mul(z, seed);
    return v_mul(root, v_parabola(root, seed, parabola));
}

/* Whether `function` gets 16-bit values, which are too coarse to be just outside the domain. */
#define sfpu_is_16_bit_op(function) (sfpu_precision() != SFPU_FP32 && sfpu_is_whole_op(function))

/* An angle in units of -pi / 8, in radians. Infinity cancels to a NaN that 16 bits can hold. */
static inline vec v_radians_or_nan(vec angle)
{
    return v_mad(angle, -1 - M_PI / 8, angle);
}

#endif
