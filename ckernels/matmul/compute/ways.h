/* Chooses how each chunk is multiplied, by the values that it holds. All three threads agree. */
#ifndef CRADLE_MATMUL_WAYS_H
#define CRADLE_MATMUL_WAYS_H

#include "ckernels/matmul/compute/work.h"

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
    uint32_t credit, unit; /* the error that every sum can afford: `credit` times 2^(unit - 161) */
    uint32_t owed, exponent; /* the sums are too large by `owed` times 2^(exponent - 127) */
    bool is_closed;          /* a chunk has earned less than it costs */
};

/* With WAY_OWN_OFFSETS, CB_MAGNITUDES is left for the caller to pop. */
struct choice choose_way(struct account *account, const struct chunk *chunk);

#endif
