#include "llk/matrix/transpose.h"

#include "llk/matrix/math.h"

enum { ALL_FACES = 0xf, MOVED_ROWS = 4 };

void unpack_transpose_init(uint32_t cb)
{
    cradle_dtype format = operand_format(cb);
    unpack_change_source(format);
    unpack_srca_init(dst_unpacked_as(format, dst.for_sfpu), true);
    if (dst.direct) {
        unpack_srcb_init(DATA_BF16);
        TENSIX(SETADCXX, .unpacker1 = 1, .x1_val = FACE_SIDE - 1);
    }
    matrix_unit.buffers[MATRIX_SRCA] = matrix_unit.buffers[MATRIX_SRCB] = operands_in[format];
    matrix_unit.for_sfpu = dst.for_sfpu;
    dst.operation = MATRIX_TRANSPOSE;
}

/* Math needs a bank to work in, whatever it holds. ttsim wants SrcA's setting for SrcB too. */
INLINE void lend_srcb(uint32_t address)
{
    thread_config_write(THREAD_SRCA_SET_BASE, CFG_BITS(THREAD_SRCA_SET_OVRD_WITH_ADDR, 1));
    unpack_to_source(MATRIX_SRCB, address);
    tensix_stall(BLOCK_ALL, UNTIL_UNPACKER1_IDLE);
    thread_config_write(THREAD_SRCA_SET_BASE, 0);
}

void unpack_transpose(uint32_t cb, uint32_t page, uint32_t tile)
{
    if (UNLIKELY(matrix_unit.for_sfpu != dst.for_sfpu))
        unpack_transpose_init(cb);
    bool in_use = dst.marks >> MARK_WRITTEN & dst_checked_set(tile, 1);
    uint32_t address = cb_pages(cb, CB_CONSUMER, page, 1);
    unpack_account_for(tile, 1, false);
    if (!dst.direct) {
        unpack_crosswise(address, 0, false);
        return;
    }
    if (in_use)
        unpack_await_math();
    unpack_set_length(FACE_SIDE);
    unpack_crosswise(address, dst_row(tile), true);
    unpack_to(0);
    unpack_rewind();
    unpack_finish_direct();
    lend_srcb(address);
    unpack_await_math();
}

/* TRNSPSRCB works on SrcB's second face. `low` picks the low halves of 32-bit values. */
INLINE void into_srcb(uint32_t face_row, bool low)
{
    math_set_offset(face_row);
#pragma GCC unroll 4
    for (uint32_t row = 0; row < FACE_SIDE; row += MOVED_ROWS)
        TENSIX(MOVD2B, .use_dst32_lo = low, .src_row = FACE_SIDE + row, .move4_rows = 1,
               .dst_row = row);
    TENSIX(TRNSPSRCB, );
}

/* High halves are written as the 16-bit rows that they are, in two runs of eight. */
INLINE void out_of_srcb(bool low, bool high)
{
#pragma GCC unroll 4
    for (uint32_t row = 0; row < FACE_SIDE; row += MOVED_ROWS)
        TENSIX(MOVB2D, .use_dst32_lo = low, .src_row = FACE_SIDE + row, .move4_rows = 1,
               .dst_row = high ? DST_UPPER_ROW(row) : row);
}

void math_transpose_faces(uint32_t tile, unsigned faces)
{
    bool wide = dst.format == FORMAT_FP32;
    tensix_stall(BLOCK_FPU, UNTIL_SRCB_VALID);
    TENSIX(SETRWC, .dst = 1, .srcb = 1);
    for (uint32_t row = dst_row(tile); faces; faces >>= 1, row += FACE_SIDE) {
        if (!(faces & 1))
            continue;
        into_srcb(row, false);
        if (!wide) {
            out_of_srcb(false, false);
            continue;
        }
        math_set_offset(DST_UPPER_ROW(row));
        out_of_srcb(false, true);
        into_srcb(row, true);
        out_of_srcb(true, false);
    }
}

void math_finish_transpose(uint32_t tile)
{
    if (math.srca_format != DATA_BF16)
        math_set_sources(DATA_BF16, false);
    math_transpose_faces(tile, ALL_FACES);
    TENSIX(SETRWC, .flip_srcb = 1);
    math_signal_unpacker();
}
