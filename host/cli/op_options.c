#include "host/cli/op_options.h"

#include <stdlib.h>
#include <string.h>

enum meaning { ARGUMENT, FILE_OF_RESULT, AMBIGUOUS };

/* An option's key is CLI_FIRST_KEY plus its place in these two lists. */
static struct {
    int count;
    bool hidden; /* from --help, where no op is named */
    struct argp_option *list;
    struct target {
        enum meaning meaning;
        const char *name; /* as the table spells it */
    } * targets;
} offered;

static bool is_taken(const struct argp *command, const char *name)
{
    for (const struct argp_option *option = command->options;
         option && (option->name || option->doc); option++)
        if (option->name && strcmp(option->name, name) == 0)
            return true;
    for (const struct argp_child *child = command->children; child && child->argp; child++)
        if (is_taken(child->argp, name))
            return true;
    return false;
}

static void offer(struct argp_option option, struct target target, const struct argp *command)
{
    if (option.name) {
        char *name = cli_format("%s", option.name);
        for (char *c = name; (c = strchr(c, '_'));)
            *c = '-';
        option.name = name;
        option.key = CLI_FIRST_KEY + offered.count;
        option.flags |= offered.hidden ? OPTION_HIDDEN : 0;
        target.meaning = is_taken(command, name) ? AMBIGUOUS : target.meaning;
    }
    offered.targets[offered.count] = target;
    offered.list[offered.count++] = option;
}

static const char *placeholder(const cradle_parameter *parameter)
{
    static const char *const by_type[] = {[CRADLE_PARAMETER_INT] = "N",
                                          [CRADLE_PARAMETER_FLOAT] = "X",
                                          [CRADLE_PARAMETER_PAIR] = "H,W",
                                          [CRADLE_PARAMETER_FLAG] = NULL};
    if (parameter->type == CRADLE_PARAMETER_FLAG && strcmp(parameter->initial, "true") == 0)
        return "true|false"; /* a bare flag could not turn it off */
    if (parameter->type != CRADLE_PARAMETER_CHOICE)
        return by_type[parameter->type];
    char *choices = cli_format("%s", parameter->choices[0]);
    for (const char *const *choice = parameter->choices + 1; *choice; choice++) {
        char *before = choices;
        choices = cli_format("%s|%s", before, *choice);
        free(before);
    }
    return choices;
}

static void offer_parameter(const cradle_parameter *parameter, const struct argp *command)
{
    const char *summary = parameter->summary ? parameter->summary : "";
    struct argp_option option = {parameter->name, .arg = placeholder(parameter), .doc = summary};
    if (parameter->required)
        option.doc = cli_format("%s (required)", summary);
    else if (parameter->initial && option.arg)
        option.doc = cli_format("%s (default: %s)", summary, parameter->initial);
    offer(option, (struct target){ARGUMENT, parameter->name}, command);
    if (parameter->alias)
        offer((struct argp_option){parameter->alias, .flags = OPTION_ALIAS},
              (struct target){ARGUMENT, parameter->alias}, command);
}

static void offer_op(const cradle_op_info *op, bool with_files, const struct argp *command)
{
    int results = with_files ? op->results : 1;
    if (!offered.hidden && (op->parameter_count || results > 1))
        offer((struct argp_option){.doc = cli_format("For %s:", op->name)}, (struct target){0},
              command);
    for (int i = 0; i < op->parameter_count; i++)
        offer_parameter(&op->parameters[i], command);
    for (int i = 1; i < results; i++)
        offer((struct argp_option){op->result_names[i], .arg = "OUT.npy",
                                   .doc = "make this result too; so does another -o"},
              (struct target){FILE_OF_RESULT, op->result_names[i]}, command);
}

/* As with any option, the last value stands. But no file that was asked for may go unwritten. */
static void record(cradle_argument *list, int *count, cradle_argument given, bool once)
{
    int i = 0;
    while (i < *count && strcmp(list[i].name, given.name) != 0)
        i++;
    if (i < *count && once)
        cli_fail(EXIT_USAGE, "--%s is given twice", given.name);
    list[i] = given;
    *count += i == *count;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct op_options *options = state->input;
    if (key < CLI_FIRST_KEY || key >= CLI_FIRST_KEY + offered.count)
        return ARGP_ERR_UNKNOWN;
    const struct target *target = &offered.targets[key - CLI_FIRST_KEY];
    cradle_argument given = {target->name, text ? text : "true"};
    if (target->meaning == AMBIGUOUS)
        cli_fail(EXIT_USAGE,
                 "--%s is both an option of the command and a parameter of the op: rename the "
                 "parameter, or give it as --scalar",
                 offered.list[key - CLI_FIRST_KEY].name);
    if (target->meaning == ARGUMENT)
        record(options->arguments, &options->argument_count, given, false);
    else
        record(options->files, &options->file_count, given, true);
    return 0;
}

void op_options_init(struct op_options *options, const cradle_op_info *op, bool with_files,
                     const struct argp *command)
{
    size_t count = 1, room = 1;
    offered.hidden = !op;
    if (!op)
        cli_check(cradle_ops(&op, &count));
    for (size_t i = 0; i < count; i++)
        room += op[i].results + 2 * op[i].parameter_count;
    offered.list = cli_allocate(room, sizeof *offered.list);
    offered.targets = cli_allocate(room, sizeof *offered.targets);
    for (size_t i = 0; i < count; i++)
        offer_op(&op[i], with_files, command);
    *options = (struct op_options){{.options = offered.list, .parser = parse},
                                   .arguments = cli_allocate(room, sizeof *options->arguments),
                                   .files = cli_allocate(room, sizeof *options->files)};
}

const cradle_op_info *op_named_first(int argc, char **argv)
{
    return argc > 1 && argv[1][0] != '-' ? cli_op(argv[1]) : NULL;
}
