/*
 * What the host tells the kernels of `matmul`. Operands and result are batches of tiled matrices,
 * each of which starts on a page. A core makes a block of the result at a time, from chunks of
 * both operands along the inner axis. Cores that need the same chunk get it by multicast, and share
 * the work of measuring it.
 */
#ifndef CRADLE_MATMUL_ARGS_H
#define CRADLE_MATMUL_ARGS_H

#include <stdbool.h>

#include "firmware/tensor.h"

enum { LEFT, RIGHT, OPERANDS };

/* Chunks take turns in up to this many slots, each of which is a buffer for either operand. */
enum { MOST_SLOTS = 4 };

/* A chunk's tiles lie row by row with no gaps, in as many pages as the largest chunk needs. */
enum {
    CB_MAGNITUDES = MOST_SLOTS * OPERANDS, /* of a chunk, for each operand */
    CB_SUMS = CB_MAGNITUDES + OPERANDS, /* the block so far, in fp32, in rows of `columns.most` */
    CB_OUT,                             /* the same, finished */
    CB_CREDIT,                          /* a tile, from the packers to the three threads */
    CB_OWN_BOUNDS, /* a tile for each operand, whose first value bounds this core's lines */
    CB_MAIL,       /* a struct mail for each slot */
    CB_BOUNDS,     /* a word for each operand, which bounds all its lines */
    MATMUL_BUFFERS
};

static inline uint32_t chunk_cb(uint32_t slot, uint32_t operand)
{
    return slot * OPERANDS + operand;
}

/* The bounds of a chunk, from each core that measures a part of it. */
enum { MOST_MEASURERS = 16, LETTER_WORDS = 4 };

struct mail {
    uint32_t letters[OPERANDS][MOST_MEASURERS][LETTER_WORDS];
    uint32_t sent[OPERANDS][LETTER_WORDS]; /* what a sender multicasts to SEMAPHORE_SENT */
};

/* All of these count up. */
enum {
    SEMAPHORE_ROOM, /* for each chunk_cb: receivers with room */
    SEMAPHORE_SENT =
        SEMAPHORE_ROOM + MOST_SLOTS * OPERANDS, /* for each operand: chunks multicast */
    SEMAPHORE_READ = SEMAPHORE_SENT + OPERANDS, /* chunks that the writer may multicast */
    SEMAPHORE_MAIL,                             /* for each slot: letters */
    MATMUL_SEMAPHORES = SEMAPHORE_MAIL + MOST_SLOTS
};

enum matmul_math {
    MATMUL_CHECKED,   /* the matrix unit, wherever the operands allow it */
    MATMUL_UNCHECKED, /* the matrix unit regardless */
    MATMUL_ON_SFPU,   /* blocks are then single tiles */
};

/* In tiles. */
struct span {
    uint32_t first, count;
};

/* An axis is cut into `parts` runs of tiles. A core takes part `own` of each `cores` parts. */
struct axis {
    uint32_t size; /* in values */
    uint32_t tiles, parts, most;
    uint32_t cores, own;
};

/*
 * A line is a row of tiles on the left, and a column on the right. Of `sharers` cores, `step` apart
 * from `first`, the first `measurers` by `rank` measure that many `lines` each.
 */
struct measuring {
    uint32_t first, step, sharers;
    uint32_t rank, measurers, lines;
};

struct operand {
    struct tensor tensor;
    uint32_t is_padded; /* with copies, past its last row on the left, or its last column */
    uint32_t sender, corner, opposite; /* of the cores that share it */
    uint32_t receivers;
    struct measuring measuring;
};

/* The common arguments are one of these for each axis of the batch, the last first. */
enum { BATCH_SIZE, BATCH_LEFT_STEP, BATCH_RIGHT_STEP, BATCH_WORDS };

struct matmul_args {
    struct operand operands[OPERANDS];
    struct tensor out;
    struct axis rows, columns, depth;
    struct span slice;   /* the core's part of the inner axis, which `depth.parts` chunks cover */
    uint32_t lead;       /* the depth of a block's first chunk */
    uint32_t out_matrix; /* where the products of that slice begin */
    uint32_t slots, batch_axes;
    uint32_t first, step, end;       /* this core's turns */
    uint32_t band_rows, run_columns; /* of the tiles that share a half of Dst */
    uint32_t math, phases;
    uint32_t shares_bounds;  /* otherwise each core measures all of its chunks, if any */
    uint32_t pads;           /* for each operand, a bit: this launch does nothing but pad it */
    uint32_t writer_operand; /* the reader multicasts the other, if both are shared */
};

struct block {
    uint32_t matrix;
    struct span rows, columns;
};

/* One of a core's chunks. */
struct chunk {
    uint32_t turn, part;          /* which block, and which of its chunks */
    uint32_t serial, slot, round; /* its number, and that as `round` times the slots plus `slot` */
    struct block block;
    struct span depth;
};

/* The longer parts come first. */
static inline struct span part_of(const struct axis *axis, uint32_t part)
{
    uint32_t least = axis->most - 1, longer = axis->tiles - least * axis->parts;
    return (struct span){part * least + (part < longer ? part : longer), least + (part < longer)};
}

static inline void begin_block(const struct matmul_args *args, struct chunk *chunk, uint32_t turn)
{
    const struct axis *rows = &args->rows, *columns = &args->columns;
    uint32_t across = columns->parts, down = rows->parts;
    uint32_t band = turn * columns->cores / across, matrix = band * rows->cores / down;
    chunk->turn = turn;
    chunk->part = 0;
    chunk->block =
        (struct block){matrix, part_of(rows, band * rows->cores - matrix * down + rows->own),
                       part_of(columns, turn * columns->cores - band * across + columns->own)};
    chunk->depth = (struct span){args->slice.first, args->lead};
}

static inline struct chunk first_chunk(const struct matmul_args *args)
{
    struct chunk chunk;
    chunk.serial = chunk.slot = chunk.round = 0;
    begin_block(args, &chunk, args->first);
    return chunk;
}

/* A block's second chunk takes what the later ones leave. Returns false after the core's last. */
static inline bool next_chunk(const struct matmul_args *args, struct chunk *chunk)
{
    uint32_t first = chunk->depth.first + chunk->depth.count;
    uint32_t left = args->depth.parts - ++chunk->part;
    chunk->serial++;
    chunk->slot = chunk->slot + 1 < args->slots ? chunk->slot + 1 : 0;
    chunk->round += !chunk->slot;
    if (left) {
        uint32_t end = args->slice.first + args->slice.count - (left - 1) * args->depth.most;
        chunk->depth = (struct span){first, end - first};
        return true;
    }
    if (chunk->turn + args->step >= args->end)
        return false;
    begin_block(args, chunk, chunk->turn + args->step);
    return true;
}

static inline uint32_t lines_of(const struct chunk *chunk, uint32_t operand)
{
    return operand == LEFT ? chunk->block.rows.count : chunk->block.columns.count;
}

static inline uint32_t chunk_pages(const struct matmul_args *args, uint32_t operand)
{
    return args->depth.most * (operand == LEFT ? args->rows.most : args->columns.most);
}

static inline bool measures(const struct operand *operand)
{
    return operand->measuring.rank < operand->measuring.measurers;
}

/* How many values of a tile are real along an axis. */
static inline uint32_t values_in(const struct axis *axis, uint32_t tile)
{
    return tile + 1 < axis->tiles ? TILE_SIDE : axis->size - tile * TILE_SIDE;
}

#endif
