/*
 * Transfers take tiles from L1 through Dst to L1, and change their format or their layout on the
 * way. They go by addresses; llk/tilize.h has them for circular buffers. All three threads make the
 * same calls, outside tile_regs_acquire and tile_regs_release.
 *
 * A band is tiles side by side: 32 tensor rows, each with two face rows for each tile.
 */
#ifndef CRADLE_LLK_TRANSFER_H
#define CRADLE_LLK_TRANSFER_H

#include "llk/dst.h"

enum transfer_kind {
    TRANSFER_PAGES,    /* pages, as they lie */
    TRANSFER_TILIZE,   /* a row-major band to its tiles */
    TRANSFER_UNTILIZE, /* the reverse */
    TRANSFER_PLANES,   /* bf16 tiles to a plane for each 16 columns, if PACK_MAKES_PLANES */
};

/* Transfers use no scratch, so even 32-bit tiles go four at a time. Twice as many 16-bit ones fit.
 */
enum { TRANSFER_TILES = 4, TRANSFER_MOST_TILES = 8 };

/*
 * Where the unpacker's runs span a tile, TRANSFER_TILIZE leaves it in Dst as it lay in the band:
 * the rows of its left and right faces alternate. The packer sorts them.
 */
enum { TILIZE_INTERLEAVES = UNPACK_RUN_ROWS > 1 };

/* In tiles: the unpacker's stride must reach from one tensor row of fp32 to the next. */
enum { TRANSFER_WIDEST_BAND = 511 };

struct transfer {
    enum transfer_kind kind;
    cradle_dtype from, to;
    uint32_t pitch;      /* in face rows, from one tensor row of the band, or plane, to the next */
    uint32_t half_tiles; /* how many go through a half of Dst: TRANSFER_TILES, but for planes */
};

/* `count` times, at least once, `tiles` go from one address to another. */
struct transfer_batch {
    uint32_t from, to, tiles;
    uint32_t plane_rows; /* the tensor rows that planes get: all 32, or a power of two up to 16 */
    uint32_t count, from_step, to_step;
};

BEGIN_C_LINKAGE

void unpack_transfer_init(const struct transfer *how);
void math_transfer_init(const struct transfer *how);
void pack_transfer_init(const struct transfer *how);

void unpack_transfer(const struct transfer *how, const struct transfer_batch *batch);
void math_transfer(const struct transfer *how, const struct transfer_batch *batch);
void pack_transfer(const struct transfer *how, const struct transfer_batch *batch);

END_C_LINKAGE

/*
 * Row-major bfp8_b is made of pages, each with its exponents first, and neither unit can step
 * through those at a pitch. So the unpacker gathers each page of the result a face row at a time.
 */
INLINE bool transfer_goes_by_rows(const struct transfer *how)
{
    return (how->kind == TRANSFER_TILIZE && how->from == FORMAT_BFP8_B) ||
           (how->kind == TRANSFER_UNTILIZE && how->to == FORMAT_BFP8_B);
}

INLINE void transfer_init(const struct transfer *how)
{
    if (COMPILE_FOR_UNPACK)
        unpack_transfer_init(how);
    if (COMPILE_FOR_MATH)
        math_transfer_init(how);
    if (COMPILE_FOR_PACK)
        pack_transfer_init(how);
}

INLINE void transfer_run(const struct transfer *how, const struct transfer_batch *batch)
{
    if (COMPILE_FOR_UNPACK)
        unpack_transfer(how, batch);
    if (COMPILE_FOR_MATH)
        math_transfer(how, batch);
    if (COMPILE_FOR_PACK)
        pack_transfer(how, batch);
}

#endif
