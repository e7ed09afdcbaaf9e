/*
 * TRISC1: a running maximum of fp32 values on the SFPU, lane by lane, as torch takes it: a NaN
 * wins, and so does the first of equal values. It takes all four tiles of a half of Dst.
 *
 *   tiles 0 to 2   up to three candidates
 *   tile 3         the best so far, which stays there until this half is next acquired; or at the
 *                  start, without indices, a fourth candidate
 *
 * With indices there is one candidate. Tile 1 then has its indices, and tile 2 those of the best.
 */
#ifndef CRADLE_LLK_MATH_MAXIMUM_H
#define CRADLE_LLK_MATH_MAXIMUM_H

#include "llk/math/repeat.h"

enum {
    MAXIMUM_CANDIDATES = 3,
    CANDIDATE_INDICES_ROW = DST_TILE_ROWS,
    BEST_INDICES_ROW = 2 * DST_TILE_ROWS,
    BEST_ROW = 3 * DST_TILE_ROWS,
};

enum maximum_option {
    MAXIMUM_CONTINUES = 1, /* there is a best so far */
    MAXIMUM_RAW = 2,       /* the candidates are not maxima themselves, and have no indices yet */
    MAXIMUM_INDICES = 4,
    /* These two do not go with indices. */
    MAXIMUM_FP16 = 8, /* the values' upper halves are the bits of fp16, which has the same order */
    MAXIMUM_NARROWS = 16, /* the result is the upper half, at NARROWED_ROW */
    MAXIMUM_OPTIONS = 32
};

BEGIN_C_LINKAGE

/* Tells apart what the replay buffer may hold: a routine for one vector, which the MOP repeats. */
extern unsigned maximum_recorded;

/* The candidates come from L1 in `format`. */
void math_maximum_init(cradle_dtype format);
void math_maximum_record(uint32_t candidates, uint32_t options);

/* What is added to the next candidate's indices. With no candidate, it is the result's index. */
void math_maximum_set_index(uint32_t index);

END_C_LINKAGE

/* For math_maximum. With no candidates the result is -inf. */
INLINE void math_maximum_prepare(uint32_t candidates, uint32_t options)
{
    if (UNLIKELY(maximum_recorded != candidates * MAXIMUM_OPTIONS + options))
        math_maximum_record(candidates, options);
}

/* Of the first `rows` Dst rows of each tile. */
INLINE void math_maximum(uint32_t rows)
{
    math_repeat_mop(rows, 2);
}

#endif
