#include "ckernels/sfpu/exact.h"

vec sfpu_neg(vec x)
{
    return v_exactly(sfpu_neg, v_neg(x));
}

SFPU_OP(neg, .summary = "-x", .reference = "-x", .exact = true);
