/* From the kept vectors to their results, over lanes and over cores, and back. */
#include "llk/statistics/sets.h"

enum { MOST_SHARES = SFPU_WORKING_REGISTERS, FP32_BITS = 24 };

/* The next word may read `to`. */
INLINE void combine(bool maximum, uint32_t to, uint32_t other)
{
    if (maximum)
        order(to, other);
    else
        add(to, to, other);
    pause();
}

/* Registers 0 to 3 into 0. */
INLINE void combine_four(bool maximum)
{
    combine(maximum, 0, 1);
    combine(maximum, 2, 3);
    combine(maximum, 0, 2);
}

INLINE void combine_halves(bool maximum)
{
#pragma GCC unroll 4
    for (uint32_t reg = 0; reg < 4; reg++)
        combine(maximum, reg, reg + 4);
}

/* Register i gets row i of register 0, in all four of its rows. */
INLINE void separate_rows(void)
{
#pragma GCC unroll 3
    for (uint32_t reg = 1; reg < 4; reg++)
        copy(reg, 0);
    TENSIX(SFPTRANSP, );
}

/* Along each row of lanes, to the right. */
INLINE void rotate(uint32_t to, uint32_t from, uint32_t lanes)
{
#pragma GCC unroll 4
    for (uint32_t done = 0; done < lanes; done++) {
        TENSIX(SFPSHFT2, .vc = done ? to : from, .vd = to, .mod1 = SFPSHFT2_ROTATE_LANES);
        pause();
    }
}

/*
 * ---- SFPU_EACH_ROW. Set c ends up in column c of the lanes, by a butterfly of three levels.
 *
 * Register FIRST_MASK + level has that bit of the lane's column as its sign.
 */

enum { FIRST_MASK = 5, LEVELS = 3 };

INLINE void make_masks(void)
{
#pragma GCC unroll 3
    for (uint32_t level = 0; level < LEVELS; level++) {
        copy(FIRST_MASK + level, SFPU_REG_LANE_TIMES_2);
        shift(FIRST_MASK + level, (int32_t)(30 - level));
    }
}

/* Registers `reg` and `reg` + 1, in the lanes that have the level's bit. */
INLINE void exchange(uint32_t reg, uint32_t level)
{
    where(FIRST_MASK + level, SFPSETCC_NEGATIVE);
    TENSIX(SFPSWAP, .vc = reg + 1, .vd = reg, .mod1 = SFPSWAP_EXCHANGE);
    everywhere();
}

INLINE void join(bool maximum, uint32_t reg, uint32_t level)
{
    exchange(reg, level);
    rotate(reg + 1, reg + 1, 1 << level);
    combine(maximum, reg, reg + 1);
}

INLINE void part(uint32_t reg, uint32_t level)
{
    rotate(reg + 1, reg, 1 << level);
    exchange(reg, level);
}

INLINE void fold_rows(bool maximum)
{
    make_masks();
#pragma GCC unroll 4
    for (uint32_t pair = 0; pair < SETS / 2; pair++) {
        uint32_t reg = pair / 2 + pair % 2;
        load(reg, 2 * pair * SFPU_ADDRESS_STEP);
        load(reg + 1, (2 * pair + 1) * SFPU_ADDRESS_STEP);
        join(maximum, reg, 0);
        if (pair % 2)
            join(maximum, reg - 1, 1);
    }
    join(maximum, 0, 2);
}

static void spread_rows(void)
{
    make_masks();
    part(0, 2);
#pragma GCC unroll 4
    for (int32_t pair = SETS / 2 - 1; pair >= 0; pair--) {
        uint32_t reg = pair / 2 + pair % 2;
        if (pair % 2)
            part(reg - 1, 1);
        part(reg, 0);
        store(reg, 2 * pair * SFPU_ADDRESS_STEP);
        store(reg + 1, (2 * pair + 1) * SFPU_ADDRESS_STEP);
    }
}

/* ---- The others. For SFPU_EACH_COLUMN, sets r and r + 4 end up in row r of the lanes. */

