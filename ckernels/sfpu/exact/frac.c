/* frac(x) = x - trunc(x), as in torch: +0 for every integer, -0 too, and NaN for an infinity. */
#include "ckernels/sfpu/integral.h"

/*
 * -trunc(|x|) is the integer nearest to 1/2 - |x|, once a factor has broken the ties. What the
 * factor adds to a large x lies below its bits, so masking with x removes that, and restores the
 * sign. For -0 it counts on a NaN that keeps its sign.
 */
static vec frac_bf16(vec x, vec less)
{
    vec shifted = v_mad(v_neg_abs(less), 1 + 0x1p-12f, 0.5f - INTEGERS_ONLY);
    vec whole = v_and(v_add(shifted, INTEGERS_ONLY), x);

    return v_rounded_up(v_select(v_iless(-INTEGERS_ONLY, shifted), v_sub(x, whole), x));
}

/*
 * Here infinity has to be one, so the fields go to the top of the exponents and are scaled from
 * there. The sign is that of a difference in which -0 is positive, and the product makes any zero
 * +0. Rounding up changes only a NaN, which needs a bit that fp16 keeps.
 */
static vec frac_fp16(void)
{
    enum { TOP_EXPONENT = 0x70000000, MINUS_ZERO = 0x8000 };
    const float unit = 1 / FP16_UNIT;
    vec size = v_mul(fp16_size(TOP_EXPONENT), 0x1p-96f);
    vec part = v_sub(size, v_nearest_multiple(v_sub(size, FP16_ALMOST_HALF * unit), unit));
    vec y = v_mul(v_copysign(part, v_isub(MINUS_ZERO, v_fp16_operand(0))), 1);

    return fp16_result(v_iadd(y, (1 << FP16_TO_FLOAT_SHIFT) - 1), y);
}

vec sfpu_frac(vec x)
{
    if (operand_format(sfpu_frac) == SFPU_FP16)
        return frac_fp16();

    /*
     * Below 1 the result is x, which a MAD would flush if it is subnormal; but zeros must go
     * through the MAD. One less in its bits, a zero is a NaN.
     */
    vec less = v_iadd(x, -1);
    if (operand_format(sfpu_frac) == SFPU_BF16 && !sfpu_has(SFPU_IEEE_SPECIALS))
        return frac_bf16(x, less);

    /* Half a step more brings 1 back. */
    vec exponent = v_exponent(v_mad(less, 0x1p-24f, less)), bits = fraction_bits(exponent);
    vcond from_one = v_unless(v_is_negative(exponent));
    vcond has_fraction = v_both(from_one, v_unless(v_is_negative(bits)));
    return v_select(has_fraction, v_sub(x, without_low_bits(x, bits)),
                    v_select(from_one, v_mul(x, 0), x));
}

SFPU_OP(frac, .summary = "the fractional part, x - trunc(x)", .reference = "x - trunc(x)",
        .exact = true);
