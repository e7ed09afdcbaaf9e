/*
 * Comparisons by bits, since a subtraction would flush subnormals and make NaN of two infinities.
 * v_min's order is IEEE's, but for two zeros and for NaN, which the larger size shows.
 */
#ifndef CRADLE_CKERNELS_SFPU_COMPARE_H
#define CRADLE_CKERNELS_SFPU_COMPARE_H

#include "ckernels/sfpu/exact.h"

static inline vec v_larger_size(vec a, vec b)
{
    return v_max(v_abs(a), v_abs(b));
}

/* 1 where neither is NaN and `difference` shows that a and b differ as numbers, and otherwise 0. */
static inline vec v_if_apart(vec a, vec b, vec difference)
{
    vec size = v_larger_size(a, b);
    vcond apart = v_both(v_is_nonzero(difference), v_is_nonzero(size));

    return v_truncated(v_select(v_both(apart, v_unless(v_size_is_nan(size))), 1, 0));
}

/* `yes` where neither is NaN and it does not, and otherwise 1 - yes. */
static inline vec v_unless_apart(vec a, vec b, vec difference, int yes)
{
    vec size = v_larger_size(a, b);
    vcond apart = v_both(v_is_nonzero(difference), v_is_nonzero(size));

    return v_truncated(v_select(apart, 1 - yes, v_select(v_size_is_nan(size), 1 - yes, yes)));
}

/* Not 0 where a comes before b in v_min's order. */
static inline vec v_before(vec a, vec b)
{
    return sfpu_has(SFPU_EXTENSIONS) ? v_below_mask(a, b) : v_xor(v_min(a, b), b);
}

#define COMPARISON(name, sign)                                                                     \
    SFPU_OP(name, .summary = "1 where input " sign " other, and otherwise 0",                      \
            .operands = {"input", "other"}, .reference = "input " sign " other", .exact = true)

#endif
