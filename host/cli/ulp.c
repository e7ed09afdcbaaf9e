/* `cradle ulp`: an op's error on every input. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "host/cli/cli.h"
#include "host/cli/op_options.h"
#include "host/cli/output.h"
#include "host/eval/grid.h"
#include "host/eval/summary.h"

CLI_COMMAND(ulp, "measure an op's error on every input");

enum { DTYPE = CLI_FIRST_KEY, JSON, NO_DEVICE, SAMPLE, RANGE, SHARD, ERRORS, SCHEDULE };
enum { DEVICE_SAMPLE = 64 * GRID_ROUND, LOGGED_PROGRESS_SECONDS = 15 };

static const struct argp_option options[] = {
    {"dtype", DTYPE, "D", 0, "bf16 (the default), fp32, fp16, bfp8_b, or all", 0},
    {"schedule", SCHEDULE, "S", 0, CLI_SCHEDULE_HELP, 0},
    {"json", JSON, NULL, 0, "print a line of JSON for each op and format", 0},
    {"no-device", NO_DEVICE, NULL, 0, "run the shipped words on a bare vector unit", 0},
    {"rig", 0, NULL, OPTION_ALIAS, NULL, 0},
    {"sample", SAMPLE, "N", 0, "stop at N inputs, spread over the format by --seed", 0},
    {"range", RANGE, "LO,HI", 0, "sweep only these magnitudes of x, in fp32", 0},
    {"shard", SHARD, "I/N", 0, "take part I of N, counted from 1", 0},
    {"errors", ERRORS, "FILE", 0, "write x and the error of each result, as float32 pairs", 0},
    {0},
};

struct request {
    cradle_options options;
    cradle_device *device; /* once a sweep has needed it */
    struct op_options op_options;
    struct sweep sweep;
    char **ops;
    int op_count;
    const char *errors;
    bool json, no_device, all_dtypes;
};

