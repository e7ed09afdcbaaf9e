/* From an op's function to a graph that starts and ends with the bits that Dst holds. */
#ifndef CRADLE_SFPASM_TRACE_H
#define CRADLE_SFPASM_TRACE_H

#include "host/sfpasm/graph/recording.h"

struct trace {
    struct graph graph; /* empty if the result is the first operand as it is */
    struct graph guard; /* empty without sfpu_tile_is_small; otherwise what it measures */
    float limit;
    int column_count;
    uint32_t columns[MAX_COLUMNS];
    unsigned words; /* as in struct recording */
};

void trace_op(struct trace *trace, struct request request);

#endif
