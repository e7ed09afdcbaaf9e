/* `sum`, for ops that need one on the way. Its launch adds to the stats. */
#ifndef CRADLE_REDUCE_SUM_H
#define CRADLE_REDUCE_SUM_H

#include "host/ops/entry.h"

/* Of a tensor with three axes. The result lies as it does. */
cradle_status sum_first_axis(const cradle_tensor *input, cradle_dtype dtype, int cores,
                             cradle_tensor **result);

#endif
