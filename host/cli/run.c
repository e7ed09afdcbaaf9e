/* `cradle run`: any op of the table, from .npy files to .npy files. */
#include <stdlib.h>
#include <string.h>

#include "host/cli/arrays.h"
#include "host/cli/npy.h"
#include "host/cli/op_options.h"
#include "host/cli/output.h"
#include "host/cli/values.h"

CLI_COMMAND(run, "run an op on .npy files, or on a few values");

enum { VALUES = CLI_FIRST_KEY, STATS };

static const struct argp_option options[] = {
    {"output", 'o', "OUT.npy", 0, "where a result goes; once for each", 0},
    {"values", VALUES, "X,X...", 0, "inputs to print with results and errors; once an operand", 0},
    {"stats", STATS, "FILE.json", 0, "write the modelled cycles and slots", 0},
    {0}};

struct request {
    cradle_options options;
    cradle_call call;
    struct op_options op_options;
    struct {
        char *file, *values; /* or neither, for a number or one that is absent */
    } inputs[CRADLE_MAX_INPUTS];
    const char *outputs[CRADLE_MAX_RESULTS], *stats;
    int input_count, file_count, value_count, output_count;
};

static bool is_number(const char *word)
{
    char *end;
    strtod(word, &end);
    return end != word && !*end;
}

/* A space in front keeps argp from taking a negative operand for an option. */
static void protect_negative_numbers(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const char *before = argv[i - 1];
        bool is_value =
            strcmp(before, "-o") == 0 || (strncmp(before, "--", 2) == 0 && !strchr(before, '='));
        if (argv[i][0] == '-' && !is_value && is_number(argv[i]))
            argv[i] = cli_format(" %s", argv[i]);
    }
}

static void add_input(struct request *request, int key, char *text)
{
    if (request->input_count == CRADLE_MAX_INPUTS)
        cli_fail(EXIT_USAGE, "too many inputs");
    int input = request->input_count++;
    if (key == VALUES) {
        request->inputs[input].values = text;
        request->value_count++;
    } else if (is_number(text)) {
        request->call.operands[input] = (cradle_operand){CRADLE_NUMBER, strtod(text, NULL)};
    } else {
        request->inputs[input].file = text;
        request->file_count++;
    }
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct request *request = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &request->op_options;
        state->child_inputs[1] = &request->call.config;
        state->child_inputs[2] = &request->options;
        return 0;
    case 'o':
        if (request->output_count == CRADLE_MAX_RESULTS)
            cli_fail(EXIT_USAGE, "too many outputs");
        request->outputs[request->output_count++] = text;
        return 0;
    case VALUES:
        add_input(request, key, text);
        return 0;
    case STATS:
        cli_once("--stats", &request->stats, text);
        return 0;
    case ARGP_KEY_ARG:
        if (request->call.op)
            add_input(request, key, text);
        else
            request->call.op = cli_op(text);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* An op that comes first brings its own options and help. Otherwise every built-in op's are on. */
static void parse_command(int argc, char **argv, struct request *request)
{
    static const struct argp_child shared[] = {
        {.argp = &cli_config_argp, .header = "Tensors:", .group = -3},
        {.argp = &cli_device_argp, .header = "Device:", .group = -2},
        {0}};
    struct argp argp = {options, parse, "OP IN.npy... -o OUT.npy\nOP --values X,X...",
                        "Runs a built-in op, or your own by its path. Operands come in torch's "
                        "order; those of an elementwise op broadcast, and may be numbers. Results "
                        "come back as float32. `cradle run OP --help` gives one op's options.",
                        .children = shared};
    const cradle_op_info *op = request->call.op = op_named_first(argc, argv);
    op_options_init(&request->op_options, op, true, &argp);
    argp.children = (const struct argp_child[]){
        {.argp = &request->op_options.argp, .group = 1}, shared[0], shared[1], {0}};

    static char title[64], usage[256];
    if (op) {
        size_t length = 0;
        for (int i = 0; i < op->inputs; i++)
            length += snprintf(usage + length, sizeof usage - length,
                               i < op->inputs - op->optional_inputs ? "%.32s.npy " : "[%.32s.npy] ",
                               op->input_names[i]);
        if (op->results_together)
            snprintf(usage + length, sizeof usage - length, "-o %.32s.npy -o %.32s.npy",
                     op->result_names[0], op->result_names[1]);
        else
            snprintf(usage + length, sizeof usage - length, "-o OUT.npy");
        snprintf(title, sizeof title, "%s %s", argv[0], argv[1]);
        argp.args_doc = usage;
        argp.doc = op->summary;
        argc--;
        *++argv = title;
    }
    protect_negative_numbers(argc, argv);
    argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, request);
    if (!request->call.op)
        cli_fail(EXIT_USAGE, "name an op: `cradle ops` lists them");
    request->call.arguments = request->op_options.arguments;
    request->call.argument_count = request->op_options.argument_count;
}

static void check_inputs(struct request *request)
{
    const cradle_op_info *op = request->call.op;
    int given = request->input_count, least = op->inputs - op->optional_inputs;
    if (request->file_count && request->value_count)
        cli_fail(EXIT_USAGE, "give input files or --values, not both");
    if (request->value_count && !op->elementwise)
        cli_fail(EXIT_USAGE, "%s needs .npy files: --values is for elementwise ops", op->name);
    if (op->optional_inputs && (given < least || given > op->inputs))
        cli_fail(EXIT_USAGE, "%s takes %d to %d inputs, not %d: give a .npy file for each",
                 op->name, least, op->inputs, given);
    if (given < least || given > op->inputs)
        cli_fail(EXIT_USAGE, "%s takes %d input%s, not %d: give a .npy file%s for each", op->name,
                 op->inputs, op->inputs == 1 ? "" : "s", given,
                 op->elementwise ? ", a number or --values" : "");
    for (int i = given; i < op->inputs; i++)
        request->call.operands[i].kind = CRADLE_ABSENT;

    /* Where there is no file to follow, a number is a list of one value. */
    for (int i = 0; i < given && !request->file_count && op->elementwise; i++)
        if (request->call.operands[i].kind == CRADLE_NUMBER) {
            request->inputs[i].values = cli_format("%a", request->call.operands[i].number);
            request->call.operands[i].kind = CRADLE_GIVEN;
            request->value_count++;
        }
}

