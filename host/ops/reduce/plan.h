/* How the reductions, softmax and the norms are walked, split over cores and fitted into L1. */
#ifndef CRADLE_OPS_REDUCE_PLAN_H
#define CRADLE_OPS_REDUCE_PLAN_H

#include "ckernels/reduce/args.h"
#include "host/base/error.h"

enum { EVERY_AXIS = -1 };
enum { INPUT, WEIGHT, BIAS, OPERANDS };

struct reduce_problem {
    enum layer layer;
    const cradle_chip *chip;
    cradle_shape shape; /* the input's, of rank 1 at least */
    int axis;
    float eps;
    /* The formats are those that the kernels see. */
    cradle_config input;
    cradle_dtype out_dtype, affine_dtype; /* the latter is 0 without weights and biases */
    int most_cores;
    uint32_t l1_bytes;
};

struct reduce_plan {
    struct reduce_args args; /* what all cores share */
    uint32_t bands, tiles;   /* in all, and in a band */
    bool whole_tiles;
    uint32_t teams, team_size;
    uint32_t unit; /* parts begin at multiples of this many tiles */
    cradle_buffer buffers[REDUCE_BUFFERS];
    double cycles; /* an estimate */
};

static inline bool reduce_keeps_shape(enum layer layer)
{
    return layer >= LAYER_SOFTMAX;
}

static inline bool reduce_is_norm(enum layer layer)
{
    return layer >= LAYER_LAYER_NORM;
}

/* Whether each tile is a page of the tensor, which alone serves for bfp8_b. */
bool reduce_takes_whole_tiles(const struct reduce_problem *problem);

struct reduce_plan reduce_plan(const struct reduce_problem *problem);

/* Gives each core its arguments, once the plan's own have their views. */
void reduce_assign(const struct reduce_plan *plan, struct reduce_args *args);

/* Makes the result. Of the OPERANDS, the weight and the bias may be NULL. */
cradle_status reduce_launch(const struct reduce_problem *problem, const char *package,
                            const cradle_tensor *const *operands,
                            const cradle_result_info *described, cradle_tensor **result);

#endif
