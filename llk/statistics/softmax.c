/*
 * exp(x - centre), once for the sum and once more for the result: to keep it between the two would
 * take fp32 tiles in L1, and DRAM binds either way.
 */
#include "llk/statistics/sets.h"

/* Each statement is for both members of a pair, whose results are then never read too soon. */
#define FOR_PAIR(statement) _Pragma("GCC unroll 2") for (uint32_t i = 0; i < 2; i++) statement

static const float LOG2_E = 0x1.715476p0f;

/*
 * ---- For bf16: exp times a negative constant, which varies by under 2^-9.3 of itself.
 *
 * Between 1 and 2, the mantissa of 1.5 + t / 256 is a biased exponent and then a fraction. Shifted
 * into place, those are a line through the powers of two: -2^(t + 1) where t is an integer. A cubic
 * in the line's own mantissa m bends it: with u = ROOT - m, that is u ((u + VERTEX)^2 + FLOOR).
 */

/* The first two are bf16, for SFPADDI. */
static const float ROOT = 0x1.2ep2f;
static const float VERTEX = -0x1.dap1f;
static const float FLOOR = 0x1.50624ep1f;

enum { LINE, BEND = 2, CENTRE = 4, SUMS, SCALE = SUMS, SPARE, WIDENER };
enum { RESTORER = SFPU_REG_PROGRAMMABLE, TO_POSITION, ORIGIN, FLOOR_REG };
enum { FACTORS_WORDS = 20 };

static void set_short_constants(void)
{
    set_constant(TO_POSITION, bits_of(LOG2_E / 256));
    set_constant(ORIGIN, bits_of(1.5f));
    set_constant(FLOOR_REG, bits_of(FLOOR));
}

INLINE void add_bf16(uint32_t reg, float value)
{
    TENSIX(SFPADDI, .imm16 = bits_of(value) >> 16, .vd = reg);
}

/* The product of LINE and BEND is the exponential. */
static void push_factors(void)
{
    enum { BIAS = 127, EXPONENT_BITS = 8 };
    load_pair();
    FOR_PAIR(add(LINE + i, LINE + i, CENTRE));
    FOR_PAIR(mad(LINE + i, LINE + i, TO_POSITION, ORIGIN));
    FOR_PAIR(order(LINE + i, ONE));
    FOR_PAIR(shift(LINE + i, EXPONENT_BITS));
    FOR_PAIR(TENSIX(SFPSETEXP, .imm8 = BIAS, .vc = LINE + i, .vd = BEND + i,
                    .mod1 = SFPU_FROM_IMMEDIATE));
    FOR_PAIR(add_bf16(BEND + i, ROOT));
    FOR_PAIR(multiply(LINE + i, LINE + i, BEND + i));
    FOR_PAIR(add_bf16(BEND + i, VERTEX));
    FOR_PAIR(mad(BEND + i, BEND + i, BEND + i, FLOOR_REG));
}

static void set_up_short_sum(void)
{
    set_constant(MINUS_ONE, bits_of(-1));
    set_short_constants();
    replay_record(0, FACTORS_WORDS + 2);
    push_factors();
    FOR_PAIR(mad(SUMS + i, LINE + i, BEND + i, SUMS + i));
}

static __attribute__((noinline)) void sum_short(uint32_t source, uint32_t left)
{
    for (uint32_t count; left; left -= count) {
        uint32_t tile = open_half(source, count = min_u32(left, DST_32_BIT_TILES));
        bool compensated = must_compensate();
        use_setup(set_up_short_sum);
        for (uint32_t set = 0; set < SETS; set++) {
            seek_kept(set);
            load(CENTRE, KEPT_CENTRE);
            FOR_PAIR(copy(SUMS + i, ZERO));
            replay_pairs(tile, count, set, ISA(REPLAY, .count = FACTORS_WORDS + 2));
            seek_kept(set);
            add(SUMS, SUMS, SUMS + 1);
            add_to_kept(KEPT_FIRST, SUMS, compensated);
        }
        close_half(source);
    }
}

INLINE uint32_t short_softmax_words(void)
{
    return FACTORS_WORDS + 4 + store_pair_words();
}

static void set_up_short_softmax(void)
{
    set_constant(RESTORER, bits_of(NAN_RESTORER));
    set_short_constants();
    set_bits(WIDENER, NAN_WIDENER);
    replay_record(0, short_softmax_words());
    push_factors();
    FOR_PAIR(multiply(LINE + i, LINE + i, BEND + i));
    FOR_PAIR(multiply(LINE + i, LINE + i, SCALE));
    store_pair(RESTORER, WIDENER, SPARE);
}

