/*
 * Every step goes through two vectors, the even and the odd columns of four Dst rows, which hides
 * the MAD's latency. The replay buffer has one routine, of which each sum plays two stretches.
 */
#include "llk/math/sum.h"

/* LRegs. The first three are pairs. */
enum { TOTAL = 0, TERM = 2, SPARE = 4, MINUS_ONE = 7 };
enum { NOT_LAST_BIT = SFPU_REG_BACKDOOR, TINY, LOW_HALF };

enum { NEXT_PAIR = 1 };
enum { BF16_MINUS_ONE = 0xBF80, BF16_TWO_TO_MINUS_64 = 0x1F80, EXPONENT_NOT_FINITE = 128 };

/* Where each step starts in the replay buffer. */
enum {
    ADD_WORDS = 4,
    AT_FIRST_ADD = 2,
    AT_LAST_TILE = AT_FIRST_ADD + (SUM_TERMS - 1) * ADD_WORDS,
    AT_SCALE = AT_LAST_TILE + ADD_WORDS,
    AT_ROUND = AT_SCALE + 2,
    AT_END = AT_ROUND + 16,
};

unsigned sum_programmed;

#define BOTH(...)                                                                                  \
    _Pragma("GCC unroll 2") for (uint32_t i = 0; i < 2; i++)                                       \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
    }

INLINE void load(uint32_t pair,
                 uint32_t row){BOTH(TENSIX(SFPLOAD, .vd = pair + i, .mod0 = SFPU_FORMAT_INT32,
                                           .imm10 = row + i * SFPU_ADDRESS_STEP))}

#define STORE_WORD(pair, row, format, next, i)                                                     \
    ISA(SFPSTORE, .vd = (pair) + (i), .mod0 = (format), .addr_mod = (next) && (i) ? NEXT_PAIR : 0, \
        .imm10 = (row) + (i)*SFPU_ADDRESS_STEP)

INLINE void store(uint32_t pair, uint32_t row, enum sfpu_format format,
                  bool next){BOTH(tensix_push(STORE_WORD(pair, row, format, next, i)))}

INLINE void add(uint32_t to, uint32_t first, uint32_t second){
    BOTH(TENSIX(SFPADD, .va = SFPU_REG_ONE, .vb = first + i, .vc = second + i, .vd = to + i))}

/*
 * SFPSTOCHRND takes ties away from zero, and towards it if the value is first made one bit smaller.
 * The even one has the last bit that both have. It also makes an infinity of a NaN, which the MAD
 * brings back, if only in the low half.
 */
INLINE void round_to_bf16(void)
{
    BOTH(TENSIX(SFPIADD, .imm12 = -1, .vc = TOTAL + i, .vd = TERM + i,
                .mod1 = SFPIADD_IMMEDIATE | SFPIADD_KEEP_FLAGS))
    BOTH(TENSIX(SFPSTOCHRND, .vc = TERM + i, .vd = TERM + i, .mod1 = SFPSTOCHRND_TO_BF16))
    BOTH(TENSIX(SFPSTOCHRND, .vc = TOTAL + i, .vd = SPARE + i, .mod1 = SFPSTOCHRND_TO_BF16))
    BOTH(TENSIX(SFPOR, .vc = NOT_LAST_BIT, .vd = TERM + i))
    BOTH(TENSIX(SFPAND, .vc = TERM + i, .vd = SPARE + i))
    BOTH(TENSIX(SFPMAD, .va = TOTAL + i, .vb = TINY, .vc = SPARE + i, .vd = SPARE + i))
    BOTH(TENSIX(SFPIADD, .vc = LOW_HALF, .vd = SPARE + i, .mod1 = SFPIADD_KEEP_FLAGS))
    store(SPARE, NARROWED_ROW, SFPU_FORMAT_HI16_ONLY, true);
}

