#include "host/eval/contract.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "host/eval/precise.h"

#define ROOT_REACH            0.5
#define ROOT_LEAST_DERIVATIVE 0.125
#define FAR_AWAY              0x1p200 /* stands for infinity, where an expression has no value */
#define BEYOND_FLOAT          0x1p600 /* for a derivative that double cannot hold */
#define REFERENCE_TOLERANCE   0x1p-10 /* ULP between double and Arb */

/* The true value at one input. */
struct truth {
    double value;
    double derivative; /* of a backward op */
    double scale;      /* the error is measured in ULP of this */
    double unit;       /* that ULP, with its share of the absolute term */
    bool zero_has_sign;
};

int operands_compare(const struct operands *a, const struct operands *b)
{
    for (int i = CRADLE_MAX_INPUTS - 1; i >= 0; i--)
        if (float_to_bits(a->of[i]) != float_to_bits(b->of[i]))
            return float_to_bits(a->of[i]) < float_to_bits(b->of[i]) ? -1 : 1;
    return 0;
}

static cradle_status parse(struct expression *expression, const char *what, const char *text,
                           const char *const *names, int count)
{
    return !text || expression_parse(expression, text, names, count) == CRADLE_OK
               ? CRADLE_OK
               : fail(CRADLE_ERROR_ARGUMENT, "the %s %s", what, cradle_last_error());
}

cradle_status contract_init(struct contract *contract, const struct declaration *declaration,
                            cradle_dtype format, double bound)
{
    const char *names[VARIABLES] = {[VARIABLE_N] = "n", [VARIABLE_ULP] = "ulp"};

    *contract = (struct contract){.arity = declaration->arity, .format = format, .bound = bound};
    memcpy(names, declaration->operand_names, sizeof declaration->operand_names);
    memcpy(names + VARIABLE_SCALARS, declaration->scalar_names, sizeof declaration->scalar_names);
    memcpy(contract->variables + VARIABLE_SCALARS, declaration->scalars,
           sizeof declaration->scalars);
    contract->variables[VARIABLE_N] = declaration->scalars[0];
    contract->epsilon = format == CRADLE_FP32   ? FLT_EPSILON
                        : format == CRADLE_FP16 ? 0x1p-10
                                                : 0x1p-7;
    contract->least_normal = format == CRADLE_FP16 ? 0x1p-14 : FLT_MIN;
    contract->largest = (2 - contract->epsilon) * 2 / contract->least_normal;
    TRY(parse(&contract->reference, "reference", declaration->reference, names, VARIABLE_ULP));
    const int gradient = contract->arity == 2 && strcmp(names[1], "g") == 0;
    contract->backward = contract->arity == 2 && strcmp(names[gradient], "g") == 0 &&
                         expression_is_multiple_of(&contract->reference, gradient);
    contract->x = contract->backward ? !gradient : contract->arity - 1;
    TRY(parse(&contract->domain, "domain", declaration->domain, names, VARIABLE_ULP));
    return parse(&contract->absolute, "absolute term", declaration->absolute, names, VARIABLES);
}

struct operands contract_operands(const struct contract *contract, float x)
{
    struct operands at = {0};

    for (int i = 0; i < contract->arity; i++)
        at.of[i] = i == contract->x ? x : 1;
    return at;
}

void contract_variables(const struct contract *contract, struct operands at,
                        double variables[VARIABLES])
{
    memcpy(variables, contract->variables, sizeof contract->variables);
    for (int i = 0; i < CRADLE_MAX_INPUTS; i++)
        variables[i] = at.of[i];
}

static double value_at(const struct contract *contract, const struct expression *expression,
                       struct operands at, double ulp)
{
    double variables[VARIABLES];

    contract_variables(contract, at, variables);
    variables[VARIABLE_ULP] = ulp;
    return expression_value(expression, variables);
}

static double excess_at(const struct contract *contract, struct operands at, double anchor)
{
    double variables[VARIABLES];

    contract_variables(contract, at, variables);
    return precise_excess(&contract->reference, variables, anchor);
}

static bool is_outside(const struct contract *contract, struct operands at)
{
    return contract->domain.count && value_at(contract, &contract->domain, at, 0) == 0;
}

