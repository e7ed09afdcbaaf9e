#include "host/sfpasm/graph/trace.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/float_bits.h"
#include "host/sfpasm/fail.h"
#include "host/sfpasm/graph/convert.h"
#include "host/sfpasm/schedule/immediates.h"

enum {
    PATTERNS = 1 << HALF_BITS,
    BLOCKS = PATTERNS / EVALUATED_LANES,
    BF16_INFINITY = 0x7f80,
    FP16_INFINITY = 0x7c00,
    FP16_TIE_MARGIN = 32, /* four last places of fp32, as they lie below an fp16 */
};

/* What a graph gives on every input, and which inputs cannot occur on this path. */
struct expectation {
    bool lenient;   /* about the ways in which one conversion is as good as another */
    bool same_nans; /* a kernel's two paths must keep their very bits, or they would differ */
    uint32_t results[BLOCKS][EVALUATED_LANES];
    bool excluded[BLOCKS][EVALUATED_LANES];
};

/* clang-format off */
#define CALL(type, op, x)                                                                          \
    ((op)->arity == 1   ? ((type (*)(vec))(op)->function)((x)[0])                                  \
     : (op)->arity == 2 ? ((type (*)(vec, vec))(op)->function)((x)[0], (x)[1])                     \
     : (op)->arity == 3 ? ((type (*)(vec, vec, vec))(op)->function)((x)[0], (x)[1], (x)[2])        \
     : ((type (*)(vec, vec, vec, vec))(op)->function)((x)[0], (x)[1], (x)[2], (x)[3]))
/* clang-format on */

static vec stored(vec result, unsigned steps)
{
    if (result.node < 0 || result.node >= recording.graph.count)
        fail(op_site(), "the function returns an uninitialised value");
    return convert_result(result, sfpu_dtype(), steps);
}

static void record(struct trace *trace, struct request request, unsigned steps)
{
    const struct sfpu_op *op = request.op;
    vec operands[MAX_ARITY] = {0};

    recording_start(request);
    for (int i = 0; i < op->arity; i++)
        operands[i] = convert_operand(i, steps);
    const vec first = operands[0];

    trace->graph.count = trace->guard.count = 0;
    if (op->returns_pair) {
        vec_pair pair = CALL(vec_pair, op, operands);
        vec both[] = {stored(pair.first, steps), stored(pair.second, steps)};
        graph_extract(&trace->graph, &recording.graph,
                      sfpasm_operation(op->site, V_PAIR, both).node);
    } else {
        vec result = CALL(vec, op, operands);
        if (result.node != first.node || op->arity > 1)
            graph_extract(&trace->graph, &recording.graph, stored(result, steps).node);
    }
    if (recording.guarded != NONE) {
        /* Neither its sign nor its subnormals make an operand large. */
        int guarded =
            recording.guarded == first.node ? convert_operand(0, 0).node : recording.guarded;
        graph_extract(&trace->guard, &recording.graph, guarded);
    }
    trace->limit = recording.limit;
    trace->column_count = recording.column_count;
    trace->words = recording.words;
    memcpy(trace->columns, recording.columns, sizeof trace->columns);
}

static uint32_t pattern_at(int block, int lane)
{
    return lane * BLOCKS + block;
}

/* A block has a pattern of every sign and exponent, so that a difference shows early. */
static const uint32_t *evaluate_block(const struct graph *graph, int block)
{
    struct graph_inputs inputs = {0};

    for (int lane = 0; lane < EVALUATED_LANES; lane++) {
        uint32_t pattern = pattern_at(block, lane);
        inputs.operands[0][lane] = sfpu_dtype() == SFPU_FP16 ? pattern : pattern << HALF_BITS;
    }
    return graph_evaluate(graph, &inputs, 0);
}

static bool is_subnormal_bf16(uint32_t pattern)
{
    return fpclassify(float_from_bits(pattern << HALF_BITS)) == FP_SUBNORMAL;
}

static void expect(struct expectation *expected, const struct trace *trace, bool slow)
{
    expected->same_nans = trace->guard.count;
    for (int block = 0; block < BLOCKS; block++) {
        const uint32_t *values = evaluate_block(&trace->graph, block);
        for (int lane = 0; lane < EVALUATED_LANES; lane++) {
            expected->results[block][lane] = values[lane];
            expected->excluded[block][lane] =
                sfpu_dtype() == SFPU_BFP8_B && is_subnormal_bf16(pattern_at(block, lane));
        }
        if (slow || !trace->guard.count)
            continue;
        values = evaluate_block(&trace->guard, block);
        for (int lane = 0; lane < EVALUATED_LANES; lane++)
            expected->excluded[block][lane] |=
                !(fabsf(float_from_bits(values[lane])) <= trace->limit);
    }
}

