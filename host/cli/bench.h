/* `cradle bench`: what its tables share. */
#ifndef CRADLE_CLI_BENCH_H
#define CRADLE_CLI_BENCH_H

#include "host/cli/cli.h"

struct bench {
    cradle_device *device;
    cradle_config config; /* as the user gave it; zeros leave the choice to the benchmark */
    json_t *rows;         /* with --json, append an object for each row here and print nothing */
    int argument_count;
    const cradle_argument *arguments; /* an elementwise op's parameters, as the user gave them */
};

/* Inputs on which every op takes its usual path. The caller frees them. */
float *bench_values(size_t count);

/* Those of `ops` that are elementwise, if there are any. */
void bench_elementwise(const struct bench *bench, const cradle_op_info *const *ops, size_t count);

/* Any other op, on the samples of its entry in the table. */
void bench_samples(const struct bench *bench, const cradle_op_info *op);

/* The parts of that table. The caller of `values` frees them. */
void bench_heading(const struct bench *bench, const cradle_op_info *op);
void bench_sample(const struct bench *bench, const cradle_op_info *op, const cradle_sample *sample,
                  float *(*values)(size_t count));

/* A layer, on the shapes of real networks. Returns false if the op has none. */
bool bench_layers(const struct bench *bench, const cradle_op_info *op);

void bench_pool(const struct bench *bench);

#endif
