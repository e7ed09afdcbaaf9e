/* exp(x - centre), which is summed and kept, and then scaled. */
#include "llk/statistics/sets.h"

/* Each statement is for both members of a pair, whose results are then never read too soon. */
#define FOR_PAIR(statement) _Pragma("GCC unroll 2") for (uint32_t i = 0; i < 2; i++) statement

static const float LOG2_E = 0x1.715476p0f;

/*
 * ---- For bf16: -exp, within 2^-10.3 of itself.
 *
 * Between 1 and 2, the mantissa of ORIGIN + t / 256 is a biased exponent and then a fraction.
 * Shifted into place, those are a line through multiples of the powers of two, -2^t. A cubic in a
 * quarter m of the line's own mantissa bends it: with u = ROOT - m, that is u ((u + VERTEX)^2 +
 * FLOOR). It is under 1, so no step underflows before the result does.
 */

/* The first two are bf16, for SFPADDI. */
static const float ROOT = 0x1.2ep0f;
static const float VERTEX = -0x1.dap-1f;
static const float FLOOR = 0x1.50624ep-3f;
static const float ORIGIN = 0x1.81b5ccp0f;

enum { LINE, BEND = 2, CENTRE = FIRST_SUM + 1 };
enum { TO_POSITION = MINUS_ONE + 1, ORIGIN_REG, FLOOR_REG };
enum { SHORT_EXP_WORDS = 26 };

INLINE void add_bf16(uint32_t reg, float value)
{
    TENSIX(SFPADDI, .imm16 = bits_of(value) >> 16, .vd = reg);
}

static void set_up_short_exp(void)
{
    enum { OF_A_QUARTER = 125, EXPONENT_BITS = 8 };
    set_constant(MINUS_ONE, bits_of(-1));
    set_constant(TO_POSITION, bits_of(LOG2_E / 256));
    set_constant(ORIGIN_REG, bits_of(ORIGIN));
    set_constant(FLOOR_REG, bits_of(FLOOR));
    replay_record(0, SHORT_EXP_WORDS);
    load_pair(LINE, 0);
    FOR_PAIR(add(LINE + i, LINE + i, CENTRE));
    FOR_PAIR(mad(LINE + i, LINE + i, TO_POSITION, ORIGIN_REG));
    FOR_PAIR(order(LINE + i, ONE));
    FOR_PAIR(shift(LINE + i, EXPONENT_BITS));
    FOR_PAIR(TENSIX(SFPSETEXP, .imm8 = OF_A_QUARTER, .vc = LINE + i, .vd = BEND + i,
                    .mod1 = SFPU_FROM_IMMEDIATE));
    FOR_PAIR(add_bf16(BEND + i, ROOT));
    FOR_PAIR(multiply(LINE + i, LINE + i, BEND + i));
    FOR_PAIR(add_bf16(BEND + i, VERTEX));
    FOR_PAIR(mad(BEND + i, BEND + i, BEND + i, FLOOR_REG));
    FOR_PAIR(multiply(LINE + i, LINE + i, BEND + i));
    FOR_PAIR((add(FIRST_SUM, LINE + i, FIRST_SUM), store(LINE + i, i * statistics.near)));
}

static __attribute__((noinline)) void sum_short(uint32_t source, uint32_t left)
{
    for (uint32_t count; left; left -= count) {
        uint32_t tile = open_half(source, count = min_u32(left, DST_32_BIT_TILES));
        use_setup(set_up_short_exp);
        for (uint32_t set = 0; set < SETS; set++) {
            seek_kept(set);
            load(CENTRE, KEPT_CENTRE);
            load(FIRST_SUM, KEPT_ERROR);
            replay_pairs(tile, count, set, ISA(REPLAY, .count = SHORT_EXP_WORDS));
            seek_kept(set);
            add_to_kept(1, true);
        }
        close_half(source);
    }
}

/*
 * ---- For fp32 and fp16: x - centre = n ln(2) + r, and exp(r) is a polynomial, as in the op exp.
 * For fp32 the difference is kept exactly, as a float and what that has lost. Otherwise a term less
 * and one float leave an error under 2^-16, which also serves to merge short exponentials.
 */

/* The high part is short, so that its product with n is exact. */
static const float LN2_HIGH = 0x1.63p-1f;
static const float LN2_LOW = -0x1.bd0106p-13f;
static const float P_FP32[] = {0x1p0f,         0x1p0f,         0x1.fffff6p-2f, 0x1.55544ep-3f,
                               0x1.555b5ap-5f, 0x1.125ffcp-7f, 0x1.694p-10f};

/* Adding this rounds to an integer, and leaves it in the low bits with an exponent's bias. */
static const float ROUNDER = 0x1.8p23f + 127;

/* Here n is -127, which makes the result 0. */
static const float LEAST_DIFFERENCE = -88;

