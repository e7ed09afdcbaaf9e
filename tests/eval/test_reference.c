/* The references in double, against MPFR and against Arb. */
#include <math.h>
#include <mpfr.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include "host/base/float_bits.h"
#include "host/eval/block.h"
#include "host/eval/grid.h"
#include "host/eval/precise.h"

#undef fail
#include <cmocka.h>

enum { SAMPLES = 600, MPFR_BITS = 160 };

#define DOUBLE_TOLERANCE 0x1p-44
#define SWEEP_TOLERANCE  (0x1p-24 * CONTRACT_MARGIN)

static const struct {
    const char *text;
    int (*mpfr)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
} REFERENCES[] = {
    {"exp(x)", mpfr_exp},
    {"expm1(x)", mpfr_expm1},
    {"log(x)", mpfr_log},
    {"log2(x)", mpfr_log2},
    {"log1p(x)", mpfr_log1p},
    {"sinh(x)", mpfr_sinh},
    {"cosh(x)", mpfr_cosh},
    {"tanh(x)", mpfr_tanh},
    {"erf(x)", mpfr_erf},
    {"erfc(x)", mpfr_erfc},
    {"sin(x)", mpfr_sin},
    {"cos(x)", mpfr_cos},
    {"atan(x)", mpfr_atan},
    {"asin(x)", mpfr_asin},
    {"acos(x)", mpfr_acos},
    {"cbrt(x)", mpfr_cbrt},
    {"sqrt(x)", mpfr_sqrt},
    {"1 / sqrt(x)", mpfr_rec_sqrt},
    {"abs(x)", mpfr_abs},
    {"floor(x)", mpfr_rint_floor},
    {"ceil(x)", mpfr_rint_ceil},
    {"trunc(x)", mpfr_rint_trunc},
    {"round(x)", mpfr_rint_roundeven},
    {"x - trunc(x)", mpfr_frac},
    {"exp2(x)", mpfr_exp2},
    {"log10(x)", mpfr_log10},
    {"tan(x)", mpfr_tan},
    {"asinh(x)", mpfr_asinh},
    {"acosh(x)", mpfr_acosh},
    {"atanh(x)", mpfr_atanh},
    {"erfinv(x)", NULL},
    {"erfinv(1 - exp2(-min(round(abs(x)), 24)))", NULL},
    {"i0e(x)", NULL},
    {"i1e(x)", NULL},
    {"pow(abs(y), x)", NULL},
    {"pow(y, round(x))", NULL},
    {"hypot(y, x)", NULL},
    {"fmod(y, x)", NULL},
    {"remainder(y, x)", NULL},
    {"copysign(y, x) * sign(y)", NULL},
    {"x < y || x >= 4 && y != 0 ? x : x == y ? 1 : (x > 1) + (x <= 0) + y", NULL},
    {"i0(x)", NULL},
    {"i1(x)", NULL},
    {"atan2(y, x)", NULL},
    {"min(x, y) - max(x, 2 * y) * pi", NULL},
    {"x * sigmoid(x)", NULL},
    {"x * erfc(-x / sqrt(2)) / 2", NULL},
};
enum { REFERENCE_COUNT = sizeof REFERENCES / sizeof *REFERENCES };

/* Half are any finite float, and half lie from 2^-8 to 2^8. */
static float sample(uint64_t index)
{
    uint64_t random = grid_hash(index);
    uint32_t exponent = random >> 32;
    exponent = index % 2 ? exponent % FLOAT_MAX_EXPONENT : FLOAT_BIAS - 8 + exponent % 16;
    return float_from_bits(float_with_exponent(random, exponent));
}

static struct contract parsed(const char *text)
{
    struct contract contract;
    const struct declaration declaration = {2, {"y", "x"}, .reference = text};
    assert_int_equal(contract_init(&contract, &declaration, CRADLE_FP32, 1), CRADLE_OK);
    return contract;
}

static bool matters(double value)
{
    return fabs(value) > 0x1p-200 && fabs(value) < 0x1p200;
}

