#include "ckernels/sfpu/arithmetic/sum.h"

vec sfpu_sub(vec input, vec other)
{
    return v_scaled_sum(input, v_float(-1), other);
}

static vec sub_with_alpha(vec input, vec other)
{
    return v_scaled_sum(input, v_scalar("alpha"), v_neg(other));
}

SFPU_OP_OF(sub, sub_with_alpha, .summary = "input - alpha * other",
           .reference = "input - alpha * other", SUM_DECLARATION);