/* Gives each result its file, from the -o options in turn or from the option of its name. */
static void choose_results(struct request *request)
{
    const cradle_op_info *op = request->call.op;
    if (request->output_count > op->results)
        cli_fail(EXIT_USAGE, "%s has %d result%s, but -o is given %d times", op->name, op->results,
                 op->results == 1 ? "" : "s", request->output_count);
    if (request->file_count && !request->output_count)
        cli_fail(EXIT_USAGE, "say where the result goes, with -o OUT.npy");
    for (int i = 0; i < request->op_options.file_count; i++) {
        const cradle_argument *file = &request->op_options.files[i];
        int result = 1;
        while (result < op->results && strcmp(op->result_names[result], file->name) != 0)
            result++;
        if (result == op->results)
            cli_fail(EXIT_USAGE, "%s takes no --%s", op->name, file->name);
        if (request->outputs[result])
            cli_fail(EXIT_USAGE, "both -o and --%s name a file for that result", file->name);
        request->outputs[result] = file->value;
    }
    request->call.results = op->results_together && request->value_count ? op->results : 1;
    for (int result = 1; result < op->results; result++)
        request->call.results = request->outputs[result] ? result + 1 : request->call.results;
}

static void check_file(const char *path, cradle_status status)
{
    if (status != CRADLE_OK)
        cli_fail(EXIT_USAGE, "%s: %s", path, cradle_last_error());
}

static void open_input(const char *path, struct npy_file *npy)
{
    output_protect_operand(path);
    FILE *file = fopen(path, "rbe");
    if (!file)
        cli_fail(EXIT_USAGE, "%s: %m", path);
    check_file(path, npy_read_header(file, npy));
}

static void write_array(struct output *output, const cradle_array *array)
{
    char *header = cli_allocate(NPY_HEADER_ROOM, 1);
    output_write(output, header, npy_make_header(array, header));
    output_write(output, array->data, array_bytes(array));
}

static json_t *describe(const cradle_call *call, const cradle_array *inputs, cradle_dtype out_dtype,
                        const cradle_device *device)
{
    cradle_dtype dtype = cradle_call_dtype(call, inputs);
    json_t *stats = json_pack("{s:s, s:s, s:s}", "op", call->op->name, "dtype",
                              cradle_dtype_name(dtype), "out_dtype", cradle_dtype_name(out_dtype));
    json_object_update_new(stats, cli_stats(device));
    if (call->op->elementwise)
        json_object_set_new(stats, "slots_per_row",
                            json_real(cradle_last_stats(device)->slots_per_row));
    return stats;
}

static int cli_run(int argc, char **argv)
{
    static struct request request;
    const cradle_call *call = &request.call;
    parse_command(argc, argv, &request);
    check_inputs(&request);
    choose_results(&request);

    struct output *outputs[CRADLE_MAX_RESULTS] = {0};
    for (int i = 0; i < call->results; i++)
        outputs[i] = output_open(request.outputs[i], OUTPUT_RESULT);
    struct output *stats = output_open(request.stats, OUTPUT_REPORT);

    /* The call is checked on the headers alone, and the device starts while the data is read. */
    struct npy_file files[CRADLE_MAX_INPUTS] = {0};
    cradle_array inputs[CRADLE_MAX_INPUTS] = {0}, results[CRADLE_MAX_RESULTS] = {0};
    cradle_result_info infos[CRADLE_MAX_RESULTS];
    for (int i = 0; i < request.input_count; i++) {
        if (request.inputs[i].values)
            inputs[i] = values_parse(request.inputs[i].values);
        if (request.inputs[i].file) {
            open_input(request.inputs[i].file, &files[i]);
            inputs[i] = files[i].array;
        }
    }
    cli_check(cradle_call_check(call, inputs, infos));
    cradle_device *device = cli_open(&request.options);
    for (int i = 0; i < request.input_count; i++)
        if (request.inputs[i].file) {
            check_file(request.inputs[i].file, npy_read_data(&files[i], &inputs[i].data));
            fclose(files[i].file);
        }

    /* The inputs are on the device before a result comes back, so the first can take their room. */
    for (int i = 0; i < call->results; i++)
        results[i] = array_for_result(&infos[i]);
    bool reused = request.inputs[0].file && array_bytes(&results[0]) <= array_bytes(&inputs[0]);
    for (int i = 0; i < call->results; i++)
        results[i].data = reused && i == 0 ? inputs[0].data : array_allocate(&results[i]);
    cli_check(cradle_call_arrays(device, call, inputs, results));

    output_json(stats, describe(call, inputs, infos[0].dtype, device));
    for (int i = 0; i < call->results && request.value_count; i++)
        values_print(device, call, inputs, i, &results[i], infos[i].dtype);
    for (int i = 0; i < call->results; i++)
        write_array(outputs[i], &results[i]);
    for (int i = reused; i < call->op->inputs; i++)
        free(inputs[i].data);
    return EXIT_SUCCESS;
}
