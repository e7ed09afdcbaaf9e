#include "host/eval/block.h"

#include <float.h>
#include <math.h>

#include "host/base/float_bits.h"
#include "host/base/vectorize.h"

enum { PIECE = 256 };

/* How far the reference may move, relatively, without changing how it rounds. */
#define DOUBT (FLT_EPSILON * CONTRACT_MARGIN)

/* A lane adds to one of these fields of a word, so that one sum counts them all. */
enum {
    FIELD_BITS = 10,
    MEASURED = 1,
    CORRECT = 1 << FIELD_BITS,
    SPECIAL = 1 << 2 * FIELD_BITS,
    FIELD_MASK = (1 << FIELD_BITS) - 1,
    UNDERFLOWED = 1 << 3 * FIELD_BITS, /* counted as the rest */
    UNDECIDED = 0,
};

union double_bits {
    double value;
    uint64_t bits;
};

LANEWISE uint64_t double_to_bits(double value)
{
    return (union double_bits){.value = value}.bits;
}

LANEWISE uint32_t magnitude(float value)
{
    return float_to_bits(value) & ~FLOAT_SIGN;
}

LANEWISE uint32_t is_nan(float value)
{
    return lane_mask((int32_t)magnitude(value) > FLOAT_INFINITY);
}

LANEWISE void classify_exact(const double *references, const float *results, uint32_t *classes)
{
    FOR_LANES (i, PIECE) {
        float rounded = (float)references[i];
        uint32_t equal = lane_mask(float_to_bits(rounded) == float_to_bits(results[i]));
        classes[i] = (equal | (is_nan(rounded) & is_nan(results[i]))) & (MEASURED | CORRECT);
    }
}

/* The distance in ULP of `reference`, if that is a normal float's size. */
LANEWISE float ulp_error(double reference, float result)
{
    const uint64_t exponent_mask = double_to_bits(INFINITY);
    uint64_t per_ulp = double_to_bits(1) + double_to_bits(1 / FLT_EPSILON) -
                       (double_to_bits(reference) & exponent_mask);
    return fabsf((float)((result - reference) * (union double_bits){.bits = per_ulp}.value));
}

/* `shares` scale the errors, or are NULL. */
LANEWISE void classify(const double *references, const float *results, const float *shares,
                       float limit, bool any_zero, uint32_t *classes, float *errors)
{
    FOR_LANES (i, PIECE) {
        float result = results[i],
              error = ulp_error(references[i], result) * (shares ? shares[i] : 1);
        float inner = (float)(references[i] * (1 - DOUBT));
        float outer = (float)(references[i] * (1 + DOUBT));
        uint32_t bits = float_to_bits(result), size = magnitude(inner);

        uint32_t settled = lane_mask(float_to_bits(inner) == float_to_bits(outer));
        uint32_t equal = lane_mask(bits == float_to_bits(inner));
        uint32_t infinite = lane_mask(size == FLOAT_INFINITY);
        uint32_t measured = settled & lane_mask(error <= limit) & ~infinite &
                            lane_mask((int32_t)size > FLOAT_HIDDEN_BIT);
        uint32_t special = (equal & infinite) | (is_nan(inner) & is_nan(result));
        uint32_t zero_sign = (float_to_bits(inner) | lane_mask(any_zero)) & FLOAT_SIGN;
        uint32_t zero = lane_mask(bits == 0) | lane_mask(bits == zero_sign);
        uint32_t underflowed = zero & lane_mask((int32_t)size < FLOAT_HIDDEN_BIT);

        errors[i] = float_from_bits(float_to_bits(error) & measured);
        classes[i] = (measured & (MEASURED | (equal & CORRECT))) | (special & SPECIAL) |
                     (underflowed & UNDERFLOWED);
    }
}

static void check_one(const struct contract *contract, uint32_t x, float result,
                      struct tally *tally)
{
    struct verdict verdict =
        contract_check(contract, contract_operands(contract, float_from_bits(x)), result);
    tally_add(tally, &verdict);
}

