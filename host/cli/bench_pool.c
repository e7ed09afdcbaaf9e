/* The pooling table of `cradle bench`. */
#include "host/cli/bench.h"

void bench_pool(const struct bench *bench)
{
    (void)bench;
    cli_fail(EXIT_USAGE, "max_pool2d's benchmark is not implemented");
}