/* Ends `text` at `separator`, and returns what followed. */
static char *split(const char *option, char *text, char separator)
{
    char *rest = strchr(text, separator);

    if (!rest)
        cli_fail(EXIT_USAGE, "%s takes two numbers with a '%c' between them", option, separator);
    *rest = '\0';
    return rest + 1;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct request *request = state->input;
    struct sweep *sweep = &request->sweep;

    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &request->options;
        state->child_inputs[1] = &request->op_options;
        return 0;
    case DTYPE:
        request->all_dtypes = strcmp(text, "all") == 0;
        if (!request->all_dtypes)
            cli_check(cradle_config_set(&sweep->config, "dtype", text));
        return 0;
    case SCHEDULE:
        cli_check(cradle_config_set(&sweep->config, "schedule", text));
        return 0;
    case JSON:
        request->json = true;
        return 0;
    case NO_DEVICE:
        request->no_device = true;
        return 0;
    case SAMPLE:
        sweep->sample = cli_integer("--sample", text, 1, LLONG_MAX);
        return 0;
    case RANGE:
        sweep->to = cli_number("--range", split("--range", text, ','));
        sweep->from = cli_number("--range", text);
        if (!(0 <= sweep->from && sweep->from <= sweep->to))
            cli_fail(EXIT_USAGE, "--range takes two magnitudes, the smaller first");
        sweep->ranged = true;
        return 0;
    case SHARD:
        sweep->shards = cli_integer("--shard", split("--shard", text, '/'), 1, GRID_ROUND);
        sweep->shard = cli_integer("--shard", text, 1, sweep->shards) - 1;
        return 0;
    case ERRORS:
        request->errors = text;
        return 0;
    case ARGP_KEY_ARGS:
        request->ops = state->argv + state->next;
        request->op_count = state->argc - state->next;
        return 0;
    case ARGP_KEY_NO_ARGS:
        cli_fail(EXIT_USAGE, "name an op: `cradle ops` lists them");
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* A terminal gets one line that changes; a log gets a new one now and then. */
static void show_progress(const struct sweep *sweep, double share)
{
    static time_t shown;
    const time_t now = time(NULL);

    if (now == shown)
        return;
    const bool terminal = isatty(STDERR_FILENO);
    if (shown && (terminal || now % LOGGED_PROGRESS_SECONDS == 0))
        fprintf(stderr, "%s %s: %.0f%%%c", sweep->package->op->name,
                cradle_dtype_name(sweep->config.dtype), 100 * share, terminal ? '\r' : '\n');
    shown = now;
}

/*
 * fp32 has too many inputs for a device, unless the user names one. What op.json has no words for,
 * an integer scalar or a whole program, needs a device all the same, and gets a sample there.
 */
static bool uses_device(const struct request *request, const struct sweep *sweep)
{
    return !request->no_device && (sweep->config.dtype != CRADLE_FP32 || request->options.device ||
                                   !sweep_has_words(sweep));
}

static bool measure(struct request *request, struct sweep sweep)
{
    struct sweep_result result;

    if (uses_device(request, &sweep)) {
        sweep.device = request->device =
            request->device ? request->device : cli_open(&request->options);
        if (sweep.config.dtype == CRADLE_FP32 && !request->options.device && !sweep.sample &&
            !sweep.ranged)
            sweep.sample = DEVICE_SAMPLE;
    }
    sweep.progress = show_progress;
    cli_check(sweep_run(&sweep, &result));
    if (!result.inputs && !result.searched)
        cli_fail(EXIT_USAGE, "the shard holds no inputs: ask for fewer shards");
    (request->json ? summary_print_json : summary_print)(stdout, &sweep, &result);
    fflush(stdout);
    return !tally_wrong(&result.tally);
}

static struct sweep sweep_of(const struct request *request, const struct package *package,
                             cradle_dtype dtype, int result)
{
    struct sweep sweep = request->sweep;

    sweep.package = package;
    sweep.config.dtype = dtype;
    sweep.result = result;
    return sweep;
}

static bool is_wanted(const struct request *request, cradle_dtype dtype)
{
    return request->all_dtypes || dtype == request->sweep.config.dtype;
}

/* The first that was given of the options that mean nothing without a device, or NULL. */
static const char *option_for_a_device(const cradle_options *given)
{
    return given->device         ? "--device"
           : given->limit        ? "--limit"
           : given->timeout != 0 ? "--timeout"
           : given->trace        ? "--trace"
           : given->gdb          ? "--gdb"
           : given->gdb_risc     ? "--gdb-risc"
           : given->gdb_core     ? "--gdb-core"
                                 : NULL;
}

static void check_options(const struct request *request)
{
    const struct sweep *sweep = &request->sweep;

    if (sweep->ranged && sweep->sample)
        cli_fail(EXIT_USAGE, "--range takes every float of its magnitudes, so it cannot go with "
                             "--sample");
    if (sweep->ranged && (request->all_dtypes || sweep->config.dtype != CRADLE_FP32))
        cli_fail(EXIT_USAGE,
                 "--range needs --dtype fp32: the other formats are always swept whole");
}

/* Refuses what cannot apply to this op, before anything has run. */
static void check_sweep(const struct request *request, const struct sweep *sweep)
{
    const cradle_op_info *op = sweep->package->op;
    const char *unused = option_for_a_device(&request->options);
    struct contract contract;

    cli_check(package_contract(sweep->package, sweep->config.dtype, sweep->result, &contract));
    if (request->no_device && !sweep->package->scalars[sweep->config.dtype].usual_code)
        cli_fail(EXIT_USAGE,
                 "an integer scalar needs a device, so it cannot go with --no-device (--rig)");
    if (unused && request->no_device)
        cli_fail(EXIT_USAGE, "%s cannot go with --no-device (--rig)", unused);
    if (unused && !request->all_dtypes && !uses_device(request, sweep))
        cli_fail(EXIT_USAGE, "%s needs a device, and fp32 uses one only with --device", unused);
    if (sweep->seed && !request->all_dtypes && !uses_device(request, sweep) && op->inputs == 1 &&
        sweep->config.dtype != CRADLE_BFP8_B &&
        !(sweep->sample && sweep->config.dtype == CRADLE_FP32))
        cli_fail(EXIT_USAGE, "--seed has nothing to draw: %s gets every input, and no device",
                 op->name);
    if (sweep->ranged && op->inputs > 1 &&
        (!contract.backward || uses_device(request, sweep) || request->errors))
        cli_fail(
            EXIT_USAGE,
            "%s has several operands: --range then needs a backward op, and neither a device nor "
            "--errors",
            op->name);
}

static void open_package(const struct request *request, const char *name, struct package *package)
{
    cli_check(
        package_open(package, &(cradle_call){cli_op(name), request->op_options.argument_count,
                                             request->op_options.arguments, .results = 1,
                                             .config.schedule = request->sweep.config.schedule}));
    for (cradle_dtype dtype = CRADLE_BF16; dtype <= CRADLE_BFP8_B; dtype++) {
        for (int result = 0; result < package->op->results && is_wanted(request, dtype); result++) {
            const struct sweep sweep = sweep_of(request, package, dtype, result);
            check_sweep(request, &sweep);
        }
    }
}

static bool measure_and_close(struct request *request, struct package *package)
{
    bool passed = true;

    for (cradle_dtype dtype = CRADLE_BF16; dtype <= CRADLE_BFP8_B; dtype++)
        for (int result = 0; result < package->op->results && is_wanted(request, dtype); result++)
            passed &= measure(request, sweep_of(request, package, dtype, result));
    package_close(package);
    return passed;
}

static int cli_ulp(int argc, char **argv)
{
    struct argp_child children[3] = {{&cli_device_argp, 0, "The device:", 0}};
    const struct argp argp = {
        options, parse, "OP...",
        .doc = "Checks an op on every input of a 16-bit format through the device, and on every "
               "input of fp32 by its shipped words on the model's vector unit. Ops of several "
               "operands "
               "get a grid, and a search for their largest error. The exit status is 1 if any "
               "result breaks the op's contract. `cradle ulp OP --help` gives one op's parameters.",
        .children = children};
    static struct request request = {.sweep = {.config.dtype = CRADLE_BF16, .shards = 1}};
    struct sweep *sweep = &request.sweep;
    bool passed = true;

    op_options_init(&request.op_options, op_named_first(argc, argv), false, &argp);
    children[1].argp = &request.op_options.argp;
    argp_parse(&argp, argc, argv, 0, NULL, &request);
    sweep->seed = request.options.seed;
    check_options(&request);
    if (request.options.device && !request.no_device) /* it may be another chip than the default */
        request.device = cli_open(&request.options);
    struct package *packages = cli_allocate(request.op_count, sizeof *packages);
    for (int i = 0; i < request.op_count; i++)
        open_package(&request, request.ops[i], &packages[i]);
    sweep->errors = output_stream(output_open(request.errors, OUTPUT_REPORT));
    for (int i = 0; i < request.op_count; i++)
        passed &= measure_and_close(&request, &packages[i]);
    free(packages);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
