/*
 * The quotient of the mantissas, times that of the powers of two.
 *
 * A reciprocal of 14 bits gives a first quotient, which its residual corrects. What is left is
 * 2^-28 of it, and the multiply-add's cut of the residual's product, under 2^-26: together at most
 * 0.32 ULP of fp32, and so 0.82 after rounding, for every pair. An exact quotient comes out exact.
 * A quotient of two 11-bit mantissas that is no tie lies at least 2 ULP of fp32 from one, so fp16
 * and bf16 are correctly rounded. Only a subnormal result can be a tie, and bf16 flushes those.
 */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/quotient.h"

/* A divisor's reciprocal would underflow from 2^126 on. Beside it, so would a tiny dividend. */
static const float LARGE = 0x1p64f, LESSENING = 0x1p-4f;

/* The power of two at or under a size; 0 for a subnormal, and an infinity or NaN as it is. */
static vec binade(vec size)
{
    return v_mad(size, 0x1p-64f, v_and(size, FLOAT_INFINITY));
}

static vec minus_mantissa_quotient(vec top, vec bottom)
{
    vec a = v_set_exponent(top, FLOAT_BIAS), b = v_set_exponent(bottom, FLOAT_BIAS);
    vec minus_reciprocal = v_rough_minus_reciprocal(b);
    vec rough = v_mul(a, minus_reciprocal);

    return v_mad(v_mad(rough, b, a), minus_reciprocal, rough);
}

vec sfpu_div(vec input, vec other)
{
    bool of_fp16 = sfpu_is_whole_op(sfpu_div) && sfpu_precision() == SFPU_FP16;
    vec top = v_abs(input), bottom = v_abs(other);

    if (!of_fp16) {
        vcond large = v_unless(v_iless(bottom, LARGE));
        top = v_select(large, v_mul(top, LESSENING), top);
        bottom = v_select(large, v_mul(bottom, LESSENING), bottom);
    }
    /* These bits are twice the reciprocal: infinite for 0, 0 for infinity, and NaN for NaN. */
    vec twice = v_isub(FLOAT_INFINITY, binade(bottom));
    vec factor = v_mul(v_mul(minus_mantissa_quotient(top, bottom), 0.5f), twice);
    vec quotient = v_copysign(v_mul(binade(top), factor), v_xor(input, other));

    return sfpu_precision() == SFPU_FP16 ? v_rounded_to_even(quotient) : quotient;
}

SFPU_OP(div, .summary = "input / other", .operands = {"input", "other"},
        .reference = "input / other", .bf16 = {.max_ulp = 0.5}, .fp16 = {.max_ulp = 0.5},
        .fp32 = {.max_ulp = 0.82});
