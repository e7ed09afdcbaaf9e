/* trunc(x) is x without the bits after its point. */
#include "ckernels/sfpu/integral.h"

/* No 16-bit fraction lies between this and a half, or is further than a half above it. */
#define UNDER_HALF_BF16 (0.5f - 0x1p-9f)
#define UNDER_HALF_FP16 (0.5f - 0x1p-12f)

vec sfpu_trunc(vec x)
{
    if (takes_16_bits(sfpu_trunc)) {
        vec lowered =
            v_sub(v_abs(x), sfpu_precision() == SFPU_BF16 ? UNDER_HALF_BF16 : UNDER_HALF_FP16);
        return v_rounded_up(v_copysign(v_nearest(lowered, 1).value, x));
    }
    vec exponent = v_exponent(x), bits = fraction_bits(exponent);
    vec whole = v_select(v_is_negative(exponent), v_copysign(0, x), x);
    return v_select(v_is_negative(bits), whole, without_low_bits(whole, bits));
}

SFPU_OP(trunc, .summary = "round toward zero to an integer", .reference = "trunc(x)", .exact = true,
        .bf16 = {.slots = 8, .vendor_slots = 11}, .fp32 = {.slots = 9, .vendor_slots = 11});
