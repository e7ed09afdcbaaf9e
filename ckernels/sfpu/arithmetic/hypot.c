/*
 * r = sqrt(h^2 + l^2) for the higher and the lower size, both scaled so that h lies in [2^-48, 4].
 *
 * A root of 14 bits is corrected by its residual (h - root) (h + root) + l^2, in which h - root is
 * exact. The sum, l^2 and the product are each off by at most 2^-24 l^2, and l^2 <= r^2 / 2. So
 * they move r by under 0.75 * 2^-24 of itself, and Newton's step leaves 0.1 more: for every pair,
 * at most 1.35 ULP of fp32 after rounding. Where l is 0, r is h exactly.
 */
#include "ckernels/sfpu/exact.h"
#include "ckernels/sfpu/newton.h"
#include "ckernels/sfpu/subnormal.h"

static const float LEAST_UNIT = 0x1p-100f;

static vec length(vec high, vec low)
{
    vec low_square = v_mul(low, low), square = v_mad(high, high, low_square);
    vec inverse = v_rough_rsqrt(square), root = v_mul(square, inverse);
    vec residual = v_mad(v_sub(high, root), v_add(high, root), low_square);

    return v_mad(v_mul(residual, inverse), 0.5f, root);
}

/* size * scale. Read as an integer, a subnormal's bits give that, and those of any other no more.
 */
static vec scaled(vec size, vec scale)
{
    enum { HALF = SUBNORMAL_BITS / 2 };
    vec last_place = v_mul(v_mul(scale, ldexpf(1, -HALF)), ldexpf(1, HALF - SUBNORMAL_BITS));

    return v_max(v_mul(size, scale), v_mul(v_from_int(size), last_place));
}

static vec length_of_any(vec high, vec low)
{
    vec unit = v_and(v_add(high, LEAST_UNIT), FLOAT_INFINITY);
    vec two_over_unit = v_isub(FLOAT_INFINITY, unit);

    return v_mul(length(scaled(high, two_over_unit), scaled(low, two_over_unit)),
                 v_mul(unit, 0.5f));
}

vec sfpu_hypot(vec input, vec other)
{
    bool of_fp16 = sfpu_is_whole_op(sfpu_hypot) && sfpu_precision() == SFPU_FP16;
    vec high = v_max(v_abs(input), v_abs(other)), low = v_min(v_abs(input), v_abs(other));
    vec r = of_fp16 ? length(high, low) : length_of_any(high, low);

    /* An infinity wins even over a NaN. */
    r = v_select(v_iless(high, INFINITY), r, high);
    return v_select(v_is_zero(v_xor(low, FLOAT_INFINITY)), low, r);
}

SFPU_OP(hypot, .summary = "sqrt(input^2 + other^2)", .operands = {"input", "other"},
        .reference = "hypot(input, other)", .keeps_subnormals = true, .fp32 = {.max_ulp = 1.35});
