/*
 * GAPOOL and GMPOOL reduce the columns of a face of SrcA into a row of Dst. So for REDUCE_ROW the
 * tile arrives transposed, and the result is transposed there and back. For REDUCE_SCALAR the
 * columns' results go through SrcB, transposed, and are reduced again.
 */
#include "llk/matrix/reduce.h"

#include "llk/matrix/math.h"

enum { POOL_ROWS = 4, LEFT_FACES = 0x5, SPARE_ROW = 3 * FACE_SIDE, BF16_MINUS_INFINITY = 0xff80 };

INLINE uint32_t store_word(uint32_t reg)
{
    return (dst.format == FORMAT_FP32 ? ISA(SFPSTORE, .mod0 = SFPU_FORMAT_FP32)
                                      : ISA(SFPSTORE, .mod0 = SFPU_FORMAT_BF16)) +
           reg * FIELD_UNIT(SFPSTORE, vd);
}

/* The rows that one pooling writes. */
static void fill_rows(uint32_t row, uint32_t reg)
{
    tensix_push(store_word(reg) + row);
    tensix_push(store_word(reg) + row + SFPU_ADDRESS_STEP);
    let_queue_drain();
}

static void pool(uint32_t word, uint32_t left_row, uint32_t right_row)
{
    const uint32_t next_face = WITHIN_FACE * FIELD_UNIT(GAPOOL, addr_mod);
    for (uint32_t phase = matrix_unit.phases; phase; phase--) {
        tensix_push(word + next_face + left_row);
        tensix_push(word + next_face + right_row);
        tensix_push(word + next_face + left_row);
        tensix_push(word + LAST_FACE * FIELD_UNIT(GAPOOL, addr_mod) + right_row);
        let_queue_drain();
    }
    TENSIX(SETRWC, .fidelity = 1);
}

static void pool_to_scalar(uint32_t word)
{
    pool(word, SPARE_ROW, SPARE_ROW);
    TENSIX(MOVD2B, .src_row = FACE_SIDE, .move4_rows = 1, .dst_row = SPARE_ROW);
    TENSIX(TRNSPSRCB, );
#pragma GCC unroll 4
    for (uint32_t row = 0; row < FACE_SIDE; row += POOL_ROWS)
        TENSIX(MOVB2A, .srca_row = row, .move4_rows = 1, .srcb_row = FACE_SIDE + row);
    for (uint32_t phase = matrix_unit.phases; phase; phase--)
        tensix_push(word + SAME_FACE * FIELD_UNIT(GAPOOL, addr_mod));
    tensix_stall(BLOCK_SFPU, UNTIL_FPU_IDLE);
    fill_rows(SPARE_ROW, SFPU_REG_ZERO);
}

static void transpose_result(uint32_t tile)
{
    enum data_format format = (enum data_format)math.srca_format;
    bool wide = dst.format == FORMAT_FP32;
    if (wide)
        math_set_sources(DATA_BF16, false);
    math_transpose_faces(tile, LEFT_FACES);
    if (wide)
        math_set_sources(format, true);
    math_set_offset(dst_row(tile));
}

/* Leaves in register 0 what a result starts from. */
static void prepare(uint32_t tile, bool is_max, enum reduce_dim dim, uint32_t right_row)
{
    bool is_first = !(dst.marks >> (MARK_WRITTEN + tile) & 1);
    math_set_offset(dst_row(tile));
    if (!is_first && dim != REDUCE_SCALAR) {
        if (dim == REDUCE_ROW)
            transpose_result(tile);
        return;
    }
    tensix_stall(BLOCK_SFPU, UNTIL_FPU_IDLE);
    tensix_push(ISA(SFPLOADI, .mod0 = SFPLOADI_BF16) + (is_max ? BF16_MINUS_INFINITY : 0));
    for (uint32_t row = 0; is_first && row < DST_TILE_ROWS; row += POOL_ROWS)
        fill_rows(row, row ? SFPU_REG_ZERO : 0);
    fill_rows(right_row, 0);
    tensix_stall(BLOCK_FPU, UNTIL_SFPU_IDLE);
}

void math_reduce(uint32_t tile)
{
    enum reduce_dim dim = (enum reduce_dim)(matrix_unit.operation % MATRIX_VARIANTS);
    bool is_max = matrix_unit.operation >= MATRIX_MAX;
    uint32_t word = is_max ? ISA(GMPOOL, .whole_face = 1) : ISA(GAPOOL, .whole_face = 1);
    uint32_t right_row = dim == REDUCE_COL   ? FACE_SIDE
                         : dim == REDUCE_ROW ? 2 * FACE_SIDE
                                             : SPARE_ROW;
    math_matrix_begin(tile, 1, true);
    prepare(tile, is_max, dim, right_row);
    if (dim == REDUCE_SCALAR)
        pool_to_scalar(word);
    else
        pool(word, 0, right_row);
    if (dim == REDUCE_ROW)
        transpose_result(tile);
    TENSIX(SETRWC, .flip_srcb = 1, .flip_srca = 1, .fidelity = 1);
    math_matrix_end(tile, 1);
}
