/* For ops that work on bits, so that subnormals count and no arithmetic touches a NaN. */
#ifndef CRADLE_CKERNELS_SFPU_EXACT_H
#define CRADLE_CKERNELS_SFPU_EXACT_H

#include "ckernels/sfpu/functions.h"

/* A result that is in the format if the operands are: as the op itself, it needs no rounding. */
#define v_exactly(function, y) (sfpu_is_whole_op(function) ? v_truncated(y) : (y))

/* `size` has its sign clear. */
static inline vcond v_size_is_nan(vec size)
{
    return v_unless(v_iless(size, FLOAT_INFINITY + 1));
}

static inline vcond v_is_nan(vec x)
{
    return v_size_is_nan(v_abs(x));
}

#endif
