#include "host/sfpasm/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/float_bits.h"
#include "host/sfpasm/emit/check.h"
#include "host/sfpasm/fail.h"

enum { REMEMBERED_SCHEDULES = 32 };

struct assembly {
    struct kernel *kernel;
    struct setup setup;
    struct trace traces[MAX_VARIANTS], slow, next;
};

struct dst_modes dtype_modes(cradle_dtype dtype)
{
    /* A 16-bit result is stored raw, or the packer would change NaN, -0 and subnormals. */
    static const struct dst_modes MODES[] = {
        [SFPU_BF16] = {SFPU_FORMAT_BF16, SFPU_FORMAT_HI16_ONLY},
        [SFPU_FP16] = {SFPU_FORMAT_UINT16, SFPU_FORMAT_HI16_ONLY},
        [SFPU_FP32] = {SFPU_FORMAT_INT32, SFPU_FORMAT_INT32},
        [SFPU_BFP8_B] = {SFPU_FORMAT_BF16, SFPU_FORMAT_BF16},
    };
    return MODES[dtype];
}

/* Formats often share a graph, and the search is what takes time. */
static const struct schedule *schedule_once(const struct program *program, bool guard,
                                            enum schedule_kind kind, int scratch_tiles)
{
    static struct {
        uint64_t key;
        struct schedule schedule;
    } known[REMEMBERED_SCHEDULES];
    static unsigned count;
    uint64_t key = hash_mix(hash_mix(graph_hash(program->graph), 2 * kind + guard), scratch_tiles);

    for (int i = 0; i < REMEMBERED_SCHEDULES; i++)
        if (known[i].key == key)
            return &known[i].schedule;
    unsigned at = count++ % REMEMBERED_SCHEDULES;
    schedule_program(&known[at].schedule, program, kind, scratch_tiles);
    known[at].key = key;
    return &known[at].schedule;
}

/* False if the registers do not suffice, and that is no error. */
static bool try_building(struct assembly *assembly, struct routine *routine,
                         const struct graph *graph, float guard_limit, bool has_fallback)
{
    struct kernel *kernel = assembly->kernel;
    struct program *program = program_create(graph, guard_limit > 0);
    bool usual = routine == &kernel->variants[0];
    enum schedule_kind kind = !usual                ? SCHEDULE_RARE
                              : kernel->uses_macros ? SCHEDULE_MACRO
                                                    : SCHEDULE_PLAIN;
    /* A half of Dst has two 32-bit tiles, and any further operands lie in its scratch. */
    int taken = kernel->dtype == SFPU_FP32 && kernel->op->arity > 2 ? kernel->op->arity - 2 : 0;
    program->has_fallback = has_fallback;
    struct encoding encoding = {.program = program,
                                .schedule =
                                    schedule_once(program, guard_limit > 0, kind,
                                                  kernel->drop_in ? 0 : SCRATCH_TILES - taken),
                                .first_scratch = taken,
                                .modes = kernel->modes,
                                .usual = usual && !kernel->drop_in,
                                .drop_in = kernel->drop_in,
                                .guard_limit = guard_limit};
    if (encoding.schedule->count)
        encode_routine(routine, &assembly->setup, &encoding);
    for (int pass = 0; pass < encoding.schedule->count && usual; pass++)
        kernel->rows[kernel->pass_count++] = encoding.schedule->passes[pass].rows;
    free(program);
    return encoding.schedule->count;
}

/* What two results share must wait from one to the other. If it cannot, it is worked out twice. */
static void build(struct assembly *assembly, struct routine *routine, const struct graph *graph,
                  float guard_limit)
{
    static struct graph parted;
    bool of_two = graph->count && graph_result_count(graph) > 1;

    if (!graph->count || try_building(assembly, routine, graph, guard_limit, of_two))
        return;
    if (of_two)
        graph_part_results(&parted, graph);
    if (!of_two || !try_building(assembly, routine, &parted, guard_limit, false))
        assembly->kernel->out_of_registers = true;
}

static void add_case(struct assembly *assembly, int index)
{
    struct kernel *kernel = assembly->kernel;
    const struct trace *trace = &assembly->next;
    struct scalar_case *added = &kernel->cases[index];

    trace_op(&assembly->next, (struct request){.op = kernel->op,
                                               .dtype = kernel->dtype,
                                               .index = index,
                                               .slow = kernel->drop_in,
                                               .lacks_scratch = kernel->drop_in});
    while (added->variant < kernel->variant_count &&
           graph_hash(&assembly->traces[added->variant].graph) != graph_hash(&trace->graph))
        added->variant++;
    if (added->variant == MAX_VARIANTS)
        fail(op_site(), "the scalar gives more than %d kernels; use v_varying for its constants",
             MAX_VARIANTS);
    if (added->variant == kernel->variant_count) {
        assembly->traces[kernel->variant_count++] = *trace;
        build(assembly, &kernel->variants[added->variant], &trace->graph, 0);
    }
    memcpy(added->columns, trace->columns, sizeof added->columns);
    if (trace->column_count > kernel->column_count)
        kernel->column_count = trace->column_count;
    kernel->hash = hash_mix(kernel->hash, graph_hash(&trace->graph));
    for (int column = 0; column < MAX_COLUMNS; column++)
        if (column < trace->column_count || trace->words << FIRST_WORD >> column & 1)
            kernel->hash = hash_mix(kernel->hash, trace->columns[column]);
}

