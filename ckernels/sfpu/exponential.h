/* The pieces of exp(x) = 2^n * exp(rest), for the functions that are built on it. */
#ifndef CRADLE_CKERNELS_SFPU_EXPONENTIAL_H
#define CRADLE_CKERNELS_SFPU_EXPONENTIAL_H

#include "host/sfpasm/sfpasm.h"

/* A mask that leaves a float so few bits that its square is exact. */
#define HALF_THE_BITS 0xfffff000u

struct exp_parts {
    vec power; /* 2^(n + shift), for n + shift from -126 to 127; 0 at -127, and infinity at 128 */
    vec rest;  /* at most ln(2) / 2 in magnitude, and NaN for an argument that is not finite */
};

/* x = n * ln(2) + rest, for |x| < 170. Five slots in fp32, else four. */
struct exp_parts v_exp_reduce(vec x, int shift);

/* The same, but the power is 2^(shift - n). */
struct exp_parts v_exp_reduce_inverse(vec x, int shift);

/* v_exp_reduce for high + low, a sum that is not rounded, where |low| < 1/8. For fp32. */
struct exp_parts v_exp_reduce_sum(vec high, vec low, int shift);

/*
 * v_exp_reduce for middle + low - rate * a^2, where 0 <= a < 14 and the rate is 1/2 or 1. Neither
 * the square nor the sum with `middle` is rounded to more than the rest's precision. For fp32.
 */
struct exp_parts v_gaussian_reduce(vec a, float rate, vec middle, vec low, int shift);

/* exp(rest), well within the precision that is being built: six slots in fp32, else three. */
vec v_exp_reduced(vec rest);

/* exp(rest) - 1 with the same relative accuracy: six slots in fp32, else four. */
vec v_expm1_reduced(vec rest);

/* The c for which that is rest + rest * c, in a slot less. */
vec v_expm1_curvature(vec rest);

/* exp(-a) * 2^shift, without a slot to negate a. It is 0 at a = (127 + shift) * ln(2): stop there.
 */
vec v_decay(vec a, int shift);

/* ---- For the 16-bit formats ---- */

/* x * scale = n + rest, so that 2^(x * scale) = power * 2^rest and |rest| <= 1/2. Four slots. */
struct exp_parts v_exp2_reduce(vec x, float scale);

/* The position of t is t + EXP2_ORIGIN, a float whose mantissa reads as the bits of about 2^t. */
enum { EXP2_ORIGIN = 383 };

struct exp2_factors {
    vec line;       /* -2^t at the integers, and straight between them; 0 below t = -126 */
    vec correction; /* near 2^shift */
};

/*
 * Factors of -2^(t + shift), given t + EXP2_ORIGIN with -127 <= t < 128: five slots in bf16. They
 * are exact where t is an integer. A NaN is lost.
 */
struct exp2_factors v_exp2_factors(vec position, int shift);

/*
 * -2^t in five slots, to 9 bits. Its mantissa is (c[1] - c[0] * m)^2 + c[2], where m is 1 plus the
 * fraction of t: that must lie in [1, 2).
 */
vec v_minus_exp2_by_parabola(vec position, const float c[3]);

#endif
