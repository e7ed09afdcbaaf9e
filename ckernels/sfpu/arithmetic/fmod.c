#include "ckernels/sfpu/exact.h"
#include "ckernels/sfpu/integral.h"
#include "ckernels/sfpu/long_division.h"

vec sfpu_fmod(vec input, vec other)
{
    return v_exactly(sfpu_fmod, v_rest_of_division(input, other, operand_format(sfpu_fmod), false));
}

SFPU_OP(fmod, .summary = "the rest of input / other, with the sign of input",
        .operands = {"input", "other"}, .reference = "fmod(input, other)", .exact = true);
