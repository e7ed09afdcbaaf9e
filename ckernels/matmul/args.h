/*
 * What the host tells the kernels of `matmul`. Operands and result are batches of tiled matrices,
 * each of which starts on a page. A core makes a block of the result at a time, from chunks of
 * both operands along the inner axis. Cores that need the same chunk get it by multicast.
 */
#ifndef CRADLE_MATMUL_ARGS_H
#define CRADLE_MATMUL_ARGS_H

#include <stdbool.h>

#include "firmware/tensor.h"

/* A chunk's tiles lie row by row with no gaps, in as many pages as the largest chunk needs. */
enum {
    CB_LEFT,
    CB_RIGHT,
    CB_LEFT_MAGNITUDES,
    CB_RIGHT_MAGNITUDES,
    CB_SUMS, /* the block so far, in fp32, in rows of `columns.most` pages */
    CB_OUT,  /* the same, finished */
    CB_BOUNDS,
};

/* The tiles of CB_BOUNDS. */
enum { BOUND_CREDIT, BOUND_LEFT, BOUND_RIGHT, BOUNDS };

/* Each operand has these semaphores: chunks that receivers have room for, and that were sent. */
enum { SEMAPHORE_ROOM, SEMAPHORE_SENT, OPERAND_SEMAPHORES };

enum { OPERANDS = 2 };

enum matmul_math {
    MATMUL_CHECKED,   /* the matrix unit, wherever the operands allow it */
    MATMUL_UNCHECKED, /* the matrix unit regardless */
    MATMUL_ON_SFPU,   /* blocks are then single tiles */
};

/* An axis is cut into `parts` runs of tiles. A core takes part `own` of each `cores` parts. */
struct axis {
    uint32_t size; /* in values */
    uint32_t tiles, parts, most;
    uint32_t cores, own;
};

struct operand {
    struct tensor tensor;
    uint32_t is_padded;                /* its padding is as the product needs it */
    uint32_t sender, corner, opposite; /* of the cores that share it */
    uint32_t receivers;
};

/* The common arguments are one of these for each axis of the batch, the last first. */
enum { BATCH_SIZE, BATCH_LEFT_STEP, BATCH_RIGHT_STEP, BATCH_WORDS };

struct matmul_args {
    struct operand operands[OPERANDS]; /* by their buffers */
    struct tensor out;
    struct axis rows, columns, depth;
    uint32_t batch_axes;
    uint32_t first, step, end;       /* this core's turns */
    uint32_t band_rows, run_columns; /* of the tiles that share a half of Dst */
    uint32_t math, phases;
    uint32_t reader_operand; /* the writer fetches the other */
};

/* In tiles. */
struct span {
    uint32_t first, count;
};

struct block {
    uint32_t matrix;
    struct span rows, columns;
};

/* The longer parts come first. */
static inline struct span part_of(const struct axis *axis, uint32_t part)
{
    uint32_t least = axis->most - 1, longer = axis->tiles - least * axis->parts;
    return (struct span){part * least + (part < longer ? part : longer), least + (part < longer)};
}

static inline struct block block_at(const struct matmul_args *args, uint32_t turn)
{
    const struct axis *rows = &args->rows, *columns = &args->columns;
    uint32_t across = columns->parts, down = rows->parts;
    uint32_t band = turn * columns->cores / across, matrix = band * rows->cores / down;
    return (struct block){matrix, part_of(rows, band * rows->cores - matrix * down + rows->own),
                          part_of(columns, turn * columns->cores - band * across + columns->own)};
}

static inline uint32_t chunk_pages(const struct matmul_args *args, uint32_t cb)
{
    return args->depth.most * (cb == CB_LEFT ? args->rows.most : args->columns.most);
}

/* How many values of a tile are real along an axis. */
static inline uint32_t values_in(const struct axis *axis, uint32_t tile)
{
    return tile + 1 < axis->tiles ? TILE_SIDE : axis->size - tile * TILE_SIDE;
}

#endif