static void add_slow_path(struct assembly *assembly)
{
    struct kernel *kernel = assembly->kernel;
    const struct trace *fast = &assembly->traces[0];

    trace_op(&assembly->slow,
             (struct request){.op = kernel->op, .dtype = kernel->dtype, .slow = true});
    for (int column = FIRST_WORD; column < MAX_COLUMNS; column++)
        kernel->cases->columns[column] |= assembly->slow.columns[column];
    build(assembly, &kernel->guard, &fast->guard, fast->limit);
    build(assembly, &kernel->measure, &fast->guard, 0);
    kernel->guard_limit = fast->limit;
    kernel->guard_exponent = guard_exponent(fast->limit);
    build(assembly, &kernel->slow, &assembly->slow.graph, 0);
    kernel->hash = hash_mix(kernel->hash, graph_hash(&assembly->slow.graph));
    kernel->hash = hash_mix(kernel->hash, graph_hash(&fast->guard));
    kernel->hash = hash_mix(kernel->hash, float_to_bits(fast->limit));
}

static void assemble_graphs(struct assembly *assembly)
{
    struct kernel *kernel = assembly->kernel;

    add_case(assembly, kernel->initial_case);
    for (int index = 0; index < kernel->case_count; index++)
        if (index != kernel->initial_case)
            add_case(assembly, index);
    if (assembly->traces[0].guard.count && !kernel->drop_in)
        add_slow_path(assembly);
}

static void assemble_raw(struct assembly *assembly)
{
    struct kernel *kernel = assembly->kernel;
    struct routine *routine = &kernel->variants[kernel->variant_count++];

    raw_record(routine, (struct request){.op = kernel->op, .dtype = kernel->dtype});
    assembly->setup.row_steps = 2 * MAX_ROWS - 1;
    for (int i = 0; i < routine->count; i++)
        kernel->hash = hash_mix(kernel->hash, routine->lines[i].word);
}

/* From the traces that the plain kernel has left. */
static void add_twin(struct assembly *assembly)
{
    struct kernel *plain = assembly->kernel, *twin = allocate(sizeof *twin);

    *twin = *plain;
    twin->uses_macros = true;
    twin->pass_count = 0;
    twin->init = twin->guard = twin->measure = twin->slow = (struct routine){0};
    memset(twin->variants, 0, sizeof twin->variants);
    assembly->kernel = twin;
    assembly->setup = (struct setup){0};
    for (int variant = 0; variant < twin->variant_count; variant++)
        build(assembly, &twin->variants[variant], &assembly->traces[variant].graph, 0);
    build(assembly, &twin->guard, &assembly->traces->guard, assembly->traces->limit);
    build(assembly, &twin->measure, &assembly->traces->guard, 0);
    build(assembly, &twin->slow, &assembly->slow.graph, 0);
    encode_setup(&twin->init, &assembly->setup);
    if (!twin->out_of_registers) {
        check_kernel(twin, assembly->traces, &assembly->slow.graph);
        check_twins(plain, twin);
    }
    if (!twin->out_of_registers && twin->slots < plain->slots)
        plain->twin = twin;
    else
        kernel_free(twin);
}

enum purpose { PLAIN_ONLY, WITH_TWIN, DROP_IN };

static struct kernel *assemble(const struct sfpu_op *op, cradle_dtype dtype, struct dst_modes modes,
                               enum purpose purpose)
{
    const bool drop_in = purpose == DROP_IN;

    declaration_check(op);
    fail_within(op, dtype);
    struct kernel *kernel = allocate(sizeof *kernel);
    struct assembly *assembly = allocate(sizeof *assembly);

    assembly->kernel = kernel;
    kernel->op = op;
    kernel->dtype = dtype;
    kernel->modes = modes;
    kernel->drop_in = drop_in;
    kernel->case_count = case_count(op);
    kernel->initial_case = initial_case(op);
    if (op->raw)
        assemble_raw(assembly);
    else
        assemble_graphs(assembly);
    if (drop_in)
        encode_drop_in_setup(&kernel->init);
    else if (assembly->setup.row_steps)
        encode_setup(&kernel->init, &assembly->setup);
    if (!kernel->out_of_registers)
        check_kernel(kernel, assembly->traces, &assembly->slow.graph);
    if (purpose == WITH_TWIN && !op->raw && kernel->variants[0].count)
        add_twin(assembly);
    free(assembly);
    return kernel;
}

struct kernel *kernel_assemble(const struct sfpu_op *op, cradle_dtype dtype, struct dst_modes modes)
{
    return assemble(op, dtype, modes, PLAIN_ONLY);
}

struct kernel *kernel_assemble_twins(const struct sfpu_op *op, cradle_dtype dtype)
{
    return assemble(op, dtype, dtype_modes(dtype), WITH_TWIN);
}

/* tt-metal's packers take bf16 in the form in which it was unpacked. */
struct kernel *kernel_assemble_drop_in(const struct sfpu_op *op, cradle_dtype dtype)
{
    enum sfpu_format format = dtype_modes(dtype).load;

    if (op->raw)
        fail(op->site, "a raw op keeps Cradle's conventions, and has no form for tt-metal");
    return assemble(op, dtype, (struct dst_modes){format, format}, DROP_IN);
}

void kernel_free(struct kernel *kernel)
{
    if (kernel->twin)
        kernel_free(kernel->twin);
    routine_clear(&kernel->init);
    routine_clear(&kernel->guard);
    routine_clear(&kernel->slow);
    routine_clear(&kernel->measure);
    for (int variant = 0; variant < kernel->variant_count; variant++)
        routine_clear(&kernel->variants[variant]);
    free(kernel);
}
