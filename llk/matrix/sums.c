/*
 * The bounds and offsets of llk/matrix/sums.h. These passes name every address of Dst, and leave
 * alone the modifiers and replay slots that a product keeps round them.
 */
#include "llk/matrix/sums_units.h"

#include "llk/math/tiles.h"
#include "llk/matrix/math.h"

enum { FACTOR = 6, EXTREME = 7 }; /* registers */
enum { BF16_MINUS_1_5 = 0xbfc0, BF16_TWELVE = 0x4140, BF16_INFINITY = 0x7f80 };
enum { FACE_VECTORS = TILE_VECTORS / 4, HALF_VECTORS = TILE_VECTORS / 2 };
enum { FREE_SLOT = 2 * TILE_BLOCKS }; /* the first that a product leaves in the replay buffer */

INLINE void load(uint32_t reg, uint32_t vector)
{
    TENSIX(SFPLOAD, .vd = reg, .mod0 = SFPU_FORMAT_INT32, .imm10 = vector_address(vector));
}

INLINE void store(uint32_t reg, uint32_t vector)
{
    TENSIX(SFPSTORE, .vd = reg, .mod0 = SFPU_FORMAT_INT32, .imm10 = vector_address(vector));
}

INLINE void add(uint32_t sum, uint32_t term)
{
    TENSIX(SFPADD, .va = SFPU_REG_ONE, .vb = term, .vc = sum, .vd = sum);
}

/* Leaves the larger, or the smaller, in EXTREME. */
INLINE void fold(uint32_t reg, bool largest)
{
    TENSIX(SFPSWAP, .vc = largest ? EXTREME : reg, .vd = largest ? reg : EXTREME,
           .mod1 = SFPSWAP_MIN);
}

/* Runs `body` with the offset at each face of the tiles in turn. */
#define FOR_FACES(tile, count, body)                                                               \
    for (uint32_t row = dst_row(tile), end = dst_row((tile) + (count)); row != end;                \
         row += FACE_SIDE) {                                                                       \
        math_set_offset(row);                                                                      \
        _Pragma("GCC unroll 8") for (uint32_t vector = 0; vector < FACE_VECTORS; vector++)         \
        {                                                                                          \
            body                                                                                   \
        }                                                                                          \
    }

void math_fill_tiles(uint32_t tile, uint32_t count, uint32_t bits)
{
    tensix_stall(BLOCK_SFPU, UNTIL_FPU_IDLE);
    tensix_push(ISA(SFPLOADI, .mod0 = SFPLOADI_BF16) + (bits >> 16));
    tensix_push(ISA(SFPLOADI, .mod0 = SFPLOADI_LOWER) + (uint16_t)bits);
    /* With few words to push, the RISC gets ahead and has time to prepare the product. */
    math_set_offset(dst_row(tile));
    TENSIX(REPLAY, .index = FREE_SLOT, .count = HALF_VECTORS, .exec = 1, .load = 1);
#pragma GCC unroll 16
    for (uint32_t vector = 0; vector < HALF_VECTORS; vector++)
        store(0, vector);
    for (uint32_t row = dst_row(tile), end = dst_row(tile + count);
         (row += DST_TILE_ROWS / 2) != end;) {
        math_set_offset(row);
        TENSIX(REPLAY, .index = FREE_SLOT, .count = HALF_VECTORS);
    }
    tensix_stall(BLOCK_FPU, UNTIL_SFPU_IDLE);
    math_matrix_end(tile, count);
    sums_forget_constants();
}

