#include "ckernels/sfpu/comparisons/compare.h"

vec sfpu_le(vec input, vec other)
{
    return sfpu_ge(other, input);
}

COMPARISON(le, "<=");
