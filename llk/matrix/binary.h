/*
 * add_tiles, sub_tiles and mul_tiles, and their broadcasts. Part of llk/compute.h.
 *
 *     add_tiles_init(cb0, cb1);             add_tiles(cb0, cb1, page0, page1, idst);
 *     add_bcast_rows_init_short(cb0, cb1);  add_tiles_bcast_rows(...);    row 0 of the second
 *     add_bcast_cols_init_short(cb0, cb1);  add_tiles_bcast_cols(...);    its column 0
 *     add_bcast_scalar_init_short(...);     add_tiles_bcast_scalar(...);  its first value
 */
#ifndef CRADLE_LLK_MATRIX_BINARY_H
#define CRADLE_LLK_MATRIX_BINARY_H

#include "llk/matrix/matrix.h"

BEGIN_C_LINKAGE

void unpack_pair(uint32_t srca_cb, uint32_t srcb_cb, uint32_t srca_page, uint32_t srcb_page,
                 uint32_t tile);
void math_binary(uint32_t tile);

END_C_LINKAGE

#define MATRIX_BINARY(call, init, operation)                                                       \
    INLINE void init(uint32_t cb0, uint32_t cb1)                                                   \
    {                                                                                              \
        matrix_init(operation, cb0, cb1, false);                                                   \
    }                                                                                              \
    INLINE void call(uint32_t cb0, uint32_t cb1, uint32_t page0, uint32_t page1, uint32_t idst)    \
    {                                                                                              \
        matrix_require_init(operation, cb0, cb1, MATRIX_STALE(#call, #init));                      \
        if (COMPILE_FOR_UNPACK)                                                                    \
            unpack_pair(cb0, cb1, page0, page1, idst);                                             \
        if (COMPILE_FOR_MATH)                                                                      \
            math_binary(idst);                                                                     \
        matrix_account_for(idst, 1);                                                               \
    }

#define MATRIX_BINARY_FORMS(name, operation)                                                       \
    MATRIX_BINARY(name##_tiles, name##_tiles_init, operation)                                      \
    MATRIX_BINARY(name##_tiles_bcast_rows, name##_bcast_rows_init_short,                           \
                  (unsigned)(operation) + BROADCAST_ROWS)                                          \
    MATRIX_BINARY(name##_tiles_bcast_cols, name##_bcast_cols_init_short,                           \
                  (unsigned)(operation) + BROADCAST_COLS)                                          \
    MATRIX_BINARY(name##_tiles_bcast_scalar, name##_bcast_scalar_init_short,                       \
                  (unsigned)(operation) + BROADCAST_SCALAR)

MATRIX_BINARY_FORMS(add, MATRIX_ADD)
MATRIX_BINARY_FORMS(sub, MATRIX_SUB)
MATRIX_BINARY_FORMS(mul, MATRIX_MUL)

/* tt-metal spells these two so. */
#define sub_tiles_bcast_scalar_init_short sub_bcast_scalar_init_short
#define mul_tiles_bcast_scalar_init_short mul_bcast_scalar_init_short

#endif
