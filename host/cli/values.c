#include "host/cli/values.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/cli/cli.h"
#include "host/eval/group.h"
#include "host/eval/package.h"

enum { COLUMN = 16 };

cradle_array values_parse(char *text)
{
    double *values = cli_allocate(strlen(text) + 1, sizeof *values);
    int64_t count = 0;
    for (const char *word; (word = strsep(&text, ","));)
        values[count++] = cli_number("--values", word);
    return (cradle_array){values, CRADLE_HOST_FLOAT64, {1, {count}}};
}

/* `count` values and a group more, with the last one repeated: as in a broadcast, and in padding.
 */
static float *padded_copy(const float *values, size_t given, size_t count)
{
    float *copy = cli_allocate(count + BFP_GROUP, sizeof *copy);
    for (size_t i = 0; i < count + BFP_GROUP; i++)
        copy[i] = values[i < given ? i : given - 1];
    return copy;
}

static float *as_on_device(cradle_device *device, const cradle_config *config,
                           const cradle_array *input, size_t count)
{
    cradle_tensor *tensor;
    float *values = cli_allocate(input->shape.size[0], sizeof *values);
    cli_check(cradle_upload(device, input, config, &tensor));
    cli_check(cradle_download(tensor, CRADLE_HOST_FLOAT32, values));
    cradle_tensor_free(tensor);
    float *padded = padded_copy(values, input->shape.size[0], count);
    free(values);
    return padded;
}

/* False if the op declares no reference. */
static bool find_contract(const cradle_call *call, cradle_dtype dtype, int result,
                          struct contract *contract)
{
    struct package package;
    cli_check(package_open(&package, call));
    bool has_reference = package_reference(&package, result);
    if (has_reference)
        cli_check(package_contract(&package, dtype, result, contract));
    package_close(&package);
    return has_reference;
}

static void print_verdict(const struct verdict *verdict)
{
    printf("%*.10g%10.3f", COLUMN + 2, verdict->reference, fabs(verdict->error));
    if (verdict->finding >= FINDING_EXCUSED)
        printf("  %s", finding_name(verdict->finding));
}

void values_print(cradle_device *device, const cradle_call *call, const cradle_array *inputs,
                  int result, const cradle_array *values, cradle_dtype out_dtype)
{
    struct contract contract;
    struct verdict verdicts[BFP_GROUP];
    int arity = call->op->inputs;
    assert(arity > 0);
    const float *results = values->data;
    size_t count = values->shape.size[0];
    bool has_reference = find_contract(call, out_dtype, result, &contract);
    float *operands[CRADLE_MAX_INPUTS] = {0}, *padded = padded_copy(results, count, count);
    for (int input = 0; input < arity; input++) {
        operands[input] = as_on_device(device, &call->config, &inputs[input], count);
        printf("%*s", COLUMN, call->op->input_names[input]);
    }
    printf("%*s%*s%10s\n", COLUMN,
           call->op->results > 1 ? call->op->result_names[result] : "result", COLUMN + 2,
           "reference", "ulp");

    for (size_t i = 0; i < count; i++) {
        for (int input = 0; input < arity; input++)
            printf("%*.9g", COLUMN, operands[input][i]);
        printf("%*.9g", COLUMN, results[i]);
        if (has_reference && i % BFP_GROUP == 0) {
            struct operands at[BFP_GROUP] = {0};
            for (int k = 0; k < BFP_GROUP; k++)
                for (int input = 0; input < arity; input++)
                    at[k].of[input] = operands[input][i + k];
            group_check(&contract, at, padded + i, verdicts);
        }
        if (has_reference)
            print_verdict(&verdicts[i % BFP_GROUP]);
        putchar('\n');
    }
    for (int input = 0; input < arity; input++)
        free(operands[input]);
    free(padded);
}
