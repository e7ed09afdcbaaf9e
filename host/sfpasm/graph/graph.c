#include "host/sfpasm/graph/graph.h"

#include "host/sfpasm/fail.h"

static const struct {
    const char *name;
    int operands;
} OPERATIONS[] = {
#define V_OPERATION(name, operands) [V_##name] = {#name, operands},
#include "host/sfpasm/operations.def"
#undef V_OPERATION
};

int vop_operands(enum vop op)
{
    return OPERATIONS[op].operands;
}

const char *vop_name(enum vop op)
{
    return OPERATIONS[op].name;
}

/* SplitMix64's finaliser. */
uint64_t hash_mix(uint64_t hash, uint64_t more)
{
    uint64_t x = (hash ^ more) + 0x9e3779b97f4a7c15 + (hash << 7);
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

static bool commutes(enum vop op)
{
    return op == V_MAD || op == V_MIN || op == V_MAX || op == V_IADD || op == V_AND || op == V_OR ||
           op == V_XOR;
}

/* Of operands that commute, a constant comes second; otherwise the hashes decide. */
static bool out_of_order(const struct node *first, const struct node *second)
{
    if ((first->op == V_CONSTANT) != (second->op == V_CONSTANT))
        return first->op == V_CONSTANT;
    return first->hash > second->hash;
}

/* By name, so that a new operation leaves the recorded hashes as they are. */
static uint64_t node_hash(const struct graph *graph, const struct node *node)
{
    uint64_t hash = hash_mix(0, (uint64_t)node->repeated << 32 | node->value);

    for (const char *letter = vop_name(node->op); *letter; letter++)
        hash = hash_mix(hash, *letter);
    for (int i = 0; i < node->count; i++)
        hash = hash_mix(hash, graph->nodes[node->in[i]].hash);
    for (int i = FIRST_TESTED; node->op == V_SELECT && i < node->count; i++)
        hash = hash_mix(hash, node->tests[i - FIRST_TESTED]);
    return hash;
}

int graph_add(struct graph *graph, struct node node)
{
    if ((node.op == V_SELECT || node.op == V_MIN || node.op == V_MAX) && node.in[0] == node.in[1])
        return node.in[0];
    if (commutes(node.op) && out_of_order(&graph->nodes[node.in[0]], &graph->nodes[node.in[1]])) {
        int first = node.in[0];
        node.in[0] = node.in[1];
        node.in[1] = first;
    }
    node.hash = node_hash(graph, &node);
    for (int i = 0; i < graph->count; i++)
        if (graph->nodes[i].hash == node.hash)
            return i;
    if (graph->count == MAX_NODES)
        fail(node.site, "the kernel has more than %d operations and constants", MAX_NODES);
    graph->nodes[graph->count] = node;
    return graph->count++;
}

struct extraction {
    struct graph *to;
    const struct graph *from;
    int depth[MAX_NODES], number[MAX_NODES];
};

static int deepest_unnumbered(const struct extraction *extraction, const struct node *node)
{
    int deepest = NONE;

    for (int i = 0; i < node->count; i++) {
        int in = node->in[i];
        if (extraction->number[in] == NONE &&
            (deepest == NONE || extraction->depth[in] > extraction->depth[deepest]))
            deepest = in;
    }
    return deepest;
}

static void extract_node(struct extraction *extraction, int index)
{
    struct node node = extraction->from->nodes[index];

    for (int in; (in = deepest_unnumbered(extraction, &node)) != NONE;)
        extract_node(extraction, in);
    for (int i = 0; i < node.count; i++)
        node.in[i] = extraction->number[node.in[i]];
    extraction->number[index] = extraction->to->count;
    extraction->to->nodes[extraction->to->count++] = node;
}

void graph_extract(struct graph *to, const struct graph *from, int result)
{
    struct extraction extraction = {.to = to, .from = from};

    for (int n = 0; n < from->count; n++) {
        extraction.number[n] = NONE;
        for (int i = 0; i < from->nodes[n].count; i++) {
            int through = extraction.depth[from->nodes[n].in[i]] + 1;
            if (through > extraction.depth[n])
                extraction.depth[n] = through;
        }
    }
    to->count = 0;
    extract_node(&extraction, result);
}

void graph_replace(struct graph *to, const struct graph *from, int replaced, int stand_in)
{
    static struct graph changed;
    int number[MAX_NODES] = {0};

    changed.count = 0;
    for (int n = 0; n < from->count; n++) {
        struct node node = from->nodes[n];
        for (int i = 0; i < node.count; i++)
            node.in[i] = number[node.in[i]];
        if (n != replaced)
            number[n] = graph_add(&changed, node);
        else if (stand_in == NONE)
            number[n] = graph_add(&changed, (struct node){.op = V_CONSTANT, .site = node.site});
        else
            number[n] = number[stand_in];
    }
    graph_extract(to, &changed, number[graph_result(from)]);
}

void graph_part_results(struct graph *to, const struct graph *from)
{
    static struct graph both;
    struct node pair = from->nodes[graph_result(from)];
    int copy[MAX_NODES] = {0};

    both = *from;
    for (int n = 0; n <= pair.in[1]; n++) {
        struct node node = from->nodes[n];
        for (int i = 0; i < node.count; i++)
            node.in[i] = copy[node.in[i]];
        node.repeated = node.count > 0;
        copy[n] = graph_add(&both, node);
    }
    pair.in[1] = copy[pair.in[1]];
    graph_extract(to, &both, graph_add(&both, pair));
}
