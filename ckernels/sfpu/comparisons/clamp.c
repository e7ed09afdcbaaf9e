/* As in torch, max wins over a greater min, and a zero keeps its sign at a limit of 0. */
#include "ckernels/sfpu/exact.h"

vec sfpu_clamp(vec x)
{
    vec y = sfpu_minimum(sfpu_maximum(x, v_scalar("min")), v_scalar("max"));

    return v_exactly(sfpu_clamp, v_select(v_is_zero(v_abs(v_or(x, y))), x, y));
}

SFPU_OP(clamp, .summary = "x, held between min and max", .reference = "min(max, max(min, x))",
        .scalars = {{"min", SFPU_FLOAT, .initial = -INFINITY, .in_format = true},
                    {"max", SFPU_FLOAT, .initial = INFINITY, .in_format = true}},
        .exact = true);
