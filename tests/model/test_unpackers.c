/* The unpackers' time, and the banks that they share with the FPU. */
#include "tests/model/bench.h"

enum { TILE_CYCLES = 2048 / UNPACK_BYTES_A_CYCLE };

static void the_unpacker_runs_two_banks_ahead_of_the_fpu(void **state)
{
    (void)state;
    prepare_unpacker();
    PUSH(UNPACK, UNPACK_TILE, UNPACK_TILE, UNPACK_TILE);
    struct tensix_fault wait;
    assert_true(tensix_thread_wait(bench.tensix, 0, &wait));
    assert_non_null(strstr(wait.text, "the FPU to give back a bank of SrcA"));
    assert_int_equal(tensix_counters(bench.tensix)->busy[TENSIX_UNPACKER0],
                     2 * (TILE_CYCLES + TIME_UNPACK_GAP));

    PUSH(MATH, ISA(MOVA2D, .move8_rows = 1));
    assert_int_equal(drained(MATH), 102 + TIME_FRONTEND + TIME_UNPACK_ADDRESS + TILE_CYCLES +
                                        TIME_UNPACK_DRAIN + TIME_FPU_MOVE);
    bench.riscs[MATH].time = 1000;
    PUSH(MATH, ISA(SETRWC, .flip_srca = 1));
    assert_int_equal(drained(UNPACK), 1000 + TIME_FRONTEND + 1 + TILE_CYCLES + TIME_UNPACK_DRAIN);
}

/* The hand-over is at cycle 100 and SETRWC at 200, whichever the model gets to first. */
static void a_bank_goes_back_after_the_hand_over_that_is_earlier_in_time(void **state)
{
    for (unsigned math_first = 0; math_first < 2; math_first++) {
        finish(state);
        start(state);
        bench.riscs[UNPACK].time = 100;
        bench.riscs[MATH].time = 200;
        for (unsigned step = 0; step < 2; step++) {
            if (step == math_first)
                PUSH(UNPACK, HAND_OVER(1));
            else
                PUSH(MATH, ISA(SETRWC, .flip_srcb = 1));
        }
        assert_in_range(drained(MATH), 200, 210);
        /* Both banks are the unpacker's again. */
        const uint32_t fill = ISA(UNPACR_NOP, .which_unpacker = 1,
                                  .mode = UNPACR_NOP_ZEROSRC | UNPACR_NOP_WAIT_LIKE_UNPACR);
        PUSH(UNPACK, fill, HAND_OVER(1), fill);
        assert_in_range(drained(UNPACK), 200, 220);
    }
}

static void a_move_into_a_bank_that_is_never_handed_over_goes_ahead(void **state)
{
    (void)state;
    assert_int_equal(tensix_stop_waiting(bench.tensix), TENSIX_BLOCKED);
    bench.riscs[MATH].time = 100;
    PUSH(MATH, ISA(MOVD2B, .move4_rows = 1));
    assert_int_equal(tensix_stop_waiting(bench.tensix), TENSIX_OK);
    assert_int_equal(drained(MATH), 100 + TIME_FRONTEND + TIME_FPU_MOVE);
}

static void a_hold_ends_with_the_work_that_needed_it(void **state)
{
    (void)state;
    prepare_unpacker();
    PUSH(UNPACK, UNPACK_TILE);
    PUSH(MATH, ISA(MOVA2D, .move8_rows = 1));
    /* Both units are at work again at cycle 1000, but on words that need no configuration. */
    bench.riscs[UNPACK].time = bench.riscs[MATH].time = 1000;
    PUSH(UNPACK, ISA(UNPACR_NOP, .mode = UNPACR_NOP_NOTHING));
    PUSH(MATH, ISA(SETRWC, .flip_srca = 1));
    bench.riscs[RISC_BRISC].time = 900;
    configure(CFG_UNPACKER_THROTTLE_MODE, UNPACK_16_BYTES_A_CYCLE);
    configure(CFG_SRCA_FORMAT, DATA_BF16);

    /* Nor does work by one bank of configuration hold the other. */
    PUSH(UNPACK, UNPACK_TILE);
    PUSH(MATH, ISA(SETC16, .cfg_index = CFG_WORD(THREAD_STATE_ID), .new_value = 1),
         ISA(MOVA2D, .move8_rows = 1));
    configure(CFG_SRCA_FORMAT, DATA_TF32);
    assert_int_equal(bench.hazards, 0);
}

static void two_unpackers_at_full_speed_share_l1(void **state)
{
    (void)state;
    configure(CFG_UNPACKER(CFG_TILE_IN_FORMAT, 1), DATA_BF16);
    configure(CFG_UNPACKER(CFG_UNPACKER_OUT_FORMAT, 1), DATA_BF16);
    configure(CFG_UNPACKER(CFG_UNPACKER_THROTTLE_MODE, 1), UNPACK_64_BYTES_A_CYCLE);
    configure(CFG_UNPACKER(CFG_CONTEXT_UNCOMPRESSED, 1), 1);
    prepare_unpacker();
    PUSH(UNPACK, ISA(SETADCXX, .unpacker1 = 1, .x1_val = 1023), UNPACK_TILE,
         ISA(UNPACR, .which_unpacker = 1, .multi_context_mode = 1));
    assert_int_equal(drained(UNPACK), 103 + TIME_FRONTEND + TIME_UNPACK_ADDRESS + 2 * TILE_CYCLES +
                                          TIME_UNPACK_DRAIN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_unpacker_runs_two_banks_ahead_of_the_fpu),
        TEST(a_bank_goes_back_after_the_hand_over_that_is_earlier_in_time),
        TEST(a_move_into_a_bank_that_is_never_handed_over_goes_ahead),
        TEST(a_hold_ends_with_the_work_that_needed_it),
        TEST(two_unpackers_at_full_speed_share_l1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
