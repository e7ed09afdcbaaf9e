/* The inline functions of llk/pack/rows.h. pack_rows.c says how each way divides the work. */
#ifndef CRADLE_LLK_WORMHOLE_PACK_ROWS_H
#define CRADLE_LLK_WORMHOLE_PACK_ROWS_H

#include "llk/pack/packers.h"
#include "llk/rings.h"
#include "llk/transfer.h"

/* The step of the Y counter is a face, but for whole tiles and for pack_faces. */
enum { TILES_Y_ROWS = DST_TILE_ROWS / 2, FACES_Y_ROWS = 4 };

/* What a PACR needs for two packers on each of the next two tiles, or on the one that is left. */
INLINE uint32_t packers_for(uint32_t tiles)
{
    enum { FIRST_TWO = 0x3 };
    return (tiles > 1 ? (uint32_t)ALL_PACKERS : (uint32_t)FIRST_TWO) *
           FIELD_UNIT(PACR, packer_mask);
}

INLINE void pack_tiles(uint32_t row, uint32_t address, uint32_t count)
{
    stream_seek(address, count, PACK_ADDRESS_FLAGS);
    packers_seek_y(row / TILES_Y_ROWS);
    mop_repeat(count);
}

/* ---- A band */

INLINE void pack_band(uint32_t address, uint32_t pitch, uint32_t tiles)
{
    if (comes_in_parts(pitch)) {
        mop_wait();
        mop_write(MOP1_INNER_COUNT, tiles);
    }
    packers_to(address);
    packers_seek_y(dst.half / FACE_SIDE);
    packers_seek_z(0);
    TENSIX(MOP, .nested = 1);
}

/* ---- This half's first tiles of bf16 floats, as a plane of `rows` for each 16 columns */

#define PACK_MAKES_PLANES 1

BEGIN_C_LINKAGE
void pack_planes_init(uint32_t pitch);
END_C_LINKAGE

INLINE void pack_planes_to(uint32_t address, uint32_t rows)
{
    packers_set_length(min_u32(rows, FACE_SIDE));
    packers_prepare_address(GPR_ADDRESS, address);
}

/* The planes follow on from those of the call before, if its `tiles` was even. */
INLINE void pack_planes(uint32_t tiles, uint32_t rows)
{
    for (uint32_t tile = 0; tile < tiles; tile += 2) {
        uint32_t packers = packers_for(tiles - tile);
        tensix_push(pack_address_word(GPR_ADDRESS));
        packers_seek_y(dst_row(tile) / FACE_SIDE);
        if (rows > FACE_SIDE)
            tensix_push(ISA(PACR, .addr_mod = PACK_Y_2) + packers);
        tensix_push(ISA(PACR, .last = 1) + packers);
        tensix_push(STREAM_STEP);
    }
}

/* ---- A run */

/* One PACR takes a power of two. */
INLINE uint32_t pack_run_quickest(uint32_t rows)
{
    uint32_t more = DST_TILE_ROWS;
    while (more / 2 >= rows)
        more /= 2;
    return more;
}

/* ---- Steps */

/* A routine goes through all rings. There is one each for one, two and four packers. */
enum { STEPS_WORDS = SRC_BANKS * BANK_RINGS, STEPS_ROUTINES = 3 };

/* Where each bank's next results go in L1, and how far two and four steps take that. */
enum { GPR_BANK = GPR_FIRST_FREE, GPR_TWO_STEPS = GPR_BANK + SRC_BANKS, GPR_FOUR_STEPS };

INLINE void pack_steps_to(uint32_t bank, uint32_t address)
{
    packers_prepare_address(GPR_BANK + bank, address);
}

/* Has 1 << `routine` packers take a step each. `replay` is the word for one packer. */
INLINE void pack_steps_at_once(uint32_t bank, uint32_t replay, uint32_t routine)
{
    tensix_push(pack_address_word(GPR_BANK + bank));
    tensix_push(replay + routine * STEPS_WORDS * FIELD_UNIT(REPLAY, index));
    if (routine) {
        uint32_t step = routine == 1 ? GPR_TWO_STEPS : GPR_FOUR_STEPS;
        TENSIX(INCADCZW, .packers = 1, .z0_inc = (1u << routine) - 1);
        tensix_push(GPR_ADD_WORD(GPR_BANK + bank, step));
    }
}

INLINE void pack_steps(uint32_t bank, uint32_t rings, uint32_t steps)
{
    uint32_t replay = REPLAY_TAIL(STEPS_WORDS, rings);
    packers_seek_y(dst.half / FACE_SIDE +
                   ((bank + 1) * BANK_RINGS - rings) * (STEPS_RING_ROWS / FACE_SIDE));
    packers_seek_z(0);
    for (uint32_t fours = steps / PACKER_COUNT; fours; fours--)
        pack_steps_at_once(bank, replay, 2);
    if (steps & 2)
        pack_steps_at_once(bank, replay, 1);
    if (steps & 1)
        pack_steps_at_once(bank, replay, 0);
}

/*
 * ---- bfp8_b tiles, a tensor row at a time, for the upper or lower faces of two tiles side by side
 *
 * Each packer writes a face. Exponents are written 16 at a time, so nothing else may be packed from
 * pack_faces_open until a face's last row.
 */

#define PACK_KEEPS_FACES_OPEN 1

BEGIN_C_LINKAGE

/* In Dst rows, from a left face's row to the right face's, to the next tile's, and to its next. */
void pack_faces_init(uint32_t to_right, uint32_t to_next_tile, uint32_t to_next_row);

END_C_LINKAGE

INLINE void pack_faces_open(uint32_t address)
{
    packers_to(address);
}

/* Leaves the faces' first `rows` with any values. `tiles` is 1, or more for both. ttsim's packers
 * take only powers of two. */
INLINE void pack_faces_skip(uint32_t tiles, uint32_t rows)
{
    packers_seek_y(dst.half / FACES_Y_ROWS);
    packers_seek_z(0);
    for (; rows; rows &= rows - 1) {
        packers_set_length(rows & -rows);
        tensix_push(ISA(PACR, .addr_mod = PACK_Y_1) + packers_for(tiles));
    }
    packers_set_length(1);
}

/* `count` tensor rows, from the `first` of those that start at the Dst row `row`. */
INLINE void pack_faces(uint32_t tiles, uint32_t row, uint32_t first, uint32_t count, bool closes)
{
    uint32_t packers = packers_for(tiles);
    packers_seek_y(row / FACES_Y_ROWS);
    packers_seek_z(first);
    for (uint32_t left = count - 1; left; left--)
        tensix_push(ISA(PACR, .addr_mod = PACK_NEXT_Z) + packers);
    tensix_push(ISA(PACR, ) + closes * FIELD_UNIT(PACR, last) + packers);
    let_queue_drain();
}

INLINE void pack_ring_faces(uint32_t address, uint32_t tiles, uint32_t rows)
{
    for (uint32_t tile = 0; tile < tiles; tile += 2) {
        pack_faces_open(address + tile * format_page_bytes(FORMAT_BFP8_B));
        pack_faces(tiles - tile, dst.half + (tiles - 1 - tile) * FACES_TILE_ROWS, 0, rows, true);
    }
}

#endif
