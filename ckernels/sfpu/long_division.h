/* The exact rest of a division, for fmod and remainder. */
#ifndef CRADLE_CKERNELS_SFPU_LONG_DIVISION_H
#define CRADLE_CKERNELS_SFPU_LONG_DIVISION_H

#include "host/sfpasm/sfpasm.h"

/*
 * fmod(a, b), for operands that are known to be in `format`. If `floored`, b is then added where
 * the signs differ, which rounds as any sum does. A tile takes a slow path if a quotient is past
 * about 2^36, or a divisor lies outside 2^-56 to 2^56.
 */
vec v_rest_of_division(vec a, vec b, cradle_dtype format, bool floored);

#endif
