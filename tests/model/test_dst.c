/* The time that the FPU, the SFPU and the packers spend on Dst. */
#include "tests/model/bench.h"

static void the_fpu_stalls_on_a_block_that_it_has_just_written(void **state)
{
    (void)state;
    PUSH(UNPACK, HAND_OVER(0), HAND_OVER(1));
    uint64_t cycles[2];
    for (unsigned apart = 0; apart < 2; apart++) {
        bench.riscs[MATH].time = 1000ull * (apart + 1);
        for (unsigned i = 0; i < 20; i++)
            PUSH(MATH,
                 ISA(GMPOOL, .whole_face = 1, .dst_row = apart * (i % (TIME_DST_WRITE + 1)) * 8));
        cycles[apart] = drained(MATH) - 1000ull * (apart + 1) - TIME_FRONTEND - TIME_FPU;
    }
    assert_int_equal(cycles[0], 19 * (TIME_DST_WRITE + 1));
    assert_int_equal(cycles[1], 19);
}

/* One of several packers takes a face at a time, and a single one four rows. */
enum { PACR_VALUES = PACKER_COUNT > 1 ? 256 : 64 };

static void prepare_packer(void)
{
    configure(CFG_DSTACC_FORMAT, DATA_INT16);
    configure(CFG_PACKER_IN_FORMAT, DATA_INT16);
    configure(CFG_PACKER_OUT_FORMAT, DATA_INT16);
    configure(CFG_PACKER_UNCOMPRESSED, 1);
    configure(CFG_PACK_EDGE_MASK, UINT16_MAX);
    PUSH(PACK, ISA(SETADCXX, .packers = 1, .x1_val = PACKER_COUNT > 1 ? PACR_VALUES - 1 : 15));
}

/* The cycles until all is done: 100 loads from `row`, a move to it, and a pack of Dst's first rows.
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
    PUSH(UNPACK, HAND_OVER(0));
    uint64_t math = TIME_FRONTEND + 99 + TIME_SFPU_HOLDS_DST + TIME_FPU_MOVE;
    uint64_t pack = TIME_PACK_GAP + PACR_VALUES * sizeof(uint16_t) / PACK_BYTES_A_CYCLE;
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
                     TIME_PACK_GAP +
                         PACR_VALUES * sizeof(uint16_t) / PACK_BYTES_A_CYCLE * TIME_L1_ACCUMULATE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_fpu_stalls_on_a_block_that_it_has_just_written),
        TEST(a_half_of_dst_serves_one_unit_at_a_time),
        TEST(adding_to_l1_takes_a_packer_longer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
