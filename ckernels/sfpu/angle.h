/* Reduction of an angle by a multiple of pi, for every float. */
#ifndef CRADLE_CKERNELS_SFPU_ANGLE_H
#define CRADLE_CKERNELS_SFPU_ANGLE_H

#include "host/sfpasm/sfpasm.h"

/* Angles under this are small. Every tile of angles up to a sixth of it is known to be. */
#define SMALL_ANGLE 600.0f

/* x + phase * pi = n * pi + r, where |r| < pi / 2 + 0.005 and the phase is 0 or 1/2. */
struct half_turns {
    vec rest;  /* r * 2^scale, to about half an ULP of fp32 */
    vec count; /* n is odd if the lowest bit is set */
};

/*
 * For any x. A tile of small angles takes five slots, or seven with a phase, and the test.
 * Each angle has the same result whatever else its tile holds.
 *
 * A scale adds to x's exponent, so that a zero becomes a normal number and keeps its sign.
 */
struct half_turns v_half_turns(vec x, float phase, int scale);

/* The same for a value of fp16, in a slot less and with no test. r is good enough for fp16. */
struct half_turns v_half_turns_of_fp16(vec x, float phase, int scale);

/* The same for a value of bf16 that is not small. r is good enough for bf16. */
struct half_turns v_half_turns_of_large_bf16(vec x, float phase);

/* 2x = n * pi + r, where |r| < pi / 2 + 0.01. A zero becomes normal, as with a scale above. */
struct quarter_turns {
    vec rest, low; /* r, and what its rounding lost */
    vec count;
};

/* For any x; angles under 480 are small. For a value of a 16-bit format it is less exact. */
struct quarter_turns v_quarter_turns(vec x, bool is_16_bit);

/* y + pi in one slot, where pi has 26 bits. */
vec v_add_pi(vec y);

/* True of small angles, and false of NaN. */
static inline vcond v_is_small_angle(vec x)
{
    return v_iless(v_abs(x), v_float(SMALL_ANGLE));
}

#endif
