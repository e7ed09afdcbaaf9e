/* The end of a reduction, and what is done with its folded results. */
#include "llk/statistics/sets.h"

enum { FP32_BITS = 24 };

void statistics_end(void)
{
    unsigned op = statistics.op;
    REQUIRE("sfpu_reduce_end", statistics.stages & STAGE_ADDING, "sfpu_reduce_begin");
    statistics.stages = STAGE_ENDED;
    if (op == SFPU_ARGMAX) {
        statistics_fold(KEPT_FIRST, FIELD_CENTRE, true);
        statistics_locate();
    }
    if (op >= SFPU_SQUARES)
        statistics_fold(KEPT_SECOND, squares_field(), false);
    statistics_fold(KEPT_FIRST, FIELD_FIRST, op == SFPU_MAX || op == SFPU_ARGMAX);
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

/* After statistics_reciprocal. The remainder corrects the quotient, which is then seldom off. */
INLINE void divide(uint32_t address)
{
    enum { SUM, RECIPROCAL, MINUS_COUNT, MEAN, SPARE };
    load(SUM, address);
    mad_and_wait(MEAN, SUM, RECIPROCAL, ZERO);
    mad_and_wait(SUM, MEAN, MINUS_COUNT, SUM);
    where_finite(SUM, true, SPARE);
    mad_and_wait(MEAN, SUM, RECIPROCAL, MEAN);
    everywhere();
    store(MEAN, address);
}

void statistics_divide(uint32_t count)
{
    unsigned op = statistics.op;
    REQUIRE("sfpu_reduce_divide",
            (statistics.stages & (STAGE_ENDED | STAGE_DIVIDED)) == STAGE_ENDED &&
                (op == SFPU_SUM || op >= SFPU_SQUARES),
            "sfpu_reduce_end of SFPU_SUM, SFPU_SQUARES or SFPU_MOMENTS");
    statistics.stages |= STAGE_DIVIDED;
    set_bits(0, min_u32(count, INT32_MAX));
    TENSIX(SFPCAST, .vc = 0, .vd = 0);
    statistics_reciprocal();
    if (op >= SFPU_SQUARES) {
        seek_kept(0);
        store(0, KEPT_FIELD(FIELD_COUNT));
        divide(KEPT_FIELD(squares_field()));
    }
    for (uint32_t vector = 0; vector < statistics.vectors; vector++) {
        seek_kept(vector);
        divide(KEPT_RESULTS);
    }
}

/* A maximum of -inf would make every difference NaN, though another core may have a greater one. */
INLINE void make_centre(uint32_t vector, uint32_t unit)
{
    uint32_t op = statistics.op, centre = kept_field(FIELD_CENTRE);
    (void)vector;
    load(0, KEPT_RESULTS);
    if (op == SFPU_MAX) {
        set_float(1, -__FLT_MAX__);
        combine(true, 0, 1);
    } else if (op == SFPU_MOMENTS) {
        load(1, centre);
        combine(false, 0, 1);
    }
    if (unit > 1) {
        set_bits(1, unit / 2);
        add_integer(0, 1);
        set_bits(1, -unit);
        TENSIX(SFPAND, .vc = 1, .vd = 0);
    }
    store(0, centre);
    store(0, KEPT_OWN_CENTRE);
    negate(0, 0);
    statistics_spread(KEPT_CENTRE);
}

void statistics_centre(uint32_t bits)
{
    unsigned op = statistics.op;
    REQUIRE("sfpu_reduce_centre",
            statistics.stages & (op == SFPU_MAX ? STAGE_ENDED : STAGE_DIVIDED) &&
                op != SFPU_SQUARES && bits - 1 < FP32_BITS,
            "a maximum, or a mean of SFPU_SUM or SFPU_MOMENTS, and from 1 to 24 bits");
    statistics.stages = STAGE_CENTRED;
    for_vectors(make_centre, 1u << (FP32_BITS - bits));
}

/* Register 0, in integers, since a maximum may be subnormal. The low half is left to be cut off. */
INLINE void round_to_even_bf16(void)
{
    enum { VALUE, OTHER, SIZE };
    TENSIX(SFPSETSGN, .vc = VALUE, .vd = SIZE, .mod1 = SFPU_FROM_IMMEDIATE);
    copy(OTHER, VALUE);
    shift(OTHER, 15);
    shift(OTHER, -31);
    add_integer(VALUE, OTHER);
    TENSIX(SFPLOADI, .vd = OTHER, .mod0 = SFPLOADI_USHORT, .imm16 = INT16_MAX);
    add_integer(VALUE, OTHER);
    set_bits(OTHER, INFINITY_BITS);
    TENSIX(SFPIADD, .vc = OTHER, .vd = SIZE, .mod1 = SFPIADD_SUBTRACT | SFPIADD_FLAG_NEGATIVE);
    set_bits(VALUE, NAN_BITS);
    everywhere();
}

INLINE void spread_result(uint32_t vector, uint32_t format)
{
    (void)vector;
    load(0, KEPT_RESULTS);
    if (format == FORMAT_INT32)
        TENSIX(SFPSETSGN, .vc = 0, .vd = 0, .mod1 = SFPU_FROM_IMMEDIATE);
    else if (format == FORMAT_BF16)
        round_to_even_bf16();
    statistics_spread(KEPT_ERROR);
}

void statistics_result(void)
{
    enum { PAIRS_WORDS = 4 };
    REQUIRE("sfpu_reduce_result",
            statistics.stages & STAGE_ENDED &&
                (statistics.op == SFPU_ARGMAX) == (statistics_format == FORMAT_INT32),
            "sfpu_reduce_end, and a buffer of int32 for indices and for nothing else");
    for_vectors(spread_result, statistics_format);
    uint32_t word = store_word(statistics_format == FORMAT_BF16);
    replay_record(0, PAIRS_WORDS);
    tensix_push(word);
    tensix_push(word + statistics.near);
    tensix_push(word + statistics.far);
    tensix_push(word + statistics.near + statistics.far);
    math_await_half();
    for (uint32_t set = 0; set < SETS; set++) {
        seek_kept(set);
        load(0, KEPT_ERROR);
        math_set_offset(dst.half + statistics.set_rows[set]);
        TENSIX(REPLAY, .count = PAIRS_WORDS);
    }
    close_results(1);
}
