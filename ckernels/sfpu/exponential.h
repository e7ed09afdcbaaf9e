/* The pieces of exp(x) = 2^n * exp(rest), for the functions that are built on it. */
#ifndef CRADLE_CKERNELS_SFPU_EXPONENTIAL_H
#define CRADLE_CKERNELS_SFPU_EXPONENTIAL_H

#include "host/sfpasm/sfpasm.h"

struct exp_parts {
    vec power; /* 2^(n + shift), for n + shift from -126 to 127; 0 at -127, and infinity at 128 */
    vec rest;  /* at most ln(2) / 2 in magnitude, and NaN for an argument that is not finite */
};

/* x = n * ln(2) + rest, for |x| < 170. Five slots in fp32, and four otherwise. */
struct exp_parts v_exp_reduce(vec x, int shift);

/*
 * The same for high + low, with no rounding of the sum. Only `low` and the rest are rounded, if
 * high is a multiple of 2^-24 and |low| < 1/2. Seven slots.
 */
struct exp_parts v_exp_reduce_sum(vec high, vec low, int shift);

/* exp(rest), well within the precision that is being built: six slots in fp32, else three. */
vec v_exp_reduced(vec rest);

/* exp(rest) - 1 with the same relative accuracy: six slots in fp32, else four. */
vec v_expm1_reduced(vec rest);

#endif
