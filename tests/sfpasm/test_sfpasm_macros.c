/* The proof that a macro kernel equals its plain twin, and the runner's rule for a cycle. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "host/sfpasm/chip.h"
#include "host/sfpasm/emit/symbolic.h"

#include <cmocka.h>

#define WORDS(...) (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

#define NOP           ISA(SFPNOP, )
#define LOAD(reg, at) ISA(SFPLOAD, .vd = (reg), .mod0 = SFPU_FORMAT_INT32, .imm10 = (at))
#define STORE(reg)    ISA(SFPSTORE, .vd = (reg), .mod0 = SFPU_FORMAT_INT32)
#define TRIPLE(reg)   ISA(SFPMULI, .imm16 = 0x4040, .vd = (reg))
#define ALL_ON        ISA(SFPENCC, .imm2 = 3, .mod1 = 10)

/* Macro 0 triples what it loads, and stores that after `delay` more words. */
#define TRIPLING_MACRO(delay)                                                                      \
    TRIPLE(SFPU_REG_BACKDOOR),                                                                     \
        ISA(SFPLOADI, .mod0 = SFPLOADI_BF16,                                                       \
            .imm16 = (MACRO_STORE | (delay) << MACRO_DELAY_SHIFT) << MACRO_STEP_BITS),             \
        ISA(SFPLOADI, .mod0 = SFPLOADI_LOWER, .imm16 = MACRO_FIRST_TEMPLATE << MACRO_STEP_BITS),   \
        ISA(SFPCONFIG, .vd = SFPCONFIG_SEQUENCES),                                                 \
        ISA(SFPCONFIG, .imm16 = 0xff0, .vd = SFPCONFIG_MACRO_OPTIONS,                              \
            .mod1 = SFPU_FROM_IMMEDIATE),                                                          \
        NOP, ISA(SFPLOADMACRO, .vd_lo = 1, .mod0 = SFPU_FORMAT_INT32)

static char problem[RUNNER_ERROR_SIZE];

/* 0 if the runner refuses a word. */
static uint64_t digest(const uint32_t *words, size_t count)
{
    struct runner *runner = runner_create(sfpu_chip_named(CHIP_QUOTE(CRADLE_CHIP)), 1);
    struct runner_trace trace = {0};

    if (!runner)
        abort();
    runner->allows_macros = true;
    runner->trace = &trace;
    const uint64_t result = runner_push(runner, words, count) ? 0 : symbolic_digest(&trace, 1);
    memcpy(problem, runner->error, sizeof problem);
    free(trace.insns);
    free(runner);
    return result;
}

static void schedules_of_one_expression_agree(void **state)
{
    const uint64_t plain = digest(WORDS(LOAD(0, 0), TRIPLE(0), NOP, STORE(0)));

    (void)state;
    assert_int_not_equal(plain, 0);
    assert_int_equal(digest(WORDS(TRIPLING_MACRO(2), NOP, NOP, NOP)), plain);
    assert_int_equal(
        digest(WORDS(ISA(SFPLOADI, .vd = 5, .mod0 = SFPLOADI_FP16, .imm16 = 0x4200), LOAD(2, 0),
                     ISA(SFPMAD, .va = 2, .vb = 5, .vc = SFPU_REG_ZERO, .vd = 3), NOP, STORE(3))),
        plain);
}

static void any_other_expression_differs(void **state)
{
    const uint64_t digests[] = {
        digest(WORDS(LOAD(0, 0), TRIPLE(0), NOP, STORE(0))),
        digest(WORDS(LOAD(0, 2), TRIPLE(0), NOP, STORE(0))),
        digest(WORDS(LOAD(0, 0), TRIPLE(0) + (1 << 8), NOP, STORE(0))),
        /* Another word overwrites the macro's register before its store. */
        digest(WORDS(TRIPLING_MACRO(3), NOP, NOP, ISA(SFPNOT, .vc = 1, .vd = 1), NOP)),
        /* Only some lanes are tripled. */
        digest(WORDS(ALL_ON, LOAD(0, 0), ISA(SFPSETCC, ), TRIPLE(0), ISA(SFPENCC, ), STORE(0))),
        digest(WORDS(ALL_ON, LOAD(0, 0), ISA(SFPSETCC, .mod1 = SFPSETCC_ZERO), TRIPLE(0),
                     ISA(SFPENCC, ), STORE(0))),
        digest(WORDS(ALL_ON, LOAD(0, 0), ISA(SFPSETCC, ), TRIPLE(0), NOP, STORE(0))),
    };

    (void)state;
    for (size_t i = 0; i < sizeof digests / sizeof *digests; i++) {
        assert_int_not_equal(digests[i], 0);
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_int_not_equal(digests[i], digests[earlier]);
    }
}

/* With a pause before it, the copy would read the tripled value, and without one the loaded one. */
static void a_result_may_not_depend_on_a_pause(void **state)
{
    (void)state;
    assert_int_equal(digest(WORDS(TRIPLING_MACRO(2), ISA(SFPMOV, .vc = 1, .vd = 2))), 0);
    assert_non_null(strstr(problem, "reads what another is booked to write"));
    assert_int_equal(digest(WORDS(TRIPLING_MACRO(1), NOP, NOP)), 0);
    assert_non_null(strstr(problem, "one cycle before it is ready"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(schedules_of_one_expression_agree),
        cmocka_unit_test(any_other_expression_differs),
        cmocka_unit_test(a_result_may_not_depend_on_a_pause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
