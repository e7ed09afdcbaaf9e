/* The options that several subcommands take. */
#include <limits.h>

#include "host/cli/cli.h"

enum { DEVICE = 0x100, LIMIT, TIMEOUT, TRACE, GDB, GDB_RISC, GDB_CORE, SEED };
enum { CHIP = SEED + 1, DTYPE, OUT_DTYPE, LAYOUT, MEMORY, SCHEDULE, CORES };

static error_t parse_chip(int key, char *text, struct argp_state *state)
{
    const cradle_chip *chip;
    if (key != CHIP)
        return ARGP_ERR_UNKNOWN;
    cli_check(cradle_chip_find(text, &chip));
    cli_use_chip(chip);
    if (state->input)
        *(const char **)state->input = text;
    return 0;
}

const struct argp cli_chip_argp = {
    .parser = parse_chip,
    .options = (const struct argp_option[]){
        {"chip", CHIP, "CHIP", 0, "wormhole (the default) or blackhole; a card knows its own", 0},
        {0}}};

static error_t parse_device(int key, char *text, struct argp_state *state)
{
    cradle_options *options = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &options->chip;
        return 0;
    case DEVICE:
        options->device = text;
        return 0;
    case LIMIT:
        options->limit = cli_integer("--limit", text, 1, LLONG_MAX);
        return 0;
    case TIMEOUT:
        options->timeout = cli_number("--timeout", text);
        if (!(options->timeout > 0))
            cli_fail(EXIT_USAGE, "--timeout must be above 0");
        return 0;
    case TRACE:
        cli_once("--trace", &options->trace, text);
        return 0;
    case GDB:
        options->gdb = text;
        return 0;
    case GDB_RISC:
        options->gdb_risc = text;
        return 0;
    case GDB_CORE:
        options->gdb_core = (int)cli_integer("--gdb-core", text, 0, CRADLE_MAX_CORES - 1);
        state->hook = text;
        return 0;
    case ARGP_KEY_END:
        if (state->hook && !options->gdb) /* the library cannot tell core 0 from none */
            cli_fail(EXIT_USAGE, "--gdb-core cannot apply without --gdb");
        return 0;
    case SEED:
        options->seed = cli_integer("--seed", text, 0, LLONG_MAX);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp cli_device_argp = {
    .parser = parse_device,
    .children = (const struct argp_child[]){{.argp = &cli_chip_argp}, {0}},
    .options = (const struct argp_option[]){
        {"device", DEVICE, "DEV", 0, "qemu (the default), ttsim:PATH or tt:N", 0},
        {"limit", LIMIT, "CYCLES", 0, "when a simulated launch counts as hung", 0},
        {"timeout", TIMEOUT, "SECONDS", 0, "when a launch on a card counts as hung (10)", 0},
        {"trace", TRACE, "FILE", 0, "write a timeline that Perfetto reads", 0},
        {"gdb", GDB, "SOCKET", 0, "wait for gdb on this Unix socket", 0},
        {"gdb-risc", GDB_RISC, "RISC", 0, "brisc, ncrisc, trisc0, trisc1 (the default) or trisc2",
         0},
        {"gdb-core", GDB_CORE, "N", 0, "the core to debug (0)", 0},
        {"seed", SEED, "N", 0, "shuffle the order of the RISCs and delay the NoC", 0},
        {0}}};

static error_t parse_config(int key, char *text, struct argp_state *state)
{
    static const char *const fields[] = {"dtype", "out_dtype", "layout", "memory", "schedule"};
    cradle_config *config = state->input;
    if (key == CORES)
        config->cores = (int)cli_integer("--cores", text, 1, CRADLE_MAX_CORES);
    else if (key >= DTYPE && key <= SCHEDULE)
        cli_check(cradle_config_set(config, fields[key - DTYPE], text));
    else
        return ARGP_ERR_UNKNOWN;
    if (config->dtype == CRADLE_INT32 || config->out_dtype == CRADLE_INT32)
        cli_fail(EXIT_USAGE, "an op's dtype must be bf16, fp32, fp16 or bfp8_b");
    return 0;
}

const struct argp cli_config_argp = {
    .parser = parse_config,
    .options = (const struct argp_option[]){
        {"dtype", DTYPE, "D", 0, "bf16, fp32, fp16 or bfp8_b (default: the data's own)", 0},
        {"out-dtype", OUT_DTYPE, "D", 0, "the result's format (default: as --dtype)", 0},
        {"layout", LAYOUT, "L", 0, "row-major or tiled, on the device", 0},
        {"memory", MEMORY, "M", 0, "dram (the default), or l1 for tensors sharded in L1", 0},
        {"cores", CORES, "N", 0, "how many may work on it (default: the library picks)", 0},
        {"schedule", SCHEDULE, "S", 0, CLI_SCHEDULE_HELP, 0},
        {0}}};
