/* `cradle bench`: what its two tables share. */
#ifndef CRADLE_CLI_BENCH_H
#define CRADLE_CLI_BENCH_H

#include "host/cli/cli.h"

struct bench {
    cradle_device *device;
    cradle_config config; /* as the user gave it; zeros leave the choice to the benchmark */
    json_t *rows;         /* with --json, append an object for each row here and print nothing */
};

void bench_elementwise(const struct bench *bench, const char *const *ops, size_t count);
void bench_pool(const struct bench *bench);

#endif