/* An expression at `count` floats from the pattern `start` on. `ulps` may be NULL. */
LANEWISE void evaluate(const struct contract *contract, const struct expression *expression,
                       uint32_t start, const double *ulps, double *values, uint32_t count)
{
    const double *columns[VARIABLES] = {[VARIABLE_ULP] = ulps};
    double variables[VARIABLES];

    contract_variables(contract, contract_operands(contract, 0), variables);
    for (uint32_t i = 0; i < count; i++)
        values[i] = float_from_bits(start + i);
    columns[contract->x] = values;
    expression_values(expression, variables, columns, values, count);
}

VECTORIZED void block_evaluate(const struct contract *contract, uint32_t start, double *values)
{
    evaluate(contract, &contract->reference, start, NULL, values, BLOCK_VALUES);
}

/* What an ULP is of the unit of each error, which the absolute term adds to. */
LANEWISE void find_shares(const struct contract *contract, uint32_t start, const double *references,
                          float *shares)
{
    double ulps[PIECE], terms[PIECE];

    FOR_LANES (i, PIECE)
        ulps[i] =
            (union double_bits){.bits = double_to_bits(references[i]) & double_to_bits(INFINITY)}
                .value *
            FLT_EPSILON;
    evaluate(contract, &contract->absolute, start, ulps, terms, PIECE);
    FOR_LANES (i, PIECE)
        shares[i] = terms[i] > 0 ? (float)(ulps[i] / (ulps[i] + terms[i] / contract->bound)) : 1;
}

LANEWISE unsigned count_outside(const struct contract *contract, uint32_t start)
{
    double inside[PIECE];
    unsigned outside = 0;

    evaluate(contract, &contract->domain, start, NULL, inside, PIECE);
    FOR_LANES (i, PIECE)
        outside += inside[i] == 0;
    return outside;
}

LANEWISE void check_piece(const struct contract *contract, uint32_t start, const double *references,
                          const float *results, struct tally *tally)
{
    const float limit =
        fmin(tally_threshold(tally) + CONTRACT_MARGIN, contract->bound - CONTRACT_MARGIN);
    uint32_t classes[PIECE], sum = 0, undecided = 0;
    float errors[PIECE], shares[PIECE];
    const unsigned outside = contract->domain.count ? count_outside(contract, start) : 0;

    if (outside == PIECE) {
        tally->counts[FINDING_OUTSIDE] += PIECE;
        return;
    }
    if (outside) {
        FOR_LANES (i, PIECE)
            classes[i] = UNDECIDED;
    } else if (contract->bound == 0) {
        classify_exact(references, results, classes);
    } else {
        if (contract->absolute.count) {
            find_shares(contract, start, references, shares);
            classify(references, results, shares, limit, contract->backward, classes, errors);
        } else {
            classify(references, results, NULL, limit, contract->backward, classes, errors);
        }
        for (size_t half = PIECE / 2; half; half /= 2)
            FOR_LANES (i, half)
                errors[i] += errors[i + half];
        tally->error_sum += errors[0];
    }
    FOR_LANES (i, PIECE) {
        sum += classes[i];
        undecided += classes[i] == UNDECIDED;
    }
    uint32_t measured = sum & FIELD_MASK, special = sum / SPECIAL & FIELD_MASK;
    tally->counts[FINDING_WITHIN_BOUND] += measured;
    tally->counts[FINDING_SPECIAL] += special;
    tally->counts[FINDING_EXCUSED] += PIECE - measured - special - undecided;
    tally->correctly_rounded += sum / CORRECT & FIELD_MASK;
    for (uint32_t i = 0; undecided && i < PIECE; i++)
        if (classes[i] == UNDECIDED)
            check_one(contract, start + i, results[i], tally);
}

VECTORIZED void block_check(const struct contract *contract, uint32_t start,
                            const double *references, const float *results, struct tally *tally)
{
    const uint32_t size = start & ~FLOAT_SIGN;

    /* Zeros and infinities have rules of their own, and a copy must keep the bits of a NaN. */
    if (size == 0 || size == FLOAT_INFINITY ||
        (size > FLOAT_INFINITY && contract->reference.count == 1)) {
        for (uint32_t i = 0; i < BLOCK_VALUES; i++)
            check_one(contract, start + i, results[i], tally);
        return;
    }
    for (uint32_t i = 0; i < BLOCK_VALUES; i += PIECE)
        check_piece(contract, start + i, references + i, results + i, tally);
}
