/*
 * An op of several operands has too many inputs to run them all, and a grid misses the worst. These
 * searches go where the error peaks.
 */
#ifndef CRADLE_EVAL_PAIRS_H
#define CRADLE_EVAL_PAIRS_H

#include "host/eval/workers.h"

/*
 * For a backward op. In fp32 it also gives the largest error that any gradient could have, if the
 * kernel's last step is to multiply by it; in the other formats it leaves `derived_ulp` alone.
 */
cradle_status pairs_search_gradients(const struct sweep *sweep, const struct contract *contract,
                                     struct findings *found, double *derived_ulp);

/* For any other op. It climbs from the peaks that `found` holds. */
cradle_status pairs_search(const struct sweep *sweep, const struct contract *contract,
                           struct findings *found);

#endif