/*
 * ---- For fp32 and fp16: x - centre = n ln(2) + r, and exp(r) is a polynomial, as in the op exp.
 * The difference is kept exactly, as a float and what that has lost.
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
enum { LOG2_E_REG = MINUS_ONE + 1, ROUNDER_REG, LEADING };

void statistics_set_up_long_exp(void)
{
    set_constant(MINUS_ONE, bits_of(-1));
    set_constant(LOG2_E_REG, bits_of(LOG2_E));
    set_constant(ROUNDER_REG, bits_of(ROUNDER));
    set_constant(LEADING, bits_of(P_FP32[6]));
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

INLINE void long_exp_of_pair(uint32_t near)
{
    enum { REST = HIGH, POLYNOMIAL = LOW, MANTISSA_BITS = 23 };
    load(0, 0);
    load(1, near);
    subtract_exactly();
    set_float(CONSTANT, LEAST_DIFFERENCE);
    FOR_PAIR(mad(POWER + i, CONSTANT, MINUS_ONE, HIGH + i));
    FOR_PAIR((where(POWER + i, SFPSETCC_NEGATIVE), copy(HIGH + i, CONSTANT), copy(LOW + i, ZERO),
              everywhere()));
    FOR_PAIR(mad(POWER + i, HIGH + i, LOG2_E_REG, ROUNDER_REG));
    FOR_PAIR(mad(POWER + i, ROUNDER_REG, MINUS_ONE, POWER + i));
    set_float(CONSTANT, -LN2_HIGH);
    FOR_PAIR(mad(HIGH + i, POWER + i, CONSTANT, HIGH + i));
    set_float(CONSTANT, -LN2_LOW);
    FOR_PAIR(mad(LOW + i, POWER + i, CONSTANT, LOW + i));
    FOR_PAIR(add(REST + i, HIGH + i, LOW + i));
    FOR_PAIR(add(POWER + i, POWER + i, ROUNDER_REG));
    FOR_PAIR(shift(POWER + i, MANTISSA_BITS));
#pragma GCC unroll 6
    for (int32_t term = 5; term >= 0; term--) {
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
    for (; pairs; pairs--, row += step, step = two_steps - step) {
        math_set_offset(row);
        long_exp_of_pair(near);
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

static void set_up_scaling(void)
{
    replay_record(0, 4 + STORE_WORDS);
    load_pair();
    FOR_PAIR(multiply(i, i, SCALE));
    store(0, 0);
    store(1, statistics.near);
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

/* A centre that is infinite or NaN makes the scale NaN, whatever the exponentials were. */
void statistics_prepare_softmax(void)
{
    REQUIRE("sfpu_softmax_init", statistics.stages & STAGE_ENDED && statistics.op == SFPU_EXP_SUM,
            "sfpu_reduce_end of an SFPU_EXP_SUM");
    if (statistics.stages & STAGE_MERGED)
        statistics_spread_centre();
    statistics.stages = STAGE_SOFTMAX;
    for (uint32_t vector = 0; vector < statistics.vectors; vector++) {
        seek_kept(vector);
        load(0, KEPT_RESULTS);
        statistics_reciprocal();
        load(0, kept_field(FIELD_CENTRE));
        mad_and_wait(0, 0, ZERO, 1);
        statistics_spread(KEPT_SCALE);
    }
}

void statistics_softmax(uint32_t cb, uint32_t left)
{
    REQUIRE("sfpu_softmax_block", statistics.stages & STAGE_SOFTMAX, "sfpu_softmax_init");
    bool is_short = exp_is_short();
    uint32_t replay = ISA(REPLAY, .count = is_short ? short_softmax_words() : 4 + STORE_WORDS);
    sfpu_setup *setup = is_short ? set_up_short_softmax : set_up_scaling;
    for (uint32_t count; left; left -= count) {
        uint32_t tile = open_half(cb, count = min_u32(left, DST_32_BIT_TILES));
        if (UNLIKELY(!is_short))
            long_exp_of_tiles(tile, count);
        use_setup(setup);
        for (uint32_t set = 0; set < SETS; set++) {
            seek_kept(set);
            load(CENTRE, KEPT_CENTRE);
            load(SCALE, KEPT_SCALE);
            replay_pairs(tile, count, set, replay);
        }
        close_results(count);
    }
}
