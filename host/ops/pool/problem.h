/* The launch that the pooling ops' entries share. */
#ifndef CRADLE_POOL_PROBLEM_H
#define CRADLE_POOL_PROBLEM_H

#include "host/ops/pool/plan.h"
#include "host/ops/pool/windows.h"

/* Pools an NHWC tensor: to its windows' maxima, unless there is a `mean`, which this may change. */
cradle_status pool_run(const struct op_call *call, struct pool_mean *mean,
                       const cradle_tensor *input, const cradle_result_info *described,
                       cradle_tensor **results);

#endif
