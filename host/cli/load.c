#include <stdlib.h>

#include "host/cli/cli.h"
#include "host/cli/output.h"

CLI_COMMAND(load, "start firmware ELFs on a core and stream their prints");

enum { CORE = CLI_FIRST_KEY, ARG, STATS };

struct request {
    cradle_options options;
    int core, arg_count;
    uint32_t args[CRADLE_MAX_ARGS];
    const char *stats;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct request *request = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &request->options;
        return 0;
    case CORE:
        request->core = (int)cli_integer("--core", text, 0, CRADLE_MAX_CORES - 1);
        return 0;
    case ARG:
        if (request->arg_count == CRADLE_MAX_ARGS)
            cli_fail(EXIT_USAGE, "a launch takes at most %d arguments", CRADLE_MAX_ARGS);
        request->args[request->arg_count++] = cli_integer("--arg", text, INT32_MIN, UINT32_MAX);
        return 0;
    case STATS:
        cli_once("--stats", &request->stats, text);
        return 0;
    case ARGP_KEY_NO_ARGS:
        cli_fail(EXIT_USAGE, "name the ELFs to load, or a directory of them");
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static int cli_load(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"core", CORE, "N", 0, "the core, counted from 0 (the default)", 0},
        {"arg", ARG, "WORD", 0, "the next value for get_arg_val", 0},
        {"stats", STATS, "FILE.json", 0, "write the modelled cycles", 0},
        {0}};
    static const struct argp_child children[] = {{.argp = &cli_device_argp}, {0}};
    static const struct argp argp = {
        .options = options,
        .parser = parse,
        .args_doc = "ELF|DIRECTORY...",
        .children = children,
        .doc = "Starts up to five ELFs on one core, each on the RISC that it was linked for, "
               "streams their prints, and waits until all have ended."};
    struct request request = {0};
    int first;
    argp_parse(&argp, argc, argv, 0, &first, &request);
    if (request.options.gdb_core && request.options.gdb_core != request.core)
        cli_fail(EXIT_USAGE, "--gdb-core cannot apply: gdb debugs the core of --core");
    request.options.gdb_core = request.options.gdb ? request.core : 0;

    struct output *stats = output_open(request.stats, OUTPUT_REPORT);
    for (int i = first; i < argc; i++)
        output_protect_program(argv[i]);
    if (request.options.gdb)
        request.options.gdb_core = request.core;
    cradle_device *device = cli_open(&request.options);
    cli_check(cradle_load(device, request.core, (const char *const *)argv + first, argc - first,
                          request.args, request.arg_count));
    output_json(stats, cli_stats(device));
    return EXIT_SUCCESS;
}
