/* What the subcommands share. They may end the process; the library never does. */
#ifndef CRADLE_CLI_H
#define CRADLE_CLI_H

#include <argp.h>
#include <jansson.h>

#include "host/lib/cradle.h"

enum { EXIT_DEVICE = 1, EXIT_USAGE = 2 };

struct cli_command {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
};

/* Declares the subcommand `int cli_NAME(int argc, char **argv)`, and lists it for main. */
#define CLI_COMMAND(name, summary)                                                                 \
    static int cli_##name(int argc, char **argv);                                                  \
    static const struct cli_command command_##name = {#name, summary, cli_##name};                 \
    static const struct cli_command *const listed_##name                                           \
        __attribute__((used, section("cli_commands"))) = &command_##name

/* Prints "cradle: " and the message, and exits. */
__attribute__((format(printf, 2, 3))) _Noreturn void cli_fail(int status, const char *format, ...);

/* Unless `status` is CRADLE_OK, exits with the library's message and the matching status. */
void cli_check(cradle_status status);

/* Zeroed memory and a string, both from malloc. */
void *cli_allocate(size_t count, size_t size);
__attribute__((format(printf, 1, 2))) char *cli_format(const char *format, ...);

/* A whole number from `least` to `most`, or an exit that names `option`. */
long long cli_integer(const char *option, const char *text, long long least, long long most);
double cli_number(const char *option, const char *text);

/* Sets *value, or exits if it is set: for an output, of which the first would go unwritten. */
void cli_once(const char *option, const char **value, const char *text);

/* An op by its name or path. It lasts until the exit, and no output may overwrite its package. */
const cradle_op_info *cli_op(const char *name);

/* The ops that are named, or every built-in one if none is. The caller frees the list. */
const cradle_op_info **cli_ops_or_all(int name_count, char **names, size_t *count);

/* Its op.json, which the caller frees. */
json_t *cli_manifest(const cradle_op_info *op);

/* Prints and frees. */
void cli_print_json(json_t *json);

/* The latest launch's statistics, as --stats writes them. */
json_t *cli_stats(const cradle_device *device);

/* argp children, which fill a cradle_options, a cradle_config, and a chip's name if given one. */
extern const struct argp cli_device_argp, cli_config_argp, cli_chip_argp;

#define CLI_SCHEDULE_HELP                                                                          \
    "plain (the default), or macro: the same bits in fewer slots, but not on ttsim"

/* Makes a chip the default, whose packages the built-in ops that are opened from now on have. */
void cli_use_chip(const cradle_chip *chip);

/* Keys of a subcommand's own long options start here. */
enum { CLI_FIRST_KEY = 0x200 };

/* At most once. Kernels' prints go to standard output, the trace is an output like any other, and
 * the device's chip becomes the default. */
cradle_device *cli_open(const cradle_options *options);

/* Closes that device. An exit does so too. */
void cli_close(void);

#endif
