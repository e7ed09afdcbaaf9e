/*
 * Subnormal operands, which the multiply-add takes for zero. The conversion from an integer does
 * not: it reads a subnormal's bits as the number x * 2^149.
 */
#ifndef CRADLE_CKERNELS_SFPU_SUBNORMAL_H
#define CRADLE_CKERNELS_SFPU_SUBNORMAL_H

#include "host/sfpasm/sfpasm.h"

/* The least subnormal is 2^-SUBNORMAL_BITS. */
enum { SUBNORMAL_BITS = 149 };

/* x * 2^n for a subnormal or zero x, and n from 23 on. Two slots. */
static inline vec v_scale_subnormal(vec x, int n)
{
    return v_mul(v_from_int(x), ldexpf(1, n - SUBNORMAL_BITS));
}

/* 2 |x| for a subnormal x, in one slot. It is a normal number from |x| = 2^-127 on. */
static inline vec v_doubled_subnormal(vec x)
{
    return v_shift(x, 1);
}

/* With n = 22 for a square root and 11 for a cube root, 2^(n - 127) * 2^149 is 2^(degree * n). */
struct normalised {
    vec value; /* x; but x * 2^(degree * n) if x is subnormal, and a zero if it is one */
    vec step;  /* 0; but if x is subnormal or zero, the integer that adds n to a float's exponent */
};

/*
 * Makes x normal for a root of degree 2 or 3, in four slots and without a selection.
 *
 * x * infinity + c is infinite unless x counts as zero. Then it is a NaN with the mantissa of c,
 * whose low bits, 11, are shifted into the exponent field to make the step. `resident` is a
 * constant that the caller keeps in a register, or 0: it serves as c if it ends in those bits.
 *
 * With IEEE's specials that NaN has only its top mantissa bit, and a shift makes it -2 and the
 * infinity -0. A fifth slot scales those to the step.
 */
static inline struct normalised v_normalise(vec x, int degree, uint32_t resident)
{
    const uint32_t low_bits = 11, shift = FLOAT_MANTISSA_BITS + (degree == 2);
    bool serves = resident << shift == low_bits << shift;
    vec marker = v_bits(serves ? resident : float_to_bits(1) | low_bits);
    vec step = sfpu_has(SFPU_IEEE_SPECIALS)
                   ? v_mul(v_shift(v_mul(x, INFINITY), 8), -float_from_bits(low_bits << shift) / 2)
                   : v_shift(v_mad(x, INFINITY, marker), shift);

    return (struct normalised){v_mad(v_from_int(x), step, x), step};
}

#endif
