/*
 * 1 / x. Subtracting x's bits from infinity's gives 2 / x to 2.25 / x, and the right answer for
 * zero, infinity and NaN. A subnormal x is first scaled up by 2^44, and so is its result at the
 * end.
 */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/newton.h"
#include "ckernels/sfpu/special.h"
#include "ckernels/sfpu/subnormal.h"

/* 16 bits: 1 / t = PARABOLA_FACTOR * parabola(t) / 4 for t = x * seed, from 2 to 2.25. */
static const float PARABOLA[] = {-0x1.9a0c24p1f, 0x1.b3ce16p1f};
static const float PARABOLA_FACTOR = 0x1.a6p-2f;

/* fp32: a closer seed of -1 / m for the mantissa m, and 1 / w = parabola(-w) near w = 1. */
static const uint32_t SEED_FP32 = 0xfef4000b;
static const float PARABOLA_FP32[] = {0x1.804a6cp0f, 0x1.7f6b36p-1f};

/*
 * The parabola lies between 4 and 8, but is NaN for zero, infinity and NaN. Replacing its exponent
 * makes it finite. In bf16 an addition can do that: it makes the NaN tiny, and a NaN result that
 * comes from a tiny factor has a mantissa that bf16 keeps.
 */
static vec to_14_bits(vec x)
{
    /* The step can be scaled by 2^127 at most, so the parabola supplies the rest of 2^149. */
    enum { LIFT = SUBNORMAL_BITS - FLOAT_BIAS };
    struct normalised normal = v_normalise(x, 2, float_to_bits(PARABOLA[1]));
    vec seed = v_isub(FLOAT_INFINITY, normal.value);
    vec parabola = v_parabola(normal.value, seed, PARABOLA);
    vec lifted = sfpu_precision() == SFPU_BF16 && !sfpu_has(SFPU_IEEE_SPECIALS)
                     ? v_iadd(parabola, (LIFT - 2) * FLOAT_HIDDEN_BIT)
                     : v_set_exponent(parabola, FLOAT_BIAS + LIFT);
    vec factor =
        v_mad(normal.step, ldexpf(PARABOLA_FACTOR, FLOAT_BIAS), ldexpf(PARABOLA_FACTOR, -LIFT));

    return v_signed_product(seed, v_mul(lifted, factor), x);
}

/* -1 / m to 14 bits. */
static vec rough_minus_reciprocal(vec m)
{
    if (sfpu_has(SFPU_EXTENSIONS)) {
        vec seed = v_reciprocal_seed(m);
        return v_mad(seed, v_mad(m, seed, -1), v_neg(seed));
    }
    vec seed = v_iadd(v_not(m), SEED_FP32);
    return v_mul(seed, v_parabola(m, seed, PARABOLA_FP32));
}

/* Newton's step works on the mantissa alone, so that its correction cannot underflow. */
static vec to_24_bits(vec x)
{
    struct normalised normal = v_normalise(x, 2, SEED_FP32);
    vec m = v_set_exponent(normal.value, FLOAT_BIAS), rough = rough_minus_reciprocal(m);
    vec mantissa = v_mad(rough, v_mad(m, rough, 1), rough);
    vec twice = v_set_mantissa(v_isub(FLOAT_INFINITY, normal.value), mantissa);

    return v_signed_product(twice, v_iadd(v_shift(normal.step, 1), 0.5f), x);
}

vec sfpu_reciprocal(vec x)
{
    return sfpu_precision() == SFPU_FP32 ? to_24_bits(x) : to_14_bits(x);
}

SFPU_OP(reciprocal, .summary = "1 / x", .reference = "1 / x", .keeps_subnormals = true,
        .monotonic = true, .bf16 = {.max_ulp = 0.5}, .fp32 = {.max_ulp = 0.89});
