/* TRISC1: takes a routine of the SFPU, which the MOP holds, through some rows of Dst. */
#ifndef CRADLE_LLK_MATH_REPEAT_H
#define CRADLE_LLK_MATH_REPEAT_H

#include "llk/math/math.h"

/* One vector has their even columns, and the next their odd ones. */
enum { VECTOR_PAIR_ROWS = 4 };

/* A routine's results of 16 bits go to the first 16-bit tile, over what it has read. */
enum { NARROWED_ROW = 0 };

/*
 * `times` for each pair of vectors in this half's first `rows`, which are a tile at most. ttsim
 * expands a MOP all at once, into a queue that half a tile of a long routine nearly fills.
 */
INLINE void math_repeat_mop(uint32_t rows, uint32_t times)
{
    enum { MOST_PAIRS = DST_TILE_ROWS / VECTOR_PAIR_ROWS / 2 };
    uint32_t pairs = (rows + VECTOR_PAIR_ROWS - 1) / VECTOR_PAIR_ROWS;
    math_seek(0);
    if (pairs > MOST_PAIRS) {
        TENSIX(MOP, .count1 = MOST_PAIRS * times - 1);
        let_queue_drain();
        pairs -= MOST_PAIRS;
    }
    tensix_push(ISA(MOP, ) + (pairs * times - 1) * FIELD_UNIT(MOP, count1));
}

#endif
