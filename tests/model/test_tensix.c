/* The coprocessor's front end, waits and clocks, driven as its RISCs would, in either order. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "firmware/hw/chip.h"
#include "firmware/hw/config.h"
#include "firmware/hw/isa.h"
#include "firmware/hw/isa_modes.h"
#include "firmware/hw/sfpu.h"
#include "firmware/hw/timing.h"
#include "host/model/tensix/disasm.h"
#include "host/model/tensix/tensix.h"

enum { UNPACK = RISC_TRISC0, MATH, PACK, SMALL_L1 = 0x2000, SLOT_PC = 0x1000 };

static struct bench {
    struct tensix *tensix;
    struct tensix_request riscs[RISC_NCRISC];
    uint8_t l1[SMALL_L1], instruction_ram[NCRISC_IRAM_SIZE];
    uint32_t stored_address, stored_value;
    uint64_t stored_at, traced[TENSIX_UNITS], spans;
    unsigned hazards;
    bool goes_on; /* after a hazard */
} bench;

static bool store_register(void *context, uint32_t address, uint32_t value, uint64_t time)
{
    (void)context;
    bench.stored_address = address;
    bench.stored_value = value;
    bench.stored_at = time;
    return address >= OVERLAY_BASE;
}

static bool load_register(void *context, uint32_t address, uint32_t *value, uint64_t *time)
{
    (void)context;
    *value = bench.stored_value;
    *time = *time > bench.stored_at ? *time : bench.stored_at;
    return address == bench.stored_address;
}

static void trace(void *context, enum tensix_unit unit, uint64_t start, uint64_t end)
{
    (void)context;
    bench.traced[unit] += end - start;
    bench.spans++;
}

static bool note_hazard(void *context, const struct tensix_fault *hazard)
{
    (void)context;
    assert_true(tensix_is_hazard(hazard->kind));
    bench.hazards++;
    return bench.goes_on;
}

static int start(void **state)
{
    (void)state;
    bench = (struct bench){0};
    bench.tensix = tensix_create(&(struct tensix_core){.l1 = bench.l1,
                                                       .l1_size = SMALL_L1,
                                                       .store = store_register,
                                                       .load = load_register,
                                                       .trace = trace,
                                                       .hazard = note_hazard,
                                                       .instruction_ram = bench.instruction_ram});
    for (unsigned risc = 0; risc < RISC_NCRISC; risc++)
        bench.riscs[risc].risc = risc;
    return !bench.tensix;
}

static int finish(void **state)
{
    (void)state;
    tensix_destroy(bench.tensix);
    return 0;
}

static enum tensix_status push_words(unsigned risc, const uint32_t *words, size_t count)
{
    size_t pushed;
    enum tensix_status status =
        tensix_push(bench.tensix, &bench.riscs[risc], words, count, &pushed);
    bench.riscs[risc].time += pushed > 0;
    return status;
}

#define TRY_PUSH(risc, ...)                                                                        \
    push_words(risc, (uint32_t[]){__VA_ARGS__}, sizeof(uint32_t[]){__VA_ARGS__} / sizeof(uint32_t))
#define PUSH(risc, ...) assert_int_equal(TRY_PUSH(risc, __VA_ARGS__), TENSIX_OK)

static void store(unsigned risc, uint32_t address, uint32_t value)
{
    assert_int_equal(tensix_store(bench.tensix, &bench.riscs[risc], address, value), TENSIX_OK);
}

static uint32_t load(unsigned risc, uint32_t address)
{
    uint32_t value;
    assert_int_equal(tensix_load(bench.tensix, &bench.riscs[risc], address, &value), TENSIX_OK);
    return value;
}

static uint64_t drained(unsigned risc)
{
    store(risc, TTSYNC_COPROCESSOR, 0);
    load(risc, TTSYNC_COPROCESSOR);
    return bench.riscs[risc].time;
}

static uint32_t gpr(unsigned risc, unsigned index)
{
    drained(risc);
    return load(risc, GPR_BASE + index * sizeof(uint32_t));
}

static void configure(unsigned field, uint32_t value)
{
    uint32_t word = tensix_config(bench.tensix)[CFG_WORD(field)] & ~CFG_MASK(field);
    store(RISC_BRISC, CONFIG_BASE + CFG_WORD(field) * sizeof word, word | CFG_BITS(field, value));
}

