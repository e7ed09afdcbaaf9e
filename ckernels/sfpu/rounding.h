/* Rounding to the nearest integer, ties to even, for argument reduction. */
#ifndef CRADLE_CKERNELS_SFPU_ROUNDING_H
#define CRADLE_CKERNELS_SFPU_ROUNDING_H

#include "host/sfpasm/sfpasm.h"

/* Floats near this one are 1 apart, so adding it rounds away a fraction. */
#define ROUNDING_SHIFT 0x1.8p23f

struct nearest {
    vec value;   /* the integer n, as a float */
    vec negated; /* -n; whichever of these two is not used takes no slot */
    vec bits;    /* the float n + bias + ROUNDING_SHIFT: n + bias, in its low 22 bits */
};

/* The integer nearest to x * scale, if that is under 2^22 in magnitude. Two slots. */
static inline struct nearest v_nearest_biased(vec x, float scale, int bias)
{
    float shift = ROUNDING_SHIFT + (float)bias;
    vec shifted = v_mad(x, scale, shift);
    return (struct nearest){v_sub(shifted, shift), v_sub(shift, shifted), shifted};
}

/* Without a bias, ties go to even. */
static inline struct nearest v_nearest(vec x, float scale)
{
    return v_nearest_biased(x, scale, 0);
}

/* The nearest multiple of a power of two, `unit`, if |x| is under 2^22 of them. Two slots. */
static inline vec v_nearest_multiple(vec x, float unit)
{
    return v_sub(v_add(x, ROUNDING_SHIFT * unit), ROUNDING_SHIFT * unit);
}

#endif
