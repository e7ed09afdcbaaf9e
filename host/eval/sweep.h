/* Runs an op on many inputs and checks every result. */
#ifndef CRADLE_EVAL_SWEEP_H
#define CRADLE_EVAL_SWEEP_H

#include <stdio.h>

#include "host/eval/package.h"
#include "host/eval/reversals.h"

struct sweep {
    const struct package *package;
    cradle_config config;  /* dtype must be set */
    int result;            /* which of the op's */
    cradle_device *device; /* NULL: the shipped words on a bare vector unit, in many threads */
    uint64_t sample;       /* about this many inputs; 0: all */
    uint64_t seed;
    unsigned shard, shards; /* takes every `shards`th block, from number `shard` on */
    bool ranged;            /* takes only the blocks of fp32 that hold these magnitudes of x */
    float from, to;
    FILE *errors; /* if set, gets x and the error of each measured result, as floats */
    void (*progress)(const struct sweep *sweep, double share);
};

struct sweep_result {
    struct contract contract;
    struct tally tally; /* a search adds its worst and its wrong results, and nothing else */
    struct reversals reversals;
    uint64_t inputs;
    uint64_t searched;  /* further pairs, tried in search of the largest error */
    double derived_ulp; /* see pairs_search_gradients; 0 if there is none */
    bool complete;      /* every input of one operand; the whole grid and search of several */
    bool gave_up;       /* so much was wrong that the rest was left out */
    bool has_digest;    /* a sweep of all fp32 on the vector unit has no time for one */
};

/* Whether op.json holds the very words that run: it has them for an integer scalar's default only.
 */
static inline bool sweep_has_words(const struct sweep *sweep)
{
    return package_kernel(sweep->package, sweep->config.dtype) &&
           sweep->package->scalars[sweep->config.dtype].usual_code;
}

cradle_status sweep_run(const struct sweep *sweep, struct sweep_result *result);

#endif