static void set_up(void)
{
    math_set_modifier(NEXT_PAIR, 0, VECTOR_PAIR_ROWS);
    TENSIX(SFPLOADI, .vd = MINUS_ONE, .mod0 = SFPLOADI_BF16, .imm16 = BF16_MINUS_ONE);
    TENSIX(SFPLOADI, .mod0 = SFPLOADI_BF16, .imm16 = BF16_TWO_TO_MINUS_64);
    TENSIX(SFPCONFIG, .vd = TINY);
    TENSIX(SFPLOADI, .mod0 = SFPLOADI_USHORT, .imm16 = UINT16_MAX);
    TENSIX(SFPCONFIG, .vd = LOW_HALF);
    TENSIX(SFPLOADI, .mod0 = SFPLOADI_UPPER, .imm16 = UINT16_MAX - 1);
    TENSIX(SFPCONFIG, .vd = NOT_LAST_BIT);

    replay_record(0, AT_END);
    load(TOTAL, 0);
#pragma GCC unroll 3
    for (uint32_t tile = 1; tile <= SUM_TERMS; tile++) {
        load(TERM, tile * DST_TILE_ROWS);
        add(TOTAL, TOTAL, TERM);
    }
    BOTH(
        TENSIX(SFPMUL, .va = TOTAL + i, .vb = SUM_FACTOR_REG, .vc = SFPU_REG_ZERO, .vd = TOTAL + i))
    round_to_bf16();
}

void math_sum_init(cradle_dtype format)
{
    math_change_source(format, true);
    math_set_up(set_up);
    sum_programmed = 0;
}

/* The word that plays the routine from `start` to its `end`, which may be nothing. */
INLINE uint32_t stretch(uint32_t start, enum sum_end end)
{
    uint32_t stop = end == SUM_TO_BF16 ? AT_END : end == SUM_SCALED ? AT_ROUND : AT_SCALE;
    return stop == start ? ISA(NOP, )
                         : ISA(REPLAY, ) + start * FIELD_UNIT(REPLAY, index) +
                               (stop - start) * FIELD_UNIT(REPLAY, count);
}

CODE_GROUP(maximum) void math_sum_program(uint32_t tiles, bool with_last, enum sum_end end)
{
    uint32_t head =
        ISA(REPLAY, .count = AT_FIRST_ADD) + (tiles - 1) * ADD_WORDS * FIELD_UNIT(REPLAY, count);
    uint32_t tail = stretch(with_last ? AT_LAST_TILE : AT_SCALE, end);
    if (end == SUM_TO_BF16)
        mop_configure(head, tail, ISA(NOP, ), ISA(NOP, ));
    else
        mop_configure(head, tail, STORE_WORD(TOTAL, SUM_ROW, SFPU_FORMAT_INT32, true, 0),
                      STORE_WORD(TOTAL, SUM_ROW, SFPU_FORMAT_INT32, true, 1));
}

void math_sum_clear_errors(uint32_t rows)
{
    math_seek(0);
    BOTH(TENSIX(SFPMOV, .vc = SFPU_REG_ZERO, .vd = SPARE + i))
    for (uint32_t row = 0; row < rows; row += VECTOR_PAIR_ROWS)
        store(SPARE, SUM_ERRORS_ROW, SFPU_FORMAT_INT32, true);
}

/* The error of an infinite sum is a NaN, which must not reach the sum. */
INLINE void clear_unless_finite(uint32_t reg, uint32_t exponent)
{
    TENSIX(SFPEXEXP, .vc = reg, .vd = exponent);
    TENSIX(SFPIADD, .imm12 = -EXPONENT_NOT_FINITE, .vc = exponent, .vd = exponent,
           .mod1 = SFPIADD_IMMEDIATE | SFPIADD_FLAG_NOT_NEGATIVE);
    TENSIX(SFPMOV, .vc = SFPU_REG_ZERO, .vd = reg);
    TENSIX(SFPENCC, );
}

CODE_GROUP(maximum) void math_sum_carrying(uint32_t tiles, enum sum_end end, uint32_t rows)
{
    uint32_t tail = stretch(AT_SCALE, end);
    math_seek(0);
    for (uint32_t row = 0; row < rows; row += VECTOR_PAIR_ROWS) {
        load(TERM, SUM_ERRORS_ROW);
        load(SPARE, 0);
        add(TERM, TERM, SPARE);
        if (tiles > 1) {
            load(SPARE, DST_TILE_ROWS);
            add(TERM, TERM, SPARE);
        }
        load(SPARE, SUM_ROW);
        add(TOTAL, SPARE, TERM);
        BOTH(TENSIX(SFPMAD, .va = TOTAL + i, .vb = MINUS_ONE, .vc = SPARE + i, .vd = SPARE + i))
        add(SPARE, SPARE, TERM);
        BOTH(clear_unless_finite(SPARE + i, TERM))
        store(SPARE, SUM_ERRORS_ROW, SFPU_FORMAT_INT32, false);
        tensix_push(tail);
        if (end != SUM_TO_BF16)
            store(TOTAL, SUM_ROW, SFPU_FORMAT_INT32, true);
    }
}
