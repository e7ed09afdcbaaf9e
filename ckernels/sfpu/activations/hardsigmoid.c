/* hardsigmoid(x) = (x + 3) / 6, for x clamped to [-3, 3]. The sum is exact where it cancels. */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/special.h"

vec sfpu_hardsigmoid(vec x)
{
    return v_mul(v_add(v_copysign(v_clamped_abs(x, 3), x), 3), 1.0f / 6);
}

SFPU_OP(hardsigmoid, .summary = "x / 6 + 1/2, clamped to [0, 1]",
        .reference = "min(max(x + 3, 0), 6) / 6", .keeps_subnormals = true, .monotonic = true,
        .bf16 = {.max_ulp = 1}, .fp32 = {.max_ulp = 2});
