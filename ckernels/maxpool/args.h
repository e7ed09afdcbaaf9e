/*
 * What the host tells one core of a max_pool2d. docs/pooling.md describes the scheme.
 *
 * Sizes and pitches count rows. A row is one group of 16 channels of one pixel: a row of SrcA or
 * Dst, and what shares an exponent in bfp8_b.
 */
#ifndef CRADLE_MAXPOOL_ARGS_H
#define CRADLE_MAXPOOL_ARGS_H

#include <stdbool.h>

#include "firmware/tensor.h"

/* A core that starts with GMPOOL does its blocks again with SFPSWAP if the verdict is bad. */
enum pool_engine { ENGINE_GMPOOL, ENGINE_SFPSWAP, ENGINES };

/* A page of an engine's input buffer holds a strip, and one of its output buffer a block. */
#define POOL_CB_IN(engine)  (2 * (engine))
#define POOL_CB_OUT(engine) (2 * (engine) + 1)
enum { POOL_CB_WATCH = 2 * ENGINES, POOL_CB_VERDICT };

enum { AXIS_Y, AXIS_X, AXES };

enum {
    PAGE_ROWS = PAGE_VALUES / FACE_SIDE,
    RING_ROWS = 16,        /* what one GMPOOL reduces */
    QUAD_ROWS = 4,         /* rings in a bank of SrcA */
    CHUNK_ROWS = 32,       /* what SFPSWAP takes at a time */
    CHUNK_TAPS = 5,        /* ... from this many taps, without indices */
    TILED_MAX_GROUPS = 8,  /* four tiles side by side fill a half of Dst */
    RING_MAX_ROWS = 8192,  /* of a buffer that GMPOOL reads: the range of the Y counter */
    RING_MAX_PITCH = 2047, /* of its lines: the range of the unpacker's row stride */
    CHUNK_MAX_PITCH = 4095 /* between the pieces of a chunk: the range of the X dimension */
};

/* The rows of the page that GMPOOL's watch leaves: for each ring of a bank a sum and a maximum. */
enum { WATCH_RING_ROWS = 16, WATCH_SUM_ROW = 1, WATCH_MAX_ROW = 8 };

struct pool_axis {
    int32_t size, outputs;
    int32_t kernel, stride, padding, dilation;
};

/* A block's first output. Blocks go in this order, the last field fastest. */
struct pool_place {
    int32_t image, at[AXES], group;
};

/* How a box of pixels lies in L1: channels are side by side. */
struct pool_pitch {
    uint32_t pixel, line;
    uint32_t joined; /* its lines are whole and lie end to end, as in the tensor */
};

/* How one engine works through a block. */
struct pool_plan {
    int32_t strip[AXES]; /* the most input that comes at once; GMPOOL takes a block's all */
    uint32_t one_sweep;  /* GMPOOL: a window fits a ring, and padding repeats the edge lines */
    struct pool_pitch in, halfway, out;
    /* Addresses in L1, or 0 where a step is left out. Pairs are for values and indices. */
    uint32_t decoded;        /* the input, if it does not come as the engine reads it */
    uint32_t partial[2];     /* pooled along one axis */
    uint32_t result[2];      /* if they do not leave as the engine packs them */
    uint32_t indices_offset; /* in a page of the output buffer */
};

struct pool_args {
    struct tensor input, outputs[2];
    struct pool_axis axes[AXES];
    int32_t groups;
    uint32_t output_end; /* the pixels of a tiled output, or the rows of a row-major one */
    int32_t block[AXES], block_groups;
    struct pool_place first; /* this core's first block ... */
    uint32_t blocks;         /* ... and how many it has */
    uint32_t first_engine;
    uint32_t ring_rows; /* a bit for each row of a ring that GMPOOL's first sweep fills */
    struct pool_plan plans[ENGINES];
};

/* Whether a tensor travels in whole pages, because the NoC cannot pick its rows out cheaply. */
static inline bool pool_is_paged(const struct tensor *tensor)
{
    return tensor->layout == LAYOUT_TILED || tensor->format == FORMAT_BFP8_B;
}

/* Of a row's values, without a shared exponent. */
static inline uint32_t pool_row_bytes(uint32_t format)
{
    return format == FORMAT_BFP8_B ? FACE_SIDE : format_page_bytes(format) / PAGE_ROWS;
}

/* The unpacker writes several rows only from an even row of SrcA on. */
static inline uint32_t ring_slot_rows(uint32_t depth)
{
    return depth == 1 ? 1 : depth + depth % 2;
}

#endif