INLINE void fold_columns(bool maximum)
{
#pragma GCC unroll 8
    for (uint32_t set = 0; set < SETS; set++)
        load(set, set * SFPU_ADDRESS_STEP);
    combine_halves(maximum);
    TENSIX(SFPTRANSP, );
    combine_four(maximum);
    if (statistics.dim == SFPU_EACH_COLUMN)
        return;
    separate_rows();
    combine_four(maximum);
#pragma GCC unroll 3
    for (uint32_t level = 0; level < LEVELS; level++) {
        rotate(1, 0, SFPU_LANE_COLUMNS / 2 >> level);
        combine(maximum, 0, 1);
    }
}

static void spread_columns(void)
{
    separate_rows();
#pragma GCC unroll 8
    for (uint32_t set = 0; set < SETS; set++)
        store(set % 4, set * SFPU_ADDRESS_STEP);
}

INLINE void fold(bool maximum)
{
    if (statistics.dim == SFPU_EACH_ROW)
        fold_rows(maximum);
    else
        fold_columns(maximum);
}

void statistics_fold(enum kept kept, uint32_t result, bool maximum)
{
    math.setup = NULL;
    math_set_offset(math.kept_row + kept);
    if (statistics.dim == SFPU_ACROSS_FACES) {
#pragma GCC unroll 8
        for (uint32_t set = 0; set < SETS; set++) {
            load(0, set * SFPU_ADDRESS_STEP);
            store(0, KEPT_RESULTS - KEPT_FIRST + set * SFPU_ADDRESS_STEP);
        }
        return;
    }
    if (maximum)
        fold(true);
    else
        fold(false);
    seek_kept(result);
    store(0, KEPT_RESULTS);
}

void statistics_spread(enum kept kept)
{
    math.setup = NULL;
    if (statistics.dim == SFPU_ACROSS_FACES) {
        store(0, kept);
        return;
    }
    math_set_offset(math.kept_row + kept);
    if (statistics.dim == SFPU_EACH_ROW)
        spread_rows();
    else
        spread_columns();
}

/* ---- The calls */

INLINE bool seeks_maximum(void)
{
    return statistics.op == SFPU_MAX || statistics.op == SFPU_ARGMAX;
}

/* The vectors of the first statistic's results. */
INLINE uint32_t first_results(void)
{
    return statistics.dim == SFPU_ACROSS_FACES ? SETS : 1;
}

static void end_one(enum kept kept, uint32_t result)
{
    for (uint32_t set = 0; set < SETS && statistics.compensated; set++) {
        math_set_offset(math.kept_row + kept + set * SFPU_ADDRESS_STEP);
        load(0, 0);
        load(1, KEPT_ERROR);
        mad_and_wait(0, 0, ONE, 1);
        store(0, 0);
    }
    statistics_fold(kept, result, seeks_maximum());
}

void statistics_end(void)
{
    REQUIRE("sfpu_reduce_end", statistics.stages & STAGE_ADDING, "sfpu_reduce_begin");
    statistics.stages ^= STAGE_ADDING | STAGE_ENDED;
    end_one(KEPT_FIRST, 0);
    if (statistics.op >= SFPU_SQUARES)
        end_one(KEPT_SECOND, 1);
}

/* The packers read the whole tile, so all of it gets some value. */
void statistics_share(uint32_t tile)
{
    REQUIRE("sfpu_reduce_share", statistics.stages & STAGE_ENDED, "sfpu_reduce_end");
    math_set_offset(tile);
#pragma GCC unroll 32
    for (uint32_t address = 0; address < DST_TILE_ROWS; address += SFPU_ADDRESS_STEP)
        store(ZERO, address);
    math_set_offset(0);
    for (uint32_t result = 0; result < statistics.results; result++) {
        load(0, math.kept_row + KEPT_RESULTS + result * SFPU_ADDRESS_STEP);
        store(0, tile + result * SFPU_ADDRESS_STEP);
    }
}

