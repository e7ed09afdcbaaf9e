/* sin(x + phase * pi), which is sin(x) for a phase of 0 and cos(x) for a phase of 1/2. */
#ifndef CRADLE_CKERNELS_SFPU_SINE_H
#define CRADLE_CKERNELS_SFPU_SINE_H

#include "host/sfpasm/sfpasm.h"

/* For any x. `whole_op` says that it is a value of the format. */
vec v_sine(vec x, float phase, bool whole_op);

/* The result of an op in bf16, given what to truncate for a small angle. */
vec v_sine_of_bf16(vec x, float phase, vec if_small);

/*
 * What x / 2^scale has beyond the nearest whole number of turns, in a unit of which `turn` make a
 * turn. For small angles, and a `turn` of four significant bits. Three slots.
 */
vec v_part_turn(vec x, float turn, int scale);

#endif
