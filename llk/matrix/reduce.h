/*
 * Sums and maxima on the matrix unit. Part of llk/compute.h.
 *
 * The scaler is a tile whose first 16 values are the factor, and whose first two faces are
 * otherwise zero but for the first row of the second: 1 for a sum or a maximum, and 1 / n for a
 * mean. REDUCE_SCALAR applies it twice.
 */
#ifndef CRADLE_LLK_MATRIX_REDUCE_H
#define CRADLE_LLK_MATRIX_REDUCE_H

#include "llk/matrix/binary.h"

enum pool_type { POOL_SUM, POOL_AVG, POOL_MAX };

/* Results lie in column 0, in row 0 or at the first value. The rest of the tile is zero. */
enum reduce_dim { REDUCE_ROW, REDUCE_COL, REDUCE_SCALAR };

BEGIN_C_LINKAGE
void math_reduce(uint32_t tile);
END_C_LINKAGE

INLINE unsigned reduce_operation(enum pool_type type, enum reduce_dim dim)
{
    return (unsigned)(type == POOL_MAX ? MATRIX_MAX : MATRIX_SUM) + dim;
}

INLINE void reduce_init(enum pool_type type, enum reduce_dim dim, uint32_t in_cb,
                        uint32_t scaler_cb, uint32_t out_cb)
{
    if (COMPILE_FOR_UNPACK) {
        if (UNLIKELY((unsigned)type > POOL_MAX || (unsigned)dim > REDUCE_SCALAR))
            kernel_fail("reduce_init takes a POOL_ type and then a REDUCE_ dimension");
        operand_format(out_cb);
        CB_REQUIRE(in_cb,
                   operand_format(in_cb) != FORMAT_FP16 ||
                       (type != POOL_MAX && dim != REDUCE_SCALAR),
                   "of fp16, reduce_tile takes only the sums of rows and of columns");
    }
    matrix_init(reduce_operation(type, dim), in_cb, scaler_cb, dim == REDUCE_ROW);
}

/* Further calls on the same `idst` take more tiles into the result. */
INLINE void reduce_tile(enum pool_type type, enum reduce_dim dim, uint32_t in_cb,
                        uint32_t scaler_cb, uint32_t page, uint32_t scaler_page, uint32_t idst)
{
    matrix_require_init(reduce_operation(type, dim), in_cb, scaler_cb,
                        MATRIX_STALE("reduce_tile", "reduce_init of this type and dimension"));
    if (COMPILE_FOR_UNPACK)
        unpack_pair(in_cb, scaler_cb, page, scaler_page, idst);
    if (COMPILE_FOR_MATH)
        math_reduce(idst);
    matrix_account_for(idst, 1);
}

/* Optional: a reduction leaves nothing to undo. */
INLINE void reduce_uninit(void)
{
}

#endif
