/* What sfpasm's generated NAME_tile_init and NAME_tile are made of: see docs/llk.md. */
#ifndef CRADLE_LLK_SFPU_H
#define CRADLE_LLK_SFPU_H

#include "llk/math/convert.h"
#include "llk/math/guard.h"

/* The model counts the words that are pushed from this section as slots. */
#define SFPU_TEXT __attribute__((noinline, unused, section(".text.sfpu")))

/* An op's code exists only on TRISC1; the other threads need only know that there is one. */
#if COMPILE_FOR_MATH
#define SFPU_INIT(setup)                      sfpu_init(setup)
#define SFPU_RUN(setup, tile, operands, call) (sfpu_begin(setup, tile, operands), call, sfpu_end())
#else
#define SFPU_INIT(setup)                      sfpu_expect()
#define SFPU_RUN(setup, tile, operands, call) sfpu_account_for(tile, operands)
#endif

BEGIN_C_LINKAGE

/* The general cases of sfpu_init and sfpu_begin. */
RARE void sfpu_prepare_early(sfpu_setup *setup);
RARE void sfpu_prepare(sfpu_setup *setup, unsigned tiles);

/* Part of the setup of a kernel that uses the other half's scratch too. */
void sfpu_borrow_scratch(void);

END_C_LINKAGE

/* Which of an op's four kernels runs. */
INLINE cradle_dtype sfpu_format(void)
{
    return (cradle_dtype)dst.format;
}

/* From here on, tiles are copied in the form that ops load. */
INLINE void sfpu_expect(void)
{
    if (UNLIKELY(!dst.for_sfpu)) {
        dst.for_sfpu = true;
        dst_forget_sources();
    }
}

/* The result replaces the first operand, and the others are gone. */
INLINE void sfpu_account_for(uint32_t tile, uint32_t operands)
{
    if (COMPILE_FOR_UNPACK) {
        sfpu_expect();
        dst_require_held(tile, operands);
    }
    dst.held &= ~tile_set(tile + 1, operands - 1);
}

/* An op with two results also writes the tile after its first operand. */
INLINE void sfpu_account_for_second_result(uint32_t tile)
{
    unsigned set = dst_checked_set(tile, 1);
    dst.held |= set;
    dst.marks = (dst.marks | set << MARK_WRITTEN) & ~(set << MARK_FRESH);
}

/*
 * Comes before the copies for an op of three or four operands. Until that op, a 32-bit Dst then has
 * tiles 2 and 3 too, in its scratch. An earlier op may be using that scratch, even from the other
 * half, so the unpacker waits for math before it writes them.
 */
INLINE void tile_regs_extend(void)
{
    if (dst.tiles == DST_32_BIT_TILES) {
        dst.tiles = 2 * DST_32_BIT_TILES;
        dst.marks |=
            tile_set(DST_32_BIT_TILES, DST_32_BIT_TILES) << MARK_WRITTEN | 1u << MARK_EXTENDED;
    }
}

INLINE void sfpu_end_extension(void)
{
    if (dst.marks >> MARK_EXTENDED & 1) {
        dst.tiles = DST_32_BIT_TILES;
        dst.marks &= ~(1u << MARK_EXTENDED);
    }
}

INLINE void sfpu_init(sfpu_setup *setup)
{
    if (math.setup != setup)
        sfpu_prepare_early(setup);
}

/* Part of every setup. */
INLINE void sfpu_choose_rows(sfpu_rows *first, sfpu_rows *others)
{
    math.rows[0] = first;
    math.rows[1] = others;
}

/* Dst's counters are at zero between calls, so only the offset is set. */
INLINE void sfpu_begin(sfpu_setup *setup, uint32_t tile, uint32_t operands)
{
    unsigned tiles = tile_set(tile, operands), marks = dst.marks, half = dst.half;
    if (math.setup != setup || tiles << MARK_FRESH & ~marks) {
        sfpu_prepare(setup, tiles);
        dst.half = half;
    }
    dst.marks = marks & ~(tiles << MARK_FRESH);
    math.row = dst_row(tile);
    math_set_offset(math.row);
}

INLINE sfpu_rows *sfpu_chosen_rows(uint32_t tile)
{
    return math.rows[tile != 0];
}

/*
 * Calls the kernel that the latest setup has chosen. After a call in C the compiler would load all
 * of the LLK's records again, though a kernel reads only math.row and writes none of them.
 */
INLINE void sfpu_call(uint32_t tile, uint32_t scalar)
{
    register uint32_t argument __asm__("a0") = scalar;
    __asm__ volatile("jalr %1"
                     : "+r"(argument)
                     : "r"(sfpu_chosen_rows(tile)), "m"(math.row)
                     : "ra", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a1", "a2", "a3", "a4", "a5",
                       "a6", "a7");
}

INLINE void sfpu_end(void)
{
    math_zero_counters();
}

/* Scratch lies at a fixed place in its half, so on later tiles a kernel counts from there ... */
INLINE void sfpu_seek_half(void)
{
    math_set_offset(math.row & DST_SECOND_HALF);
}

/* ... and adds this to the addresses of its operands. */
INLINE uint32_t sfpu_tile_row(void)
{
    return math.row % DST_SECOND_HALF;
}

#endif
