#include "ckernels/sfpu/functions.h"

vec sfpu_square(vec x)
{
    return v_rounded_to_even(v_mul(x, x));
}

SFPU_OP(square, .summary = "x * x", .reference = "x * x", .keeps_subnormals = true,
        .monotonic = true, .bf16 = {.max_ulp = 0.5}, .fp16 = {.max_ulp = 0.5},
        .fp32 = {.max_ulp = 0.5});
