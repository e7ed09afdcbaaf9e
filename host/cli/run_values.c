/* `cradle run OP --values`: results beside their references. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/cli/run.h"
#include "host/eval/group.h"
#include "host/eval/kernel.h"

enum { COLUMN = 16 };

static cradle_array parse_list(char *text)
{
    double *values = cli_allocate(strlen(text) + 1, sizeof *values);
    int64_t count = 0;
    for (const char *word; (word = strsep(&text, ","));)
        values[count++] = cli_number("--values", word);
    return (cradle_array){values, CRADLE_HOST_FLOAT64, {1, {count}}};
}

/* A tensor's values, with the last repeated to the end of its bfp8_b group, as on the device. */
static float *download(const cradle_tensor *tensor)
{
    size_t count = cradle_tensor_shape(tensor)->size[0];
    float *values = cli_allocate(count + BFP_GROUP, sizeof *values);
    cli_check(cradle_download(tensor, CRADLE_HOST_FLOAT32, values));
    for (size_t i = count; i % BFP_GROUP; i++)
        values[i] = values[count - 1];
    return values;
}

static void judge(const struct contract *contract, bool grouped, const float *first, const float *x,
                  const float *results, struct verdict verdicts[BFP_GROUP])
{
    if (grouped) {
        group_judge(contract, first, x, results, verdicts);
        return;
    }
    for (size_t i = 0; i < BFP_GROUP; i++)
        verdicts[i] = contract_judge(contract, (struct operands){first[i], x[i]}, results[i]);
}

static void print_table(const struct run_request *request, const struct op *op,
                        cradle_dtype out_dtype, float *const *operands, const float *results,
                        size_t count)
{
    struct contract contract;
    struct verdict verdicts[BFP_GROUP];
    double scalar;
    uint32_t word;
    int inputs = op->info.inputs;
    bool has_reference = json_object_get(op->json, "reference");
    cli_check(op_scalar(op, &request->config, &scalar, &word));
    if (has_reference)
        cli_check(kernel_contract(op, out_dtype, scalar, &contract));

    for (int input = 0; input < inputs; input++)
        printf("%*s", COLUMN, input + 1 < inputs ? "first" : "x");
    printf("%*s%*s%10s\n", COLUMN, "result", COLUMN + 2, "reference", "ulp");
    for (size_t i = 0; i < count; i++) {
        for (int input = 0; input < inputs; input++)
            printf("%*.9g", COLUMN, operands[input][i]);
        printf("%*.9g", COLUMN, results[i]);
        if (has_reference && i % BFP_GROUP == 0)
            judge(&contract, out_dtype == CRADLE_BFP8_B, operands[0] + i, operands[inputs - 1] + i,
                  results + i, verdicts);
        if (has_reference) {
            const struct verdict *verdict = &verdicts[i % BFP_GROUP];
            printf("%*.10g%10.3f", COLUMN + 2, verdict->reference, fabs(verdict->error));
            if (finding_is_wrong(verdict->finding) || verdict->finding == FINDING_EXCUSED)
                printf("  %s", finding_name(verdict->finding));
        }
        putchar('\n');
    }
}

cradle_device *run_values(const struct run_request *request, const struct op *op,
                          cradle_array *result)
{
    cradle_array lists[CRADLE_MAX_INPUTS] = {0};
    cradle_tensor *inputs[CRADLE_MAX_INPUTS], *output;
    float *operands[CRADLE_MAX_INPUTS] = {0};
    for (int i = 0; i < op->info.inputs; i++)
        lists[i] = parse_list(request->values[i]);
    cradle_device *device = cli_open(&request->options);
    for (int i = 0; i < op->info.inputs; i++) {
        cli_check(cradle_upload(device, &lists[i], &request->config, &inputs[i]));
        operands[i] = download(inputs[i]);
    }
    cli_check(cradle_run(device, request->op, (const cradle_tensor *const *)inputs, op->info.inputs,
                         &request->config, &output));
    *result = (cradle_array){download(output), CRADLE_HOST_FLOAT32, lists[0].shape};
    print_table(request, op, cradle_tensor_dtype(output), operands, result->data,
                lists[0].shape.size[0]);
    for (int i = 0; i < op->info.inputs; i++) {
        free(lists[i].data);
        free(operands[i]);
    }
    return device;
}