/* A term that is NaN or negative adds nothing. */
static double absolute_term(const struct contract *contract, struct operands at, double ulp)
{
    return contract->absolute.count ? fmax(value_at(contract, &contract->absolute, at, ulp), 0) : 0;
}

double contract_value(const struct contract *contract, struct operands at)
{
    return is_outside(contract, at) ? NAN : value_at(contract, &contract->reference, at, 0);
}

double contract_ulp(const struct contract *contract, double value)
{
    union {
        double value;
        uint64_t bits;
    } size = {fabs(value)}, exponent_field = {INFINITY};

    if (!(size.value >= contract->least_normal))
        size.value = contract->least_normal;
    if (size.value > contract->largest)
        size.value = contract->largest;
    size.bits &= exponent_field.bits;
    return size.value * contract->epsilon;
}

static double round_to_format(const struct contract *contract, double value)
{
    double ulp = contract_ulp(contract, value), rounded = nearbyint(value / ulp) * ulp;
    return fabs(rounded) > contract->largest ? copysign(INFINITY, value) : rounded;
}

static bool same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && signbit(a) == signbit(b);
}

/* Of an op of one operand, or of a backward op's derivative. */
static double function_of_x(const struct contract *contract, double x)
{
    double variables[VARIABLES];

    contract_variables(contract, contract_operands(contract, 0), variables);
    variables[contract->x] = x;
    return expression_value(&contract->reference, variables);
}

static bool is_ordinary(double operand)
{
    return isfinite(operand) && operand != 0;
}

static void apply_gradient(const struct contract *contract, float gradient, float x,
                           struct truth *truth)
{
    double value = truth->value;

    if (is_ordinary(x) && (isinf(value) || value == 0))
        value = copysign(value ? BEYOND_FLOAT : 1 / BEYOND_FLOAT, value);
    bool near_root =
        contract->reference.uses[STEP_with_root] && fabs(value) < ROOT_LEAST_DERIVATIVE &&
        function_of_x(contract, x - ROOT_REACH) * function_of_x(contract, x + ROOT_REACH) < 0;
    /* A derivative that has underflowed may have lost its sign. */
    truth->zero_has_sign &= !is_ordinary(x) || fabs(value) >= contract->least_normal;
    truth->derivative = value;
    truth->value = gradient * value;
    truth->scale = gradient * (near_root ? ROOT_LEAST_DERIVATIVE : value);
}

/* A function of one operand has its limit at infinity. Several have no one limit, so IEEE rules. */
static struct truth find_truth(const struct contract *contract, struct operands at)
{
    const bool of_x_alone = contract->arity == 1 || contract->backward;
    const float x = at.of[contract->x];
    struct truth truth = {.value = of_x_alone ? function_of_x(contract, x)
                                              : value_at(contract, &contract->reference, at, 0)};

    for (int i = 0; i < contract->arity; i++)
        truth.zero_has_sign |= !is_ordinary(at.of[i]);
    if (of_x_alone && isnan(truth.value) && isinf(x)) {
        double limit = function_of_x(contract, copysign(FAR_AWAY, x));
        if (limit == function_of_x(contract, copysign(3 * FAR_AWAY, x)))
            truth.value = limit;
        truth.zero_has_sign = false;
    }
    truth.scale = truth.value;
    if (contract->backward)
        apply_gradient(contract, at.of[!contract->x], x, &truth);
    truth.unit = contract_ulp(contract, truth.scale);
    if (contract->bound)
        truth.unit += absolute_term(contract, at, truth.unit) / contract->bound;
    return truth;
}

/* The true value rounded to the format; Arb says on which side of a near tie it lies. */
static double settle_rounding(const struct contract *contract, struct operands at, double value)
{
    double ulp = contract_ulp(contract, value), tie = (floor(value / ulp) + 0.5) * ulp;

    /* The last tie is the threshold of overflow. */
    if (fabs(tie) < contract->largest + ulp &&
        fabs(value - tie) <= fabs(value) * FLT_EPSILON * CONTRACT_MARGIN) {
        double excess = excess_at(contract, at, tie);
        if (!isnan(excess))
            value = tie + (excess ? copysign(ulp / 2, excess) : 0);
    }
    return round_to_format(contract, value);
}

