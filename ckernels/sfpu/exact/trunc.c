/* trunc(x) is x without the bits after its point. */
#include "ckernels/sfpu/integral.h"

vec sfpu_trunc(vec x)
{
    if (operand_format(sfpu_trunc) == SFPU_BF16)
        return trunc_bf16(x);
    if (operand_format(sfpu_trunc) == SFPU_FP16)
        return nearest_fp16(x, -FP16_ALMOST_HALF);

    vec exponent = v_exponent(x), bits = fraction_bits(exponent);
    vec whole = v_select(v_is_negative(exponent), v_copysign(0, x), x);
    return v_select(v_is_negative(bits), whole, without_low_bits(whole, bits));
}

SFPU_OP(trunc, .summary = "round toward zero to an integer", .reference = "trunc(x)",
        .exact = true);
