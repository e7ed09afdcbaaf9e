/* One run of a kernel's function: what it is told, and what it did. */
#ifndef CRADLE_SFPASM_RECORDING_H
#define CRADLE_SFPASM_RECORDING_H

#include "host/sfpasm/graph/graph.h"
#include "host/sfpasm/sfpasm.h"

/* Which kernel of an op, and which way through it. */
struct request {
    const struct sfpu_op *op;
    cradle_dtype dtype;
    int index; /* of the case */
    bool slow; /* sfpu_tile_is_small says no */
    bool lacks_scratch;
};

struct recording {
    struct request request;
    struct graph graph;
    int column_count; /* of v_varying */
    uint32_t columns[MAX_COLUMNS];
    unsigned words; /* a bit for each that is used; its column has its initial value */
    int guarded;    /* the operand of sfpu_tile_is_small, or NONE */
    float limit;
    int carried; /* an fp16 operand that got its sign by a carry, or NONE */
};

/* The v_ operations add to this. */
extern struct recording recording;

void recording_start(struct request request);
vec recording_leaf(enum vop op, uint32_t value);

static inline const struct node *recorded(vec x)
{
    return &recording.graph.nodes[x.node];
}

static inline bool is_rounding_mark(enum vop op)
{
    return op == V_ROUNDED_TO_EVEN || op == V_TRUNCATED || op == V_ROUNDED_UP || op == V_ENCODED;
}

#endif