static struct verdict check_exact(const struct contract *contract, struct operands at, float result)
{
    const struct expression *reference = &contract->reference;
    double value = round_to_format(contract, value_at(contract, reference, at, 0));
    struct verdict verdict = {at, result, value, .correctly_rounded = same(value, result)};
    bool is_copy = reference->count == 1 && reference->uses_variable[0];
    bool finite = isfinite(value) && isfinite(result);

    if (is_copy && isnan(value))
        verdict.correctly_rounded = float_to_bits(result) == float_to_bits(at.of[0]);
    if (verdict.correctly_rounded)
        return verdict;
    verdict.error = finite ? (result - value) / contract_ulp(contract, value) : 0;
    if (!finite)
        verdict.finding = FINDING_WRONG_SPECIAL;
    else if (result == value)
        verdict.finding = FINDING_WRONG_ZERO_SIGN;
    else if (fabs(result - value) > absolute_term(contract, at, contract_ulp(contract, value)))
        verdict.finding = FINDING_PAST_BOUND;
    return verdict;
}

/*
 * With one operand, a kernel can know the last input that does not overflow. With several, or with
 * a scalar, true values lie as close to the threshold as they like. Then a backward op, and in fp32
 * one whose bound is above 1 ULP, may fall on either side of it by as much as that bound. Any op
 * may be on the wrong side of it by its absolute term.
 */
static enum finding check_overflow(const struct contract *contract, struct operands at,
                                   double value, float result)
{
    double ulp = contract_ulp(contract, contract->largest), top = contract->largest + ulp;
    double distance = fmin(fabs(value), 2 * top) - fmin(fabsf(result), top);
    bool close = !signbit(value) == !signbit(result) && fabs(distance) < contract->bound * ulp;
    bool several = contract->arity > 1;

    for (int i = VARIABLE_SCALARS; i <= VARIABLE_N; i++)
        several |= contract->reference.uses_variable[i];
    bool may_miss =
        contract->backward || (several && contract->format == CRADLE_FP32 && contract->bound > 1);
    double past = isinf(result) ? top - ulp / 2 - copysign(1, result) * value
                                : fabs(value - result) - ulp / 2;
    if (past < absolute_term(contract, at, ulp))
        return FINDING_EXCUSED;
    return may_miss && close ? FINDING_EXCUSED : FINDING_WRONG_OVERFLOW;
}

static struct verdict check_against(const struct contract *contract, struct operands at,
                                    struct truth truth, float result)
{
    struct verdict verdict = {at, result, truth.value, .finding = FINDING_WRONG_SPECIAL};

    if (!isfinite(truth.value) || isnan(result)) {
        verdict.correctly_rounded = same(truth.value, result);
        if (verdict.correctly_rounded)
            verdict.finding = FINDING_SPECIAL;
        return verdict;
    }
    if (result == 0 && fabs(truth.value) < contract->least_normal) {
        bool exact = truth.value == 0 && truth.zero_has_sign;
        bool right_sign = !signbit(result) == !signbit(truth.value) ||
                          (!exact && (!signbit(result) || contract->backward));
        verdict.correctly_rounded = right_sign && round_to_format(contract, truth.value) == 0;
        verdict.finding = !right_sign ? FINDING_WRONG_ZERO_SIGN
                          : exact     ? FINDING_SPECIAL
                                      : FINDING_EXCUSED;
        return verdict;
    }
    double rounded = settle_rounding(contract, at, truth.value);
    verdict.correctly_rounded = rounded == result;
    if (isinf(rounded) || isinf(result)) {
        verdict.finding =
            rounded == result ? FINDING_SPECIAL : check_overflow(contract, at, truth.value, result);
        return verdict;
    }
    verdict.error = (result - truth.value) / truth.unit;
    bool zero_is_exact = truth.scale == 0 && truth.unit == contract_ulp(contract, 0);
    bool close = fabs(verdict.error) < contract->bound && !zero_is_exact;
    verdict.finding =
        verdict.correctly_rounded || close ? FINDING_WITHIN_BOUND : FINDING_PAST_BOUND;
    return verdict;
}

/* The derivative, or the infinity or zero that it may become when it is computed alone. */
static double saturated(const struct contract *contract, double derivative)
{
    double slack = contract->bound * contract->epsilon;

    if (fabs(derivative) > contract->largest * (1 - slack))
        return copysign(INFINITY, derivative);
    return fabs(derivative) < contract->least_normal * (1 + slack) ? 0 : derivative;
}

