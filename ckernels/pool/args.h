/*
 * What the host tells one core of a max_pool2d or an avg_pool2d; docs/pooling.md has the picture
 * and the terms. The RISCs are too slow to work out a block's geometry between blocks, so the host
 * writes it out as a script: the compute kernel's commands, and a list of moves for each of the two
 * movers, NCRISC and BRISC. Both read and write, each on its own NoC. A script depends on shapes
 * alone.
 *
 * Addresses and steps are in bytes. Rows and pitches count face rows. A face row is one group of 16
 * channels of one pixel: it fills a Src row or a Dst row, and in bfp8_b it shares an exponent.
 */
#ifndef CRADLE_POOL_ARGS_H
#define CRADLE_POOL_ARGS_H

#include <stdbool.h>

#include "llk/rings.h"
#include "llk/words.h"

/* A core that starts with GMPOOL falls back to SFPSWAP if it may have met a NaN. */
enum pool_path { PATH_GMPOOL, PATH_SFPSWAP, PATHS };

/* The movers, by their NoC. */
enum { MOVERS = 2 };

/*
 * Only these buffers' counts of pages are used: the script has the addresses. A page of input is a
 * strip, and one of output a block. Each mover counts in a buffer of its own, and the compute
 * kernel in the first. The counts run on from one path into the next.
 */
enum pool_cb { POOL_CB_IN, POOL_CB_OUT = POOL_CB_IN + MOVERS, POOL_CBS = POOL_CB_OUT + MOVERS };
enum { POOL_OUT_PAGES = 2 };

/* The one semaphore tells all five RISCs what came of the NaN check. */
enum pool_outcome {
    OUTCOME_PENDING,
    OUTCOME_CLEAN,
    OUTCOME_SUSPECT, /* plus a mover, whose turn it is to finish its writes */
    OUTCOME_FALL_BACK = OUTCOME_SUSPECT + MOVERS
};

enum {
    PAGE_ROWS = PAGE_VALUES / FACE_SIDE,
    HALF_GROUPS =
        8, /* of each pixel, in the tiles that a half of Dst decodes or encodes at a time */
    CHUNK_ROWS = 64,        /* of each tap, that a fold takes into Dst at a time */
    CHUNK_TAPS = 3,         /* in a half of Dst, beside the result so far */
    CHUNK_CARRIED_TAPS = 2, /* and beside a sum's errors too */
};

/* The taps that a fold takes into Dst at a time. */
static inline uint32_t pool_round_taps(bool indices, bool carries, bool continues)
{
    if (indices)
        return 1;
    return !continues ? CHUNK_TAPS + 1 : carries ? CHUNK_CARRIED_TAPS : CHUNK_TAPS;
}

struct pool_args {
    struct pool_script {
        uint32_t commands, moves[MOVERS]; /* the addresses of its three lists */
    } scripts[PATHS];
    uint32_t first_path, checks_nans; /* PATHS if the core has no work */
    uint32_t memory;                  /* of the tensors */
    uint32_t nan_check, weights;      /* the addresses of its totals, and of SrcB's constants */
};

/* ---- Moves. A list has a header and some moves for each page in which its mover has a share. */

enum pool_page_kind { PAGE_IN, PAGE_OUT, PAGE_KINDS };

struct pool_page {
    uint8_t kind, last;
    uint16_t moves;
    uint32_t await; /* the compute kernel's count of such pages, from which the moves may start */
    uint16_t
        shows[PAGE_KINDS]; /* the mover's own counts once all such moves so far are over, or 0 */
};

struct pool_move {
    uint32_t bank, remote, local, bytes;
    uint32_t count, remote_step, local_step; /* `bytes` is a packet at most */
};

/* ---- Commands */

enum pool_op {
    POOL_SYNC,
    POOL_SLIDE,
    POOL_SLIDE_TO_TILES,
    POOL_FOLD,
    POOL_FOLD_TO_TILES,
    POOL_SETUP,
    POOL_COPY,
    POOL_UNTILIZE,
    POOL_TO_PLANES,
    POOL_TILIZE,
    POOL_END
};

struct pool_command {
    uint16_t op, bytes;
};

/* They take effect in this order. */
enum pool_sync_flag {
    SYNC_POP_INPUT = 1 << 0,
    SYNC_PUSH_OUTPUT = 1 << 1,
    SYNC_PACKED = 1 << 2, /* marks what has been packed so far */
    SYNC_UNPACK = 1 << 3, /* waits until that is in L1 */
    SYNC_WAIT_INPUT = 1 << 4,
    SYNC_RESERVE_OUTPUT = 1 << 5,
};

struct pool_sync {
    struct pool_command command;
    uint32_t flags;
};

/* Sets up for the commands of one `op` that follow. A conversion has only formats and a pitch. */
struct pool_setup {
    struct pool_command command;
    uint32_t op;
    uint32_t from_format, to_format; /* cradle_dtype, in L1 */
    uint32_t rows;                   /* that one UNPACR moves */
    uint32_t row_pitch;              /* between those, or 0 if they lie end to end */
    uint32_t in_pitch, out_pitch;    /* from one UNPACR to the next, in L1 and in SrcA or Dst */
    uint32_t ring_pitch;             /* in L1, from one ring's tap to the next's; otherwise 1 */
    uint16_t line_steps, line_step;  /* their product is the ring pitches between a tap's lines */
    uint32_t pitch;                  /* from one pixel, plane or step of the result to the next */
    uint32_t first_slot, taps;       /* here so that a change of ring forces a new set-up */
};

