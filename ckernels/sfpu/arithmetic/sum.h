/*
 * What add and sub share. Where one factor is 1, the multiply-add keeps guard, round and sticky
 * bits and so gives IEEE's sum. Rounding that again to p bits changes nothing if 2p + 2 <= 24
 * (Figueroa), which holds for bf16 and fp16: every format is correctly rounded, for every pair.
 */
#ifndef CRADLE_CKERNELS_SFPU_SUM_H
#define CRADLE_CKERNELS_SFPU_SUM_H

#include "ckernels/sfpu/functions.h"

/* a + factor * b, which is -0 if both terms are. */
static inline vec v_scaled_sum(vec a, vec factor, vec b)
{
    vec sum = v_mad(b, factor, a);

    if (!sfpu_has(SFPU_IEEE_SPECIALS))
        sum = v_copysign(sum, v_or(sum, v_and(a, v_xor(b, factor))));
    return v_rounded_to_even(sum);
}

/* Any other alpha's product keeps 26 bits, and may overflow or underflow as it would alone. */
#define SUM_DECLARATION                                                                            \
    .operands = {"input", "other"}, .scalar = {"alpha", SFPU_FLOAT, .initial = 1},                 \
    .absolute = "abs(alpha) == 1 ? 0 : 0x1p-23 * abs(alpha * other) + 0x1p-125 + ulp / 2",         \
    .domain = "abs(alpha) == 1 || abs(alpha * other) < 0x1p127 || abs(other) == inf",              \
    .bf16 = {.max_ulp = 0.5}, .fp16 = {.max_ulp = 0.5}, .fp32 = {.max_ulp = 0.5}

#endif
