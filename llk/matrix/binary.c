#include "llk/matrix/binary.h"

#include "llk/matrix/math.h"

void unpack_pair(uint32_t srca_cb, uint32_t srcb_cb, uint32_t srca_page, uint32_t srcb_page,
                 uint32_t tile)
{
    unpack_account_for(tile, 1, dst.operation >= MATRIX_SUM);
    unpack_to_source(MATRIX_SRCA, cb_pages(srca_cb, CB_CONSUMER, srca_page, 1));
    unpack_to_source(MATRIX_SRCB, cb_pages(srcb_cb, CB_CONSUMER, srcb_page, 1));
}

void math_binary(uint32_t tile)
{
    math_matrix_begin(tile, 1, false);
    if (matrix_unit.operation >= MATRIX_MUL)
        math_clear_tiles(tile, 1);
    math_set_offset(dst_row(tile));
    math_routine_begin();
    math_routine_run(TILE_BLOCKS, matrix_unit.phases);
    TENSIX(SETRWC, .flip_srcb = 1, .flip_srca = 1, .fidelity = 1);
    math_routine_end();
    math_matrix_end(tile, 1);
}
