#include "host/eval/group.h"

#include <float.h>
#include <math.h>

enum { FRACTION_BITS = 6, LARGEST_STEPS = 127 };

static int shared_exponent(double largest)
{
    return ilogb(fmax(largest, FLT_MIN));
}

/* The packer's rule: ties away from zero, and no carry into the exponent. */
static double quantise(double value, double step)
{
    double size = fmin(floor(fabs(value) / step + 0.5), LARGEST_STEPS) * step;
    return size < FLT_MIN ? 0 : copysign(size, value);
}

/* Returns how many results are wrong if the group's exponent is this one. */
static unsigned judge_at(int exponent, const struct allowance *allowed, struct verdict *verdicts)
{
    double step = ldexp(1, exponent - FRACTION_BITS);
    unsigned wrong = 0;

    for (int i = 0; i < BFP_GROUP; i++) {
        struct verdict *verdict = &verdicts[i];
        double size = signbit(allowed[i].reference) ? -verdict->result : verdict->result;
        bool right = size >= quantise(allowed[i].low, step) &&
                     size <= quantise(allowed[i].high, step) && fmod(size, step) == 0;
        verdict->correctly_rounded = verdict->result == quantise(allowed[i].reference, step);
        verdict->error = isfinite(size) ? (verdict->result - allowed[i].reference) / step : 0;
        verdict->finding = !isfinite(size)                    ? FINDING_WRONG_SPECIAL
                           : !right                           ? FINDING_PAST_BOUND
                           : size == 0 && allowed[i].low <= 0 ? FINDING_EXCUSED
                                                              : FINDING_WITHIN_BOUND;
        wrong += !right;
    }
    return wrong;
}

void group_judge(const struct contract *contract, const float *first, const float *x,
                 const float *results, struct verdict verdicts[BFP_GROUP])
{
    struct allowance allowed[BFP_GROUP];
    double low = 0, high = 0;

    for (int i = 0; i < BFP_GROUP; i++) {
        struct operands at = {first[i], x[i]};
        allowed[i] = contract_allowance(contract, at);
        verdicts[i] =
            (struct verdict){at, results[i], allowed[i].reference, .finding = FINDING_EXCUSED};
        low = fmax(low, allowed[i].low);
        high = fmax(high, allowed[i].high);
    }
    if (isinf(high))
        return;

    int best = shared_exponent(high);
    unsigned fewest = judge_at(best, allowed, verdicts);
    if (!fewest)
        return;
    for (int exponent = best - 1; fewest && exponent >= shared_exponent(low); exponent--) {
        unsigned wrong = judge_at(exponent, allowed, verdicts);
        if (wrong < fewest) {
            fewest = wrong;
            best = exponent;
        }
    }
    judge_at(best, allowed, verdicts);
}
