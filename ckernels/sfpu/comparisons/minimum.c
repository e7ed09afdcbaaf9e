/* A NaN wins, and -0 is below +0. v_min puts a NaN with its sign clear highest. */
#include "ckernels/sfpu/exact.h"

vec sfpu_minimum(vec input, vec other)
{
    vec high = v_max(input, other);

    return v_exactly(sfpu_minimum, v_select(v_is_nan(high), high, v_min(input, other)));
}

SFPU_OP(minimum, .summary = "the lesser of two, or NaN if either is",
        .operands = {"input", "other"},
        .reference = "input == 0 && other == 0 ? -(-input - other) : min(input, other)",
        .exact = true);
