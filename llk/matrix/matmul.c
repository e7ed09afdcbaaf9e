/*
 * The left operand goes to SrcB and the right one to SrcA. Unpacking a tile takes as long as two
 * phases, so in each step every tile is unpacked only once: a row of the block shares its left
 * tile, and the right ones stay in SrcA's two banks until the last row.
 */
#include "llk/matrix/matmul.h"

#include "llk/matrix/math.h"

void unpack_matmul(uint32_t in0_cb, uint32_t in1_cb, uint32_t page0, uint32_t page1, uint32_t tile,
                   const struct matmul_shape *shape)
{
    uint32_t rows = shape->rows, columns = shape->columns, depth = shape->depth;
    if (UNLIKELY(!rows || !columns || !depth))
        kernel_fail("a product of matrices needs at least one tile each way");
    unpack_account_for(tile, rows * columns, true);
    uint32_t left = cb_pages(in0_cb, CB_CONSUMER, page0, (rows - 1) * shape->in0_pitch + depth);
    uint32_t right = cb_pages(in1_cb, CB_CONSUMER, page1, (depth - 1) * shape->in1_pitch + columns);
    uint32_t left_bytes = cb_page_bytes(&cb_ends[in0_cb]), left_row = left_bytes * shape->in0_pitch;
    uint32_t right_bytes = cb_page_bytes(&cb_ends[in1_cb]);
    uint32_t right_row = right_bytes * shape->in1_pitch;
    for (; depth; depth--, left += left_bytes, right += right_row) {
        unpack_to_source(MATRIX_SRCB, left);
        for (uint32_t column = 0; column < columns; column++)
            unpack_to_source(MATRIX_SRCA, right + column * right_bytes);
        for (uint32_t row = 1; row < rows; row++)
            unpack_to_source(MATRIX_SRCB, left + row * left_row);
    }
}

INLINE void multiply(uint32_t row, uint32_t phases)
{
    math_set_offset(row);
    math_routine_run(2 * TILE_BLOCKS, phases);
}

/* While this is on, a flip of SrcA moves to the other bank but does not give the first back. */
INLINE void keep_srca(bool on)
{
    thread_config_write(THREAD_CLR_DVALID_SRCA_DISABLE,
                        CFG_BITS(THREAD_CLR_DVALID_SRCA_DISABLE, on));
}

INLINE void two_by_two(uint32_t first, uint32_t depth, uint32_t phases)
{
    keep_srca(true);
    for (; depth; depth--) {
        multiply(first, phases);
        TENSIX(SETRWC, .flip_srca = 1, .fidelity = 1);
        multiply(first + DST_TILE_ROWS, phases);
        TENSIX(SETRWC, .flip_srcb = 1, .flip_srca = 1, .fidelity = 1);
        multiply(first + 2 * DST_TILE_ROWS, phases);
        TENSIX(CLEARDVALID, .flip_srca = 1);
        TENSIX(SETRWC, .fidelity = 1);
        multiply(first + 3 * DST_TILE_ROWS, phases);
        TENSIX(CLEARDVALID, .flip_srcb = 1, .flip_srca = 1);
        TENSIX(SETRWC, .fidelity = 1);
    }
    keep_srca(false);
}

/* A row or a column of tiles. `between` flips the source that changes along it. */
INLINE void in_line(uint32_t first, uint32_t count, uint32_t depth, uint32_t phases,
                    uint32_t between)
{
    uint32_t last = first + (count - 1) * DST_TILE_ROWS;
    for (; depth; depth--) {
        for (uint32_t row = first; row != last; row += DST_TILE_ROWS) {
            multiply(row, phases);
            tensix_push(between);
        }
        multiply(last, phases);
        TENSIX(SETRWC, .flip_srcb = 1, .flip_srca = 1, .fidelity = 1);
    }
}

void math_prepare_sums(uint32_t tile, uint32_t count)
{
    math_matrix_begin(tile, count, true);
    unsigned written = dst.marks >> MARK_WRITTEN & tile_set(tile, count);
    if (!written)
        math_clear_tiles(tile, count);
    for (uint32_t i = tile; written && i < tile + count; i++)
        if (!(written >> i & 1))
            math_clear_tiles(i, 1);
    math_matrix_end(tile, count);
}

void math_multiply(uint32_t first, uint32_t rows, uint32_t columns, uint32_t depth)
{
    math_routine_begin();
    if (rows > 1 && columns > 1)
        two_by_two(first, depth, matrix_unit.phases);
    else
        in_line(first, rows * columns, depth, matrix_unit.phases,
                rows > 1 ? ISA(SETRWC, .flip_srcb = 1, .fidelity = 1)
                         : ISA(SETRWC, .flip_srca = 1, .fidelity = 1));
    math_routine_end();
}
