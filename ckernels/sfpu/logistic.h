/* What sigmoid, silu and their derivatives share. All work on a = |x|, where nothing cancels. */
#ifndef CRADLE_CKERNELS_SFPU_LOGISTIC_H
#define CRADLE_CKERNELS_SFPU_LOGISTIC_H

#include "ckernels/sfpu/exponential.h"
#include "ckernels/sfpu/quotient.h"

/* a * exp(-a) is still normal where exp(-a) is not, so the power of two is kept this much higher.
 */
enum { DECAY_SHIFT = 8 };
#define DECAY_UNSHIFT (1.0f / (1 << DECAY_SHIFT))
/* Here a * exp(-a) underflows. */
#define DECAY_LIMIT 92.5f

struct decay {
    vec power;   /* 2^n */
    vec shifted; /* 2^(n + DECAY_SHIFT) */
    vec rest;
};

/* exp(-a) = 2^n * exp(rest), for minus_a from -DECAY_LIMIT to 0. */
static inline struct decay v_decay(vec minus_a)
{
    struct exp_parts e = v_exp_reduce(minus_a, DECAY_SHIFT);
    return (struct decay){v_mul(e.power, DECAY_UNSHIFT), e.power, e.rest};
}

/* (1 + e)^2 - 1 */
static inline vec v_squared_tail(vec e)
{
    return v_mad(e, e, v_add(e, e));
}

/* factor * sigmoid'(a) = factor * exp(-a) / (1 + exp(-a))^2, for a power of two as the factor. */
static inline vec v_logistic_slope(vec minus_a, float factor)
{
    struct decay e = v_decay(minus_a);
    vec mantissa = v_exp_reduced(e.rest);
    vec quotient = v_minus_quotient(mantissa, v_squared_tail(v_mul(mantissa, e.power)));
    return v_mul(v_mul(quotient, e.shifted), -factor * DECAY_UNSHIFT);
}

#endif
