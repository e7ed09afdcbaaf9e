/* The inline functions of llk/pack/rows.h. pack_rows.c says how each way reads Dst. */
#ifndef CRADLE_LLK_BLACKHOLE_PACK_ROWS_H
#define CRADLE_LLK_BLACKHOLE_PACK_ROWS_H

#include "llk/pack/packers.h"
#include "llk/rings.h"
#include "llk/transfer.h"

/* The one packer has one output, so it finishes a face of bfp8_b before it starts another. */
#define PACK_KEEPS_FACES_OPEN 0

/* A band is as quick as planes would be, and the unpacker could load no run of taps from those. */
#define PACK_MAKES_PLANES 0

/* A PACR's `interfaces`. ttsim takes only these. */
enum { FOUR_ROWS = 0, ONE_ROW = 0x1, TWO_ROWS = 0x3, EVEN_ROWS = 0x5, ODD_ROWS = 0xA };

/* The step of the Y counter: what a PACR reads, or for strided ones two faces. */
enum { TILES_Y_ROWS = PACK_READ_INTERFACES, STRIDED_Y_ROWS = 2 * PACK_STRIDED_ROWS };

/* Adds the thread's scratch word to the address. Some other word must come before the next PACR. */
enum { PACK_THREAD = 2, SHIFTMASK_ADD = 3 };
#define PACK_STEP_WORD                                                                             \
    ISA(CFGSHIFTMASK, .keep_old_bits = 1, .alu_mode = SHIFTMASK_ADD, .mask_width = 31,             \
        .scratch_index = PACK_THREAD, .cfg_index = CFG_WORD(CFG_PACKER_L1_DEST_ADDR))

struct pack_state {
    unsigned strides;          /* Dst is remapped, as strided PACRs need */
    unsigned banks[SRC_BANKS]; /* where each one's next step goes ... */
    unsigned step_bytes;       /* ... and how far a step takes that */
};

BEGIN_C_LINKAGE

extern struct pack_state pack_state;

END_C_LINKAGE

INLINE void packer_seek_stream(uint32_t address, uint32_t count)
{
    if (address != stream.next)
        packers_to(address);
    stream.next = address + count * stream.page_bytes;
}

INLINE void pack_tiles(uint32_t row, uint32_t address, uint32_t count)
{
    packer_seek_stream(address, count);
    packers_seek_y(row / TILES_Y_ROWS);
    do
        TENSIX(MOP, .nested = 1);
    while (--count);
}

/* ---- A band */

INLINE void pack_band(uint32_t address, uint32_t pitch, uint32_t tiles)
{
    bool parts = comes_in_parts(pitch);
    if (parts) {
        mop_wait();
        mop_write(MOP1_INNER_COUNT, tiles);
    }
    packers_to(address);
#pragma GCC unroll 2
    for (uint32_t row = 0; row < DST_TILE_ROWS; row += 2 * FACE_SIDE) {
        if (row && !parts)
            tensix_push(PACK_STEP_WORD);
        packers_seek_y((dst.half + row) / FACE_SIDE >> pack_state.strides);
        packers_seek_z(0);
        TENSIX(MOP, .nested = 1);
    }
}

/* ---- A run */

INLINE uint32_t pack_run_quickest(uint32_t rows)
{
    return rows;
}

/* ---- Steps */

/* A routine packs one step: of one to four rings, or of all eight. */
enum { STEPS_WORDS = 4, STEPS_ROUTINES = BANK_RINGS + 1 };

INLINE void pack_steps_to(uint32_t bank, uint32_t address)
{
    pack_state.banks[bank] = address;
}

INLINE void pack_steps(uint32_t bank, uint32_t rings, uint32_t steps)
{
    uint32_t routine = min_u32(rings, STEPS_ROUTINES) - 1;
    uint32_t replay =
        ISA(REPLAY, .count = STEPS_WORDS) + routine * STEPS_WORDS * FIELD_UNIT(REPLAY, index);
    uint32_t z = ((bank + 1) * BANK_RINGS - rings) * (STEPS_RING_ROWS / RESULT_ROWS);
    packers_to(pack_state.banks[bank]);
    pack_state.banks[bank] += steps * pack_state.step_bytes;
    for (uint32_t y = dst.half / STRIDED_Y_ROWS;; y += STEPS_ROUND_ROWS / STRIDED_Y_ROWS) {
        packers_seek_y(y);
        packers_seek_z(z);
#pragma GCC unroll 4
        for (uint32_t step = 0; step < ROUND_STEPS; step++) {
            tensix_push(replay);
            if (!--steps)
                return;
        }
    }
}

/* ---- Faces */

INLINE void pack_ring_faces(uint32_t address, uint32_t tiles, uint32_t rows)
{
    (void)rows;
    packers_to(address);
    while (tiles--) {
        packers_seek_y((dst.half + tiles * FACES_TILE_ROWS) / RESULT_ROWS);
        TENSIX(SETADCZW, .packers = 1, .z0 = 1);
        TENSIX(MOP, .nested = 1);
        tensix_push(PACK_STEP_WORD);
    }
}

#endif
