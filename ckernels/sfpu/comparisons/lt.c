#include "ckernels/sfpu/comparisons/compare.h"

vec sfpu_lt(vec input, vec other)
{
    return v_if_apart(input, other, v_before(input, other));
}

COMPARISON(lt, "<");
