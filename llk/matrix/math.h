/*
 * TRISC1: how a routine of the matrix unit goes through SrcA and SrcB. A word works on a block of
 * eight rows and names its place in Dst, so only the Src counters step. Every other word steps to
 * the second block of a face, and those between have a modifier each.
 */
#ifndef CRADLE_LLK_MATRIX_MATH_H
#define CRADLE_LLK_MATRIX_MATH_H

#include "firmware/hw/sfpu.h"
#include "llk/matrix/matrix.h"

enum { BLOCK_ROWS = 8, TILE_BLOCKS = DST_TILE_ROWS / BLOCK_ROWS };

enum matrix_modifier {
    WITHIN_FACE = 1,
    AFTER_EVEN_FACE = 4,
    AFTER_ODD_FACE,
    AFTER_HALF, /* of a product of matrices */
    AFTER_PHASE
};

/* A reduction steps by faces, and these two also step to the next phase. */
enum { LAST_FACE = WITHIN_FACE + 1, SAME_FACE };

/* If a word names only four modifiers, each one of a routine switches to the other four. */
#define MODIFIERS_SWITCH (ADDR_MOD_BITS < 3)

/* The other users of WITHIN_FACE expect it not to switch. */
INLINE void math_routine_begin(void)
{
    if (MODIFIERS_SWITCH)
        thread_config_write(CFG_NTH(THREAD_MOD_BIAS_INCR, WITHIN_FACE),
                            CFG_BITS(THREAD_MOD_BIAS_INCR, 1));
}

INLINE void math_routine_end(void)
{
    if (MODIFIERS_SWITCH)
        thread_config_write(CFG_NTH(THREAD_MOD_BIAS_INCR, WITHIN_FACE), 0);
}

/* Runs the routine once for each phase. The fidelity counter must then be cleared. */
INLINE void math_routine_run(uint32_t words, uint32_t phases)
{
    do
        TENSIX(REPLAY, .count = words);
    while (--phases);
}

/* The address of one of a tile's vectors, for the SFPU. */
enum { TILE_VECTORS = PAGE_VALUES / SFPU_LANES };

INLINE uint32_t vector_address(uint32_t vector)
{
    return vector * SFPU_ADDRESS_STEP;
}

BEGIN_C_LINKAGE

/* Transposes each face in `faces`, a set, where it lies. SrcB must be valid, and is overwritten. */
void math_transpose_faces(uint32_t tile, unsigned faces);

END_C_LINKAGE

#endif
