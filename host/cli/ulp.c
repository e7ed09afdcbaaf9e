/* `cradle ulp`: an op's error on every input. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "host/cli/cli.h"
#include "host/eval/grid.h"
#include "host/eval/kernel.h"
#include "host/eval/summary.h"

CLI_COMMAND(ulp, "measure an op's error on every input");

enum { DTYPE = CLI_FIRST_KEY, JSON, RIG, SAMPLE, RANGE, SHARD, SCALAR, ERRORS };
enum { DEVICE_SAMPLE = 64 * GRID_ROUND, LOGGED_PROGRESS_SECONDS = 15 };

static const struct argp_option options[] = {
    {"dtype", DTYPE, "D", 0, "bf16 (the default), fp32, fp16, bfp8_b, or all", 0},
    {"json", JSON, NULL, 0, "print a line of JSON for each op and format", 0},
    {"rig", RIG, NULL, 0, "run the shipped words on a bare vector unit, without a device", 0},
    {"sample", SAMPLE, "N", 0, "stop at N inputs, spread over the format by --seed", 0},
    {"range", RANGE, "LO,HI", 0, "sweep only these magnitudes of fp32", 0},
    {"shard", SHARD, "I/N", 0, "take part I of N, counted from 1", 0},
    {"decimals", SCALAR, "N", 0, "the op's run-time argument; needs a device", 0},
    {"scalar", 0, NULL, OPTION_ALIAS, NULL, 0},
    {"errors", ERRORS, "FILE", 0, "write x and the error of each result, as float32 pairs", 0},
    {0},
};

struct request {
    cradle_options options;
    struct sweep sweep;
    char **ops;
    int op_count;
    const char *errors;
    bool json, rig, all_dtypes;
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
        return 0;
    case DTYPE:
        request->all_dtypes = strcmp(text, "all") == 0;
        if (!request->all_dtypes)
            cli_check(cradle_config_set(&sweep->config, "dtype", text));
        return 0;
    case JSON:
        request->json = true;
        return 0;
    case RIG:
        request->rig = true;
        return 0;
    case SAMPLE:
        sweep->sample = cli_integer("--sample", text, 1, LLONG_MAX);
        return 0;
    case RANGE:
        sweep->to = cli_number("--range", split("--range", text, ','));
        sweep->from = cli_number("--range", text);
        if (!(0 <= sweep->from && sweep->from <= sweep->to))
            cli_fail(EXIT_USAGE, "--range takes two magnitudes, the smaller first");
        return 0;
    case SHARD:
        sweep->shards = cli_integer("--shard", split("--shard", text, '/'), 1, GRID_ROUND);
        sweep->shard = cli_integer("--shard", text, 1, sweep->shards) - 1;
        return 0;
    case SCALAR:
        sweep->config.scalar = cli_number("--decimals", text);
        sweep->config.scalar_given = true;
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
        fprintf(stderr, "%s %s: %.0f%%%c", sweep->op->info.name,
                cradle_dtype_name(sweep->config.dtype), 100 * share, terminal ? '\r' : '\n');
    shown = now;
}

/* fp32 has too many inputs for a device, unless the user names one. What the rig cannot run, a
 * scalar or a whole program, gets a sample. */
static bool measure(const struct request *request, struct sweep sweep)
{
    static cradle_device *device;
    const bool fp32 = sweep.config.dtype == CRADLE_FP32;
    const bool needs_device = sweep.config.scalar_given || !kernel_json(sweep.op, CRADLE_FP32);
    struct sweep_result result;

    if (!request->rig && (!fp32 || request->options.device || needs_device)) {
        sweep.device = device = device ? device : cli_open(&request->options);
        if (fp32 && !request->options.device && !sweep.sample)
            sweep.sample = DEVICE_SAMPLE;
    }
    if (fp32 && !sweep.sample)
        sweep.progress = show_progress;
    cli_check(sweep_run(&sweep, &result));
    if (!result.inputs)
        cli_fail(EXIT_USAGE, "the shard holds no inputs: ask for fewer shards");
    (request->json ? summary_print_json : summary_print)(stdout, &sweep, &result);
    fflush(stdout);
    return !tally_wrong(&result.tally);
}

static bool measure_op(const struct request *request, const char *name)
{
    struct sweep sweep = request->sweep;
    struct op op;
    bool passed = true;

    cli_check(op_open(name, &op));
    sweep.name = name;
    sweep.op = &op;
    for (cradle_dtype dtype = CRADLE_BF16; dtype <= CRADLE_BFP8_B; dtype++)
        if (request->all_dtypes || dtype == request->sweep.config.dtype) {
            sweep.config.dtype = dtype;
            passed &= measure(request, sweep);
        }
    op_close(&op);
    return passed;
}

static int cli_ulp(int argc, char **argv)
{
    const struct argp argp = {
        options, parse, "OP...",
        .doc = "Judges an op on every input of a 16-bit format through the device, and on every "
               "input of fp32 by its shipped words on the model's vector unit. Ops of two operands "
               "get a grid. The exit status is 1 if any result breaks the op's bound.",
        .children = (const struct argp_child[]){{&cli_device_argp, 0, "The device:", 0}, {0}}};
    struct request request = {.sweep = {.config.dtype = CRADLE_BF16, .shards = 1, .to = INFINITY}};
    struct sweep *sweep = &request.sweep;
    bool passed = true;

    argp_parse(&argp, argc, argv, 0, NULL, &request);
    sweep->seed = request.options.seed;
    if (request.rig && (request.options.device || sweep->config.scalar_given))
        cli_fail(EXIT_USAGE, "--rig goes with neither --device nor --decimals");
    if (request.errors && !(sweep->errors = fopen(request.errors, "wb")))
        cli_fail(EXIT_USAGE, "cannot write %s: %m", request.errors);
    for (int i = 0; i < request.op_count; i++)
        passed &= measure_op(&request, request.ops[i]);
    if (sweep->errors && (ferror(sweep->errors) || fclose(sweep->errors)))
        cli_fail(EXIT_USAGE, "cannot write %s", request.errors);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