static void double_arb_and_mpfr_agree(void **state)
{
    mpfr_t exact;

    (void)state;
    mpfr_init2(exact, MPFR_BITS);
    for (int r = 0; r < REFERENCE_COUNT; r++) {
        const struct contract contract = parsed(REFERENCES[r].text);
        int compared = 0;
        for (int i = 0; i < SAMPLES; i++) {
            const float x = sample(i);
            const double variables[VARIABLES] = {sample(i + SAMPLES), x};
            double value = expression_value(&contract.reference, variables);
            if (!matters(value))
                continue;
            double excess = precise_excess(&contract.reference, variables, value);
            if (!(fabs(excess) <= DOUBLE_TOLERANCE * fabs(value)))
                fail_msg("%s at %a: Arb is %a from %a", REFERENCES[r].text, x, excess, value);
            compared++;
            if (!REFERENCES[r].mpfr)
                continue;
            mpfr_set_flt(exact, x, MPFR_RNDN);
            REFERENCES[r].mpfr(exact, exact, MPFR_RNDN);
            mpfr_sub_d(exact, exact, value, MPFR_RNDN);
            if (!(fabs(mpfr_get_d(exact, MPFR_RNDN) - excess) <= 0x1p-90 * fabs(value)))
                fail_msg("%s at %a: MPFR and Arb differ", REFERENCES[r].text, x);
        }
        assert_true(compared > SAMPLES / 8);
    }
    mpfr_clear(exact);
}

/* Every other block starts at a power of two, where roots and the ends of domains lie. */
static void blocks_agree_with_single_values(void **state)
{
    static double values[BLOCK_VALUES];

    (void)state;
    for (int r = 0; r < REFERENCE_COUNT; r++) {
        const struct contract contract = parsed(REFERENCES[r].text);
        for (int i = 0; i < SAMPLES / 2; i++) {
            uint32_t start =
                float_to_bits(sample(i)) & (i % 4 < 2 ? -BLOCK_VALUES : ~FLOAT_MANTISSA);
            start -= i % 8 == 2 ? BLOCK_VALUES : 0;
            block_references(&contract, start, values);
            for (uint32_t k = i % 37; k < BLOCK_VALUES; k += 37) {
                double value = contract_value(
                    &contract, contract_operands(&contract, float_from_bits(start + k)));
                if (!(isnan(value) && isnan(values[k])) && values[k] != value &&
                    !(fabs(values[k] - value) <= SWEEP_TOLERANCE * fabs(value) + 0x1p-1000))
                    fail_msg("%s at %08x: %a, not %a", REFERENCES[r].text, start + k, values[k],
                             value);
            }
        }
    }
}

static void operators_bind_as_in_c(void **state)
{
    const double y = 5, x = 8;
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1 - 2 - x * -3 / 4 + (y + 1) * 2", 1 - 2 - x * -3 / 4 + (y + 1) * 2},
        {"y + 4 > x == 1 || 0 && 0", 1},
        {"y > x ? 1 : x > 9 ? 2 : 3", 3},
        {"y <= 5 ? -inf : nan", -INFINITY},
    };

    (void)state;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct contract contract = parsed(cases[i].text);
        assert_true(contract_value(&contract, (struct operands){{y, x}}) == cases[i].value);
    }
}

static void a_variable_may_have_a_functions_name(void **state)
{
    struct expression expression;

    (void)state;
    assert_int_equal(expression_parse(&expression, "min(max, 7)", (const char *[]){"max"}, 1),
                     CRADLE_OK);
    assert_true(expression_value(&expression, (double[]){3}) == 3);
}

static void mistakes_are_named(void **state)
{
    static const char *const CASES[][2] = {
        {"", "lacks a value"},
        {"expp(x)", "unknown function, expp"},
        {"2 * z", "name, z; it may use x"},
        {"x^2", "pow(a, b)"},
        {"exp x", "lacks a '('"},
        {"atan2(x)", "lacks a ','"},
        {"exp(x, x)", "lacks a ')'"},
        {"x x", "lacks an operator"},
        {"x + .", "lacks a value"},
        {"x ? 1", "lacks a ':'"},
    };
    struct expression expression;
    char nested[4 * EXPRESSION_STEPS] = {0};

    (void)state;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++) {
        assert_int_equal(expression_parse(&expression, CASES[i][0], (const char *[]){"x"}, 1),
                         CRADLE_ERROR_ARGUMENT);
        assert_non_null(strstr(cradle_last_error(), CASES[i][1]));
    }
    memset(nested, '(', sizeof nested - 1);
    assert_int_equal(expression_parse(&expression, nested, NULL, 0), CRADLE_ERROR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(double_arb_and_mpfr_agree),
        cmocka_unit_test(blocks_agree_with_single_values),
        cmocka_unit_test(operators_bind_as_in_c),
        cmocka_unit_test(a_variable_may_have_a_functions_name),
        cmocka_unit_test(mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
