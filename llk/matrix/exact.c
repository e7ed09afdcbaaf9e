/*
 * matmul_tiles_sfpu. The SFPU cannot spread a value along a row, so the RISC reads the left tile
 * from L1 and hands each value over as an immediate. The right tile is first rearranged so that a
 * vector holds one of its rows. Four rows of the result are summed at a time, over eight products,
 * and then added to the total by Kahan's method.
 */
#include "llk/matrix/sums_units.h"

#include "llk/matrix/math.h"

enum { GROUP_ROWS = 4, RUN = 8 };

/* Registers. The first four are a group's sums. */
enum { RIGHT = 4, LEFT = 5, TOTAL = 4, LOST = 5, MINUS_ONE = 7 };

enum { EXPONENT_SHIFT = 23, EXPONENT_MAX = 0xff, BF16_MINUS_ONE = 0xbf80 };
#define SIGN_BIT 0x80000000u

/* The address of a group's vectors: the even and odd columns of its left and right faces. */
INLINE uint32_t group_address(uint32_t row)
{
    return row + (row & FACE_SIDE);
}

INLINE uint32_t part_address(uint32_t part)
{
    return part % 2 * SFPU_ADDRESS_STEP + part / 2 * FACE_SIDE;
}

static void rearrange(uint32_t first, uint32_t depth)
{
    for (uint32_t row = 0; row < depth; row += GROUP_ROWS) {
        math_set_offset(first + group_address(row));
#pragma GCC unroll 4
        for (uint32_t i = 0; i < GROUP_ROWS; i++)
            TENSIX(SFPLOAD, .vd = i, .mod0 = SFPU_FORMAT_INT32, .imm10 = part_address(i));
        TENSIX(SFPTRANSP, );
#pragma GCC unroll 4
        for (uint32_t i = 0; i < GROUP_ROWS; i++)
            TENSIX(SFPSTORE, .vd = i, .mod0 = SFPU_FORMAT_INT32, .imm10 = part_address(i));
    }
}

/* Subnormals count as zero, as they do in the SFPU. */
static uint32_t widen_fp16(uint32_t bits)
{
    enum { MANTISSA_BITS = 10, SPECIAL = 0x1f, REBIAS = 127 - 15 };
    uint32_t exponent = bits >> MANTISSA_BITS & SPECIAL;
    uint32_t added = exponent == SPECIAL ? EXPONENT_MAX - SPECIAL : REBIAS;
    uint32_t magnitude = (bits & INT16_MAX) << (EXPONENT_SHIFT - MANTISSA_BITS);
    return (bits << 16 & SIGN_BIT) | (exponent ? magnitude + (added << EXPONENT_SHIFT) : 0);
}

/* A group whose exponent is the greatest has lost its values, and reads as NaN. */
static uint32_t widen_bfp8(uint32_t byte, int32_t exponent)
{
    enum { LEADING_BIT = 6 };
    uint32_t magnitude = byte & INT8_MAX;
    if (exponent == EXPONENT_MAX)
        return ~SIGN_BIT;
    for (; magnitude && !(magnitude >> LEADING_BIT); exponent--)
        magnitude <<= 1;
    if (!magnitude || exponent <= 0)
        return 0;
    return (byte << 24 & SIGN_BIT) |
           (((exponent - 1) << EXPONENT_SHIFT) + (magnitude << (EXPONENT_SHIFT - LEADING_BIT)));
}

INLINE uint32_t value_at(cradle_dtype format, uint32_t tile, uint32_t index)
{
    const uint8_t *bytes = (const uint8_t *)tile;
    if (format == FORMAT_FP32)
        return ((const uint32_t *)tile)[index];
    if (format == FORMAT_BFP8_B)
        return widen_bfp8(bytes[PAGE_VALUES / BFP_GROUP + index], bytes[index / BFP_GROUP]);
    uint32_t half = ((const uint16_t *)tile)[index];
    return format == FORMAT_BF16 ? half << 16 : widen_fp16(half);
}

