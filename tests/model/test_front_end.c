/* The coprocessor's front end: its FIFOs, expanders, faults and resets. */
#include "tests/model/bench.h"

static void a_blocked_thread_fills_its_fifos_and_then_holds_its_risc(void **state)
{
    (void)state;
    PUSH(MATH, AWAIT(UNTIL_NOT_ZERO));
    unsigned room = 0;
    while (TRY_PUSH(MATH, NOP) == TENSIX_OK)
        room++;
    assert_int_equal(room, FIFO_WORDS_OTHER_THREADS + FIFO_WORDS_AFTER_MOP + 1);

    struct tensix_fault wait;
    assert_true(tensix_thread_wait(bench.tensix, 1, &wait));
    assert_int_equal(wait.pc, sizeof(uint32_t));
    assert_string_equal(wait.text, "NOP waits for a post of semaphore 0, which stands at 0 of 15");

    bench.riscs[PACK].time = 1000;
    PUSH(PACK, POST);
    PUSH(MATH, NOP, NOP, NOP, NOP);
    assert_in_range(bench.riscs[MATH].time, 1000, 1010);
    assert_false(tensix_thread_wait(bench.tensix, 1, &wait));
}

static void slots_are_the_cycles_of_expanded_words_from_the_range(void **state)
{
    (void)state;
    tensix_set_slot_range(bench.tensix, SLOT_PC, 2 * SLOT_PC);
    PUSH(MATH, ISA(SFPLOADI, .vd = 0), ISA(REPLAY, .count = 3, .load = 1), ISA(SFPLOADI, .vd = 1),
         ISA(SFPSWAP, .vc = 1, .vd = 0), ISA(SFPLOADI, .vd = 2));
    store(MATH, MOP_CONFIG_BASE + MOP0_A0 * sizeof(uint32_t), ISA(REPLAY, .count = 3));
    uint64_t before = drained(MATH);
    bench.riscs[MATH].pc = bench.riscs[PACK].pc = SLOT_PC;
    PUSH(MATH, ISA(MOP, .count1 = 31));
    PUSH(PACK, NOP);

    /* Whatever follows SFPSWAP waits a cycle. */
    const struct tensix_counters *counters = tensix_counters(bench.tensix);
    assert_int_equal(counters->slots, 32 * 4);
    assert_int_equal(counters->issued[1], 1 + 32 * 3);
    assert_int_equal(drained(MATH) - before, TIME_FRONTEND + 32 * 4 - 1 + TIME_SFPU);
    tensix_flush_trace(bench.tensix);
    assert_int_equal(bench.traced[TENSIX_SFPU], counters->busy[TENSIX_SFPU]);
    assert_int_equal(bench.spans, 2);
}

static void a_slow_risc_does_not_excuse_a_hazard(void **state)
{
    (void)state;
    PUSH(MATH, ISA(SFPLOADI, .vd = 1), ISA(SFPMAD, .va = 10, .vb = 10, .vc = 9, .vd = 0));
    bench.riscs[MATH].time += 100;
    assert_int_equal(TRY_PUSH(MATH, ISA(SFPSWAP, .vc = 0, .vd = 1, .mod1 = 1)), TENSIX_FAULT);
    assert_fault(TENSIX_SFPU_HAZARD, "SFPSWAP");
    assert_int_equal(TRY_PUSH(PACK, NOP), TENSIX_FAULT);
    assert_int_equal(tensix_fault(bench.tensix)->risc, MATH);
}

static void a_store_may_not_overtake_a_queued_word(void **state)
{
    (void)state;
    PUSH(PACK, AWAIT(UNTIL_NOT_ZERO), ISA(ADDDMAREG, .result_reg = 1, .left_reg = 7));
    bench.riscs[MATH].time = 100;
    store(PACK, GPR_BASE + 7 * sizeof(uint32_t), 1);
    assert_int_equal(TRY_PUSH(MATH, POST), TENSIX_FAULT);
    assert_fault(TENSIX_CONFIG_RACE, "still queued when its RISC stored to GPR 7");
}

static void a_soft_reset_frees_the_banks_but_not_a_latched_wait(void **state)
{
    (void)state;
    prepare_unpacker();
    PUSH(UNPACK, UNPACK_TILE, UNPACK_TILE, UNPACK_TILE);
    PUSH(PACK, AWAIT(UNTIL_NOT_ZERO), NOP);
    tensix_soft_reset(bench.tensix, SOFT_RESET_ALL_RISCS | SOFT_RESET_COPROCESSOR, 1000);
    tensix_soft_reset(bench.tensix, 0, 1100);
    assert_int_equal(CFG_GET(tensix_config(bench.tensix), CFG_TILE_IN_FORMAT), 0);

    struct tensix_fault wait;
    assert_false(tensix_thread_wait(bench.tensix, 0, &wait));
    assert_true(tensix_thread_wait(bench.tensix, 2, &wait));
    PUSH(MATH, ISA(MOVA2D, ));
    assert_true(tensix_thread_wait(bench.tensix, 1, &wait));
    assert_non_null(strstr(wait.text, "unpacker 0 to fill a bank of SrcA"));
}

static void a_run_can_go_on_after_a_hazard_but_not_after_an_error(void **state)
{
    (void)state;
    bench.goes_on = true;
    const unsigned word = CFG_WORD(CFG_PACKER_L1_DEST_ADDR);
    PUSH(PACK, SET_GPR(1, 0x1234), TO_CONFIG(word, 1),
         ISA(RDCFG, .result_reg = 2, .cfg_index = word), GET);
    assert_int_equal(gpr(PACK, 2), 0x1234);
    assert_int_equal(bench.hazards, 2);
    assert_int_equal(TRY_PUSH(PACK, ISA(ATGETM, .index = MUTEX_MISSING)), TENSIX_FAULT);
    assert_fault(TENSIX_UNDEFINED, "no such mutex");
}

static void words_read_as_their_fields(void **state)
{
    (void)state;
    assert_string_equal(disasm(0x84012300).text, "SFPMAD va=1 vb=2 vc=3 vd=0 mod1=0");
    assert_string_equal(disasm(0x79fff125).text, "SFPIADD imm12=-1 vc=1 vd=2 mod1=5");
    assert_string_equal(disasm(0x420000c1).text, "UNPACR multi_context_mode flip_src last");
    assert_string_equal(disasm(0x5880b00a).text,
                        "ADDDMAREG_IMM result_reg=11 right_imm6=0 left_reg=10");
    assert_string_equal(disasm(0x02000100).text, "NOP reserved=0x100");
    assert_string_equal(disasm(0xbf000000).text, ".word 0xbf000000");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_blocked_thread_fills_its_fifos_and_then_holds_its_risc),
        TEST(slots_are_the_cycles_of_expanded_words_from_the_range),
        TEST(a_slow_risc_does_not_excuse_a_hazard),
        TEST(a_store_may_not_overtake_a_queued_word),
        TEST(a_soft_reset_frees_the_banks_but_not_a_latched_wait),
        TEST(a_run_can_go_on_after_a_hazard_but_not_after_an_error),
        TEST(words_read_as_their_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
