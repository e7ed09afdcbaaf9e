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

struct precise_decay {
    vec power, excess; /* exp(-a) = power * (1 + excess) */
    vec shifted;       /* power * 2^DECAY_SHIFT */
    vec value;
};

/* exp(-a) before its last rounding, for a from 0 to DECAY_LIMIT. */
static inline struct precise_decay v_precise_decay(vec minus_a)
{
    struct exp_parts e = v_exp_reduce(minus_a, DECAY_SHIFT);
    vec power = v_mul(e.power, DECAY_UNSHIFT);
    vec excess = v_expm1_reduced(e.rest);
    return (struct precise_decay){power, excess, e.power, v_mad(power, excess, power)};
}

/* (1 + e)^2 - 1 */
static inline vec v_squared_tail(vec e)
{
    return v_mad(e, e, v_add(e, e));
}

/* factor * sigmoid'(a) = factor * exp(-a) / (1 + exp(-a))^2, for a power of two as the factor. */
static inline vec v_logistic_slope(vec a, float factor)
{
    struct decay e = v_decay(a, DECAY_SHIFT);
    vec tail = v_squared_tail(v_mul(v_mul(e.mantissa, e.power), DECAY_UNSHIFT));
    return v_mul(v_mul(v_minus_quotient(e.mantissa, tail), e.power), -factor * DECAY_UNSHIFT);
}

/* An op fits these together, to its own inputs. */
struct logistic_fit {
    uint32_t seed; /* its product with the sum is so nearly constant that a line corrects it */
    const float *parabola;
    float one;
    vec offset;
};

/* About 2 / (one + 2^t), to 9 bits in nine slots, given t's position as for v_exp2_factors. */
static inline vec v_logistic_bf16(vec position, struct logistic_fit fit)
{
    vec minus_sum = v_sub(v_minus_exp2_by_parabola(position, fit.parabola), fit.one);
    vec seed = v_isub(fit.seed, minus_sum);
    return v_mul(seed, v_mad(minus_sum, seed, fit.offset));
}

#endif