/* Folds the lanes of EXTREME together, and writes them to the first rows of a tile. */
INLINE void store_extreme(uint32_t tile, bool largest)
{
    enum { FIRST_COPY = 4, TURNING = 5, COPY = 4 };
#pragma GCC unroll 3
    for (uint32_t reg = FIRST_COPY; reg < EXTREME; reg++)
        TENSIX(SFPMOV, .vc = EXTREME, .vd = reg);
    TENSIX(SFPTRANSP, );
#pragma GCC unroll 3
    for (uint32_t reg = FIRST_COPY; reg < EXTREME; reg++)
        fold(reg, largest);
    TENSIX(SFPMOV, .vc = EXTREME, .vd = TURNING);
    for (uint32_t column = 1; column < SFPU_LANE_COLUMNS; column++) {
        TENSIX(SFPSHFT2, .vc = TURNING, .vd = TURNING, .mod1 = SFPSHFT2_ROTATE_LANES);
        TENSIX(SFPNOP, );
        TENSIX(SFPMOV, .vc = TURNING, .vd = COPY);
        fold(COPY, largest);
        TENSIX(SFPNOP, );
    }
    math_set_offset(dst_row(tile));
    store(EXTREME, 0);
    store(EXTREME, 1);
    math_matrix_end(tile, 1);
    sums_forget_constants();
}

/* ---- Squares. A tile is unpacked once, to SrcB, and copied from there to a bank of SrcA. */

void unpack_squares(uint32_t cb, const struct page_runs *runs, uint32_t tile)
{
    uint32_t count = runs->count, length = runs->length;
    DST_REQUIRE(tile, count && length, "a sum of squares needs at least one tile");
    uint32_t address = cb_pages(cb, CB_CONSUMER, runs->first, (count - 1) * runs->pitch + length);
    uint32_t bytes = cb_page_bytes(&cb_ends[cb]);
    unpack_to_source(MATRIX_SRCA, address);
    for (; count; count--, address += runs->pitch * bytes)
        for (uint32_t page = 0; page < length; page++)
            unpack_to_source(MATRIX_SRCB, address + page * bytes);
}

/* Folds in the sums of four vectors whose lanes share rows, or columns. */
INLINE void fold_sums(uint32_t tile, bool of_columns)
{
    enum { TERMS = 4, FACE_GROUPS = FACE_VECTORS / 2 };
    for (uint32_t group = 0; group < TILE_VECTORS / TERMS; group++) {
        uint32_t first = of_columns ? group / 2 * FACE_VECTORS + group % 2
                                    : group / FACE_GROUPS * HALF_VECTORS + group % FACE_GROUPS * 2;
        math_set_offset(dst_row(tile) + vector_address(first));
#pragma GCC unroll 4
        for (uint32_t term = 0; term < TERMS; term++) {
            load(term, of_columns ? 2 * term : term / 2 * FACE_VECTORS + term % 2);
            if (term % 2)
                add(term, term - 1);
        }
        TENSIX(SFPNOP, );
        add(1, 3);
        TENSIX(SFPNOP, );
        fold(1, true);
    }
}

void math_squares(uint32_t count, bool of_columns, uint32_t tile)
{
    enum { MOVED_ROWS = 4, NEXT_BLOCK = WITHIN_FACE + 1 };
    math_clear_tiles(tile, 1);
    math_set_offset(dst_row(tile));
    math_set_modifier(
        NEXT_BLOCK,
        CFG_BITS(THREAD_MOD_SRCA_INCR, BLOCK_ROWS) | CFG_BITS(THREAD_MOD_SRCB_INCR, BLOCK_ROWS), 0);
    for (;;) {
#pragma GCC unroll 8
        for (uint32_t row = 0; row < DST_TILE_ROWS; row += BLOCK_ROWS)
            TENSIX(ELWMUL, .addr_mod = NEXT_BLOCK, .dst_row = row);
        /* MOVB2A may not start three cycles after arithmetic, so three other words come first. */
        TENSIX(SETRWC, .flip_srcb = 1);
        if (!--count)
            break;
        TENSIX(SETRWC, .srca = 1);
        TENSIX(SETRWC, .srcb = 1);
#pragma GCC unroll 16
        for (uint32_t row = 0; row < DST_TILE_ROWS; row += MOVED_ROWS)
            TENSIX(MOVB2A, .srca_row = row, .move4_rows = 1, .srcb_row = row);
    }
    TENSIX(SETRWC, .flip_srca = 1);
    tensix_stall(BLOCK_SFPU, UNTIL_FPU_IDLE);
    TENSIX(SFPMOV, .vc = SFPU_REG_ZERO, .vd = EXTREME);
    if (of_columns)
        fold_sums(tile, true);
    else
        fold_sums(tile, false);
    store_extreme(tile, true);
}

