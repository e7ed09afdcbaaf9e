/* frac(x) = x - trunc(x), as in torch: +0 for every integer, -0 too, and NaN for an infinity. */
#include "ckernels/sfpu/integral.h"

vec sfpu_frac(vec x)
{
    if (sfpu_is_whole_op(sfpu_frac) && sfpu_precision() == SFPU_FP16)
        return v_sub(x, sfpu_trunc(x));

    /* A MAD would flush a subnormal, so it only gets to decide the sign: of -0, that is +. */
    vec below_one = v_copysign(x, v_mul(v_from_int(x), 1));
    vec exponent = v_exponent(x), bits = fraction_bits(exponent);
    vcond from_one = v_unless(v_is_negative(exponent));
    vcond has_fraction = v_both(from_one, v_unless(v_is_negative(bits)));

    return v_rounded_up(v_select(has_fraction, v_sub(x, without_low_bits(x, bits)),
                                 v_select(from_one, v_mul(x, 0), below_one)));
}

SFPU_OP(frac, .summary = "the fractional part, x - trunc(x)", .reference = "x - trunc(x)",
        .exact = true, .bf16 = {.slots = 11, .vendor_slots = 13},
        .fp32 = {.slots = 12, .vendor_slots = 13});
