/* The runner's checks and its count of slots; and what the vector unit keeps between launches. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "host/base/float_bits.h"
#include "host/model/sfpu/runner.h"
#include "host/model/tensix/tensix.h"

#define PUSH(runner, ...)                                                                          \
    runner_push(runner, (uint32_t[]){__VA_ARGS__},                                                 \
                sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

#define LOAD   ISA(SFPLOAD, .mod0 = SFPU_FORMAT_FP32)
#define SQUARE ISA(SFPMUL, .vc = SFPU_REG_ZERO)
#define STORE  ISA(SFPSTORE, .mod0 = SFPU_FORMAT_FP32, .addr_mod = 1)

static int create(void **runner)
{
    *runner = runner_create(sfpu_chip_named(CHIP_QUOTE(CRADLE_CHIP)), SFPU_MAX_UNITS);
    return *runner == NULL;
}

static int destroy(void **runner)
{
    free(*runner);
    return 0;
}

static void refused(const char *message, const char *why)
{
    assert_non_null(message);
    assert_non_null(strstr(message, why));
}

static void faults_are_named(void **runner)
{
    refused(PUSH(*runner, SQUARE), "no one set");
    refused(PUSH(*runner, LOAD, SQUARE, ISA(SFPIADD, .vc = SFPU_REG_ONE)),
            "one cycle before it is ready");
    refused(PUSH(*runner, ISA(SFPLOADMACRO, )), "not confirmed");
    refused(PUSH(*runner, ISA(SFPMOV, .vd = SFPU_REG_ONE)), "constant register");
    refused(PUSH(*runner, ISA(SFPPOPC, )), "empty flag stack");
    refused(PUSH(*runner, ISA(MVMUL, )), "another unit");
}

/* Where there is an interlock, a gap that is left out costs a slot all the same. */
static void an_interlock_stalls_for_a_late_result(void **state)
{
    struct runner *runner = *state;
    const uint32_t rotate = ISA(SFPSHFT2, .vd = 1, .mod1 = SFPSHFT2_ROTATE_LANES);

    if (runner->sfpu.chip->has_interlock) {
        assert_null(PUSH(runner, LOAD, SQUARE, STORE, rotate, ISA(SFPMOV, .vd = 2)));
        assert_int_equal(runner->slots, 7);
    } else {
        refused(PUSH(runner, LOAD, SQUARE, STORE), "one cycle before it is ready");
        refused(PUSH(runner, ISA(SFPNOP, ), rotate, ISA(SFPMOV, .vd = 2)), "still holds");
    }
}

static void the_interlock_overlooks_some_reads(void **state)
{
    struct runner *runner = *state;
    const uint32_t load = ISA(SFPLOAD, .vd = 1, .mod0 = SFPU_FORMAT_FP32);
    /* Each reads register 0. */
    const uint32_t overlooked[] = {
        ISA(SFPIADD, .vc = 1),
        ISA(SFPSHFT, .vc = 1),
        ISA(SFPAND, .vc = 1, .vd = 1, .mod1 = SFPU_USE_VB),
        ISA(SFPOR, .vc = 1, .vd = 1, .mod1 = SFPU_USE_VB),
        ISA(SFPCONFIG, .vd = SFPU_REG_PROGRAMMABLE),
        ISA(SFPSWAP, .vd = 1, .mod1 = SFPSWAP_MIN),
        ISA(SFPSHFT2, .vd = 1, .mod1 = SFPSHFT2_ROTATE_LANES),
        ISA(SFPSHFT2, .vc = 1, .vd = 1, .mod1 = SFPSHFT2_SHIFT_BY_REGISTER),
    };

    if (!runner->sfpu.chip->has_interlock)
        skip();
    for (size_t i = 0; i < sizeof overlooked / sizeof *overlooked; i++) {
        assert_null(PUSH(runner, ISA(SFPNOP, ), LOAD, load, SQUARE));
        refused(PUSH(runner, overlooked[i]), "does not stall");
        assert_null(PUSH(runner, ISA(SFPNOP, ), overlooked[i]));
    }
}

