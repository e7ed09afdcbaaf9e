/* Polynomials, from arrays of coefficients with the constant term first. */
#ifndef CRADLE_CKERNELS_SFPU_POLYNOMIAL_H
#define CRADLE_CKERNELS_SFPU_POLYNOMIAL_H

#include "host/sfpasm/sfpasm.h"

#define V_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* c[0] + x * (c[1] + ... x * (c[count - 1] + x * top)), in `count` slots. */
static inline vec v_horner(vec x, const float *c, int count, vec top)
{
    for (int i = count - 1; i >= 0; i--) {
        top = v_mad(top, x, c[i]);
    }
    return top;
}

/* y = y * y + c[i], for each i in turn. Each slot doubles the degree, and needs no register. */
static inline vec v_squarings(vec y, const float *c, int count)
{
    for (int i = 0; i < count; i++) {
        y = v_mad(y, y, c[i]);
    }
    return y;
}

/* These take arrays. A polynomial takes a slot for each degree. */
#define v_poly(x, c)   v_horner(x, c, V_COUNT(c) - 1, v_float((c)[V_COUNT(c) - 1]))
#define v_ladder(y, c) v_squarings(y, c, V_COUNT(c))

/* The one of three expressions that goes with sfpu_precision(). */
#define by_precision(bf16, fp16, fp32)                                                             \
    (sfpu_precision() == SFPU_BF16 ? (bf16) : sfpu_precision() == SFPU_FP16 ? (fp16) : (fp32))

#endif
