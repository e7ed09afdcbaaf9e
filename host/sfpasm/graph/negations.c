/* On a chip whose multiply-add negates its operands for nothing, the graph that lets it. */
#include "firmware/hw/sfpu.h"
#include "host/base/float_bits.h"
#include "host/sfpasm/graph/graph.h"
#include "host/sfpasm/sfpasm.h"

/* Whether the constant has a register of its own, or may have one for another use. */
static bool is_at_hand(const struct graph *graph, uint32_t bits)
{
    bool found = bits == 0 || bits == float_to_bits(1) || bits == float_to_bits(V_FREE_0_8373);

    for (int n = 0; n < graph->count; n++)
        found |= graph->nodes[n].op == V_CONSTANT && graph->nodes[n].value == bits;
    return found;
}

static void fold_operand(struct graph *to, const struct graph *from, struct node *mad, int i)
{
    const unsigned negation = i < 2 ? SFPMAD_NEGATE_VA : SFPMAD_NEGATE_VC;

    for (; to->nodes[mad->in[i]].op == V_NEG; mad->in[i] = to->nodes[mad->in[i]].in[0])
        mad->value ^= negation;
    struct node operand = to->nodes[mad->in[i]];
    if (operand.op == V_CONSTANT && operand.value & FLOAT_SIGN &&
        is_at_hand(from, operand.value ^ FLOAT_SIGN)) {
        operand.value ^= FLOAT_SIGN;
        mad->in[i] = graph_add(to, operand);
        mad->value ^= negation;
    }
}

void graph_fold_negations(struct graph *to, const struct graph *from)
{
    static struct graph folded;
    int number[MAX_NODES] = {0};

    folded.count = 0;
    for (int n = 0; n < from->count; n++) {
        struct node node = from->nodes[n];
        for (int i = 0; i < node.count; i++) {
            node.in[i] = number[node.in[i]];
            if (node.op == V_MAD)
                fold_operand(&folded, from, &node, i);
        }
        number[n] = graph_add(&folded, node);
    }
    graph_extract(to, &folded, number[graph_result(from)]);
}
