/* floor(x) is the nearest integer, less one if that is above x. */
#include "ckernels/sfpu/integral.h"

vec sfpu_floor(vec x)
{
    if (takes_16_bits(sfpu_floor)) {
        vec n = v_copysign(v_nearest(x, 1).value, x);
        return v_rounded_up(v_select(less_exactly(x, n), v_sub(n, 1), n));
    }
    vec n = sfpu_round(x);
    return v_select(v_both(may_have_fraction(x), less_exactly(x, n)), v_sub(n, 1), n);
}

SFPU_OP(floor, .summary = "round down to an integer", .reference = "floor(x)", .exact = true,
        .bf16 = {.slots = 11, .vendor_slots = 15}, .fp32 = {.slots = 12, .vendor_slots = 15});
