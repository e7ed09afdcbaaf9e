#include <limits.h>
#include <stdlib.h>

#include "host/cli/cli.h"

CLI_COMMAND(ops, "list the built-in ops");

static json_t *strings(const char *const *names, int most)
{
    json_t *list = json_array();
    for (int i = 0; i < most && names[i]; i++)
        json_array_append_new(list, json_string(names[i]));
    return list;
}

static json_t *describe_parameter(const cradle_parameter *parameter)
{
    static const char *const types[] = {[CRADLE_PARAMETER_INT] = "int",
                                        [CRADLE_PARAMETER_FLOAT] = "float",
                                        [CRADLE_PARAMETER_PAIR] = "pair",
                                        [CRADLE_PARAMETER_FLAG] = "flag",
                                        [CRADLE_PARAMETER_CHOICE] = "choice"};
    return json_pack("{s:s, s:s*, s:s*, s:s, s:o*, s:b, s:s?}", "name", parameter->name, "alias",
                     parameter->alias, "summary", parameter->summary, "type",
                     types[parameter->type], "choices",
                     parameter->choices ? strings(parameter->choices, INT_MAX) : NULL, "required",
                     parameter->required, "default", parameter->initial);
}

static json_t *describe(const cradle_op_info *op)
{
    json_t *manifest = op->elementwise ? cli_manifest(op) : NULL;
    json_t *dtypes = json_array(), *bounds = json_object(), *parameters = json_array();
    for (cradle_dtype dtype = CRADLE_BF16; dtype <= CRADLE_BFP8_B; dtype++) {
        const char *name = cradle_dtype_name(dtype);
        json_t *format = json_object_get(json_object_get(manifest, "formats"), name);
        json_array_append_new(dtypes, json_string(name));
        json_object_set(bounds, name, json_object_get(format, "max_ulp"));
    }
    for (int i = 0; i < op->parameter_count; i++)
        json_array_append_new(parameters, describe_parameter(&op->parameters[i]));
    json_t *described = json_pack(
        "{s:s, s:s, s:i, s:i, s:b, s:s?, s:o, s:o, s:o, s:s?, s:O?, s:o, s:o}", "name", op->name,
        "summary", op->summary, "arity", op->inputs, "optional_inputs", op->optional_inputs,
        "elementwise", op->elementwise, "scalar", op->scalar, "inputs",
        strings(op->input_names, op->inputs), "parameters", parameters, "results",
        strings(op->result_names, op->results), "backward", op->backward, "reference",
        json_object_get(manifest, "reference"), "dtypes", dtypes, "max_ulp", bounds);
    json_decref(manifest);
    return described;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    (void)text;
    if (key != CLI_FIRST_KEY)
        return ARGP_ERR_UNKNOWN;
    *(bool *)state->input = true;
    return 0;
}

static int cli_ops(int argc, char **argv)
{
    static const struct argp_option options[] = {
        {"json", CLI_FIRST_KEY, NULL, 0,
         "as JSON, with each op's parameters, formats and ULP bounds", 0},
        {0}};
    bool as_json = false;
    argp_parse(
        &(struct argp){.options = options, .parser = parse, .doc = "Lists the built-in ops."}, argc,
        argv, 0, NULL, &as_json);

    const cradle_op_info *ops;
    size_t count;
    cli_check(cradle_ops(&ops, &count));
    if (!as_json) {
        for (size_t i = 0; i < count; i++)
            printf("%-12s %s\n", ops[i].name, ops[i].summary);
        return EXIT_SUCCESS;
    }
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, describe(&ops[i]));
    cli_print_json(list);
    return EXIT_SUCCESS;
}