/* A share that is missing counts as zero, or as the first once more. */
INLINE void merge(bool maximum, uint32_t count, uint32_t pitch)
{
#pragma GCC unroll 8
    for (uint32_t share = 0; share < MOST_SHARES; share++) {
        if (share < count)
            load(share, share * pitch);
        else
            copy(share, maximum ? 0 : ZERO);
    }
    combine_halves(maximum);
    combine_four(maximum);
}

void statistics_merge(uint32_t tile, uint32_t count)
{
    uint32_t pitch = statistics_share_rows(statistics.dim);
    REQUIRE("sfpu_reduce_merge",
            statistics.stages & STAGE_ENDED && count - 1 < MOST_SHARES &&
                count * pitch <= DST_TILE_ROWS,
            "sfpu_reduce_end, and from 1 to 8 shares that fit the tile");
    math.setup = NULL;
    for (uint32_t result = 0; result < statistics.results; result++) {
        math_set_offset(tile + result * SFPU_ADDRESS_STEP);
        if (seeks_maximum())
            merge(true, count, pitch);
        else
            merge(false, count, pitch);
        seek_kept(result);
        store(0, KEPT_RESULTS);
    }
}

static void spread_results(enum kept kept)
{
    for (uint32_t result = 0; result < first_results(); result++) {
        seek_kept(result);
        load(0, KEPT_RESULTS);
        statistics_spread(kept);
    }
}

/* Register `reg` gets the part of an index that depends on the lane. */
static void index_lanes(uint32_t reg, uint32_t row_step, bool by_columns)
{
    set_bits(reg, by_columns ? FACE_SIDE - 1 : 0);
    TENSIX(SFPAND, .vc = SFPU_REG_LANE_TIMES_2, .vd = reg);
    set_bits(0, row_step);
#pragma GCC unroll 3
    for (int32_t row = 1; row < VECTOR_ROWS; row++) {
        TENSIX(SFPIADD, .imm12 = -row * FACE_SIDE, .vc = SFPU_REG_LANE_TIMES_2, .vd = 1,
               .mod1 = SFPIADD_IMMEDIATE | SFPIADD_FLAG_NOT_NEGATIVE);
        add_integer(reg, 0);
    }
    everywhere();
}

/* With its sign set, the least index is the greatest value. So it is found as a maximum is. */
void statistics_locate(uint32_t pitch)
{
    enum { INDEX, BEST, OTHER, LANE_INDEX };
    unsigned dim = statistics.dim;
    REQUIRE("sfpu_argmax_locate",
            (statistics.stages & (STAGE_ENDED | STAGE_LOCATED)) == STAGE_ENDED &&
                statistics.op == SFPU_ARGMAX,
            "sfpu_reduce_end of an SFPU_ARGMAX");
    statistics.stages |= STAGE_LOCATED;
    spread_results(KEPT_CENTRE);
    bool by_columns = dim != SFPU_EACH_COLUMN && dim != SFPU_ACROSS_FACES;
    uint32_t row_step = dim == SFPU_WHOLE_TILE   ? pitch
                        : dim == SFPU_WHOLE_PAGE ? FACE_SIDE
                                                 : dim == SFPU_EACH_COLUMN;
    index_lanes(LANE_INDEX, row_step, by_columns);
    for (uint32_t set = 0; set < SETS; set++) {
        uint32_t row = dim == SFPU_EACH_COLUMN  ? set / 4 * FACE_SIDE
                       : dim == SFPU_WHOLE_PAGE ? statistics.set_rows[set]
                                                : set * VECTOR_ROWS;
        seek_kept(set);
        load(INDEX, KEPT_SECOND);
        add_integer(INDEX, LANE_INDEX);
        set_bits(OTHER, row * row_step | 1u << 31);
        add_integer(INDEX, OTHER);
        load(BEST, KEPT_FIRST);
        load(OTHER, KEPT_CENTRE);
        TENSIX(SFPXOR, .vc = BEST, .vd = OTHER);
        where(OTHER, SFPSETCC_NONZERO);
        set_bits(INDEX, UINT32_MAX);
        everywhere();
        store(INDEX, KEPT_FIRST);
    }
    statistics_fold(KEPT_FIRST, 0, true);
}

