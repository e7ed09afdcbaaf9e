/*
 * Dst as the three threads share it. Each runs the same calls, so each keeps the same record.
 *
 * Math fills one half while the packers empty the other. These are the physical halves, each of
 * which serves one unit at a time. A half has four 16-bit tiles or two 32-bit ones, and then two
 * 32-bit tiles of scratch. An SFPU kernel that needs more borrows the other half's scratch.
 */
#ifndef CRADLE_LLK_DST_H
#define CRADLE_LLK_DST_H

#include "llk/operands.h"

enum {
    DST_TILE_ROWS = PAGE_VALUES / FACE_SIDE,
    DST_HALVES = 2,
    DST_SECOND_HALF = 512, /* its first Dst row, in the 16-bit view and the 32-bit view alike */
    DST_16_BIT_TILES = 4,  /* in a half, before its scratch */
    DST_32_BIT_TILES = 2,  /* the same */
    DST_SCRATCH_ROW = DST_32_BIT_TILES * DST_TILE_ROWS, /* a 32-bit row, from the half's first */
};

/*
 * A bf16 value can lie in Dst as a float, which the SFPU and the matrix unit need, or as plain
 * bits, which alone the packers leave unchanged. Under FORMAT_BF16 each tile is in whichever form
 * it needs. Under this format all are floats, and the packers may write them as bf16 too.
 */
#define FORMAT_BF16_FLOATS FORMAT_BFP8_B

/* The fields are not uint32_t, so that the compiler knows that pushing a word leaves them alone. */
struct dst {
    unsigned format; /* cradle_dtype */
    unsigned tiles;  /* in a half; 0 until the LLK has started */
    unsigned half;   /* the first row of the half in use */

    unsigned held;  /* unpack and pack: the tiles that have a value, and DST_ACQUIRED */
    unsigned marks; /* sets of tiles since tile_regs_acquire: enum dst_mark */

    /* Where tiles come from. */
    unsigned for_sfpu;      /* an op has been seen, so bf16 is copied as floats */
    unsigned direct;        /* the unpacker writes Dst itself: SrcA would cut 32 bits short */
    unsigned sources;       /* the buffers that this thread is set up for ... */
    unsigned quick_sources; /* ... if math's MOP is all that a copy needs */
    unsigned operation;     /* unpack: the enum matrix_operation whose init is in force, or 0 */

    unsigned narrow_targets; /* the buffers whose tiles the SFPU must round to 16 bits */
};

#define DST_ACQUIRED (1u << 31)

/* The first bit of each set in dst.marks. */
enum dst_mark {
    MARK_WRITTEN = 0,   /* math may be using them, so the unpacker must ask before it writes them */
    MARK_FRESH = 4,     /* math: copied, and no op has had them yet */
    MARK_NARROWED = 8,  /* math and pack: see dst_narrowed_tile */
    MARK_EXTENDED = 12, /* one bit: see tile_regs_extend */
};

BEGIN_C_LINKAGE

extern struct dst dst;

void dst_record_format(cradle_dtype format);
void dst_record_tiles(bool four);

END_C_LINKAGE

#define DST_REQUIRE(tile, condition, why)                                                          \
    (UNLIKELY(!(condition)) ? kernel_fail_on("Dst tile", tile, why) : (void)0)

INLINE void dst_require_started(void)
{
    if (UNLIKELY(!dst.tiles))
        kernel_fail("init_sfpu must come before the other calls of llk/compute.h");
}

/* After dst_use_all_tiles. */
INLINE bool dst_lacks_scratch(void)
{
    return dst.format == FORMAT_FP32 && dst.tiles != DST_32_BIT_TILES;
}

INLINE uint32_t dst_row(uint32_t tile)
{
    return dst.half + DST_TILE_ROWS * tile;
}

INLINE void dst_flip(void)
{
    dst.half ^= DST_SECOND_HALF;
}

/* ---- Sets of tiles */

INLINE unsigned tile_set(uint32_t first, uint32_t count)
{
    return ((1u << count) - 1) << first;
}

INLINE unsigned dst_checked_set(uint32_t first, uint32_t count)
{
    DST_REQUIRE(first + count - 1, first < dst.tiles && count - 1 < dst.tiles - first,
                "there are only dst_tiles(), and none before init_sfpu");
    return tile_set(first, count);
}

INLINE void dst_require_held(uint32_t first, uint32_t count)
{
    DST_REQUIRE(first, !(dst_checked_set(first, count) & ~dst.held),
                "it holds nothing, or was a binary op's second operand");
}

/* ---- On the way in */

INLINE void dst_forget_sources(void)
{
    dst.sources = dst.quick_sources = 0;
}

/*
 * Unpack and math call this whenever they set up for another source. The unpacker and the matrix
 * unit share one way into Dst, even into different halves, so if this returns true the unpacker
 * must wait for math.
 */
INLINE bool dst_change_source(cradle_dtype format)
{
    bool was_direct = dst.direct;
    dst_forget_sources();
    dst.operation = 0;
    dst.direct = format_is_32_bit(format);
    return dst.direct && !was_direct;
}

/* As what the unpacker reads a format. fp16 is only carried, and the SFPU widens it if need be. */
INLINE enum data_format dst_unpacked_as(cradle_dtype format, bool for_sfpu)
{
    if (format_is_32_bit(format))
        return DATA_FP32;
    if (format == FORMAT_BFP8_B)
        return DATA_BFP8;
    bool as_bits = dst.format == FORMAT_FP16 || (dst.format == FORMAT_BF16 && !for_sfpu);
    return as_bits ? DATA_INT16 : DATA_BF16;
}

/* ---- On the way out */

/* The packers would round ties away from zero and lose NaNs, so the SFPU does this. */
INLINE bool dst_narrows_to(cradle_dtype format)
{
    return dst.format == FORMAT_FP32 && (format == FORMAT_BF16 || format == FORMAT_FP16);
}

/*
 * A tile that is rounded for pack_tile may be packed again in another format. So the result goes
 * to scratch, whose room is numbered on from the half's own 16-bit tiles.
 */
INLINE uint32_t dst_narrowed_tile(uint32_t tile, cradle_dtype format)
{
    return DST_16_BIT_TILES + (format == FORMAT_FP16 ? DST_32_BIT_TILES : 0) + tile;
}

/* Math and pack call this for each run of such tiles. Returns those that are yet to be rounded. */
INLINE unsigned dst_take_unnarrowed(uint32_t first, uint32_t count, cradle_dtype format)
{
    uint32_t shift = MARK_NARROWED + dst_narrowed_tile(0, format) - DST_16_BIT_TILES;
    unsigned tiles = dst_checked_set(first, count) & ~(dst.marks >> shift);
    dst.marks |= tiles << shift;
    return tiles;
}

/* Of one face row in L1 or in the units' own count, without a shared exponent. */
INLINE uint32_t face_row_bytes(enum data_format format)
{
    return FACE_SIDE * (format == DATA_FP32 ? 4 : format == DATA_BFP8 ? 1 : 2);
}

#endif
