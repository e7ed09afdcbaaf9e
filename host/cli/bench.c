#include "host/cli/bench.h"

#include <stdlib.h>
#include <string.h>

#include "host/cli/op_options.h"

CLI_COMMAND(bench, "count an op's slots and modelled cycles");

/* Ops that have a table of real layers, which takes the place of their samples. */
static const struct {
    const char *op;
    void (*print)(const struct bench *bench);
} layer_tables[] = {{"max_pool2d", bench_pool}};

enum { JSON = CLI_FIRST_KEY, SAMPLES };

struct request {
    cradle_options options;
    struct op_options op_options;
    struct bench bench;
    bool samples;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct request *request = state->input;
    (void)text;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &request->op_options;
        state->child_inputs[1] = &request->bench.config;
        state->child_inputs[2] = &request->options;
    } else if (key == SAMPLES) {
        request->samples = true;
    } else if (key == JSON) {
        request->bench.rows = request->bench.rows ? request->bench.rows : json_array();
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

/* Returns the index of the first op's name. */
static int parse_command(int argc, char **argv, struct request *request)
{
    static const struct argp_option options[] = {
        {"json", JSON, NULL, 0, "as JSON", 0},
        {"samples", SAMPLES, NULL, 0, "the small shapes of selftest, in place of real layers", 0},
        {0}};
    static const cradle_op_info no_parameters = {.results = 1};
    const struct argp_child children[] = {
        {.argp = &request->op_options.argp, .group = 1},
        {.argp = &cli_config_argp, .header = "Tensors:", .group = -3},
        {.argp = &cli_device_argp, .header = "Device:", .group = -2},
        {0}};
    const struct argp argp = {
        options, parse, "[OP...]",
        "Measures ops on the modelled device: all of them, unless some are named. By default an "
        "elementwise op runs in bf16 and fp32 from the L1 of one core; --memory dram gives it 2^24 "
        "values on the whole chip. If such an op comes first, --NAME VALUE sets its parameters. "
        "The other ops run in bf16 on shapes of their own.",
        .children = children};
    const cradle_op_info *op = op_named_first(argc, argv);
    int first;
    op_options_init(&request->op_options, op && op->elementwise ? op : &no_parameters, false,
                    &argp);
    argp_parse(&argp, argc, argv, 0, &first, request);
    request->bench.arguments = request->op_options.arguments;
    request->bench.argument_count = request->op_options.argument_count;
    if (request->options.device && strcmp(request->options.device, "qemu") != 0)
        cli_fail(EXIT_USAGE, "only the qemu device models cycles");
    if (request->bench.argument_count && argc - first > 1)
        cli_fail(EXIT_USAGE, "parameters apply to one op: name no other");
    return first;
}

float *bench_values(size_t count)
{
    float *values = cli_allocate(count, sizeof *values);
    /* These take every op's usual path: no angle is past 100, and no divisor is 0. */
    for (size_t i = 0; i < count; i++)
        values[i] = ((float)(i % 800) - 399.5f) / 4;
    return values;
}

static void bench_other(const struct bench *bench, const cradle_op_info *op, bool samples)
{
    for (size_t i = 0; i < sizeof layer_tables / sizeof *layer_tables && !samples; i++)
        if (strcmp(layer_tables[i].op, op->name) == 0) {
            layer_tables[i].print(bench);
            return;
        }
    if (samples || !bench_layers(bench, op))
        bench_samples(bench, op);
}

static int cli_bench(int argc, char **argv)
{
    static struct request request;
    struct bench *bench = &request.bench;
    int first = parse_command(argc, argv, &request);
    size_t count;
    bench->device = cli_open(&request.options);
    const cradle_op_info **ops = cli_ops_or_all(argc - first, argv + first, &count);
    bool all_elementwise = true;
    for (size_t i = 0; i < count; i++)
        all_elementwise &= ops[i]->elementwise;
    if (request.samples && all_elementwise)
        cli_fail(EXIT_USAGE, "--samples cannot apply to elementwise ops");

    bench_elementwise(bench, ops, count);
    for (size_t i = 0; i < count; i++)
        if (!ops[i]->elementwise)
            bench_other(bench, ops[i], request.samples);
    if (bench->rows)
        cli_print_json(bench->rows);
    free(ops);
    return EXIT_SUCCESS;
}