bool contract_derivative(const struct contract *contract, float x, struct derivative *derivative)
{
    struct truth truth = find_truth(contract, contract_operands(contract, x));

    *derivative = (struct derivative){truth.derivative, truth.scale};
    return isfinite(truth.derivative) && truth.derivative != 0 &&
           saturated(contract, truth.derivative) == truth.derivative;
}

static bool derivative_excuses(const struct contract *contract, struct operands at,
                               struct truth truth, float result)
{
    double derivative = saturated(contract, truth.derivative),
           product = at.of[!contract->x] * derivative;

    return contract->backward && derivative != truth.derivative &&
           (product == result || same(product, result));
}

/* Whether the result is right once some subnormal operands count as zero. */
static bool flushing_excuses(const struct contract *contract, struct operands at, float result)
{
    unsigned subnormal = 0;

    for (int i = 0; i < contract->arity && !contract->keeps_subnormals; i++)
        subnormal |= (at.of[i] != 0 && fabsf(at.of[i]) < contract->least_normal) << i;
    for (unsigned flushed = subnormal; flushed; flushed = (flushed - 1) & subnormal) {
        struct operands other = at;
        for (int i = 0; i < contract->arity; i++)
            if (flushed >> i & 1)
                other.of[i] = copysignf(0, at.of[i]);
        struct truth truth = find_truth(contract, other);
        enum finding finding = check_against(contract, other, truth, result).finding;
        if (!finding_is_wrong(finding) || finding == FINDING_WRONG_ZERO_SIGN ||
            derivative_excuses(contract, other, truth, result))
            return true;
    }
    return false;
}

struct verdict contract_check(const struct contract *contract, struct operands at, float result)
{
    if (is_outside(contract, at))
        return (struct verdict){at, result, NAN, .finding = FINDING_OUTSIDE};
    if (contract->bound == 0)
        return check_exact(contract, at, result);

    struct truth truth = find_truth(contract, at);
    struct verdict verdict = check_against(contract, at, truth, result);
    if (finding_is_wrong(verdict.finding) &&
        (derivative_excuses(contract, at, truth, result) || flushing_excuses(contract, at, result)))
        verdict.finding = FINDING_EXCUSED;
    return verdict;
}

static bool count_as_they_are(const struct contract *contract, struct operands at)
{
    for (int i = 0; i < contract->arity; i++)
        if (!is_ordinary(at.of[i]) || (!isnormal(at.of[i]) && !contract->keeps_subnormals))
            return false;
    return true;
}

bool contract_refine(const struct contract *contract, struct verdict *verdict)
{
    struct operands at = verdict->at;

    if (contract->bound == 0 || contract->format == CRADLE_BFP8_B || verdict->error == 0 ||
        !count_as_they_are(contract, at))
        return true;
    double excess = excess_at(contract, at, verdict->result);
    if (isnan(excess))
        return true;
    double error = -excess / find_truth(contract, at).unit;
    bool agrees = fabs(error - verdict->error) < REFERENCE_TOLERANCE * fmax(1, fabs(error));
    verdict->reference = verdict->result + excess;
    verdict->error = error;
    return agrees;
}

struct allowance contract_allowance(const struct contract *contract, struct operands at)
{
    struct truth truth = find_truth(contract, at);
    double size = fabs(truth.value), rounded = round_to_format(contract, size);
    double room =
        contract->bound ? contract->bound * truth.unit : absolute_term(contract, at, truth.unit);
    struct allowance allowance = {truth.value, fmin(size - room, rounded),
                                  fmax(size + room, rounded), is_outside(contract, at)};
    double derivative = contract->backward ? saturated(contract, truth.derivative) : 1;

    if (size < contract->least_normal || derivative == 0)
        allowance.low = fmin(allowance.low, 0);
    if (isinf(derivative) || !(allowance.high <= contract->largest))
        allowance.high = INFINITY;
    return allowance;
}

const char *finding_name(enum finding finding)
{
    static const char *const NAMES[FINDINGS] = {
        "within_bound",  "special",        "excused",         "outside_domain",  "past_bound",
        "wrong_special", "wrong_overflow", "wrong_zero_sign", "depends_on_tile", "reversal",
    };
    return NAMES[finding];
}
