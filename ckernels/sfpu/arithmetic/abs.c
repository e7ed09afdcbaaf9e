#include "ckernels/sfpu/exact.h"

vec sfpu_abs(vec x)
{
    return v_exactly(sfpu_abs, v_abs(x));
}

SFPU_OP(abs, .summary = "the absolute value", .reference = "abs(x)", .exact = true);
