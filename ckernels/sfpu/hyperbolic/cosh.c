/* cosh(x): see hyperbolic.h. */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/hyperbolic/hyperbolic.h"

vec sfpu_cosh(vec x)
{
    return v_hyperbolic(x, 1);
}

SFPU_OP(cosh, .summary = "hyperbolic cosine", .reference = "cosh(x)", .keeps_subnormals = true,
        .monotonic = true, .bf16 = {.max_ulp = 0.5}, .fp32 = {.max_ulp = 1.35});