static void assert_fault(enum tensix_fault_kind kind, const char *text)
{
    assert_int_equal(tensix_fault(bench.tensix)->kind, kind);
    assert_non_null(strstr(tensix_fault(bench.tensix)->text, text));
}

#define NOP  ISA(NOP, )
#define POST ISA(SEMPOST, .semaphore_mask = 1)
#define GET  ISA(SEMGET, .semaphore_mask = 1)
#define AWAIT(condition)                                                                           \
    ISA(SEMWAIT, .block_mask = BLOCK_ALL, .semaphore_mask = 1, .condition_mask = (condition))
#define UNPACK_TILE         ISA(UNPACR, .multi_context_mode = 1, .flip_src = 1)
#define SET_GPR(gpr, value) ISA(SETDMAREG, .new_value = (value), .result_half_reg = 2 * (gpr))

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

/* The consumer frees two places, at 100 and 200. Each wait is for its own, whoever ran first. */
static void a_wait_lasts_until_its_own_event(void **state)
{
    uint64_t ends[2][2];
    for (unsigned consumer_first = 0; consumer_first < 2; consumer_first++) {
        finish(state);
        start(state);
        PUSH(MATH, ISA(SEMINIT, .new_max = 2, .new_value = 2, .semaphore_mask = 1));
        for (unsigned step = 0; step < 2; step++) {
            for (unsigned i = 0; i < 2; i++) {
                bench.riscs[PACK].time = 100ull * (i + 1);
                if (step == consumer_first)
                    PUSH(MATH, AWAIT(UNTIL_BELOW_MAX), POST);
                else
                    PUSH(PACK, GET);
            }
        }
        struct tensix_request poll = {.risc = UNPACK, .time = 110};
        ends[consumer_first][0] = tensix_next_change(bench.tensix, &poll, SEMAPHORE(0));
        ends[consumer_first][1] = drained(MATH);
        bench.riscs[UNPACK].time = 150;
        assert_int_equal(load(UNPACK, SEMAPHORE(0)), 2);
    }
    assert_memory_equal(ends[0], ends[1], sizeof *ends);
    assert_in_range(ends[0][0], 200, 205);
    assert_in_range(ends[0][1], 205, 210);
}

static void a_poll_does_not_see_the_future(void **state)
{
    (void)state;
    bench.riscs[PACK].time = 500;
    PUSH(PACK, POST);
    assert_int_equal(load(MATH, SEMAPHORE(0)), 0);
    bench.riscs[MATH].time = tensix_next_change(bench.tensix, &bench.riscs[MATH], SEMAPHORE(0));
    assert_int_equal(bench.riscs[MATH].time, 500 + TIME_FRONTEND + 1);
    assert_int_equal(load(MATH, SEMAPHORE(0)), 1);
    assert_true(tensix_next_change(bench.tensix, &bench.riscs[MATH], SEMAPHORE(0)) == NEVER);
}

static void a_mutex_passes_from_thread_to_thread(void **state)
{
    (void)state;
    PUSH(UNPACK, ISA(ATGETM, .index = 2));
    PUSH(PACK, ISA(ATGETM, .index = 2));
    uint32_t value;
    store(PACK, TTSYNC_COPROCESSOR, 0);
    assert_int_equal(tensix_load(bench.tensix, &bench.riscs[PACK], TTSYNC_COPROCESSOR, &value),
                     TENSIX_BLOCKED);
    bench.riscs[UNPACK].time = 300;
    PUSH(UNPACK, ISA(ATRELM, .index = 2));
    assert_in_range(drained(PACK), 300, 310);
}

