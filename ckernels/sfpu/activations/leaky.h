/* What leaky_relu and elu share. */
#ifndef CRADLE_CKERNELS_SFPU_ACTIVATIONS_LEAKY_H
#define CRADLE_CKERNELS_SFPU_ACTIVATIONS_LEAKY_H

#include "ckernels/sfpu/subnormal.h"

/*
 * x if it is above 0, and otherwise slope * bent + addend, which for a tiny x must be slope * x.
 * A steep slope makes a normal result even of a subnormal x.
 */
static inline vec v_leaky(vec x, vec slope, vec bent, vec addend)
{
    enum { LIFT = FLOAT_MANTISSA_BITS };
    vec of_subnormal = v_mul(v_mul(v_scale_subnormal(x, LIFT), slope), ldexpf(1, -LIFT));
    vec product =
        v_select(v_is_zero(v_biased_exponent(x)), of_subnormal, v_mad(bent, slope, addend));

    return v_select(v_either(v_is_negative(x), v_is_zero(x)), v_copysign(product, v_xor(x, slope)),
                    x);
}

#endif