static bool as_good(uint32_t safe, uint32_t cheap, const struct expectation *expected)
{
    bool fp16 = sfpu_dtype() == SFPU_FP16;
    uint32_t infinity = fp16 ? FP16_INFINITY : BF16_INFINITY;
    uint32_t safe_size = safe >> HALF_BITS & INT16_MAX, cheap_size = cheap >> HALF_BITS & INT16_MAX;

    if (safe >> HALF_BITS == cheap >> HALF_BITS)
        return true;
    if (safe_size > infinity || cheap_size > infinity)
        return safe_size > infinity && cheap_size > infinity && !expected->same_nans;
    if (!expected->lenient)
        return false;
    /* The safe fp16 scaling is itself off by a little; the safe bf16 rounding flushes. */
    if (fp16)
        return safe - cheap + FP16_TIE_MARGIN <= 2 * FP16_TIE_MARGIN;
    return !safe_size && !float_exponent(cheap) && (safe ^ cheap) < FLOAT_SIGN;
}

static bool meets(const struct graph *graph, const struct expectation *expected)
{
    for (int block = 0; block < BLOCKS; block++) {
        const uint32_t *values = evaluate_block(graph, block);
        for (int lane = 0; lane < EVALUATED_LANES; lane++)
            if (!expected->excluded[block][lane] &&
                !as_good(expected->results[block][lane], values[lane], expected))
                return false;
    }
    return true;
}

static bool suffice(struct trace *trace, struct request request, unsigned steps,
                    const struct expectation *expected)
{
    record(trace, request, steps);
    return meets(&trace->graph, expected);
}

static int count_operations(const struct graph *graph)
{
    int count = 0;

    for (int n = 0; n < graph->count; n++)
        count += graph->nodes[n].count > 0;
    return count;
}

/* It gains nothing for a function that wants the magnitude. */
static unsigned with_carried_sign(struct trace *trace, struct request request, unsigned steps,
                                  const struct expectation *expected)
{
    if ((steps & (FP16_SIGN_IN | FP16_SUBNORMAL_IN)) != FP16_SIGN_IN)
        return steps;
    record(trace, request, steps);

    const int before = count_operations(&trace->graph);
    const bool gains = suffice(trace, request, steps | FP16_CARRIED_SIGN, expected) &&
                       count_operations(&trace->graph) <= before;
    return gains ? steps | FP16_CARRIED_SIGN : steps;
}

static unsigned safe_steps(const struct sfpu_op *op)
{
    return op->exact ? ALL_SAFE | BF16_KEEP_SUBNORMAL : ALL_SAFE;
}

static unsigned fewest_steps(struct trace *trace, struct request request,
                             const struct expectation *expected)
{
    static const unsigned CHEAPEST_FIRST[] = {
        0,
        BF16_NEAREST,
        BF16_ADD_HALF,
        BF16_ROUND_UP,
        BF16_NEAREST | BF16_KEEP_SIGN,
        BF16_SAFE & ~BF16_KEEP_SIGN,
    };
    unsigned steps = FP16_SAFE;

    if (request.dtype == SFPU_FP16) {
        /* Where f(x) is x near zero, a subnormal passes through if neither side converts it. */
        const unsigned undecoded = steps & ~(FP16_SUBNORMAL_IN | FP16_SUBNORMAL_OUT);
        if (suffice(trace, request, undecoded, expected))
            steps = undecoded;
        for (unsigned step = FP16_SUBNORMAL_IN; step & FP16_SAFE; step *= 2)
            if (steps & step && suffice(trace, request, steps & ~step, expected))
                steps &= ~step;
        return with_carried_sign(trace, request, steps, expected);
    }
    for (size_t i = 0; i < sizeof CHEAPEST_FIRST / sizeof *CHEAPEST_FIRST; i++)
        if (suffice(trace, request, CHEAPEST_FIRST[i], expected))
            return CHEAPEST_FIRST[i];
    return safe_steps(request.op);
}

/* Puts one of the operation's operands, or 0, in its place, if no result changes. */
static bool bypass(struct graph *graph, int index, const struct expectation *expected)
{
    static struct graph shorter;
    const struct node *node = &graph->nodes[index];

    for (int i = node->count ? NONE : 0; i < node->count; i++) {
        int stand_in = i == NONE ? NONE : node->in[i];
        if (stand_in != NONE && graph->nodes[stand_in].op == V_INPUT_SIGN)
            continue;
        graph_replace(&shorter, graph, index, stand_in);
        if (meets(&shorter, expected)) {
            *graph = shorter;
            return true;
        }
    }
    return false;
}

/* A function that is called by another guards against operands that it may never get there. */
static void drop_idle_operations(struct graph *graph, const struct expectation *expected)
{
    for (int index = graph_result(graph); index >= 0; index--)
        if (bypass(graph, index, expected))
            index = graph->count;
}

void trace_op(struct trace *trace, struct request request)
{
    fail_within(request.op, request.dtype);
    record(trace, request, safe_steps(request.op));
    if (request.dtype == SFPU_FP32 || request.op->arity > 1 || request.op->returns_pair ||
        trace->column_count || trace->words || !trace->graph.count)
        return;

    struct expectation *expected = allocate(sizeof *expected);
    expect(expected, trace, request.slow);
    expected->lenient = !trace->guard.count;
    record(trace, request, fewest_steps(trace, request, expected));
    expect(expected, trace, request.slow);
    expected->lenient = false;
    drop_idle_operations(&trace->graph, expected);
    free(expected);
}
