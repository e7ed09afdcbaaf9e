/* Rounding to the nearest integer, ties to even, for argument reduction. */
#ifndef CRADLE_CKERNELS_SFPU_ROUNDING_H
#define CRADLE_CKERNELS_SFPU_ROUNDING_H

#include "host/sfpasm/sfpasm.h"

/* Floats near this one are 1 apart, so adding it rounds away a fraction. */
#define ROUNDING_SHIFT 0x1.8p23f

struct nearest {
    vec value; /* the integer n, as a float */
    vec bits;  /* the float n + ROUNDING_SHIFT, whose low 22 bits are n in two's complement */
};

/* The integer nearest to x * scale, if that is under 2^22 in magnitude. Two slots. */
static inline struct nearest v_nearest(vec x, float scale)
{
    vec shifted = v_mad(x, scale, ROUNDING_SHIFT);
    return (struct nearest){.value = v_sub(shifted, ROUNDING_SHIFT), .bits = shifted};
}

#endif
