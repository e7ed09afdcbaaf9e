/* Expressions in double: the C library's functions, and those that it lacks. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "host/base/expression/expression.h"
#include "host/base/vectorize.h"

enum { CHUNK = 128, BESSEL_SERIES_LIMIT = 20, NEWTON_STEPS = 64 };

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

/*
 * The power series, and then the asymptotic one, whose least term is under 2^-56 by there. If
 * `scaled`, times exp(-|x|).
 */
static double bessel_i(int order, double x, bool scaled)
{
    double size = fabs(x), term = 1, sum = 1;

    if (size < BESSEL_SERIES_LIMIT) {
        for (int k = 1; term > sum * DBL_EPSILON / 8; k++)
            sum += term *= x * x / (4.0 * k * (k + order));
        return (order ? sum * x / 2 : sum) * (scaled ? exp(-size) : 1);
    }
    if (isfinite(size)) {
        for (int k = 1; fabs(term) > DBL_EPSILON / 8; k++)
            sum += term *= ((2 * k - 1) * (2 * k - 1) - 4.0 * order * order) / (8 * k * size);
        size = sum / sqrt(2 * M_PI * size) * (scaled ? 1 : exp(size));
    } else if (scaled) {
        size = 1 / size;
    }
    return order ? copysign(size, x) : size;
}

/*
 * Newton's method. erf is concave and log(erfc) too, so steps from 0 on the first, and from above
 * on the second, approach the root from one side.
 */
static double inverse_erf(double x)
{
    const double size = fabs(x), slope_at_0 = M_2_SQRTPI;

    if (!(size < 1))
        return size == 1 ? x * INFINITY : NAN;
    double y = size < 0.5 ? 0 : sqrt(-log(1 - size)), step = INFINITY;
    for (int i = 0; i < NEWTON_STEPS && fabs(step) > y * 0x1p-30; i++) {
        const double slope = slope_at_0 * exp(-y * y);
        step = (size < 0.5 ? size - erf(y) : log(erfc(y) / (1 - size)) * erfc(y)) / slope;
        y += step;
    }
    return copysign(y, x);
}

LANEWISE double order(double a, double b)
{
    return (a > b) - (a < b);
}

/* torch's remainder, which has the divisor's sign. */
static double floored_remainder(double a, double b)
{
    double rest = fmod(a, b);
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/*
 * As torch rounds a float32. Overflow gives the input, and a multiple of 0 is zero even if the
 * power of ten is infinite.
 */
LANEWISE double round_decimals(double value, double decimals)
{
    const float x = (float)value, power = decimals ? (float)pow(10, fabs(decimals)) : 1;
    float whole = nearbyintf(decimals < 0 ? x / power : x * power);
    float rounded = whole == 0 ? whole : decimals < 0 ? whole * power : whole / power;
    return fabsf(rounded) <= FLT_MAX ? rounded : x;
}

static uint64_t mix(uint64_t piece, double side)
{
    uint64_t bits;
    memcpy(&bits, &side, sizeof bits);
    return (piece ^ bits ^ bits >> 32) * 0x9e3779b97f4a7c15 + 1;
}

// NOLINTBEGIN(clang-analyzer-core.*): the parser sees to the stack's depth.
#define OPERANDS(stack, operands)                                                                  \
    const double a = stack(0), b = stack((operands) / 2), c = stack((operands)-1);                 \
    (void)b, (void)c

double expression_value_and_piece(const struct expression *expression, const double *variables,
                                  uint64_t *piece)
{
    double stack[EXPRESSION_DEPTH + 1], *top = stack;

    for (unsigned s = 0; s < expression->count; s++) {
        const struct step *step = &expression->steps[s];
        switch (step->kind) {
#define VALUE(n) top[n]
#define FUNCTION(name, operands, side, plain, precise)                                             \
    case STEP_##name: {                                                                            \
        top -= (operands)-1;                                                                       \
        OPERANDS(VALUE, operands);                                                                 \
        if (piece)                                                                                 \
            *piece = mix(*piece, (side));                                                          \
        *top = (plain);                                                                            \
        break;                                                                                     \
    }
#include "host/base/expression/functions.def"
#undef FUNCTION
        default:
            *++top = step->kind == STEP_VARIABLE ? variables[step->variable] : step->number;
        }
    }
    return *top;
}

double expression_value(const struct expression *expression, const double *variables)
{
    return expression_value_and_piece(expression, variables, NULL);
}

/* Static, since GCC exports a function that has clones whatever its visibility. */
VECTORIZED static void evaluate_lanes(const struct expression *expression, const double *variables,
                                      const double *const *columns, double *values, size_t count)
{
    for (size_t start = 0; start < count; start += CHUNK) {
        const size_t lanes = count - start < CHUNK ? count - start : CHUNK;
        double stack[EXPRESSION_DEPTH + 1][CHUNK], (*top)[CHUNK] = stack;
        for (unsigned s = 0; s < expression->count; s++) {
            const struct step *step = &expression->steps[s];
            const bool is_variable = step->kind == STEP_VARIABLE;
            switch (step->kind) {
#define LANE(n) top[n][i]
#define FUNCTION(name, operands, side, plain, precise)                                             \
    case STEP_##name:                                                                              \
        top -= (operands)-1;                                                                       \
        FOR_LANES (i, lanes) {                                                                     \
            OPERANDS(LANE, operands);                                                              \
            top[0][i] = (plain);                                                                   \
        }                                                                                          \
        break;
#include "host/base/expression/functions.def"
#undef FUNCTION
            default:
                top++;
                if (is_variable && columns[step->variable]) {
                    memcpy(top, columns[step->variable] + start, lanes * sizeof(double));
                    break;
                }
                const double constant = is_variable ? variables[step->variable] : step->number;
                FOR_LANES (i, lanes)
                    top[0][i] = constant;
            }
        }
        memcpy(values + start, top, lanes * sizeof(double));
    }
}
// NOLINTEND(clang-analyzer-core.*)

void expression_values(const struct expression *expression, const double *variables,
                       const double *const *columns, double *values, size_t count)
{
    evaluate_lanes(expression, variables, columns, values, count);
}
