/* Runs a kernel's final words on the model of the SFPU, which knows nothing of their schedule. */
#ifndef CRADLE_SFPASM_CHECK_H
#define CRADLE_SFPASM_CHECK_H

#include "host/sfpasm/kernel.h"

/*
 * Fails the build on a hazard, or on a result that differs in any bit from that of the graph.
 * There is a trace for each variant. Fills in the kernel's slots.
 */
void check_kernel(struct kernel *kernel, const struct trace *traces, const struct graph *slow);

/* Fails the build unless the two store the same expressions of their operands, on every path. */
void check_twins(const struct kernel *plain, const struct kernel *macro);

#endif
