/* What all five RISCs share: their arguments, and the outcome of the NaN check. */
#ifndef CRADLE_POOL_SCRIPT_H
#define CRADLE_POOL_SCRIPT_H

#include "ckernels/pool/args.h"
#include "firmware/risc.h"

/* The same sources are built for avg_pool2d, whose folds add up, and which has no slides. */
#ifndef POOL_SUMS
#define POOL_SUMS 0
#endif

#define ARGS ((const struct pool_args *)get_args())

INLINE void announce(enum pool_outcome outcome)
{
    mmio_write(NOC_SEMAPHORE(0), outcome);
}

/* Whether the SFPSWAP path is to follow the GMPOOL path. If so, this waits for `suspect`. */
INLINE bool await_outcome(enum pool_outcome suspect)
{
    uint32_t outcome = ARGS->checks_nans ? OUTCOME_PENDING : OUTCOME_CLEAN;
    while (outcome != OUTCOME_CLEAN && outcome != suspect) {
        invalidate_l1_cache();
        outcome = mmio_read(NOC_SEMAPHORE(0));
    }
    return outcome != OUTCOME_CLEAN;
}

#endif
