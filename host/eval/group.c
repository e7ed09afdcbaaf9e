#include "host/eval/group.h"

#include <float.h>
#include <math.h>

enum { FRACTION_BITS = 6, LARGEST_STEPS = 127 };

/* In a group with an infinity, the packer rounds a value this large to an infinity's very bits. */
#define ROUNDS_TO_INFINITY (LARGEST_STEPS * 0x1p121)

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
static unsigned check_at(int exponent, const struct allowance *allowed, struct verdict *verdicts)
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

/* The packer keeps only the group's infinities and NaNs, and the host reads the rest as NaN. */
static void check_lost(const struct allowance *allowed, bool may_be_lost, struct verdict *verdicts)
{
    for (int i = 0; i < BFP_GROUP; i++) {
        const double result = verdicts[i].result, reference = allowed[i].reference;
        /* From a 16-bit Dst, the packer makes a NaN infinite. */
        bool right_infinity = isinf(result) && may_be_lost &&
                              allowed[i].high >= ROUNDS_TO_INFINITY &&
                              (isnan(reference) || !signbit(result) == !signbit(reference));
        bool right_nan = isnan(result) && may_be_lost && !isinf(reference);
        verdicts[i].finding = !right_infinity && !right_nan ? FINDING_WRONG_SPECIAL
                              : isfinite(reference)         ? FINDING_EXCUSED
                                                            : FINDING_SPECIAL;
    }
}

static void check_bfp8(const struct contract *contract, const struct operands *at,
                       const float *results, struct verdict verdicts[BFP_GROUP])
{
    struct allowance allowed[BFP_GROUP];
    double low = 0, high = 0;
    bool lost = false, outside = false;

    for (int i = 0; i < BFP_GROUP; i++) {
        allowed[i] = contract_allowance(contract, at[i]);
        outside |= allowed[i].outside;
        verdicts[i] =
            (struct verdict){at[i], results[i], allowed[i].reference, .finding = FINDING_OUTSIDE};
        low = fmax(low, allowed[i].low);
        high = fmax(high, allowed[i].high);
        lost |= !isfinite(results[i]) || !isfinite(allowed[i].reference);
    }
    if (outside) /* that result may be anything, and so may the group's exponent */
        return;
    if (lost) {
        check_lost(allowed, isinf(high), verdicts);
        return;
    }
    high = fmin(high, contract->largest);

    int best = shared_exponent(high);
    unsigned fewest = check_at(best, allowed, verdicts);
    if (!fewest)
        return;
    for (int exponent = best - 1; fewest && exponent >= shared_exponent(low); exponent--) {
        unsigned wrong = check_at(exponent, allowed, verdicts);
        if (wrong < fewest) {
            fewest = wrong;
            best = exponent;
        }
    }
    check_at(best, allowed, verdicts);
}

void group_check(const struct contract *contract, const struct operands *at, const float *results,
                 struct verdict verdicts[BFP_GROUP])
{
    if (contract->format == CRADLE_BFP8_B) {
        check_bfp8(contract, at, results, verdicts);
        return;
    }
    for (int i = 0; i < BFP_GROUP; i++)
        verdicts[i] = contract_check(contract, at[i], results[i]);
}