enum { LOW, POWER = 2, HIGH = 4, CONSTANT = MINUS_CENTRE + 1 };
enum { LOG2_E_REG = MINUS_ONE + 1, ROUNDER_REG, LEADING, LEAST_REG = LEADING };

INLINE bool exp_is_precise(void)
{
    return statistics_format == FORMAT_FP32;
}

void statistics_set_up_long_exp(void)
{
    set_constant(MINUS_ONE, bits_of(-1));
    set_constant(LOG2_E_REG, bits_of(LOG2_E));
    set_constant(ROUNDER_REG, bits_of(ROUNDER));
    set_constant(LEADING, bits_of(exp_is_precise() ? P_FP32[6] : LEAST_DIFFERENCE));
}

/* No x is above the centre. So of x and -centre the lesser is the larger in size. */
INLINE void subtract_exactly(void)
{
    enum { LARGER = LOW, SMALLER = POWER };
    FOR_PAIR(copy(SMALLER + i, MINUS_CENTRE));
    FOR_PAIR(order(SMALLER + i, LARGER + i));
    FOR_PAIR(add(HIGH + i, LARGER + i, SMALLER + i));
    FOR_PAIR(mad(LARGER + i, HIGH + i, MINUS_ONE, LARGER + i));
    FOR_PAIR(add(LOW + i, LARGER + i, SMALLER + i));
}

INLINE void subtract_and_clamp(bool precise)
{
    if (!precise) {
        FOR_PAIR(add(HIGH + i, i, MINUS_CENTRE));
        FOR_PAIR(order(HIGH + i, LEAST_REG));
        return;
    }
    subtract_exactly();
    set_float(CONSTANT, LEAST_DIFFERENCE);
    FOR_PAIR(mad(POWER + i, CONSTANT, MINUS_ONE, HIGH + i));
    FOR_PAIR((where(POWER + i, SFPSETCC_NEGATIVE), copy(HIGH + i, CONSTANT), copy(LOW + i, ZERO),
              everywhere()));
}

INLINE void long_exp_of_pair(uint32_t near, bool precise)
{
    enum { REST = HIGH, POLYNOMIAL = LOW, MANTISSA_BITS = 23 };
    load(0, 0);
    load(1, near);
    subtract_and_clamp(precise);
    FOR_PAIR(mad(POWER + i, HIGH + i, LOG2_E_REG, ROUNDER_REG));
    FOR_PAIR(mad(POWER + i, ROUNDER_REG, MINUS_ONE, POWER + i));
    set_float(CONSTANT, precise ? -LN2_HIGH : -LN2_HIGH - LN2_LOW);
    FOR_PAIR(mad(HIGH + i, POWER + i, CONSTANT, HIGH + i));
    if (precise) {
        set_float(CONSTANT, -LN2_LOW);
        FOR_PAIR(mad(LOW + i, POWER + i, CONSTANT, LOW + i));
        FOR_PAIR(add(REST + i, HIGH + i, LOW + i));
    }
    FOR_PAIR(add(POWER + i, POWER + i, ROUNDER_REG));
    FOR_PAIR(shift(POWER + i, MANTISSA_BITS));
    if (!precise)
        FOR_PAIR(set_bits(POLYNOMIAL + i, bits_of(P_FP32[5]) & ~UINT16_MAX));
#pragma GCC unroll 6
    for (int32_t term = precise ? 5 : 4; term >= 0; term--) {
        if (term > 1)
            set_float(CONSTANT, P_FP32[term]);
        FOR_PAIR(mad(POLYNOMIAL + i, term == 5 ? LEADING : POLYNOMIAL + i, REST + i,
                     term > 1 ? CONSTANT : ONE));
    }
    FOR_PAIR(multiply(i, POLYNOMIAL + i, POWER + i));
    store(0, 0);
    store(1, near);
}

/* A pair's words outnumber the replay buffer's, but they fit the instruction cache. */
__attribute__((noinline)) void statistics_long_exp(uint32_t row, uint32_t near, uint32_t pairs,
                                                   uint32_t step, uint32_t two_steps)
{
    for (; pairs && exp_is_precise(); pairs--, row += step, step = two_steps - step) {
        math_set_offset(row);
        long_exp_of_pair(near, true);
    }
    for (; pairs; pairs--, row += step, step = two_steps - step) {
        math_set_offset(row);
        long_exp_of_pair(near, false);
    }
}

static void long_exp_of_tiles(uint32_t tile, uint32_t count)
{
    use_setup(statistics_set_up_long_exp);
    for (uint32_t set = 0; set < SETS; set++) {
        seek_kept(set);
        load(MINUS_CENTRE, KEPT_CENTRE);
        statistics_long_exp(tile + statistics.set_rows[set], statistics.near, 2 * count,
                            statistics.far, DST_TILE_ROWS);
    }
}

