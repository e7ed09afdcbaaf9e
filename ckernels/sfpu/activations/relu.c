/* relu(x) = max(x, 0). As in torch, -0 and a NaN of either sign are kept. */
#include "ckernels/sfpu/functions.h"

vec sfpu_relu(vec x)
{
    vcond zero_or_minus_nan = v_is_negative(v_iadd(v_abs_or_nan(x), -1));
    return v_select(v_both(v_is_negative(x), v_unless(zero_or_minus_nan)), 0, x);
}

SFPU_OP(relu, .summary = "max(x, 0)", .reference = "x < 0 ? 0 : x", .exact = true,
        .monotonic = true);
