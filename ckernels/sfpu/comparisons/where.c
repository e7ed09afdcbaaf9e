#include "ckernels/sfpu/exact.h"

vec sfpu_where(vec condition, vec input, vec other)
{
    return v_exactly(sfpu_where, v_select(v_is_zero(v_abs(condition)), other, input));
}

SFPU_OP(where, .summary = "input where the condition is not 0, and otherwise other",
        .operands = {"condition", "input", "other"}, .reference = "condition != 0 ? input : other",
        .exact = true);