static void a_swap_holds_the_unit_for_two_cycles(void **state)
{
    struct runner *runner = *state;
    const uint32_t swap = ISA(SFPSWAP, .vc = SFPU_REG_ONE, .mod1 = SFPSWAP_MIN);

    assert_null(PUSH(runner, LOAD, swap, STORE, swap, ISA(SFPNOP, ), STORE));
    assert_int_equal(runner->slots, 7);
}

static void a_trace_squares_other_tiles(void **state)
{
    enum { VALUES = SFPU_MAX_UNITS * RUNNER_TILE_VALUES, ROWS = RUNNER_TILE_VALUES / SFPU_LANES };
    static uint32_t values[VALUES];
    struct runner *runner = *state;
    struct runner_trace trace = {0};

    assert_null(PUSH(runner,
                     ISA(SETC16, .cfg_index = CFG_WORD(CFG_NTH(THREAD_MOD_DEST_INCR, 1)),
                         .new_value = SFPU_ADDRESS_STEP),
                     ISA(REPLAY, .count = 4, .load = 1), LOAD, SQUARE, ISA(SFPNOP, ), STORE));
    runner->mop.config[MOP0_A0] = ISA(REPLAY, .count = 4);
    runner->trace = &trace;
    runner->slots = 0;
    assert_null(PUSH(runner, ISA(MOP, .count1 = ROWS - 1)));
    assert_int_equal(runner->slots, 4 * ROWS);

    for (int i = 0; i < VALUES; i++)
        values[i] = float_to_bits(i);
    runner_write_tile(runner, 0, RUNNER_FP32, values);
    runner_replay(runner, &trace);
    runner_read_tile(runner, 0, RUNNER_FP32, values);
    for (int i = 0; i < VALUES; i++)
        assert_int_equal(values[i], float_to_bits((float)i * i));
    free(trace.insns);
}

static enum tensix_status push_from(struct tensix *tensix, unsigned risc, uint32_t word)
{
    struct tensix_request request = {.risc = risc};
    size_t pushed;

    return tensix_push(tensix, &request, &word, 1, &pushed);
}

static void only_a_constant_from_brisc_outlasts_a_launch(void **state)
{
    const uint32_t set = ISA(SFPCONFIG, .vd = SFPU_REG_PROGRAMMABLE, .mod1 = SFPU_FROM_IMMEDIATE);
    enum { FROM_BRISC, FROM_TRISC, OVERWRITTEN, CASES };

    (void)state;
    for (int origin = 0; origin < CASES; origin++) {
        struct tensix *tensix = tensix_create(&(struct tensix_core){0});
        push_from(tensix, origin == FROM_TRISC ? RISC_TRISC1 : RISC_BRISC, set);
        if (origin == OVERWRITTEN) {
            push_from(tensix, RISC_TRISC1, ISA(SFPLOADI, ));
            push_from(tensix, RISC_TRISC1, ISA(SFPCONFIG, .vd = SFPU_REG_PROGRAMMABLE));
        }
        tensix_forget_sfpu(tensix);
        assert_int_equal(push_from(tensix, RISC_TRISC1, ISA(SFPMOV, .vc = SFPU_REG_PROGRAMMABLE)),
                         origin == FROM_BRISC ? TENSIX_OK : TENSIX_FAULT);
        tensix_destroy(tensix);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_constant_from_brisc_outlasts_a_launch),
        cmocka_unit_test_setup_teardown(faults_are_named, create, destroy),
        cmocka_unit_test_setup_teardown(an_interlock_stalls_for_a_late_result, create, destroy),
        cmocka_unit_test_setup_teardown(the_interlock_overlooks_some_reads, create, destroy),
        cmocka_unit_test_setup_teardown(a_swap_holds_the_unit_for_two_cycles, create, destroy),
        cmocka_unit_test_setup_teardown(a_trace_squares_other_tiles, create, destroy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
