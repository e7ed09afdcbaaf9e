/* Each line of the contract passes what it should, and fails what it should. */
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "host/base/float_bits.h"
#include "host/base/format.h"
#include "host/eval/block.h"
#include "host/eval/grid.h"
#include "host/eval/group.h"

#undef fail
#include <cmocka.h>

#define SILU_BW "g * with_root(sigmoid(x) * (1 + x * sigmoid(-x)))"
#define ROUND   "round_decimals(x, n); abs(n) > 10 ? ulp : 0"

/* A reference may be followed by an absolute term and a domain, each after a semicolon. */
static const struct row {
    const char *reference;
    cradle_dtype format;
    double bound, scalar;
    float first, x, result;
    enum finding finding;
} ROWS[] = {
    {ROUND, CRADLE_FP32, 0, 0, 0, 94.5f, 94, FINDING_WITHIN_BOUND},
    {ROUND, CRADLE_FP32, 0, 0, 0, 94.5f, 95, FINDING_PAST_BOUND},
    {ROUND, CRADLE_FP32, 0, 0, 0, -0.5f, 0, FINDING_WRONG_ZERO_SIGN},
    {ROUND, CRADLE_FP32, 0, 2, 0, 3.5e36f, 3.5e36f, FINDING_WITHIN_BOUND},
    {ROUND, CRADLE_FP32, 0, 2, 0, 3.5e36f, INFINITY, FINDING_WRONG_SPECIAL},
    {ROUND, CRADLE_FP32, 0, 10, 0, 1, 1 + FLT_EPSILON, FINDING_PAST_BOUND},
    {ROUND, CRADLE_FP32, 0, 11, 0, 1, 1 + FLT_EPSILON, FINDING_WITHIN_BOUND},
    {ROUND, CRADLE_BF16, 0, 1, 0, 0.3203125f, 0.30078125f, FINDING_WITHIN_BOUND},
    {ROUND, CRADLE_FP32, 0, -39, 0, -7.25f, -0.0f, FINDING_WITHIN_BOUND},
    {ROUND, CRADLE_FP32, 0, -39, 0, -7.25f, -7.25f, FINDING_PAST_BOUND},
    {ROUND, CRADLE_FP32, 0, 38, 0, 1.2e-38f, 0, FINDING_PAST_BOUND},
    {"floor(x)", CRADLE_FP32, 0, 0, 0, -1e-40f, -0.0f, FINDING_PAST_BOUND},
    {"floor(x)", CRADLE_BF16, 0, 0, 0, NAN, -NAN, FINDING_WITHIN_BOUND},
    {"x", CRADLE_BF16, 0, 0, 0, NAN, -NAN, FINDING_WRONG_SPECIAL},

    {"exp(x)", CRADLE_BF16, 1, 0, 0, 1, 2.703125f, FINDING_WITHIN_BOUND},
    {"exp(x)", CRADLE_BF16, 0.89, 0, 0, 1, 2.703125f, FINDING_PAST_BOUND},
    {"exp(x)", CRADLE_FP16, 1, 0, 0, 0, 1 + 0x1p-10f, FINDING_PAST_BOUND},
    {"exp(x)", CRADLE_FP16, 1, 0, 0, 12, INFINITY, FINDING_SPECIAL},
    {"exp(x)", CRADLE_FP16, 1, 0, 0, 12, 65504, FINDING_WRONG_OVERFLOW},
    {"exp(x)", CRADLE_FP32, 2, 0, 0, -88, 0, FINDING_EXCUSED},
    {"exp(x)", CRADLE_FP32, 2, 0, 0, -88, -0.0f, FINDING_WRONG_ZERO_SIGN},
    {"exp(x)", CRADLE_FP32, 2, 0, 0, -87, 0, FINDING_PAST_BOUND},
    {"exp(x)", CRADLE_FP32, 2, 0, 0, NAN, INFINITY, FINDING_WRONG_SPECIAL},
    {"sin(x)", CRADLE_FP32, 2, 0, 0, -0.0f, 0, FINDING_WRONG_ZERO_SIGN},
    {"sin(x)", CRADLE_FP32, 2, 0, 0, INFINITY, NAN, FINDING_SPECIAL},
    {"log(x)", CRADLE_FP32, 2, 0, 0, 1, -0.0f, FINDING_WRONG_ZERO_SIGN},
    {"log(x)", CRADLE_FP32, 2, 0, 0, 1e-40f, -INFINITY, FINDING_EXCUSED},
    {"1 / x", CRADLE_FP32, 2, 0, 0, -1e-38f, -INFINITY, FINDING_EXCUSED},
    {"1 / x", CRADLE_FP32, 2, 0, 0, -1e-38f, INFINITY, FINDING_WRONG_OVERFLOW},
    {"1 / x", CRADLE_FP32, 2, 0, 0, -INFINITY, 0, FINDING_WRONG_ZERO_SIGN},
    {"x * sigmoid(x)", CRADLE_FP32, 2, 0, 0, -INFINITY, 0, FINDING_EXCUSED},
    {"x * sigmoid(x)", CRADLE_FP32, 2, 0, 0, -INFINITY, NAN, FINDING_WRONG_SPECIAL},
    {"x * sigmoid(x)", CRADLE_FP32, 2, 0, 0, FLT_MAX, INFINITY, FINDING_WRONG_OVERFLOW},
    {"atan2(y, x)", CRADLE_FP32, 2, 0, -0.0f, 1, 0, FINDING_WRONG_ZERO_SIGN},
    /* In double this is a tie; only Arb sees the term that breaks it. */
    {"x * (1 + 0x1p-8) + x * x", CRADLE_BF16, 0.5, 0, 0, 0x1p-80f, 0x1p-80f, FINDING_PAST_BOUND},
    {"x * (1 + 0x1p-8) + x * x", CRADLE_BF16, 0.5, 0, 0, 0x1p-80f, 0x1.02p-80f,
     FINDING_WITHIN_BOUND},

    {"g * exp(x)", CRADLE_FP32, 3, 0, 1e-10f, 100, INFINITY, FINDING_EXCUSED},
    {"g * exp(x)", CRADLE_FP32, 3, 0, 1e-10f, 80, INFINITY, FINDING_WRONG_OVERFLOW},
    {"g * exp(x)", CRADLE_FP32, 3, 0, 1e30f, -100, 0, FINDING_EXCUSED},
    {"g * exp(x)", CRADLE_FP32, 3, 0, 1e30f, -80, 0, FINDING_PAST_BOUND},
    {"g * exp(x)", CRADLE_FP32, 3, 0, 0, 1000, NAN, FINDING_EXCUSED},
    {"g * exp(x)", CRADLE_FP32, 3, 0, 0, 1, NAN, FINDING_WRONG_SPECIAL},
    {"g * i1(x)", CRADLE_BF16, 1, 0, 1, 0, 0, FINDING_SPECIAL},
    {"g * i1(x)", CRADLE_BF16, 1, 0, 1, 0x1p-6f, 0x1.08p-7f, FINDING_PAST_BOUND},
    {SILU_BW, CRADLE_BF16, 1, 0, 1, -1.28125f, 0, FINDING_WITHIN_BOUND},
    {SILU_BW, CRADLE_BF16, 1, 0, 1, -1.28125f, 0x1p-10f, FINDING_PAST_BOUND},
    {SILU_BW, CRADLE_BF16, 1, 0, 1, -12, 0, FINDING_PAST_BOUND},
    {SILU_BW, CRADLE_BF16, 1, 0, 3, INFINITY, 3, FINDING_WITHIN_BOUND},
    {"-g / exp(x)", CRADLE_FP32, 3, 0, 1e30f, 100, 0, FINDING_EXCUSED},
    {"g + x", CRADLE_FP32, 1, 0, 2, 3, 5, FINDING_WITHIN_BOUND},
    {"g + x", CRADLE_FP32, 1, 0, 2, 3, 8, FINDING_PAST_BOUND},
    {"g * g * x", CRADLE_FP32, 1, 0, 2, 3, 12, FINDING_WITHIN_BOUND},
    {"x / g", CRADLE_FP32, 1, 0, 2, 3, 1.5f, FINDING_WITHIN_BOUND},

    {"y + x", CRADLE_BF16, 0.5, 0, INFINITY, -INFINITY, NAN, FINDING_SPECIAL},
    {"y + x", CRADLE_BF16, 0.5, 0, INFINITY, -INFINITY, INFINITY, FINDING_WRONG_SPECIAL},
    {"y * x", CRADLE_BF16, 0.5, 0, 0, INFINITY, NAN, FINDING_SPECIAL},
    {"y + x", CRADLE_BF16, 0.5, 0, 256, 1, 256, FINDING_WITHIN_BOUND},
    {"y + x", CRADLE_BF16, 0.5, 0, 256, 1, 258, FINDING_PAST_BOUND},
    {"y + x", CRADLE_BF16, 0.5, 0, 3, -3, -0.0f, FINDING_WRONG_ZERO_SIGN},
    {"y + x", CRADLE_BF16, 0.5, 0, -0.0f, -0.0f, 0, FINDING_WRONG_ZERO_SIGN},
    {"y < x", CRADLE_FP32, 0, 0, 0, 1e-40f, 0, FINDING_PAST_BOUND},
    {"y >= x", CRADLE_FP32, 0, 0, NAN, 1, 0, FINDING_WITHIN_BOUND},
    {"pow(y, x)", CRADLE_FP32, 2, 0, 2, 128, FLT_MAX, FINDING_EXCUSED},
    {"pow(y, x)", CRADLE_FP32, 2, 0, 2, 128.0001f, FLT_MAX, FINDING_WRONG_OVERFLOW},
    {"y * x", CRADLE_FP32, 1, 0, 2, 0x1p127f, FLT_MAX, FINDING_WRONG_OVERFLOW},
    {"pow(y, x)", CRADLE_FP32, 2, 0, 0, 0, 1, FINDING_WITHIN_BOUND},
    {"pow(y, x)", CRADLE_FP32, 2, 0, -2, 3, 8, FINDING_PAST_BOUND},

    {"sin(x); 0x1p-20", CRADLE_FP32, 2, 0, 0, 3.14159274f, 0, FINDING_WITHIN_BOUND},
    {"sin(x); 0x1p-20", CRADLE_FP32, 2, 0, 0, 3.14159274f, 0x1p-19f, FINDING_PAST_BOUND},
    {"sin(x); 0x1p-20", CRADLE_FP32, 2, 0, 0, 0, 0x1p-21f, FINDING_WITHIN_BOUND},
    {"sin(x)", CRADLE_FP32, 2, 0, 0, 0, 0x1p-149f, FINDING_PAST_BOUND},
    {"sin(x); 0; abs(x) <= pi", CRADLE_FP32, 2, 0, 0, 4, 7, FINDING_OUTSIDE},
    {"sin(x); 0; abs(x) <= pi", CRADLE_FP32, 2, 0, 0, 3, 7, FINDING_PAST_BOUND},
};