static void a_mailbox_holds_four_words_in_order(void **state)
{
    (void)state;
    bench.riscs[PACK].time = 70;
    for (uint32_t word = 1; word <= 4; word++)
        store(PACK, MAILBOX(RISC_BRISC), word);
    assert_int_equal(tensix_store(bench.tensix, &bench.riscs[PACK], MAILBOX(MATH), 5),
                     TENSIX_BLOCKED);
    assert_int_equal(load(RISC_BRISC, MAILBOX_READY(PACK)), 0);
    for (uint32_t word = 1; word <= 4; word++)
        assert_int_equal(load(RISC_BRISC, MAILBOX(PACK)), word);
    assert_int_equal(bench.riscs[RISC_BRISC].time, 70 + TIME_RISC_STORE);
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
    PUSH(MATH, ISA(SFPMAD, .va = 10, .vb = 10, .vc = 9, .vd = 0));
    bench.riscs[MATH].time += 100;
    assert_int_equal(TRY_PUSH(MATH, ISA(SFPMOV, .vc = 0, .vd = 1)), TENSIX_FAULT);
    assert_fault(TENSIX_SFPU_HAZARD, "SFPMOV");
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

static void the_scalar_unit_calculates(void **state)
{
    (void)state;
    PUSH(
        PACK, SET_GPR(1, 0x1234), ISA(SETDMAREG, .new_value = 0x8000, .result_half_reg = 3),
        SET_GPR(2, 6), ISA(SUBDMAREG, .result_reg = 3, .right_reg = 2, .left_reg = 1),
        ISA(MULDMAREG, .result_reg = 4, .right_reg = 2, .left_reg = 1),
        ISA(BITWOPDMAREG_IMM, .mode = BITWOP_XOR, .result_reg = 5, .right_imm6 = 63, .left_reg = 1),
        ISA(SHIFTDMAREG, .mode = SHIFTDMAREG_RIGHT, .result_reg = 6, .right_reg = 2, .left_reg = 1),
        ISA(CMPDMAREG, .mode = CMPDMAREG_GREATER, .result_reg = 7, .right_reg = 2, .left_reg = 1));
    const uint32_t expected[] = {0x80001234, 6, 0x8000122e, 0x6d38, 0x8000120b, 0x02000048, 1};
    for (unsigned i = 0; i < sizeof expected / sizeof *expected; i++)
        assert_int_equal(gpr(PACK, i + 1), expected[i]);
    assert_int_equal(tensix_counters(bench.tensix)->busy[TENSIX_SCALAR], 3 * 1 + 5 * 3);
    assert_int_equal(gpr(MATH, 1), 0);
}

static void the_scalar_unit_reaches_l1_registers_and_configuration(void **state)
{
    (void)state;
    const uint32_t settle =
        ISA(STALLWAIT, .block_mask = BLOCK_ALL, .condition_mask = UNTIL_SCALAR_IDLE);
    const unsigned word = CFG_WORD(CFG_PACKER_L1_DEST_ADDR);
    PUSH(PACK, SET_GPR(1, 0x10), SET_GPR(2, 0xbeef), SET_GPR(3, 4),
         ISA(STOREIND, .size = GPR_16_BITS, .offset_half_reg = 6, .offset_increment = 1,
             .data_reg = 2, .addr_reg = 1),
         ISA(LOADIND, .size = GPR_128_BITS, .offset_half_reg = 6, .result_reg = 8, .addr_reg = 1),
         settle, ISA(STOREREG, .data_reg = 9, .addr_lo = SCALAR_REGISTER(OVERLAY_BASE)),
         ISA(LOADREG, .result_reg = 20, .addr_lo = SCALAR_REGISTER(OVERLAY_BASE)), settle,
         ISA(REG2FLOP, .size_sel = GPR_32_BITS, .thcon_cfg_index = word - CFG_THCON_FIRST_WORD,
             .input_reg = 20),
         NOP, ISA(RMWCIB1, .mask = 0xf0, .new_value = 0x12, .index4 = word),
         ISA(RDCFG, .result_reg = 21, .cfg_index = word));
    assert_memory_equal(bench.l1 + 0x104, "\xef\xbe\0", 3);
    assert_int_equal(gpr(PACK, 3), 6);
    assert_int_equal(bench.stored_value, 0xbeef);
    assert_int_equal(gpr(PACK, 21), 0x1eef);

    assert_int_equal(TRY_PUSH(PACK, SET_GPR(1, SMALL_L1 / 16), ISA(LOADIND, .addr_reg = 1)),
                     TENSIX_FAULT);
    assert_fault(TENSIX_BAD_ADDRESS, "past the end of L1");
}

/* TRISC0 is then at cycle 102, and each UNPACK_TILE takes a tile of BF16 to SrcA. */
static void prepare_unpacker(void)
{
    configure(CFG_TILE_IN_FORMAT, DATA_BF16);
    configure(CFG_UNPACKER_OUT_FORMAT, DATA_BF16);
    configure(CFG_UNPACKER_THROTTLE_MODE, UNPACK_64_BYTES_A_CYCLE);
    configure(CFG_CONTEXT_UNCOMPRESSED, 1);
    configure(CFG_CONTEXT_DEST_ADDRESS, UNPACK_FIRST_DATUM);
    bench.riscs[UNPACK].time = 100;
    PUSH(UNPACK, ISA(SETADCXX, .unpacker0 = 1, .x1_val = 1023),
         ISA(SETC16, .cfg_index = CFG_WORD(THREAD_SRCA_SET_BASE),
             .new_value = CFG_BITS(THREAD_SRCA_SET_OVRD_WITH_ADDR, 1)));
}

static void the_unpacker_runs_two_banks_ahead_of_the_fpu(void **state)
{
    (void)state;
    prepare_unpacker();
    PUSH(UNPACK, UNPACK_TILE, UNPACK_TILE, UNPACK_TILE);
    struct tensix_fault wait;
    assert_true(tensix_thread_wait(bench.tensix, 0, &wait));
    assert_non_null(strstr(wait.text, "the FPU to give back a bank of SrcA"));
    assert_int_equal(tensix_counters(bench.tensix)->busy[TENSIX_UNPACKER0],
                     2 * (32 + TIME_UNPACK_GAP));

    PUSH(MATH, ISA(MOVA2D, .move8_rows = 1));
    assert_int_equal(drained(MATH), 102 + TIME_FRONTEND + TIME_UNPACK_ADDRESS + 32 +
                                        TIME_UNPACK_DRAIN + TIME_FPU_MOVE);
    bench.riscs[MATH].time = 1000;
    PUSH(MATH, ISA(SETRWC, .flip_srca = 1));
    assert_int_equal(drained(UNPACK), 1000 + TIME_FRONTEND + 1 + 32 + TIME_UNPACK_DRAIN);
}

static void the_fpu_stalls_on_a_block_that_it_has_just_written(void **state)
{
    (void)state;
    PUSH(MATH, ISA(SETDVALID, .flip_srcb = 1, .flip_srca = 1));
    uint64_t cycles[2];
    for (unsigned apart = 0; apart < 2; apart++) {
        bench.riscs[MATH].time = 1000ull * (apart + 1);
        for (unsigned i = 0; i < 20; i++)
            PUSH(MATH, ISA(GMPOOL, .whole_face = 1, .dst_row = apart * (i % 5) * 8));
        cycles[apart] = drained(MATH) - 1000ull * (apart + 1) - TIME_FRONTEND - TIME_FPU;
    }
    assert_int_equal(cycles[0], 19 * 5);
    assert_int_equal(cycles[1], 19);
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
                PUSH(UNPACK, ISA(UNPACR_NOP, .which_unpacker = 1, .mode = UNPACR_NOP_SETDVALID));
            else
                PUSH(MATH, ISA(SETRWC, .flip_srcb = 1));
        }
        assert_in_range(drained(MATH), 200, 210);
        /* Both banks are the unpacker's again. */
        const uint32_t fill = ISA(UNPACR_NOP, .which_unpacker = 1,
                                  .mode = UNPACR_NOP_ZEROSRC | UNPACR_NOP_WAIT_LIKE_UNPACR);
        PUSH(UNPACK, fill, ISA(UNPACR_NOP, .which_unpacker = 1, .mode = UNPACR_NOP_SETDVALID),
             fill);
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

static void prepare_packer(void)
{
    configure(CFG_DSTACC_FORMAT, DATA_INT16);
    configure(CFG_PACKER_IN_FORMAT, DATA_INT16);
    configure(CFG_PACKER_OUT_FORMAT, DATA_INT16);
    configure(CFG_PACKER_UNCOMPRESSED, 1);
    configure(CFG_PACK_EDGE_MASK, UINT16_MAX);
    PUSH(PACK, ISA(SETADCXX, .packers = 1, .x1_val = 255));
}

/* The cycles until all is done: 100 loads from `row`, a move to it, and a pack of Dst's first face.
 */
static uint64_t pack_beside_math(unsigned row, bool pack_first)
{
    uint64_t begun = bench.riscs[MATH].time = bench.riscs[PACK].time += 1000;
    if (pack_first)
        PUSH(PACK, ISA(PACR, .last = 1));
    for (unsigned i = 0; i < 100; i++)
        PUSH(MATH, ISA(SFPLOAD, .mod0 = SFPU_FORMAT_BF16, .imm10 = row));
    PUSH(MATH, ISA(MOVA2D, .dst_row = row));
    if (!pack_first)
        PUSH(PACK, ISA(PACR, .last = 1));
    return later(drained(PACK), drained(MATH)) - begun;
}

static void a_half_of_dst_serves_one_unit_at_a_time(void **state)
{
    (void)state;
    prepare_packer();
    PUSH(UNPACK, ISA(SETDVALID, .flip_srca = 1));
    uint64_t math = TIME_FRONTEND + 99 + TIME_SFPU_HOLDS_DST + TIME_FPU_MOVE;
    uint64_t pack = TIME_PACK_GAP + 256 * sizeof(uint16_t) / PACK_BYTES_A_CYCLE;
    for (unsigned pack_first = 0; pack_first < 2; pack_first++) {
        assert_int_equal(pack_beside_math(512, pack_first), math);
        assert_in_range(pack_beside_math(256, pack_first), math + pack,
                        math + pack + TIME_PACK_CLOSE + TIME_PACK_DRAIN);
    }
}

static void adding_to_l1_takes_a_packer_longer(void **state)
{
    (void)state;
    prepare_packer();
    configure(CFG_DSTACC_FORMAT, DATA_BF16);
    configure(CFG_PACKER_IN_FORMAT, DATA_BF16);
    configure(CFG_PACKER_OUT_FORMAT, DATA_BF16);
    configure(CFG_PACKER_L1_ACCUMULATE, 1);
    bench.riscs[PACK].time = 100;
    PUSH(PACK, ISA(PACR, ));
    assert_int_equal(tensix_counters(bench.tensix)->busy[TENSIX_PACKERS],
                     TIME_PACK_GAP + 32 * TIME_L1_ACCUMULATE);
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
    assert_int_equal(drained(UNPACK),
                     103 + TIME_FRONTEND + TIME_UNPACK_ADDRESS + 2 * 32 + TIME_UNPACK_DRAIN);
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
    PUSH(PACK, SET_GPR(1, 0x1234),
         ISA(REG2FLOP, .size_sel = GPR_32_BITS, .thcon_cfg_index = word - CFG_THCON_FIRST_WORD,
             .input_reg = 1),
         ISA(RDCFG, .result_reg = 2, .cfg_index = word), GET);
    assert_int_equal(gpr(PACK, 2), 0x1234);
    assert_int_equal(bench.hazards, 2);
    assert_int_equal(TRY_PUSH(PACK, ISA(ATGETM, .index = MUTEX_MISSING)), TENSIX_FAULT);
    assert_fault(TENSIX_UNDEFINED, "no such mutex");
}

static bool move(uint32_t source, uint32_t target, uint32_t size, enum mover_mode mode)
{
    const uint32_t parameters[] = {source / 16, target / 16, size / 16, mode};
    for (unsigned i = 0; i < MOVER_PARAMETERS; i++)
        assert_true(tensix_register_store(bench.tensix, TDMA_PARAMETER(i), parameters[i], 100));
    return tensix_register_store(bench.tensix, TDMA_COMMAND, TDMA_MOVE, 100);
}

static void the_mover_copies_and_clears(void **state)
{
    (void)state;
    for (unsigned i = 0; i < 256; i++)
        bench.l1[0x100 + i] = i;
    assert_true(move(0x100, MOVER_INSTRUCTION_RAM + 0x20, 256, MOVER_COPY_OUT_OF_L1));
    assert_true(move(0x100, 0x400, 256, MOVER_COPY_WITHIN_L1));
    assert_true(move(0x100, 64 * sizeof(uint32_t), 128, MOVER_COPY_OUT_OF_L1));
    assert_true(move(0, 0x110, 32, MOVER_CLEAR_L1));
    assert_memory_equal(bench.instruction_ram + 0x20, bench.l1 + 0x400, 256);
    assert_memory_equal(bench.l1 + 0x4fe, "\xfe\xff", 3);
    assert_int_equal(tensix_config(bench.tensix)[65], 0x07060504);
    assert_memory_equal(bench.l1 + 0x12f, "\0\x30", 2);

    uint32_t status;
    uint64_t time = 0, idle = 100 + 5 * TIME_MOVER_BURST + 2;
    assert_true(tensix_register_load(bench.tensix, TDMA_STATUS, &status, &time));
    assert_int_equal(status, 0x428);
    assert_int_equal(time, idle);
    PUSH(PACK, ISA(STALLWAIT, .block_mask = BLOCK_ALL, .condition_mask = UNTIL_MOVER_IDLE), NOP);
    assert_in_range(drained(PACK), idle, idle + 3);

    assert_false(move(SMALL_L1 - 16, 0, 32, MOVER_COPY_WITHIN_L1));
    assert_false(
        move(0, MOVER_INSTRUCTION_RAM + NCRISC_IRAM_SIZE - 16, 32, MOVER_CLEAR_OUTSIDE_L1));
}

static void brisc_sends_words_to_a_trisc_and_waits_until_it_is_idle(void **state)
{
    (void)state;
    struct tensix_request *brisc = &bench.riscs[RISC_BRISC];
    uint32_t value;
    for (value = 0; value < PC_BUFFER_WORDS; value++)
        store(RISC_BRISC, PC_BUFFER(1), value);
    assert_int_equal(tensix_store(bench.tensix, brisc, PC_BUFFER(1), 0), TENSIX_BLOCKED);
    for (value = 0; value < PC_BUFFER_WORDS; value++)
        assert_int_equal(load(MATH, PC_BUFFER(0)), value);
    assert_int_equal(tensix_load(bench.tensix, brisc, PC_BUFFER(1), &value), TENSIX_BLOCKED);

    PUSH(MATH, AWAIT(UNTIL_NOT_ZERO), NOP);
    assert_int_equal(tensix_load(bench.tensix, &bench.riscs[MATH], PC_BUFFER(0), &value),
                     TENSIX_BLOCKED);
    assert_int_equal(tensix_load(bench.tensix, brisc, PC_BUFFER(1), &value), TENSIX_BLOCKED);
    bench.riscs[PACK].time = 500;
    PUSH(PACK, POST);
    load(RISC_BRISC, PC_BUFFER(1));
    assert_in_range(brisc->time, 500, 510);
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

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_blocked_thread_fills_its_fifos_and_then_holds_its_risc),
        TEST(a_wait_lasts_until_its_own_event),
        TEST(a_poll_does_not_see_the_future),
        TEST(a_mutex_passes_from_thread_to_thread),
        TEST(a_mailbox_holds_four_words_in_order),
        TEST(slots_are_the_cycles_of_expanded_words_from_the_range),
        TEST(a_slow_risc_does_not_excuse_a_hazard),
        TEST(a_store_may_not_overtake_a_queued_word),
        TEST(the_scalar_unit_calculates),
        TEST(the_scalar_unit_reaches_l1_registers_and_configuration),
        TEST(the_unpacker_runs_two_banks_ahead_of_the_fpu),
        TEST(the_fpu_stalls_on_a_block_that_it_has_just_written),
        TEST(a_bank_goes_back_after_the_hand_over_that_is_earlier_in_time),
        TEST(a_move_into_a_bank_that_is_never_handed_over_goes_ahead),
        TEST(a_hold_ends_with_the_work_that_needed_it),
        TEST(a_half_of_dst_serves_one_unit_at_a_time),
        TEST(adding_to_l1_takes_a_packer_longer),
        TEST(two_unpackers_at_full_speed_share_l1),
        TEST(a_soft_reset_frees_the_banks_but_not_a_latched_wait),
        TEST(a_run_can_go_on_after_a_hazard_but_not_after_an_error),
        TEST(the_mover_copies_and_clears),
        TEST(brisc_sends_words_to_a_trisc_and_waits_until_it_is_idle),
        TEST(words_read_as_their_fields),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
