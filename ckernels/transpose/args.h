/*
 * What the host tells the kernels of `transpose`. They copy a batch of matrices from one tensor to
 * another, block by block, and may transpose each and change its layout and its format.
 */
#ifndef CRADLE_TRANSPOSE_ARGS_H
#define CRADLE_TRANSPOSE_ARGS_H

#include <stdbool.h>

#include "firmware/tensor.h"

/*
 * A block lies in CB_IN and CB_OUT in bands of 32 rows: row-major if its tensor is, and otherwise
 * as tiles. To be transposed, a row-major one passes through tiles of its own.
 */
enum {
    CB_IN,
    CB_OUT,
    CB_TILIZED,
    CB_TRANSPOSED,
    CB_ASIDE /* for reads that are out of alignment */
};

/* A multiple of every chip's alignment of reads. */
enum { ROWS_ALIGNMENT = 64 };

enum lying {
    LIES_IN_TILES,  /* each tile of a matrix is a page */
    LIES_IN_ROWS,   /* row-major */
    LIES_IN_FACES,  /* tiled, but a matrix's rows start anywhere or lie apart */
    LIES_AS_VECTOR, /* tiled, and its one row runs through the rows of a column of tiles */
};

/* Row r of matrix m is the tensor's row m / group * group_pitch + m % group + r * step. */
struct matrices {
    struct tensor tensor;
    uint32_t lying;
    uint32_t rows, columns;
    uint32_t group, group_pitch, step;
};

struct transpose_args {
    struct matrices from, to;
    uint32_t transposes;
    uint32_t computes;      /* otherwise the writer takes the reader's pages */
    uint32_t height, width; /* of a block of `from`, in tiles */
    uint32_t down, across;  /* blocks in one of its matrices */
    uint32_t first, end;    /* this core's blocks */
};

/* A block of one matrix. The first row and column are multiples of a tile's side. */
struct block {
    uint32_t matrix, row, column, rows, columns;
};

static inline bool is_row_major(const struct matrices *matrices)
{
    return matrices->lying == LIES_IN_ROWS;
}

static inline uint32_t tiles_for(uint32_t values)
{
    return (values + TILE_SIDE - 1) / TILE_SIDE;
}

static inline struct block block_at(const struct transpose_args *args, uint32_t index)
{
    uint32_t band = index / args->across, matrix = band / args->down;
    uint32_t rows = args->height * TILE_SIDE, row = (band - matrix * args->down) * rows;
    uint32_t columns = args->width * TILE_SIDE, column = (index - band * args->across) * columns;
    uint32_t rows_left = args->from.rows - row, columns_left = args->from.columns - column;
    return (struct block){matrix, row, column, rows < rows_left ? rows : rows_left,
                          columns < columns_left ? columns : columns_left};
}

#endif
