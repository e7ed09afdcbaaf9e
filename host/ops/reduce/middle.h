/* The reductions, for ops that need one on the way. */
#ifndef CRADLE_OPS_REDUCE_MIDDLE_H
#define CRADLE_OPS_REDUCE_MIDDLE_H

#include "host/ops/entry.h"

/*
 * Takes the input to have that shape, and runs the op `name` along its second axis. The
 * result lies as the input does, and the launch adds to the stats.
 */
cradle_status reduce_middle_axis(const char *name, const cradle_tensor *input,
                                 const cradle_shape *shape, int cores,
                                 const cradle_result_info *described, cradle_tensor **result);

#endif
