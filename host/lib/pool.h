/* The host's half of max_pool2d: how a problem is split into blocks, and where they lie in L1. */
#ifndef CRADLE_LIB_POOL_H
#define CRADLE_LIB_POOL_H

#include "ckernels/maxpool/args.h"
#include "firmware/launch.h"
#include "host/lib/error.h"

/* One way to run a problem. The caller fills in the first part, and the tensors and axes of `args`.
 */
struct pool_job {
    uint32_t images;
    uint32_t most_cores;
    uint32_t l1_end; /* of the room for buffers */

    struct pool_args args;                      /* but for each core's blocks */
    uint32_t counts[AXES], group_count, blocks; /* of blocks: along each axis, and in all */
    uint32_t cores;
    struct launch_cb cbs[POOL_CB_VERDICT + 1];
};

static inline uint64_t pool_divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline uint64_t pool_smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline bool pool_has_indices(const struct pool_args *args)
{
    return args->outputs[1].pages;
}

/* The pixels along an axis from the first tap of `outputs` windows to the last, padding included.
 */
static inline uint64_t pool_span(const struct pool_axis *axis, uint64_t outputs)
{
    return (outputs - 1) * axis->stride + (uint64_t)(axis->kernel - 1) * axis->dilation + 1;
}

/* The same for a block, as its input lies in L1. */
uint32_t pool_input_size(const struct pool_args *args, const struct pool_plan *plan, int axis);

/* What the NoC moves for a box of `size` pixels: how many runs, and at most how many pages or rows
 * in each, as the tensor is paged or not. */
struct pool_traffic {
    uint64_t runs, units, bytes;
};

struct pool_traffic pool_traffic(const struct pool_args *args, const struct tensor *tensor,
                                 const struct pool_pitch *pitch, const int32_t *size);

/* Completes an engine's plan and buffers from its strip and `one_sweep`. False if they do not fit.
 */
bool pool_lay_out(struct pool_job *job, enum pool_engine engine);

/* Completes `job` with the blocks that should be fastest. */
cradle_status pool_plan(struct pool_job *job);

#endif
