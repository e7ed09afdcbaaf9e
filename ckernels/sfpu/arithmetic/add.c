#include "ckernels/sfpu/arithmetic/sum.h"

vec sfpu_add(vec input, vec other)
{
    return v_scaled_sum(input, v_float(1), other);
}

static vec add_with_alpha(vec input, vec other)
{
    return v_scaled_sum(input, v_scalar("alpha"), other);
}

SFPU_OP_OF(add, add_with_alpha, .summary = "input + alpha * other",
           .reference = "input + alpha * other", SUM_DECLARATION);
