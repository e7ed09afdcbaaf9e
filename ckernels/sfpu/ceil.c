/* ceil(x) is the nearest integer, plus one if that is below x. From -1 that step gives -0. */
#include "ckernels/sfpu/integral.h"

vec sfpu_ceil(vec x)
{
    if (takes_16_bits(sfpu_ceil)) {
        vec n = v_copysign(v_nearest(x, 1).value, x);
        return v_rounded_up(v_copysign(v_select(less_exactly(n, x), v_add(n, 1), n), n));
    }
    vec n = sfpu_round(x);
    return v_copysign(v_select(v_both(may_have_fraction(x), less_exactly(n, x)), v_add(n, 1), n),
                      n);
}

SFPU_OP(ceil, .summary = "round up to an integer", .reference = "ceil(x)", .exact = true,
        .bf16 = {.slots = 12, .vendor_slots = 15}, .fp32 = {.slots = 13, .vendor_slots = 15});
