/* A kernel's mathematics: pure operations, each after its operands and each only once. */
#ifndef CRADLE_SFPASM_GRAPH_H
#define CRADLE_SFPASM_GRAPH_H

#include <stddef.h>

#include "host/sfpasm/record.h"

enum { NONE = -1, MAX_NODES = 1024, MAX_OPERANDS = 7, MAX_ARITY = 4 };

/* The run-time constants are columns: those of v_varying, and then the words of a call. */
enum { FIRST_WORD = 8, MAX_WORDS = 8, MAX_COLUMNS = FIRST_WORD + MAX_WORDS };
enum select_operand { IF_TRUE, IF_FALSE, FIRST_TESTED };

struct node {
    enum vop op;
    uint32_t value; /* of a leaf */
    bool repeated;  /* it is worked out again, and is not to be taken for its equal */
    int count, in[MAX_OPERANDS];
    enum vtest tests[V_MAX_TESTS]; /* of V_SELECT */
    uint64_t hash;                 /* of all that it depends on, in whatever order it was written */
    struct sfpasm_site site;
};

/* The last node of an extracted graph is its result. */
struct graph {
    int count;
    struct node nodes[MAX_NODES];
};

static inline int graph_result(const struct graph *graph)
{
    return graph->count - 1;
}

static inline int graph_result_count(const struct graph *graph)
{
    return graph->nodes[graph_result(graph)].op == V_PAIR ? 2 : 1;
}

static inline int graph_nth_result(const struct graph *graph, int n)
{
    return graph_result_count(graph) > 1 ? graph->nodes[graph_result(graph)].in[n]
                                         : graph_result(graph);
}

static inline uint64_t graph_hash(const struct graph *graph)
{
    return graph->count ? graph->nodes[graph_result(graph)].hash : 0;
}

static inline enum vtest opposite_test(enum vtest test)
{
    return (enum vtest)(test ^ 1);
}

uint64_t hash_mix(uint64_t hash, uint64_t more);
int vop_operands(enum vop op);
const char *vop_name(enum vop op);

/* Returns the number of this node, or of an equal one that is already there. */
int graph_add(struct graph *graph, struct node node);

/* What `result` depends on, numbered from it: the deepest operand first. */
void graph_extract(struct graph *to, const struct graph *from, int result);

/* The graph in which `stand_in`, an earlier node or NONE for the constant 0, replaces a node. */
void graph_replace(struct graph *to, const struct graph *from, int replaced, int stand_in);

/* For lowering only: a MAD's `value` becomes SFPMAD's mode, which graph_evaluate does not know. */
void graph_fold_negations(struct graph *to, const struct graph *from);

/* The same graph of two results, in which they share no operation, so that one can be done first.
 */
void graph_part_results(struct graph *to, const struct graph *from);

enum { EVALUATED_LANES = 256 };

/* Operands as SFPLOAD leaves them in a register, and the run-time constants. */
struct graph_inputs {
    uint32_t operands[MAX_ARITY][EVALUATED_LANES];
    uint32_t columns[MAX_COLUMNS];
};

/* Computes a result straight from the graph. The next call overwrites it. */
const uint32_t *graph_evaluate(const struct graph *graph, const struct graph_inputs *inputs,
                               int result);

#endif
