/* Copies a tile into Dst transposed, and as exactly as copy_tile. Part of llk/compute.h. */
#ifndef CRADLE_LLK_MATRIX_TRANSPOSE_H
#define CRADLE_LLK_MATRIX_TRANSPOSE_H

#include "llk/math/tiles.h"
#include "llk/matrix/matrix.h"

BEGIN_C_LINKAGE

void unpack_transpose_init(uint32_t cb);
void unpack_transpose(uint32_t cb, uint32_t page, uint32_t tile);

/* The unpacker cannot transpose 32-bit values, so it only puts the faces in their places. */
void math_finish_transpose(uint32_t tile);

END_C_LINKAGE

INLINE void transpose_wh_init_short(uint32_t cb)
{
    if (COMPILE_FOR_UNPACK)
        unpack_transpose_init(cb);
    if (COMPILE_FOR_MATH)
        math_prepare_for(cb);
}

INLINE void transpose_wh_tile(uint32_t cb, uint32_t page, uint32_t idst)
{
    matrix_require_init(MATRIX_TRANSPOSE, cb, cb,
                        MATRIX_STALE("transpose_wh_tile", "transpose_wh_init"));
    if (COMPILE_FOR_UNPACK)
        unpack_transpose(cb, page, idst);
    if (COMPILE_FOR_MATH)
        math_copy(cb, idst, 1);
    if (COMPILE_FOR_MATH && dst.direct)
        math_finish_transpose(idst);
    matrix_account_for(idst, 1);
}

#endif