/*
 * POOL_COPY       converts pages from one format to another
 * POOL_UNTILIZE   turns tiles that lie side by side into 32 pixels, each with its channels together
 * POOL_TILIZE     does the reverse
 * POOL_TO_PLANES  turns such tiles into a plane for each group, which has their first `pixels`
 */
struct pool_convert {
    struct pool_command command;
    uint32_t from, to, pages, pixels;
    uint32_t count, from_step, to_step; /* it is done `count` times */
};

/* How often the unpacker needs a new origin for its taps, which its counter can only seek nearby.
 */
enum pool_seeks {
    SEEKS_NEAR,     /* for a run of steps, the taps of both banks lie within twice RING_REACH */
    SEEKS_ADJACENT, /* one tap a step, sought once for all eight rings, which follow one another */
    SEEKS_FAR,      /* for a run of steps, those of each bank lie within RING_REACH */
    SEEKS_BY_TAP
};

/*
 * Windows slide `steps` steps along their tracks. The command is repeated for `pairs` pairs of
 * banks of SrcA, each bank with its number of `rings`. Between blocks the unpack thread has no time
 * to spare, so its part comes as finished instruction words.
 *
 * In POOL_SLIDE_TO_TILES each pair is a line. The lines' results follow one another in the bfp8_b
 * tiles at `to`, from `first_pixel` on, and the tiles below those are `pair_step` further. Each
 * tile has a ring in either bank, for its left and its right faces.
 */
struct pool_slide {
    struct pool_command command;
    uint32_t pairs, rings[2], steps;
    uint32_t to, pair_step, bank_step, first_pixel;
    uint32_t check_period; /* the steps from one NaN check of the rings to the next, or 0 */
    uint32_t padded_slots; /* the first slots, which are padded without a load for the first step */
    uint32_t from, pair_pitch, bank_pitch;
    uint32_t await;          /* pages of input, or 0: in place of SYNC_WAIT_INPUT, and later */
    uint32_t seeks;          /* enum pool_seeks */
    uint32_t first_run, run; /* the steps of a run: after the first window, and later */
    /* Each later step skips `skip_pitch`, and loads `fresh` taps in place of the oldest. */
    uint32_t fresh, tap_pitch, skip_pitch;
    uint32_t next_tap, last_tap; /* in face rows; the last tap is repeated past the edge */
    uint32_t next_slot, first_slot, end_slot; /* UNPACK_SEEK_OUTPUT words */
    uint32_t length; /* a tap's UNPACK_LENGTH word, or with TAPS_GO_BY_LINES its lines */
    /* What fills the rings for the first step: two such words and a tap. They run to the command's
     * end. */
    struct pool_load {
        uint32_t length, slot, tap;
    } loads[];
};

enum pool_fold_values {
    FOLD_RAW = 2,  /* the taps are input, not results of a first fold */
    FOLD_FP16 = 8, /* they are the bits of fp16 values, in the upper halves */
};

/*
 * Pools `outputs` windows along one axis, each over `taps` taps, for `groups` face rows on each of
 * `tracks` tracks. `from` and `to` have an address for values and one for indices, or in place
 * of those for a sum's errors.
 */
struct pool_fold {
    struct pool_command command;
    uint32_t taps, tracks, groups;
    uint32_t pieces;    /* tracks in a chunk */
    uint32_t values;    /* a sum of enum pool_fold_values */
    uint32_t resumes;   /* the outputs hold a result of earlier taps */
    uint32_t carries;   /* sums keep their rounding errors */
    uint32_t factor;    /* the bits of a float that multiplies them, or 0 */
    uint32_t narrows;   /* the results have 16 bits. A sum must then have a factor. */
    uint32_t exact;     /* otherwise the packers may write up to a chunk past each result */
    uint32_t row_bytes; /* of a tap's face rows */
    uint32_t line_taps, line_step; /* after so many taps, the next lie a line further on */
    uint32_t tap_step, track_step, tap_index_step;
    uint32_t from[2], to[2], index; /* of the first output and its first tap; 0 where not wanted */
    uint32_t outputs, from_step, to_step, index_step;
};

/*
 * A last fold without indices, whose outputs are lines that follow one another in bfp8_b tiles. It
 * reads `to` only to resume, which only a single line does. Several such commands may make up one
 * run of pixels, and the packers' faces stay open between them. Only a run that is a single chunk
 * has more groups than there are packers.
 */
struct pool_fold_to_tiles {
    struct pool_fold fold;
    uint32_t to_pitch;          /* from one track to the next at `to` */
    uint32_t tiles, tiles_step; /* the address of a row of tiles, and the step to the one below */
    uint32_t first, pixel, end; /* in those: the run's first pixel, the command's, the run's end */
};

/* Of a face row's values, without a shared exponent. */
static inline uint32_t pool_row_bytes(uint32_t format)
{
    return format == FORMAT_BFP8_B ? FACE_SIDE : format_page_bytes(format) / PAGE_ROWS;
}

#endif
