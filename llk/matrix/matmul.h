/* Products of matrices, which are added to Dst. Part of llk/compute.h, where mm_init is. */
#ifndef CRADLE_LLK_MATRIX_MATMUL_H
#define CRADLE_LLK_MATRIX_MATMUL_H

#include "llk/matrix/matrix.h"

/* A product of `rows` x `depth` tiles and `depth` x `columns` tiles. Each operand goes by rows. */
struct matmul_shape {
    uint32_t rows, columns, depth;
    uint32_t in0_pitch, in1_pitch; /* in pages, from one row of an operand to the next */
};

BEGIN_C_LINKAGE

void unpack_matmul(uint32_t in0_cb, uint32_t in1_cb, uint32_t page0, uint32_t page1, uint32_t tile,
                   const struct matmul_shape *shape);

/* Clears those of the tiles that have no value yet. */
void math_prepare_sums(uint32_t tile, uint32_t count);

/* Into Dst from its row `first` on. */
void math_multiply(uint32_t first, uint32_t rows, uint32_t columns, uint32_t depth);

END_C_LINKAGE

INLINE void math_matmul(uint32_t tile, const struct matmul_shape *shape)
{
    uint32_t count = shape->rows * shape->columns;
    unsigned tiles = tile_set(tile, count);
    unsigned ready = tiles << MARK_WRITTEN | tiles << MARK_FRESH;
    if (math.setup != math_matrix_setup || ready & ~dst.marks)
        math_prepare_sums(tile, count);
    math_multiply(dst_row(tile), shape->rows, shape->columns, shape->depth);
}

#define MATRIX_FIRST_TWO(first, second, ...) (first), (second)

/* With `transpose`, each tile of the second operand is transposed. Any block may follow. */
INLINE void mm_block_init_short(uint32_t in0_cb, uint32_t in1_cb, bool transpose, uint32_t ct_dim,
                                uint32_t rt_dim, uint32_t kt_dim)
{
    (void)ct_dim, (void)rt_dim, (void)kt_dim;
    matrix_init((unsigned)MATRIX_MATMUL + transpose, in1_cb, in0_cb, transpose);
}

/* mm_init_short(in0_cb, in1_cb), and `transpose` may follow. */
#define mm_init_short(in0_cb, ...)                                                                 \
    mm_block_init_short(in0_cb, MATRIX_FIRST_TWO(__VA_ARGS__, false, ), 1, 1, 1)

/* Changes the fidelity until the next init, and takes no time. */
INLINE void matmul_set_fidelity(enum math_fidelity fidelity)
{
    if (COMPILE_FOR_UNPACK && UNLIKELY((unsigned)fidelity - MATH_LOFI >= MATH_HIFI4))
        kernel_fail_on("fidelity", fidelity, "there are from 1 to 4 phases");
    if (COMPILE_FOR_MATH)
        matrix_unit.phases = fidelity;
}

INLINE void matmul_run(uint32_t in0_cb, uint32_t in1_cb, uint32_t page0, uint32_t page1,
                       uint32_t idst, bool transpose, const struct matmul_shape *shape,
                       const char *stale)
{
    matrix_require_init((unsigned)MATRIX_MATMUL + transpose, in1_cb, in0_cb, stale);
    if (COMPILE_FOR_UNPACK)
        unpack_matmul(in0_cb, in1_cb, page0, page1, idst, shape);
    if (COMPILE_FOR_MATH)
        math_matmul(idst, shape);
    matrix_account_for(idst, shape->rows * shape->columns);
}

/* The whole product, added to the tiles from `idst` on, row by row. */
INLINE void matmul_panels(uint32_t in0_cb, uint32_t in1_cb, uint32_t page0, uint32_t page1,
                          uint32_t idst, bool transpose, const struct matmul_shape *shape)
{
    matmul_run(in0_cb, in1_cb, page0, page1, idst, transpose, shape,
               MATRIX_STALE("matmul_panels", "mm_init_short with this `transpose`"));
}

/* One step of it: a column of `rt_dim` tiles, `kt_dim` pages apart, by a row of `ct_dim`. */
INLINE void matmul_block(uint32_t in0_cb, uint32_t in1_cb, uint32_t page0, uint32_t page1,
                         uint32_t idst, bool transpose, uint32_t ct_dim, uint32_t rt_dim,
                         uint32_t kt_dim)
{
    const struct matmul_shape shape = {rt_dim, ct_dim, 1, kt_dim, 0};
    matmul_run(in0_cb, in1_cb, page0, page1, idst, transpose, &shape,
               MATRIX_STALE("matmul_block", "mm_block_init with this `transpose`"));
}

INLINE void matmul_one(uint32_t in0_cb, uint32_t in1_cb, uint32_t page0, uint32_t page1,
                       uint32_t idst, bool transpose)
{
    const struct matmul_shape shape = {1, 1, 1, 0, 0};
    matmul_run(in0_cb, in1_cb, page0, page1, idst, transpose, &shape,
               MATRIX_STALE("matmul_tiles", "mm_init with this `transpose`"));
}

/* matmul_tiles(in0_cb, in1_cb, page0, page1, idst), and `transpose` may follow. */
#define matmul_tiles(in0_cb, in1_cb, page0, page1, ...)                                            \
    matmul_one(in0_cb, in1_cb, page0, page1, MATRIX_FIRST_TWO(__VA_ARGS__, false, ))

#endif
