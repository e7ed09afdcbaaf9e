/*
 * What the host tells one core of a reduction, a softmax or a norm.
 *
 * The values of some results, which lie side by side, are a band. Whatever the tensor's shape and
 * layout, the reader makes a row of tiles of each band. A team of cores shares a run of bands: each
 * core takes the same part of every one, and they exchange what they have found.
 *
 *   reader -> [ROWS -> tilize ->] TILES -> compute -> [RESULTS -> untilize ->] OUT -> writer
 *   writer -> AFFINE ------------------->          -> SHARE -> writer -> the team's SHARES
 *                                                  -> EXPS -> compute
 */
#ifndef CRADLE_REDUCE_ARGS_H
#define CRADLE_REDUCE_ARGS_H

#include "firmware/tensor.h"

enum reduce_buffer {
    CB_TILES,
    CB_ROWS,
    CB_AFFINE, /* the weights of AFFINE_TILES tiles, and then their biases */
    CB_SKEWED, /* for what cannot be read from DRAM straight to its place */
    CB_RESULTS,
    CB_OUT,
    CB_SHARE,
    CB_SHARES,
    CB_EXPS,
    REDUCE_BUFFERS
};

enum { RESULTS_AT_ONCE = 4 }; /* since each write slows its bank's reads for a while */
enum { MOST_BLOCKS_AT_ONCE = 4 };
enum { AFFINE_TILES = PAGE_VALUES / 2 / TILE_SIDE, TILE_FACES = 4 };
enum { PAGE_FACE_ROWS = PAGE_VALUES / FACE_SIDE };

enum layer {
    LAYER_SUM,
    LAYER_MEAN,
    LAYER_AMAX,
    LAYER_ARGMAX,
    LAYER_SOFTMAX, /* from here on, the result has the input's shape */
    LAYER_LAYER_NORM,
    LAYER_RMS_NORM,
    LAYER_PAD, /* only the writer runs: it makes the output's padding copies of real values */
};

/* What a band and its tiles are. They are numbered as enum sfpu_reduce_dim. */
enum walk {
    WALK_ROWS,    /* 32 tensor rows, and 32 columns of those */
    WALK_COLUMNS, /* 32 columns of a tiled tensor, and 32 rows of those */
    WALK_FACES,   /* 16 lines of one place on the axis, and those of four places as its faces */
    WALK_TILES,   /* a whole tiled tensor, and its pages */
    WALK_PAGES,   /* one row of a row-major tensor or all, and 1,024 values as they lie */
};

/* A tensor as the walks see it. A line is a row if the tensor is tiled, and else a face row. */
struct view {
    struct tensor tensor;
    uint32_t length;      /* along the axis */
    uint32_t is_wrapped;  /* it is one row, which lies as a tiled matrix of 32 columns */
    uint32_t whole_tiles; /* each of the walk's tiles is one of its pages */
    uint32_t band_pages;  /* if a band's pages also follow one another, or else 0 */
    uint32_t packet_rows; /* the face rows that one packet takes */
    uint32_t over_chunk_pages, over_banks; /* 2^31 over those, rounded up */
};

/* In a round a core sends its share to some cores, where it is the one at `place`. */
struct round {
    uint32_t first_core, step, receivers, place;
    uint32_t senders; /* to this core; with none, it has no further part */
};

/* A peer can be one exchange ahead, so each round has two pages of CB_SHARES, and two semaphores.
 */
enum { MOST_ROUNDS = 6, SHARES_A_ROUND = 2 };
enum { AFFINE_SEMAPHORE = MOST_ROUNDS * SHARES_A_ROUND, REDUCE_SEMAPHORES };

/*
 * This core's tiles of each band. They move by blocks, each of which takes `block` pages of a
 * buffer even if it is short of tiles. So that the cores do not all ask one bank of DRAM at once,
 * each goes round from a `start` of its own.
 */
struct part {
    uint32_t first, tiles;
    uint32_t block, pages; /* the latter for all its blocks */
    uint32_t start;
};

/* Of the `pages` from `offset` on, how many have tiles. */
static inline uint32_t part_tiles(const struct part *part, uint32_t offset, uint32_t pages)
{
    uint32_t left = part->tiles > offset ? part->tiles - offset : 0;
    return left < pages ? left : pages;
}

static inline uint32_t part_step(const struct part *part, uint32_t offset, uint32_t pages)
{
    return offset + pages == part->pages ? 0 : offset + pages;
}

struct reduce_args {
    uint32_t layer, walk;
    uint32_t rows, columns; /* of the input's matrix, without padding */
    uint32_t lines;         /* WALK_FACES: at one place on the axis; WALK_PAGES: in a band */
    uint32_t result_columns;

    uint32_t first_band, bands;
    struct part part;
    uint32_t clean_tiles;   /* how many of a band's first tiles have no padding ... */
    uint32_t ragged_across; /* ... but for the last of every so many, unless this is 0 */
    uint32_t reads;         /* of each part: 1 if it stays in L1, or else one for each pass */
    uint32_t keeps_exps;    /* or else a softmax makes them twice */
    uint32_t out_block;     /* the pages of such a result that the writer waits for at a time */
    uint32_t tilizes;
    uint32_t input_pages, blocks_at_once; /* of the buffer that the reader fills */

    uint32_t rounds, share_bytes;
    struct round round[MOST_ROUNDS];

    /* If there are many teams, only the first reads the weights, and sends them to the others. */
    uint32_t affine_receivers, receives_affine, team_size;
    uint32_t affine_is_tiled;
    uint32_t eps;                            /* a float's bits */
    struct view input, output, weight, bias; /* one that is left out has no pages */
};

#endif
