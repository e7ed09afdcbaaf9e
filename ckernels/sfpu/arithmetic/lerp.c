/*
 * a + w (b - a), or from w = 1/2 on b + (w - 1) (b - a), so that both ends are exact, as in torch.
 *
 * Before the last rounding, b - a and w - 1 are each off by 2^-24 of themselves and the product by
 * 2^-26, and |w - 1| <= w: under 2^-22 |w| |b - a| in all, for any operands. That needs each step
 * to stay in range, so the ends are scaled down beside a large a, and up where they and the product
 * are small. An end that scaling flushes is under 2^-180 of a.
 */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/special.h"

static const float LARGE = 0x1p64f, SMALL = 0x1p-64f;

static vec find_scale(vec a, vec b, vec w)
{
    vec size = v_abs(a), reach = v_mad(v_min(v_abs(w), 0x1p127f), v_abs(b), v_abs(b));
    vec raised = v_select(v_both(v_iless(size, SMALL), v_iless(reach, LARGE)), 0x1p32f, 1);

    return v_select(v_iless(size, LARGE), raised, 0.25f);
}

static vec interpolate(vec a, vec b, vec w)
{
    vcond from_end = v_both(v_unless(v_is_negative(w)), v_unless(v_iless(w, 0.5f)));
    vec start = v_select(from_end, b, a), part = v_select(from_end, v_sub(w, 1), w);
    vec difference = v_sub(b, a), y = v_mad(part, difference, start);

    if (sfpu_has(SFPU_IEEE_SPECIALS))
        return y;
    /* A sum is -0 if both its terms are. */
    vec direction = v_or(difference, v_and(b, v_neg(a)));
    return v_copysign(y, v_or(y, v_and(start, v_xor(part, direction))));
}

vec sfpu_lerp(vec input, vec end, vec weight)
{
    if (sfpu_is_whole_op(sfpu_lerp) && sfpu_precision() == SFPU_FP16)
        return interpolate(input, end, weight);

    vec scale = find_scale(input, end, weight);
    vec y = interpolate(v_signed_product(input, scale, input), v_signed_product(end, scale, end),
                        weight);
    return v_signed_product(y, v_isub(2 * float_to_bits(1), scale), y);
}

SFPU_OP(lerp, .summary = "input + weight * (end - input)", .operands = {"input", "end", "weight"},
        .reference = "weight < 0.5 ? input + weight * (end - input) : "
                     "end + (weight - 1) * (end - input)",
        .absolute = "0x1p-22 * (abs(input) + abs(weight) * abs(end - input))",
        .fp32 = {.max_ulp = 2});