/* Two 16-bit rows make a 32-bit one, so each lane clears two signs. */
void math_magnitudes(uint32_t count)
{
    enum { MASK = 1, SIGNLESS = 0x7fff, WIDE_ROWS = DST_TILE_ROWS / 2 };
    TENSIX(SFPLOADI, .vd = MASK, .mod0 = SFPLOADI_BF16, .imm16 = SIGNLESS);
    TENSIX(SFPLOADI, .vd = MASK, .mod0 = SFPLOADI_LOWER, .imm16 = SIGNLESS);
    for (uint32_t part; count; count -= part) {
        part = min_u32(count, TRANSFER_TILES);
        math_await_half();
        for (uint32_t tile = 0; tile < part; tile++) {
            math_move_tiles(tile, 1);
            math_set_offset(dst.half + tile * WIDE_ROWS);
            TENSIX(NOP, );
#pragma GCC unroll 16
            for (uint32_t vector = 0; vector < TILE_VECTORS / 2; vector++) {
                load(0, vector);
                TENSIX(SFPAND, .vc = MASK, .vd = 0);
                store(0, vector);
            }
        }
        math_hand_over_half();
        dst_flip();
    }
    sums_forget_constants();
}

/* ---- The least value */

void math_take_least(uint32_t tile, uint32_t count, bool is_first)
{
    tensix_stall(BLOCK_SFPU, UNTIL_FPU_IDLE);
    if (is_first)
        TENSIX(SFPLOADI, .vd = EXTREME, .mod0 = SFPLOADI_BF16, .imm16 = BF16_INFINITY);
    FOR_FACES(tile, count, load(0, vector); fold(0, false);)
    tensix_stall(BLOCK_FPU, UNTIL_SFPU_IDLE);
    math_clear_tiles(tile, count);
    sums_forget_constants();
}

void math_store_least(uint32_t tile)
{
    tensix_stall(BLOCK_SFPU, UNTIL_FPU_IDLE);
    store_extreme(tile, false);
}

/* ---- Offsets. Two vectors at a time, which hides the latency of the arithmetic. */

INLINE void power_below(uint32_t power, uint32_t value)
{
    TENSIX(SFPSETMAN, .vc = value, .vd = power, .mod1 = SFPU_FROM_IMMEDIATE);
}

INLINE void raise_pair(uint32_t first)
{
#pragma GCC unroll 2
    for (uint32_t i = 0; i < 2; i++) {
        load(i, first + i);
        power_below(i, i);
        TENSIX(SFPMULI, .imm16 = BF16_TWELVE, .vd = i);
    }
    store(0, first);
    store(1, first + 1);
}

void math_raise_offsets(uint32_t tile, uint32_t count)
{
    tensix_stall(BLOCK_SFPU, UNTIL_FPU_IDLE);
    FOR_FACES(tile, count, if (vector % 2 == 0) raise_pair(vector);)
    tensix_stall(BLOCK_FPU, UNTIL_SFPU_IDLE);
    sums_forget_constants();
}

INLINE void drop_pair(uint32_t first)
{
#pragma GCC unroll 2
    for (uint32_t i = 0; i < 2; i++) {
        load(i, first + i);
        power_below(2 + i, i);
    }
#pragma GCC unroll 2
    for (uint32_t i = 0; i < 2; i++)
        TENSIX(SFPMAD, .va = 2 + i, .vb = FACTOR, .vc = i, .vd = i);
    store(0, first);
    store(1, first + 1);
}

void math_drop_offsets(uint32_t tile, uint32_t count)
{
    tensix_stall(BLOCK_SFPU, UNTIL_FPU_IDLE);
    TENSIX(SFPLOADI, .vd = FACTOR, .mod0 = SFPLOADI_BF16, .imm16 = BF16_MINUS_1_5);
    FOR_FACES(tile, count, if (vector % 2 == 0) drop_pair(vector);)
    tensix_stall(BLOCK_FPU, UNTIL_SFPU_IDLE);
    sums_forget_constants();
}
