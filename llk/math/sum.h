/*
 * TRISC1: a running sum of fp32 values on the SFPU, lane by lane. It takes all four tiles of a half
 * of Dst, as llk/math/maximum.h does.
 *
 *   tiles 0 to 2   up to three terms
 *   tile 3         the sum so far, which stays there until this half is next acquired; or at the
 *                  start, a fourth term
 *
 * A sum that carries its rounding errors along, as Kahan's does, keeps them in tile 2.
 */
#ifndef CRADLE_LLK_MATH_SUM_H
#define CRADLE_LLK_MATH_SUM_H

#include "firmware/hw/sfpu.h"
#include "llk/math/repeat.h"

enum {
    SUM_TERMS = 3,
    SUM_CARRIED_TERMS = 2,
    SUM_ERRORS_ROW = 2 * DST_TILE_ROWS,
    SUM_ROW = 3 * DST_TILE_ROWS,
};

/* What becomes of the sum. Each does what the one before does. */
enum sum_end {
    SUM_KEPT,
    SUM_SCALED, /* by the factor */
    SUM_TO_BF16 /* to the nearest, ties to even; it then lies at NARROWED_ROW */
};

BEGIN_C_LINKAGE

/* Tells apart what the MOP may hold; otherwise 0. */
extern unsigned sum_programmed;

/* The terms come from L1 in `format`. */
void math_sum_init(cradle_dtype format);
void math_sum_program(uint32_t tiles, bool with_last, enum sum_end end);

/* Here and below, `rows` are the Dst rows of each tile that count. */
void math_sum_clear_errors(uint32_t rows);
void math_sum_carrying(uint32_t tiles, enum sum_end end, uint32_t rows);

END_C_LINKAGE

/*
 * Makes math_sum add up the first `tiles`, and with `with_last` tile 3 too. That comes last, so
 * that a long sum's terms pass through fewer roundings.
 */
INLINE void math_sum_prepare(uint32_t tiles, bool with_last, enum sum_end end)
{
    unsigned wanted = tiles << 3 | end << 1 | with_last;
    if (UNLIKELY(sum_programmed != wanted))
        math_sum_program(tiles, with_last, end);
    sum_programmed = wanted;
}

INLINE void math_sum(uint32_t rows)
{
    math_repeat_mop(rows, 1);
}

enum { SUM_FACTOR_REG = 6 };

/* The bits of a float. */
INLINE void math_sum_set_factor(uint32_t bits)
{
    tensix_push(ISA(SFPLOADI, .vd = SUM_FACTOR_REG, .mod0 = SFPLOADI_BF16) + (bits >> 16));
    tensix_push(ISA(SFPLOADI, .vd = SUM_FACTOR_REG, .mod0 = SFPLOADI_LOWER) + (uint16_t)bits);
}

#endif
