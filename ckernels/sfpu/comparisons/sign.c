/* As in torch, either zero and NaN give +0. */
#include "ckernels/sfpu/exact.h"

vec sfpu_sign(vec x)
{
    vcond has_sign = v_both(v_is_nonzero(v_abs(x)), v_unless(v_is_nan(x)));

    return v_truncated(v_select(has_sign, v_copysign(1, x), 0));
}

SFPU_OP(sign, .summary = "1, 0 or -1, by the sign of x", .reference = "(x > 0) - (x < 0)",
        .exact = true);
