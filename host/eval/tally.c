#include "host/eval/tally.h"

#include <math.h>

static bool precedes(const struct verdict *a, const struct verdict *b)
{
    if (fabs(a->error) != fabs(b->error))
        return fabs(a->error) > fabs(b->error);
    return operands_compare(&a->at, &b->at) < 0;
}

static void keep(struct examples *examples, const struct verdict *verdict)
{
    unsigned place = examples->count;

    while (place && precedes(verdict, &examples->verdicts[place - 1]))
        place--;
    if (place == TALLY_EXAMPLES ||
        (place && operands_compare(&examples->verdicts[place - 1].at, &verdict->at) == 0))
        return;
    examples->count += examples->count < TALLY_EXAMPLES;
    for (unsigned i = examples->count - 1; i > place; i--)
        examples->verdicts[i] = examples->verdicts[i - 1];
    examples->verdicts[place] = *verdict;
}

static void keep_all(struct examples *examples, const struct examples *others)
{
    for (unsigned i = 0; i < others->count; i++)
        keep(examples, &others->verdicts[i]);
}

void tally_add(struct tally *tally, const struct verdict *verdict)
{
    tally->counts[verdict->finding]++;
    if (finding_is_wrong(verdict->finding))
        keep(&tally->wrong[verdict->finding], verdict);
    if (!finding_is_measured(verdict->finding))
        return;
    tally->correctly_rounded += verdict->correctly_rounded;
    tally->error_sum += fabs(verdict->error);
    if (verdict->error != 0)
        keep(&tally->worst, verdict);
}

void tally_merge_extremes(struct tally *tally, const struct tally *other)
{
    for (int finding = FINDING_PAST_BOUND; finding < FINDINGS; finding++) {
        tally->counts[finding] += other->counts[finding];
        keep_all(&tally->wrong[finding], &other->wrong[finding]);
    }
    keep_all(&tally->worst, &other->worst);
}

void tally_merge(struct tally *tally, const struct tally *other)
{
    tally_merge_extremes(tally, other);
    for (int finding = 0; finding < FINDING_PAST_BOUND; finding++)
        tally->counts[finding] += other->counts[finding];
    tally->correctly_rounded += other->correctly_rounded;
    tally->error_sum += other->error_sum;
    tally->digest += other->digest;
}

cradle_status tally_refine(struct tally *tally, const struct contract *contract)
{
    struct examples worst = tally->worst;

    for (unsigned i = 0; i < worst.count; i++)
        if (!contract_refine(contract, &worst.verdicts[i]))
            return fail(CRADLE_ERROR_ARGUMENT,
                        "at %.9g the reference differs between double and Arb: write it so "
                        "that nothing cancels or overflows",
                        worst.verdicts[i].at.of[contract->x]);
    tally->worst.count = 0;
    keep_all(&tally->worst, &worst);
    return CRADLE_OK;
}

double tally_threshold(const struct tally *tally)
{
    const struct examples *worst = &tally->worst;
    return worst->count < TALLY_EXAMPLES ? 0 : fabs(worst->verdicts[TALLY_EXAMPLES - 1].error);
}

uint64_t tally_measured(const struct tally *tally)
{
    return tally->counts[FINDING_WITHIN_BOUND] + tally->counts[FINDING_PAST_BOUND];
}

uint64_t tally_wrong(const struct tally *tally)
{
    uint64_t wrong = 0;

    for (int finding = 0; finding < FINDINGS; finding++)
        wrong += finding_is_wrong(finding) ? tally->counts[finding] : 0;
    return wrong;
}

double tally_max_error(const struct tally *tally)
{
    return tally->worst.count ? fabs(tally->worst.verdicts[0].error) : 0;
}
