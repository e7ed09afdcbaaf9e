#include "ckernels/sfpu/comparisons/compare.h"

vec sfpu_eq(vec input, vec other)
{
    return v_unless_apart(input, other, v_xor(input, other), 1);
}

COMPARISON(eq, "==");
