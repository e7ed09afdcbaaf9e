/* hardswish(x) is 0 up to -3, x (x + 3) / 6 up to 3, and x beyond. */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/special.h"

vec sfpu_hardswish(vec x)
{
    vec clamped = v_copysign(v_clamped_abs(x, 3), x), sum = v_add(clamped, 3);
    vec lost = v_add(v_sub(3, sum), clamped); /* by the sum's rounding */
    vec product = sfpu_precision() == SFPU_FP32 ? v_mad(clamped, sum, v_mul(clamped, lost))
                                                : v_mul(clamped, sum);

    return v_copysign(v_select(v_less(3, x), x, v_mul(product, 1.0f / 6)), x);
}

SFPU_OP(hardswish, .summary = "x * hardsigmoid(x)", .reference = "x * min(max(x + 3, 0), 6) / 6",
        .keeps_subnormals = true, .bf16 = {.max_ulp = 1}, .fp32 = {.max_ulp = 2});
