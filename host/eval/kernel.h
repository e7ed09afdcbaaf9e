/* One format's kernel of an op: its shipped words, run on the model's vector unit alone. */
#ifndef CRADLE_EVAL_KERNEL_H
#define CRADLE_EVAL_KERNEL_H

#include "host/eval/block.h"
#include "host/eval/package.h"
#include "host/model/sfpu/runner.h"

/* A kernel that calls sfpu_tile_is_small has two paths, and a tile's largest values choose one. */
enum kernel_path { PATH_GENERAL, PATH_SMALL, KERNEL_PATHS };

struct kernel {
    struct runner *runner;
    cradle_dtype format;
    int arity, result; /* operand i is tile i, and so is result i */
    const cradle_scalars *scalars;
    struct runner_trace guard, measure, paths[KERNEL_PATHS];
    float small_limit; /* no value that measures more can take PATH_SMALL; negative without one */
};

/* Runs the words once with every check. Call kernel_close whether or not this fails. */
cradle_status kernel_open(struct kernel *kernel, const struct package *package, cradle_dtype dtype,
                          int result);
void kernel_close(struct kernel *kernel);

/* BLOCK_VALUES values of the format; bfp8_b results are rounded as the packer would. */
void kernel_run(struct kernel *kernel, enum kernel_path path, const float *const *operands,
                float *results);

/* Which of BLOCK_VALUES inputs could take PATH_SMALL, given small enough neighbours. */
void kernel_find_small(struct kernel *kernel, const float *const *operands, bool *small);

#endif
