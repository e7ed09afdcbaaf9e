/* Overwrites padding with values that cannot change a reduction. No setup keeps registers 0 to 2.
 */
#include "llk/statistics/sets.h"

enum { NEUTRAL, LANES, TO_SIGN };

/* A bit for each lane. */
INLINE void where_lanes(uint32_t lanes)
{
    everywhere();
    set_bits(LANES, lanes);
    TENSIX(SFPSHFT, .vc = TO_SIGN, .vd = LANES);
    where(LANES, SFPSETCC_NEGATIVE);
}

INLINE void set_neutral(void)
{
    unsigned op = statistics.op;
    REQUIRE("sfpu_reduce_ignore", statistics.stages & STAGE_ADDING, "sfpu_reduce_begin");
    set_bits(NEUTRAL, op == SFPU_SUM || op == SFPU_SQUARES ? 0 : SIGN_BIT | INFINITY_BITS);
}

/* In the tile's rows from 4 * `group` on. The offset is `top`, at the same columns of its first. */
INLINE void store_neutral(uint32_t top, uint32_t group, bool centred)
{
    if (centred) {
        load(NEUTRAL, math.kept_row + KEPT_CENTRE + group * SFPU_ADDRESS_STEP - top);
        negate(NEUTRAL, NEUTRAL);
    }
    store(NEUTRAL, (group + (group & SETS / 2)) * VECTOR_ROWS);
}

void statistics_ignore(uint32_t tile, uint32_t face, uint32_t rows, uint32_t column)
{
    enum { TO_LOW_BITS_OF_BYTES = 0x00204081, LOW_BITS_OF_BYTES = 0x01010101 };
    if (UNLIKELY(face >= DST_TILE_ROWS / FACE_SIDE))
        kernel_fail_on("face", face, "a tile has four");
    set_neutral();
    copy(LANES, SFPU_REG_LANE_TIMES_2);
    shift(LANES, -1);
    TENSIX(SFPLOADI, .vd = TO_SIGN, .mod0 = SFPLOADI_USHORT, .imm16 = SFPU_LANES - 1);
    TENSIX(SFPXOR, .vc = LANES, .vd = TO_SIGN);
    for (uint32_t odd = column == FACE_SIDE - 1; odd < 2 && column < FACE_SIDE; odd++) {
        uint32_t columns = (uint8_t)(UINT8_MAX << (column + 1 - odd) / 2);
        uint32_t top = tile + face % 2 * FACE_SIDE + odd * SFPU_ADDRESS_STEP;
        uint32_t group = face / 2 * SETS / 2;
        math_set_offset(top);
        for (uint32_t left = (uint16_t)rows; left; left >>= VECTOR_ROWS, group++) {
            if (!(left & 0xF))
                continue;
            where_lanes(((left & 0xF) * TO_LOW_BITS_OF_BYTES & LOW_BITS_OF_BYTES) * columns);
            store_neutral(top, group, statistics.op == SFPU_MOMENTS);
        }
    }
    everywhere();
}

INLINE void where_at_least(uint32_t reg, int32_t least)
{
    tensix_push(ISA(SFPIADD, .imm12 = -least, .vc = reg, .vd = TO_SIGN,
                    .mod1 = SFPIADD_IMMEDIATE | SFPIADD_FLAG_NOT_NEGATIVE));
}

/* For the even and the odd columns of each side in turn. */
INLINE void ignore_corner(uint32_t tile, uint32_t row, uint32_t column, bool centred)
{
    uint32_t whole = (row + VECTOR_ROWS - 1) / VECTOR_ROWS;
    for (uint32_t i = column < FACE_SIDE ? 0 : 2; i < 4; i++) {
        uint32_t first = i / 2 * FACE_SIDE + i % 2, top = tile + first + i % 2;
        where_at_least(LANES, (int32_t)(column - first));
        math_set_offset(top);
#pragma GCC unroll 8
        for (uint32_t after = SETS; after; after--) {
            if (after == whole)
                break;
            store_neutral(top, after - 1, centred);
        }
        if (row % VECTOR_ROWS) {
            where_at_least(SFPU_REG_LANE_TIMES_2, (int32_t)(row % VECTOR_ROWS * FACE_SIDE));
            store_neutral(top, whole - 1, centred);
        }
        everywhere();
    }
}

void statistics_ignore_corner(uint32_t tile, uint32_t row, uint32_t column)
{
    set_neutral();
    if (row >= TILE_SIDE || column >= TILE_SIDE)
        return;
    TENSIX(SFPLOADI, .vd = LANES, .mod0 = SFPLOADI_USHORT, .imm16 = FACE_SIDE - 1);
    TENSIX(SFPAND, .vc = SFPU_REG_LANE_TIMES_2, .vd = LANES);
    if (statistics.op == SFPU_MOMENTS)
        ignore_corner(tile, row, column, true);
    else
        ignore_corner(tile, row, column, false);
}
