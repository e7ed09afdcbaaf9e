#include "host/eval/reversals.h"

#include <math.h>

enum { PATTERNS = 1 << 16, NEGATIVE = PATTERNS / 2 };

static int direction_of(double from, double to)
{
    return (to > from) - (to < from);
}

/* Where the true values are level in double, they go on as they last did. */
static void count_side(const struct contract *contract, const float *x, const float *results,
                       struct reversals *reversals, struct tally *tally)
{
    double before = contract_value(contract, (struct operands){{x[0]}});
    int direction = 0;

    for (int i = 1; i < NEGATIVE; i++) {
        const double value = contract_value(contract, (struct operands){{x[i]}});
        const int now = direction_of(before, value);
        reversals->monotonic &= now * direction >= 0;
        direction = now ? now : direction;
        const bool defined = !isnan(before) && !isnan(value);
        before = value;
        if (!defined || direction * direction_of(results[i - 1], results[i]) >= 0)
            continue;
        reversals->count++;
        if (contract->monotonic)
            tally_add(tally,
                      &(struct verdict){
                          {{x[i]}}, results[i], results[i - 1], .finding = FINDING_REVERSAL});
    }
}

struct reversals reversals_count(const struct contract *contract, const float *x,
                                 const float *results, struct tally *tally)
{
    struct reversals reversals = {.counted = true, .monotonic = true};

    count_side(contract, x, results, &reversals, tally);
    count_side(contract, x + NEGATIVE, results + NEGATIVE, &reversals, tally);
    return reversals;
}
