/* The pieces of log(x) = n log(2) + log(1 + f), for log, log2 and log1p. */
#ifndef CRADLE_CKERNELS_SFPU_LOGARITHM_H
#define CRADLE_CKERNELS_SFPU_LOGARITHM_H

#include "host/model/float_bits.h"
#include "host/sfpasm/sfpasm.h"

/* Exponents are kept as they lie in a float's bits, which is this many times too large. */
#define LOG_EXPONENT_UNIT ((float)FLOAT_HIDDEN_BIT)

struct log_parts {
    vec exponent; /* n * LOG_EXPONENT_UNIT; infinity or NaN if x is */
    vec fraction; /* f, from -0.293 to 0.414 */
};

/* x = 2^n (1 + f), for positive x. Eight slots. */
struct log_parts v_log_reduce(vec x);

/*
 * What a logarithm must add to be right outside its domain: `infinity` if x is zero, NaN if it is
 * negative, and otherwise a subnormal, which counts as 0. It takes -x, as a MAD gives it. Two
 * slots.
 */
vec v_log_pole(vec minus_x, float infinity);

/* log(1 + f) = f + f^2 q, with the pole subtracted if q is negative. */
static inline vec v_log_series(vec f, vec q, vec pole)
{
    return v_mad(v_mad(f, f, pole), q, f);
}

/*
 * For bf16 results, with no reduction: a float's bits, as a number, are linear in its logarithm but
 * for a function of the mantissa. These make c[5] * bits + c[0] + ... + c[4] * mantissa^4, which is
 * meant to be truncated. Between them, the caller adds the pole to the bits.
 *
 * `opposite` has the other sign from x, and supplies the infinity or NaN that the bits lack.
 */
vec v_log_bits(vec x, vec opposite, const float *c);
vec v_log_from_bits(vec x, vec bits, const float *c);

#endif
