/* Runs instructions on expressions in place of values, to show that two kernels compute the same.
 */
#ifndef CRADLE_SFPASM_SYMBOLIC_H
#define CRADLE_SFPASM_SYMBOLIC_H

#include "host/model/sfpu/runner.h"

/*
 * A hash of the expressions that the trace leaves in Dst's first `tiles` tiles, in terms of what
 * Dst held before. The order of the instructions, their registers, copies, spills and the way in
 * which a constant is given do not change it. The trace may use only what the assembler's schedules
 * do.
 */
uint64_t symbolic_digest(const struct runner_trace *trace, int tiles);

#endif
