/* A NaN wins, and +0 is above -0. v_max puts a NaN with its sign set lowest. */
#include "ckernels/sfpu/exact.h"

vec sfpu_maximum(vec input, vec other)
{
    vec low = v_min(input, other);

    return v_exactly(sfpu_maximum, v_select(v_is_nan(low), low, v_max(input, other)));
}

SFPU_OP(maximum, .summary = "the greater of two, or NaN if either is",
        .operands = {"input", "other"},
        .reference = "input == 0 && other == 0 ? input + other : max(input, other)", .exact = true);
