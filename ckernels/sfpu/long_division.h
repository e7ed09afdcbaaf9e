/* The exact rest of a division, for fmod and remainder. */
#ifndef CRADLE_CKERNELS_SFPU_LONG_DIVISION_H
#define CRADLE_CKERNELS_SFPU_LONG_DIVISION_H

#include "host/sfpasm/sfpasm.h"

/* |a| modulo |b| is rest * 2^(exponent - 127), and |b| is divisor * 2^(exponent - 127). */
struct division {
    vec rest;     /* from 0 to under the divisor; only tiny, and not exact, if under 2^-30 */
    vec divisor;  /* from 1 to under 2 */
    vec exponent; /* an integer, which is below 1 if b is subnormal */
};

/*
 * For finite a and b, b not 0. `operands` is the format that both are known to be in. A tile with a
 * quotient past 2^36 may take a slow path.
 */
struct division v_long_division(vec a, vec b, cradle_dtype operands);

/* value * 2^(exponent - 127), for a value that is not negative. A subnormal must come out exact. */
vec v_in_divisor_binade(struct division division, vec value);

/* NaN where the rest of a by b has no value, and otherwise y. */
vec v_unless_undefined(vec a, vec b, vec y);

#endif
