/* Chooses how each chunk is multiplied, by the values that it holds. All three threads agree. */
#ifndef CRADLE_MATMUL_WAYS_H
#define CRADLE_MATMUL_WAYS_H

#include "ckernels/matmul/args.h"
#include "llk/matrix/sums.h"

enum way {
    WAY_PLAIN,       /* on the matrix unit */
    WAY_ONE_OFFSET,  /* the same, with every sum starting from `offset` */
    WAY_OWN_OFFSETS, /* the same, with an offset for each sum from its products' magnitudes */
    WAY_SFPU,        /* for NaN, infinities, and values whose squares overflow */
};

/* Floats are their bits. */
struct choice {
    enum way way;
    uint32_t offset;
    uint32_t addend; /* if not 0, all the block's sums need this added as well */
};

/* What a block's chunks have left for the next. It starts as zeros. */
struct account {
    bool has_new_credit;     /* the last chunk took WAY_OWN_OFFSETS */
    uint32_t credit, unit;   /* the error that every sum can afford: `credit` times 2^(unit - 161) */
    uint32_t owed, exponent; /* the sums are too large by `owed` times 2^(exponent - 127) */
};

/* The kernel's arguments, in local RAM, where a load takes a quarter of the time. */
extern struct work {
    struct axis depth;
    uint32_t pitch, band_rows, band_pages, run_columns, chunk_pages[OPERANDS];
    uint32_t math, phases;
    cradle_dtype in_format, out_format;
} work;

/* `left` counts this chunk and those after it. */
struct choice choose_way(struct account *account, const struct block *block, uint32_t depth,
                         uint32_t left);

#endif