static struct contract made(const char *text, cradle_dtype format, double bound, double scalar)
{
    char copy[128], *rest = copy;
    struct contract contract;
    struct declaration declaration = {.arity = 1, .operand_names = {"x"}, .scalars = {scalar}};

    snprintf(copy, sizeof copy, "%s", text);
    declaration.reference = strsep(&rest, ";");
    declaration.absolute = strsep(&rest, ";");
    declaration.domain = rest;
    if (contract_init(&contract, &declaration, format, bound) == CRADLE_OK)
        return contract;
    declaration.arity = 2;
    declaration.operand_names[0] = strchr(text, 'y') ? "y" : "g";
    declaration.operand_names[1] = "x";
    assert_int_equal(contract_init(&contract, &declaration, format, bound), CRADLE_OK);
    return contract;
}

static void single_results(void **state)
{
    (void)state;
    for (const struct row *row = ROWS; row < ROWS + sizeof ROWS / sizeof *ROWS; row++) {
        struct contract contract = made(row->reference, row->format, row->bound, row->scalar);
        struct operands at = {{row->first}};
        at.of[contract.arity - 1] = row->x;
        enum finding finding = contract_check(&contract, at, row->result).finding;
        if (finding != row->finding)
            fail_msg("%s = %g at %g, %g: %s, not %s", row->reference, row->result, row->first,
                     row->x, finding_name(finding), finding_name(row->finding));
    }
}

