/* fmod and one addition, which is correctly rounded for every pair as add's is. */
#include "ckernels/sfpu/integral.h"
#include "ckernels/sfpu/long_division.h"

vec sfpu_remainder(vec input, vec other)
{
    return v_rounded_to_even(
        v_rest_of_division(input, other, operand_format(sfpu_remainder), true));
}

SFPU_OP(remainder, .summary = "the rest of input / other, with the sign of other",
        .operands = {"input", "other"}, .reference = "remainder(input, other)",
        .keeps_subnormals = true, .bf16 = {.max_ulp = 0.5}, .fp16 = {.max_ulp = 0.5},
        .fp32 = {.max_ulp = 0.5});