/* ---- Scaling */

enum { SCALE = 4, INCREMENT, SPARE };

/* For a set's two pairs in a tile. */
INLINE uint32_t scaling_words(void)
{
    return 4 * (3 + (statistics_format == FORMAT_BF16));
}

static void set_up_scaling(void)
{
    bool bf16 = statistics_format == FORMAT_BF16;
    replay_record(0, scaling_words());
#pragma GCC unroll 2
    for (uint32_t pair = 0; pair < 2; pair++) {
        load_pair(0, pair);
        FOR_PAIR(multiply(i, i, SCALE));
        if (bf16)
            FOR_PAIR(add_integer(i, INCREMENT));
        store_pair(pair, bf16);
    }
}

/*
 * An integer addition rounds to bf16, but a NaN would not survive it. Only a NaN scale gives one.
 * In its place infinity gives results that a whole ULP turns into NaN.
 */
INLINE void choose_increment(void)
{
    enum { BF16_ULP = 0x10000 };
    TENSIX(SFPLOADI, .vd = INCREMENT, .mod0 = SFPLOADI_USHORT, .imm16 = BF16_ULP / 2);
    where_finite(SCALE, false, SPARE);
    set_bits(SCALE, INFINITY_BITS);
    set_bits(INCREMENT, BF16_ULP);
    everywhere();
}

/* ---- The calls */

void statistics_sum_exponentials(uint32_t source, uint32_t left)
{
    if (exp_is_short()) {
        sum_short(source, left);
        return;
    }
    for (uint32_t count; left; left -= count) {
        uint32_t tile = open_half(source, count = min_u32(left, DST_32_BIT_TILES));
        long_exp_of_tiles(tile, count);
        statistics_sum(STATISTICS_IN_DST + (tile - dst.half) / DST_TILE_ROWS, count);
        close_half(source);
    }
}

void statistics_exp(uint32_t cb, uint32_t count)
{
    REQUIRE("sfpu_exp_block",
            statistics.op == SFPU_EXP_SUM && statistics.stages & (STAGE_ADDING | STAGE_SOFTMAX),
            "sfpu_reduce_begin(SFPU_EXP_SUM), or sfpu_softmax_init");
    statistics_sum_exponentials(cb, count);
}

/*
 * After a merge, this core's own centre becomes exp(itself - that of all
 * the shares). A centre that is infinite or NaN makes the scale NaN, whatever the exponentials
 * were.
 */
INLINE void make_scale(uint32_t vector, uint32_t merged)
{
    enum { FACTOR, RECIPROCAL };
    if (merged) {
        load(MINUS_CENTRE, kept_field(FIELD_CENTRE));
        negate(MINUS_CENTRE, MINUS_CENTRE);
        statistics_long_exp(math.kept_row + KEPT_OWN_CENTRE + vector * SFPU_ADDRESS_STEP, 0, 1, 0,
                            0);
        seek_kept(vector);
    }
    load(0, KEPT_RESULTS);
    statistics_reciprocal();
    if (merged) {
        load(FACTOR, KEPT_OWN_CENTRE);
        multiply(RECIPROCAL, RECIPROCAL, FACTOR);
    }
    load(0, kept_field(FIELD_CENTRE));
    mad_and_wait(0, 0, ZERO, RECIPROCAL);
    statistics_spread(KEPT_SCALE);
}

void statistics_prepare_softmax(void)
{
    REQUIRE("sfpu_softmax_init", statistics.stages & STAGE_ENDED && statistics.op == SFPU_EXP_SUM,
            "sfpu_reduce_end of an SFPU_EXP_SUM");
    unsigned merged = statistics.stages & STAGE_MERGED;
    statistics.stages = STAGE_SOFTMAX;
    if (merged)
        use_setup(statistics_set_up_long_exp);
    for_vectors(make_scale, merged);
}

void statistics_softmax(uint32_t left)
{
    REQUIRE("sfpu_softmax_block", statistics.stages & STAGE_SOFTMAX, "sfpu_softmax_init");
    uint32_t replay = ISA(REPLAY, .count = scaling_words());
    admit_unpacker();
    for (uint32_t count; left; left -= count) {
        count = min_u32(left, DST_32_BIT_TILES);
        use_setup(set_up_scaling);
        open_fp32_half();
        for (uint32_t set = 0; set < SETS; set++) {
            uint32_t row = dst.half + statistics.set_rows[set];
            seek_kept(set);
            load(SCALE, KEPT_SCALE);
            if (statistics_format == FORMAT_BF16)
                choose_increment();
            math_set_offset(row);
            tensix_push(replay);
            if (count > 1) {
                math_set_offset(row + DST_TILE_ROWS);
                tensix_push(replay);
            }
        }
        close_results(count);
    }
}