static void the_gradient_may_come_last(void **state)
{
    const struct declaration gated = {2, {"x", "g"}, .reference = "exp(x) * g"};
    struct contract contract;

    (void)state;
    assert_int_equal(contract_init(&contract, &gated, CRADLE_FP32, 3), CRADLE_OK);
    assert_int_equal(contract_check(&contract, (struct operands){{0, 5}}, 5).finding,
                     FINDING_WITHIN_BOUND);
    assert_int_equal(contract_check(&contract, (struct operands){{-100, 1e30f}}, 0).finding,
                     FINDING_EXCUSED);
}

static void an_op_that_keeps_subnormals_may_not_flush_them(void **state)
{
    struct contract contract = made("log(x)", CRADLE_FP32, 1, 0);
    const struct operands tiny = {{1e-40f}}, negative = {{-1e-40f}};

    (void)state;
    contract.keeps_subnormals = true;
    assert_int_equal(contract_check(&contract, tiny, -92.1034088f).finding, FINDING_WITHIN_BOUND);
    assert_int_equal(contract_check(&contract, tiny, -INFINITY).finding, FINDING_WRONG_OVERFLOW);
    assert_int_equal(contract_check(&contract, negative, -INFINITY).finding, FINDING_WRONG_SPECIAL);
}

static unsigned wrong_in_group(const struct contract *contract, const float *x,
                               const float *results)
{
    struct verdict verdicts[BFP_GROUP];
    struct operands at[BFP_GROUP];
    unsigned wrong = 0;

    for (int i = 0; i < BFP_GROUP; i++)
        at[i] = contract_operands(contract, x[i]);
    group_check(contract, at, results, verdicts);
    for (int i = 0; i < BFP_GROUP; i++)
        wrong += finding_is_wrong(verdicts[i].finding);
    return wrong;
}

