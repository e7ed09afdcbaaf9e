#include "ckernels/sfpu/comparisons/compare.h"

vec sfpu_gt(vec input, vec other)
{
    return sfpu_lt(other, input);
}

COMPARISON(gt, ">");
