/*
 * The multiply-add keeps 26 bits of a product and a sticky bit, so with nothing added it rounds as
 * IEEE does. A product of two 16-bit values is exact in fp32. So every pair is rounded once.
 */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/special.h"

vec sfpu_mul(vec input, vec other)
{
    return v_rounded_to_even(v_signed_product(input, other, v_xor(input, other)));
}

SFPU_OP(mul, .summary = "input * other", .operands = {"input", "other"},
        .reference = "input * other", .bf16 = {.max_ulp = 0.5}, .fp16 = {.max_ulp = 0.5},
        .fp32 = {.max_ulp = 0.5});
