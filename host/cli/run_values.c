/* `cradle run OP --values`: results beside their references. */
#include <stdlib.h>
#include <string.h>

#include "host/cli/run.h"

static cradle_array parse_list(char *text)
{
    double *values = cli_allocate(strlen(text) + 1, sizeof *values);
    int64_t count = 0;
    for (const char *word; (word = strsep(&text, ","));)
        values[count++] = cli_number("--values", word);
    return (cradle_array){values, CRADLE_HOST_FLOAT64, {1, {count}}};
}

cradle_device *run_values(const struct run_request *request, const struct op *op,
                          cradle_array *result)
{
    cradle_array inputs[CRADLE_MAX_INPUTS] = {0};
    for (int i = 0; i < request->value_count; i++)
        inputs[i] = parse_list(request->values[i]);
    size_t count = inputs[0].shape.size[0];
    float *results = cli_allocate(count, sizeof *results);
    *result = (cradle_array){results, CRADLE_HOST_FLOAT32, inputs[0].shape};
    cradle_device *device = cli_open(&request->options);
    cli_check(cradle_apply(device, request->op, inputs, request->value_count, &request->config,
                           result->type, results));
    (void)op;
    for (size_t i = 0; i < count; i++)
        printf("%.9g %.9g\n", ((double *)inputs[0].data)[i], results[i]);
    return device;
}
