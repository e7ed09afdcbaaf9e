/*
 * TRISC2: the ways in which Dst rows can be written to L1. Each has an init, and its other calls
 * come between pack_wait and pack_release. Chips differ most here, so each has its own code behind
 * these declarations. Pitches are in face rows.
 */
#ifndef CRADLE_LLK_PACK_ROWS_H
#define CRADLE_LLK_PACK_ROWS_H

#include "llk/pack/packers.h"
#include "llk/rings.h"
#include "llk/transfer.h"

BEGIN_C_LINKAGE

void packers_start(void);

/* ---- Whole tiles. If dst_narrows_to the format, they are 16-bit tiles that math has made. */

void pack_tiles_init(cradle_dtype format);
INLINE void pack_tiles(uint32_t row, uint32_t address, uint32_t count);

/* The same for this half's first tiles, with TILIZE_INTERLEAVES. */
void pack_interleaved_tiles(uint32_t address, uint32_t count);

/* ---- This half's first tiles, up to four, as 32 tensor rows that lie `pitch` apart */

/* If a half of Dst holds only a part of each tensor row, the packers start afresh at each. */
INLINE bool comes_in_parts(uint32_t pitch)
{
    return pitch > 2 * TRANSFER_TILES;
}

void pack_band_init(cradle_dtype format, uint32_t pitch);
INLINE void pack_band(uint32_t address, uint32_t pitch, uint32_t tiles);

/* ---- Up to a tile's worth of rows, end to end, from `row` of this half on. See pack_tiles. */

void pack_run_init(cradle_dtype format);
void pack_run(uint32_t row, uint32_t address, uint32_t rows, uint32_t row_bytes);

/* As many rows or more, but fewer than twice as many, that take the least time. */
INLINE uint32_t pack_run_quickest(uint32_t rows);

/* ---- The rings' results by steps: those of one step lie side by side, and steps `pitch` apart */

/* Once. The thread's replay buffer is then taken. */
void pack_steps_start(void);
void pack_steps_init(uint32_t pitch);

/* Where a bank's next step goes. */
INLINE void pack_steps_to(uint32_t bank, uint32_t address);

/* The last `rings` of that bank; for the second bank these may be all eight. */
INLINE void pack_steps(uint32_t bank, uint32_t rings, uint32_t steps);

/* Writes NAN_CHECK_ROWS of bf16, and returns when they are there. Math must have finished, and the
 * rings are then at an end. */
void pack_nan_check(uint32_t address);

/* ---- The rings' results by faces, as the upper or lower faces of bfp8_b tiles side by side */

void pack_ring_faces_init(void);

/* Chooses the faces that have this tensor row. Returns what to add to the address of their tile. */
INLINE uint32_t pack_faces_choose(uint32_t tensor_row)
{
    uint32_t left_face = tensor_row & FACE_SIDE ? 2 : 0;
#pragma GCC unroll 4
    for (uint32_t packer = 0; packer < PACKER_COUNT; packer++)
        packer_aim_at_face(packer, left_face + packer % 2);
    return left_face * FACE_SIDE;
}

/* At least their first `rows`. */
INLINE void pack_ring_faces(uint32_t address, uint32_t tiles, uint32_t rows);

END_C_LINKAGE

#include LLK_CHIP_FILE(pack_rows.h)

#endif
