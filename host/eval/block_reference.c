/*
 * Cheap references for a block. Its floats are evenly spaced and span a thousandth of their size,
 * so that a few evaluations nearly always determine all of them.
 */
#include <math.h>

#include "host/base/vectorize.h"
#include "host/eval/block.h"

enum { DEGREE = 6, PROBES = 2 * DEGREE + 1, ANGLE_STEPS = 128 };

#define TOLERANCE      0x1p-44 /* relative: a quarter of CONTRACT_MARGIN at most */
#define CANCELLED_SINE 0x1p-7  /* under this, the angle sum's absolute error is past TOLERANCE */

LANEWISE double horner(const double *coefficients, double t)
{
    double sum = coefficients[DEGREE];

    for (int i = DEGREE - 1; i >= 0; i--)
        sum = sum * t + coefficients[i];
    return sum;
}

/* The polynomial through every other probe: Newton's differences, multiplied out. */
static void fit(const double *t, const double *values, double *coefficients)
{
    for (int i = 0; i <= DEGREE; i++)
        coefficients[i] = values[2 * i];
    for (int order = 1; order <= DEGREE; order++)
        for (int i = DEGREE; i >= order; i--)
            coefficients[i] =
                (coefficients[i] - coefficients[i - 1]) / (t[2 * i] - t[2 * (i - order)]);
    for (int node = DEGREE - 1; node >= 0; node--)
        for (int i = node; i < DEGREE; i++)
            coefficients[i] -= t[2 * node] * coefficients[i + 1];
}

/*
 * Interpolates at Chebyshev points, and checks halfway between them, where the error of such a
 * polynomial peaks. Probes lie on floats, so that none is rounded, and no jump or corner between.
 */
LANEWISE bool interpolate(const struct contract *contract, double x0, double spacing,
                          double *values)
{
    static const int PLACES[PROBES] = {0,    139,  549,  1199, 2048, 3035, 4095,
                                       5156, 6143, 6992, 7642, 8052, 8191};
    const double middle = BLOCK_VALUES / 2.0;
    double t[PROBES], probes[PROBES], coefficients[DEGREE + 1], least = INFINITY;
    double variables[VARIABLES];
    uint64_t pieces[PROBES] = {0};
    bool constant = true, one_sign = true;

    contract_variables(contract, contract_operands(contract, 0), variables);
    for (int i = 0; i < PROBES; i++) {
        t[i] = PLACES[i] - middle;
        variables[contract->x] = x0 + PLACES[i] * spacing;
        probes[i] = expression_value_and_piece(&contract->reference, variables, &pieces[i]);
        if (pieces[i] != pieces[0])
            return false;
        constant &= probes[i] == probes[0] || (isnan(probes[i]) && isnan(probes[0]));
        one_sign &= signbit(probes[i]) == signbit(probes[0]);
        least = fmin(least, fabs(probes[i]));
    }
    if (constant) {
        FOR_LANES (i, BLOCK_VALUES)
            values[i] = probes[0];
        return true;
    }
    fit(t, probes, coefficients);
    for (int i = 0; i < PROBES; i++)
        if (!one_sign || !(fabs(horner(coefficients, t[i]) - probes[i]) <= TOLERANCE * least))
            return false;
    for (int i = 0; i < BLOCK_VALUES; i++)
        values[i] = horner(coefficients, i - middle);
    return true;
}

/* Far out, a sine has no smooth stretch as long as a block, and its reduction is slow; sin(a + b)
 * needs few of them. */
LANEWISE void sum_angles(enum step_kind function, double x0, double spacing, double *values)
{
    double sines[ANGLE_STEPS], cosines[ANGLE_STEPS];

    for (int i = 0; i < ANGLE_STEPS; i++)
        sincos(i * spacing, &sines[i], &cosines[i]);
    for (int first = 0; first < BLOCK_VALUES; first += ANGLE_STEPS) {
        double sin_a, cos_a;
        sincos(x0 + first * spacing, &sin_a, &cos_a);
        FOR_LANES (i, ANGLE_STEPS) {
            const double sine = sin_a * cosines[i] + cos_a * sines[i];
            const double cosine = cos_a * cosines[i] - sin_a * sines[i];
            const double above = function == STEP_cos ? cosine : sine;
            const double below = function == STEP_tan ? cosine : 1;
            const bool cancelled = (fabs(above) < CANCELLED_SINE) | (fabs(below) < CANCELLED_SINE);
            values[first + i] = cancelled ? 0 : above / below;
        }
    }
    for (int i = 0; i < BLOCK_VALUES; i++)
        if (values[i] == 0)
            values[i] = (function == STEP_cos   ? cos
                         : function == STEP_tan ? tan
                                                : sin)(x0 + i * spacing);
}

VECTORIZED void block_references(const struct contract *contract, uint32_t start, double *values)
{
    const struct expression *reference = &contract->reference;
    const double x0 = float_from_bits(start), spacing = float_from_bits(start + 1) - x0;
    const enum step_kind last = reference->steps[reference->count - 1].kind;
    const bool is_periodic = reference->count == 2 && reference->uses_variable[contract->x] &&
                             (last == STEP_sin || last == STEP_cos || last == STEP_tan);

    if (isfinite(x0) && contract->bound && interpolate(contract, x0, spacing, values))
        return;
    if (isfinite(x0) && is_periodic)
        sum_angles(last, x0, spacing, values);
    else
        block_evaluate(contract, start, values);
}
