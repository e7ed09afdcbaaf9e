#include "ckernels/sfpu/exact.h"
#include "ckernels/sfpu/integral.h"
#include "ckernels/sfpu/long_division.h"

vec sfpu_fmod(vec input, vec other)
{
    struct division division = v_long_division(input, other, operand_format(sfpu_fmod));
    vec rest = v_copysign(v_in_divisor_binade(division, division.rest), input);
    vec y = v_select(v_iless(v_abs(input), v_abs(other)), input, rest);

    return v_exactly(sfpu_fmod, v_unless_undefined(input, other, y));
}

SFPU_OP(fmod, .summary = "the rest of input / other, with the sign of input",
        .operands = {"input", "other"}, .reference = "fmod(input, other)", .exact = true);