/* `index` is that of the left tile's first value, and `address` that of the right tile's row. */
INLINE void multiply_run(cradle_dtype format, uint32_t tile, uint32_t index, uint32_t address)
{
#pragma GCC unroll 4
    for (uint32_t row = 0; row < GROUP_ROWS; row++)
        TENSIX(SFPMOV, .vc = SFPU_REG_ZERO, .vd = row);
    for (uint32_t k = 0; k < RUN; k++) {
        uint32_t values[GROUP_ROWS];
#pragma GCC unroll 4
        for (uint32_t row = 0; row < GROUP_ROWS; row++)
            values[row] = value_at(format, tile, index + row * FACE_SIDE + k);
        tensix_push(ISA(SFPLOAD, .vd = RIGHT, .mod0 = SFPU_FORMAT_INT32) + address +
                    (k & GROUP_ROWS) + part_address(k % GROUP_ROWS));
#pragma GCC unroll 4
        for (uint32_t row = 0; row < GROUP_ROWS; row++) {
            tensix_push(ISA(SFPLOADI, .vd = LEFT, .mod0 = SFPLOADI_BF16) + (values[row] >> 16));
            if (format != FORMAT_BF16)
                tensix_push(ISA(SFPLOADI, .vd = LEFT, .mod0 = SFPLOADI_LOWER) +
                            (uint16_t)values[row]);
            TENSIX(SFPMAD, .va = LEFT, .vb = RIGHT, .vc = row, .vd = row);
        }
    }
    TENSIX(SFPNOP, );
}

INLINE void add(uint32_t sum, uint32_t a, uint32_t b)
{
    TENSIX(SFPADD, .va = SFPU_REG_ONE, .vb = a, .vc = b, .vd = sum);
}

/* What is lost beside an infinite total would be NaN, and is dropped. */
INLINE void add_to_total(uint32_t x, uint32_t address)
{
    TENSIX(SFPLOAD, .vd = LOST, .mod0 = SFPU_FORMAT_INT32, .imm10 = DST_TILE_ROWS + address);
    add(x, x, LOST);
    TENSIX(SFPLOAD, .vd = TOTAL, .mod0 = SFPU_FORMAT_INT32, .imm10 = address);
    add(LOST, TOTAL, x);
    TENSIX(SFPNOP, );
    TENSIX(SFPMAD, .va = LOST, .vb = MINUS_ONE, .vc = TOTAL, .vd = TOTAL);
    TENSIX(SFPSTORE, .vd = LOST, .mod0 = SFPU_FORMAT_INT32, .imm10 = address);
    add(x, TOTAL, x);
    TENSIX(SFPNOP, );
    TENSIX(SFPEXEXP, .vc = x, .vd = TOTAL, .mod1 = SFPEXEXP_BIASED);
    TENSIX(SFPIADD, .imm12 = -EXPONENT_MAX, .vc = TOTAL, .vd = TOTAL,
           .mod1 = SFPIADD_IMMEDIATE | SFPIADD_FLAG_NOT_NEGATIVE);
    TENSIX(SFPMOV, .vc = SFPU_REG_ZERO, .vd = x);
    TENSIX(SFPENCC, );
    TENSIX(SFPSTORE, .vd = x, .mod0 = SFPU_FORMAT_INT32, .imm10 = DST_TILE_ROWS + address);
}

void math_exact_product(cradle_dtype format, uint32_t tile, uint32_t rows, uint32_t depth)
{
    uint32_t left = mmio_read(MAILBOX(RISC_TRISC0));
    invalidate_l1_cache();
    compiler_barrier();
    tensix_stall(BLOCK_SFPU, UNTIL_FPU_IDLE);
    rearrange(dst_row(tile), (depth + RUN - 1) & -RUN);
    for (uint32_t row = 0; row < rows; row += GROUP_ROWS) {
        for (uint32_t k = 0; k < depth; k += RUN) {
            uint32_t index = (group_address(row) + (k & FACE_SIDE)) * FACE_SIDE + k % FACE_SIDE;
            math_set_offset(dst_row(tile));
            if (format == FORMAT_FP32)
                multiply_run(FORMAT_FP32, left, index, group_address(k));
            else if (format == FORMAT_BF16)
                multiply_run(FORMAT_BF16, left, index, group_address(k));
            else
                multiply_run(format, left, index, group_address(k));
            TENSIX(SFPTRANSP, );
            TENSIX(SFPLOADI, .vd = MINUS_ONE, .mod0 = SFPLOADI_BF16, .imm16 = BF16_MINUS_ONE);
            math_set_offset(dst_row(0) + group_address(row));
#pragma GCC unroll 4
            for (uint32_t part = 0; part < GROUP_ROWS; part++)
                add_to_total(part, part_address(part));
        }
    }
    compiler_barrier();
    mmio_write(MAILBOX(RISC_TRISC0), 0);
    sums_forget_constants();
}
