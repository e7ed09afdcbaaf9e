#include "ckernels/sfpu/comparisons/compare.h"

vec sfpu_ge(vec input, vec other)
{
    return v_unless_apart(input, other, v_before(input, other), 1);
}

COMPARISON(ge, ">=");
