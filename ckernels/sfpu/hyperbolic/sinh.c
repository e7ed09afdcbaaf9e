/* sinh(x): see hyperbolic.h. */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/hyperbolic/hyperbolic.h"

vec sfpu_sinh(vec x)
{
    return v_copysign(v_hyperbolic(x, -1), x);
}

SFPU_OP(sinh, .summary = "hyperbolic sine", .reference = "sinh(x)", .keeps_subnormals = true,
        .monotonic = true, .bf16 = {.max_ulp = 0.5}, .fp32 = {.max_ulp = 2});