/* The seed is within 13%, and each of Newton's steps squares that. */
void statistics_reciprocal(void)
{
    enum { X, Y, MINUS_X, ERROR, SEED = 0x7EF311C7, STEPS = 3 };
    math.setup = NULL;
    set_bits(ERROR, SEED);
    copy(Y, X);
    TENSIX(SFPIADD, .vc = ERROR, .vd = Y, .mod1 = SFPIADD_SUBTRACT | SFPIADD_KEEP_FLAGS);
    negate(MINUS_X, X);
#pragma GCC unroll 3
    for (uint32_t step = 0; step < STEPS; step++) {
        mad_and_wait(ERROR, MINUS_X, Y, ONE);
        mad_and_wait(Y, Y, ERROR, Y);
    }
}

/* The remainder corrects the quotient, so that a mean of equal values is that value. */
void statistics_divide(uint32_t count)
{
    enum { SUM, RECIPROCAL, MINUS_COUNT, MEAN, SPARE };
    REQUIRE("sfpu_reduce_divide", statistics.stages & STAGE_ENDED && !seeks_maximum(),
            "sfpu_reduce_end of a sum");
    set_bits(0, min_u32(count, INT32_MAX));
    TENSIX(SFPCAST, .vc = 0, .vd = 0);
    statistics_reciprocal();
    for (uint32_t result = 0; result < statistics.results; result++) {
        seek_kept(result);
        load(SUM, KEPT_RESULTS);
        mad_and_wait(MEAN, SUM, RECIPROCAL, ZERO);
        mad(SUM, MEAN, MINUS_COUNT, SUM);
        pause();
        where_finite(SUM, true, SPARE);
        mad_and_wait(MEAN, SUM, RECIPROCAL, MEAN);
        everywhere();
        store(MEAN, KEPT_RESULTS);
    }
}

void statistics_centre(uint32_t bits)
{
    enum { FOLDED_CENTRE = KEPT_RESULTS + 2 * SFPU_ADDRESS_STEP }; /* after two results */
    unsigned op = statistics.op;
    REQUIRE("sfpu_reduce_centre",
            statistics.stages & STAGE_ENDED && bits - 1 < FP32_BITS &&
                (op == SFPU_SUM || op == SFPU_MAX || op == SFPU_MOMENTS),
            "sfpu_reduce_end of SFPU_SUM, SFPU_MAX or SFPU_MOMENTS, and from 1 to 24 bits");
    statistics.stages = STAGE_STARTED | STAGE_CENTRED;
    uint32_t unit = 1u << (FP32_BITS - bits);
    for (uint32_t result = 0; result < first_results(); result++) {
        seek_kept(result);
        load(0, KEPT_RESULTS);
        if (op == SFPU_MOMENTS) {
            load(1, FOLDED_CENTRE);
            mad_and_wait(0, 0, ONE, 1);
        }
        if (unit > 1) {
            set_bits(1, unit / 2);
            add_integer(0, 1);
            set_bits(1, -unit);
            TENSIX(SFPAND, .vc = 1, .vd = 0);
        }
        if (statistics.dim == SFPU_EACH_ROW)
            store(0, FOLDED_CENTRE);
        negate(0, 0);
        statistics_spread(KEPT_CENTRE);
    }
}

void statistics_result(uint32_t tile)
{
    unsigned near = statistics.near, far = statistics.far;
    REQUIRE("sfpu_reduce_result", statistics.stages & STAGE_ENDED, "sfpu_reduce_end");
    spread_results(KEPT_ERROR);
    for (uint32_t set = 0; set < SETS; set++) {
        seek_kept(set);
        load(0, KEPT_ERROR);
        if (statistics.stages & STAGE_LOCATED)
            TENSIX(SFPSETSGN, .vc = 0, .vd = 0, .mod1 = SFPU_FROM_IMMEDIATE);
        math_set_offset(tile + statistics.set_rows[set]);
        store(0, 0);
        store(0, near);
        store(0, far);
        store(0, near + far);
    }
}
