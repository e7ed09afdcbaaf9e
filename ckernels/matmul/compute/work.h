/* What the parts of the compute kernel share. */
#ifndef CRADLE_MATMUL_WORK_H
#define CRADLE_MATMUL_WORK_H

#include "ckernels/matmul/args.h"
#include "llk/matrix/sums.h"

#define ARGS ((const struct matmul_args *)get_args())

/* From the arguments, but in local RAM, where a load takes a quarter of the time. */
extern struct work {
    uint32_t parts, most_depth, pitch, band_rows, band_pages, run_columns, chunk_pages[OPERANDS];
    uint32_t math, phases, shares_bounds;
    cradle_dtype in_format, out_format;
} work;

INLINE void wait_for_chunk(uint32_t first_cb)
{
    cb_wait_front(first_cb + LEFT, work.chunk_pages[LEFT]);
    cb_wait_front(first_cb + RIGHT, work.chunk_pages[RIGHT]);
}

INLINE void pop_chunk(uint32_t first_cb)
{
    cb_pop_front(first_cb + LEFT, work.chunk_pages[LEFT]);
    cb_pop_front(first_cb + RIGHT, work.chunk_pages[RIGHT]);
}

/* The part of a block that shares a half of Dst, from this tile on. */
INLINE struct matmul_shape half_at(const struct chunk *chunk, uint32_t row, uint32_t column)
{
    uint32_t columns = chunk->block.columns.count, depth = chunk->depth.count;
    return (struct matmul_shape){min_u32(chunk->block.rows.count - row, work.band_rows),
                                 min_u32(columns - column, work.run_columns), depth, depth,
                                 columns};
}

/* Adds that part's product to Dst, from the chunk's own buffers or from CB_MAGNITUDES. */
INLINE void multiply_half(uint32_t first_cb, uint32_t row, uint32_t column,
                          const struct matmul_shape *shape, uint32_t phases)
{
    matmul_set_fidelity((enum math_fidelity)phases);
    matmul_panels(first_cb + LEFT, first_cb + RIGHT, row * shape->depth, column, 0, false, shape);
}

#endif
