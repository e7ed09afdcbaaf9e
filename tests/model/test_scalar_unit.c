/* The scalar unit and the mover. */
#include "tests/model/bench.h"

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
         TO_CONFIG(word, 20), NOP, ISA(RMWCIB1, .mask = 0xf0, .new_value = 0x12, .index4 = word),
         ISA(RDCFG, .result_reg = 21, .cfg_index = word));
    assert_memory_equal(bench.l1 + 0x104, "\xef\xbe\0", 3);
    assert_int_equal(gpr(PACK, 3), 6);
    assert_int_equal(bench.stored_value, 0xbeef);
    assert_int_equal(gpr(PACK, 21), 0x1eef);

    assert_int_equal(TRY_PUSH(PACK, SET_GPR(1, SMALL_L1 / 16), ISA(LOADIND, .addr_reg = 1)),
                     TENSIX_FAULT);
    assert_fault(TENSIX_BAD_ADDRESS, "past the end of L1");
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
    assert_true(NCRISC_IRAM_SIZE
                    ? move(0x100, MOVER_INSTRUCTION_RAM + 0x20, 256, MOVER_COPY_OUT_OF_L1)
                    : move(0x100, 0x600, 256, MOVER_COPY_WITHIN_L1));
    assert_true(move(0x100, 0x400, 256, MOVER_COPY_WITHIN_L1));
    assert_true(move(0x100, 64 * sizeof(uint32_t), 128, MOVER_COPY_OUT_OF_L1));
    assert_true(move(0, 0x110, 32, MOVER_CLEAR_L1));
    assert_memory_equal(NCRISC_IRAM_SIZE ? bench.instruction_ram + 0x20 : bench.l1 + 0x600,
                        bench.l1 + 0x400, 256);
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
        move(0, MOVER_INSTRUCTION_RAM + 16, NCRISC_IRAM_SIZE ?: 16, MOVER_CLEAR_OUTSIDE_L1));
}

#if HAS_CFGSHIFTMASK
static void cfgshiftmask_combines_a_word_with_a_field_of_scratch(void **state)
{
    (void)state;
    const uint32_t old = 0xc3c3c3c3, mask = 0xf00000ff,
                   field = 0x50000034; /* 12 bits, turned by 4 */
    const unsigned word = CFG_WORD(CFG_PACKER_L1_DEST_ADDR);
    for (unsigned mode = 0; mode < 16; mode++) {
        uint32_t kept = mode / 8 ? old : old & ~mask;
        const uint32_t expected[] = {kept | field,  kept & field,  kept ^ field,  kept + field,
                                     kept | ~field, kept & ~field, kept ^ ~field, kept - field};
        store(PACK, CONFIG_BASE + 4 * (CFG_WORD(CFG_SCRATCH) + 2), 0x12345);
        store(PACK, CONFIG_BASE + 4 * word, old);
        PUSH(PACK,
             ISA(STALLWAIT, .block_mask = BLOCK_ALL, .condition_mask = UNTIL_RISC_STORES_DONE),
             ISA(CFGSHIFTMASK, .keep_old_bits = mode / 8, .alu_mode = mode % 8, .mask_width = 11,
                 .rotate = 4, .scratch_index = 3, .cfg_index = word),
             ISA(RDCFG, .result_reg = 1, .cfg_index = word));
        assert_int_equal(gpr(PACK, 1), expected[mode % 8]);
    }
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_scalar_unit_calculates),
        TEST(the_scalar_unit_reaches_l1_registers_and_configuration),
        TEST(the_mover_copies_and_clears),
#if HAS_CFGSHIFTMASK
        TEST(cfgshiftmask_combines_a_word_with_a_field_of_scratch),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
