/*
 * Rings: the maxima of sliding windows on the matrix unit. This is what the three threads and the
 * host agree on; unpack/rings.h, math/rings.h and pack/rows.h have each thread's part.
 *
 * GMPOOL takes the maximum of 16 Src rows in a cycle, and SrcA keeps the rows that are not written.
 * So each 16 rows are a ring that holds one window, and as the window slides the unpacker replaces
 * only the taps that leave it. Each of SrcA's two banks holds four rings.
 *
 * GMPOOL loses a negative NaN, and the packers turn a positive one into infinity. So the NaN check
 * keeps the maximum and the sum of everything in the rings. The matrix unit takes a NaN as 2^128 or
 * more: if one came by, either the maximum is huge or nothing could cancel it in the sum.
 */
#ifndef CRADLE_LLK_RINGS_H
#define CRADLE_LLK_RINGS_H

#include "firmware/hw/isa_modes.h"
#include "firmware/tensor.h"

enum { SRC_BANKS = 2, BANK_RINGS = 4, RING_ROWS = 16 };

/*
 * A tap may be a column of a window, and a first window a run of taps. A strided UNPACR loads those
 * at once, unless its runs would bring the next group along. Then they go line by line: one more
 * routine steps the input's W counter and the slot. And so that it need load no padding, the
 * unpacker empties the bank first: on that chip, MOVB2A spoils the rows after those that it pads.
 */
enum { TAPS_GO_BY_LINES = UNPACK_RUN_ROWS > 1 };

/* Taps that lie within so many face rows of the first are cheaper to seek. */
enum { RING_REACH = 128 };

/* Rows of SrcB: GMPOOL's scale of ones, padding, and GAPOOL's weights that mark a ring's taps. */
enum { SCALE_ROW = 0, PADDING_ROW = 4, PADDING_ROWS = 4, WEIGHTS_ROW = 8 };

/* GMPOOL writes four Dst rows, of which the first is the result. */
enum { RESULT_ROWS = 4 };

/*
 * Results by steps: a half of Dst has room for 12 steps of each ring. They lie in rounds, each with
 * some steps of ring after ring. A round has all 12, unless a strided PACR can take a step from
 * each ring of a bank.
 */
enum {
    HALF_STEPS = 12,
    ROUND_STEPS = PACK_STRIDED_ROWS ? PACK_STRIDED_ROWS / RESULT_ROWS : HALF_STEPS,
    STEPS_RING_ROWS = ROUND_STEPS * RESULT_ROWS,
    STEPS_BANK_ROWS = BANK_RINGS * STEPS_RING_ROWS,
    STEPS_ROUND_ROWS = SRC_BANKS * STEPS_BANK_ROWS,
};

/*
 * Results by faces: it has room for 16 steps of each ring. A ring and its like in the other bank
 * are the left and the right face of a tile. The last rings lie first. For a strided PACR, the
 * steps lie by face_step_row.
 */
enum { FACES_RING_ROWS = FACE_SIDE * RESULT_ROWS, FACES_TILE_ROWS = SRC_BANKS * FACES_RING_ROWS };

static inline uint32_t face_step_row(uint32_t step)
{
    return step % ROUND_STEPS * PACK_STRIDED_ROWS + step / ROUND_STEPS * RESULT_ROWS;
}

/* The NaN check has the first half from here on: two maxima and two sums, a face apart. */
enum { NAN_CHECK_ROW = HALF_STEPS / ROUND_STEPS * STEPS_ROUND_ROWS, NAN_CHECK_ROWS = 4 };

/* By faces, only so many rings of a bank leave it room. */
enum { CHECKED_TILES = NAN_CHECK_ROW / FACES_TILE_ROWS };

#endif