static void groups_of_bfp8(void **state)
{
    const struct contract contract = made("exp(x)", CRADLE_BFP8_B, 1, 0);
    float x[BFP_GROUP], results[BFP_GROUP];

    (void)state;
    for (int i = 0; i < BFP_GROUP; i++)
        results[i] = expf(x[i] = i / 4.0f);
    assert_true(wrong_in_group(&contract, x, results) > 0);
    format_round(CRADLE_BFP8_B, results, BFP_GROUP);
    assert_int_equal(wrong_in_group(&contract, x, results), 0);
    results[0] += 0.5f; /* one step, as the largest is 42.5 */
    assert_int_equal(wrong_in_group(&contract, x, results), 1);
}

static void values_lost_beside_an_infinity_must_be_nan(void **state)
{
    const struct contract contract = made("1 / x", CRADLE_BFP8_B, 1, 0);
    float x[BFP_GROUP] = {0}, results[BFP_GROUP] = {INFINITY};

    (void)state;
    for (int i = 1; i < BFP_GROUP; i++)
        x[i] = 2;
    assert_int_equal(wrong_in_group(&contract, x, results), BFP_GROUP - 1);
    for (int i = 1; i < BFP_GROUP; i++)
        results[i] = 0.5f;
    format_round(CRADLE_BFP8_B, results, BFP_GROUP);
    assert_int_equal(wrong_in_group(&contract, x, results), 0);
    x[0] = 2;
    assert_int_equal(wrong_in_group(&contract, x, results), BFP_GROUP);
}

/* Mostly right, and otherwise wrong in one of the ways that a kernel can be. */
static float spoiled(double reference, uint32_t random)
{
    const float rounded = (float)reference;
    const float faults[] = {0, -0.0f, INFINITY, NAN, -rounded, FLT_MAX};

    if (random % 64 < 6)
        return faults[random % 64];
    return float_from_bits(float_to_bits(rounded) + (random % 4 ? 0 : random / 64 % 5 - 2));
}

static void blocks_are_checked_as_their_values_are(void **state)
{
    static const char *const REFERENCES[] = {
        "floor(x)", "exp(x)", "log(x)",
        "sin(x)",   "1 / x",  "x > 1.0005 ? x : expm1(x); abs(x) * ulp; x < 88.73"};
    static const float STARTS[] = {0,  1e-39f, 1e-38f, -1e-7f,  1,        3.1415f, -87.3365f,
                                   -7, 88.72f, 1e20f,  8.5e37f, INFINITY, -NAN};
    static float results[BLOCK_VALUES];
    static double references[BLOCK_VALUES];

    (void)state;
    for (size_t r = 0; r < sizeof REFERENCES / sizeof *REFERENCES; r++) {
        const struct contract contract = made(REFERENCES[r], CRADLE_FP32, r ? 1.7 : 0, 0);
        struct tally bulk = {0}, single = {0};
        for (size_t s = 0; s < sizeof STARTS / sizeof *STARTS; s++) {
            const uint32_t start = float_to_bits(STARTS[s]) & -BLOCK_VALUES;
            for (uint32_t i = 0; i < BLOCK_VALUES; i++) {
                struct operands at = {{float_from_bits(start + i)}};
                results[i] = spoiled(contract_value(&contract, at), grid_hash(i));
                struct verdict verdict = contract_check(&contract, at, results[i]);
                tally_add(&single, &verdict);
            }
            block_references(&contract, start, references);
            block_check(&contract, start, references, results, &bulk);
        }
        assert_true(tally_wrong(&single) > 0);
        for (int finding = 0; finding < FINDINGS; finding++)
            assert_int_equal(bulk.counts[finding], single.counts[finding]);
        assert_int_equal(bulk.correctly_rounded, single.correctly_rounded);
        assert_true(tally_max_error(&bulk) == tally_max_error(&single));
    }
}

static void a_reference_that_cancels_is_refused(void **state)
{
    const struct contract contract = made("exp(x) - 1", CRADLE_FP32, 2, 0);
    struct verdict verdict = contract_check(&contract, (struct operands){{1e-12f}}, 1e-12f);
    struct tally tally = {0};

    (void)state;
    tally_add(&tally, &verdict);
    assert_int_equal(tally_refine(&tally, &contract), CRADLE_ERROR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_results),
        cmocka_unit_test(the_gradient_may_come_last),
        cmocka_unit_test(an_op_that_keeps_subnormals_may_not_flush_them),
        cmocka_unit_test(groups_of_bfp8),
        cmocka_unit_test(values_lost_beside_an_infinity_must_be_nan),
        cmocka_unit_test(blocks_are_checked_as_their_values_are),
        cmocka_unit_test(a_reference_that_cancels_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
