/*
 * fmod, and where its sign is not the divisor's, one addition of that. It is made on the mantissas,
 * so subnormals count. It rounds as an add does: correctly, for every pair.
 */
#include "ckernels/sfpu/exact.h"
#include "ckernels/sfpu/integral.h"
#include "ckernels/sfpu/long_division.h"

vec sfpu_remainder(vec input, vec other)
{
    struct division division = v_long_division(input, other, operand_format(sfpu_remainder));
    vec signs = v_xor(input, other), size = v_abs(input);
    vcond adds = v_both(v_is_negative(signs), v_is_nonzero(division.rest));
    vec rest = v_select(adds, v_sub(division.divisor, division.rest), division.rest);
    vec y = v_copysign(v_in_divisor_binade(division, rest), v_select(adds, other, input));

    y = v_select(v_iless(v_abs(other), INFINITY), y, other);
    y = v_select(v_both(v_unless(v_is_negative(signs)), v_iless(size, v_abs(other))), input, y);
    y = v_select(v_is_zero(size), input, y);
    return v_rounded_to_even(v_unless_undefined(input, other, y));
}

SFPU_OP(remainder, .summary = "the rest of input / other, with the sign of other",
        .operands = {"input", "other"}, .reference = "remainder(input, other)",
        .keeps_subnormals = true, .bf16 = {.max_ulp = 0.5}, .fp16 = {.max_ulp = 0.5},
        .fp32 = {.max_ulp = 0.5});
