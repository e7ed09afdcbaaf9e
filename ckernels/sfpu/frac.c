/* frac(x) = x - trunc(x), as in torch: +0 for every integer, -0 too, and NaN for an infinity. */
#include "ckernels/sfpu/integral.h"

vec sfpu_frac(vec x)
{
    if (operand_format(sfpu_frac) == SFPU_FP16)
        return v_sub(x, nearest_16_bit(lowered_16_bit(x), x));

    /*
     * Below 1 the result is x, which a MAD would flush if it is subnormal; but zeros must go
     * through the MAD. One less in its bits, a zero is a NaN, and half a step more brings 1 back.
     */
    vec less = v_iadd(x, -1);
    vec exponent = v_exponent(v_mad(less, 0x1p-24f, less)), bits = fraction_bits(exponent);
    vcond from_one = v_unless(v_is_negative(exponent));
    vcond has_fraction = v_both(from_one, v_unless(v_is_negative(bits)));
    /* Rounding up makes a bf16 x of `less` again, which saves a copy. */
    vec below_one = operand_format(sfpu_frac) == SFPU_BF16 ? less : x;
    vec result = v_select(has_fraction, v_sub(x, without_low_bits(x, bits)),
                          v_select(from_one, v_mul(x, 0), below_one));

    return sfpu_is_whole_op(sfpu_frac) ? v_rounded_up(result) : result;
}

SFPU_OP(frac, .summary = "the fractional part, x - trunc(x)", .reference = "x - trunc(x)",
        .exact = true, .bf16 = {.slots = 11, .vendor_slots = 13},
        .fp32 = {.slots = 12, .vendor_slots = 13});
