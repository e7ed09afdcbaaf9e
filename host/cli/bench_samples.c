/* The table of `cradle bench` for an op that is not elementwise. */
#include <inttypes.h>
#include <stdlib.h>

#include "host/cli/arrays.h"
#include "host/cli/bench.h"

/* As in "19x23x72 kernel_size=2". The caller frees it. */
static char *name_of(const cradle_call *call, const cradle_array *inputs)
{
    char *name;
    size_t length;
    FILE *text = open_memstream(&name, &length);
    if (!text)
        cli_fail(EXIT_USAGE, "the host is out of memory");
    for (int i = 0; i < call->op->inputs; i++)
        for (int axis = 0; axis < inputs[i].shape.rank; axis++)
            fprintf(text, "%s%" PRId64, axis ? "x" : i ? " " : "", inputs[i].shape.size[axis]);
    for (int i = 0; i < call->argument_count; i++)
        fprintf(text, " %s=%s", call->arguments[i].name, call->arguments[i].value);
    fclose(text);
    return name;
}

void bench_sample(const struct bench *bench, const cradle_op_info *op, const cradle_sample *sample,
                  float *(*values)(size_t count))
{
    cradle_array inputs[CRADLE_MAX_INPUTS] = {0}, result;
    cradle_call call = arrays_sample(op, sample, inputs);
    call.config = bench->config;
    call.config.dtype = call.config.dtype ? call.config.dtype : CRADLE_BF16;
    for (int i = 0; i < op->inputs; i++)
        inputs[i].data = values(array_count(&inputs[i]));
    arrays_call(bench->device, &call, inputs, &result);

    const cradle_stats *stats = cradle_last_stats(bench->device);
    const char *dtype = cradle_dtype_name(call.config.dtype);
    char *name = name_of(&call, inputs);
    if (bench->rows) {
        json_t *row = json_pack("{s:s, s:s, s:s}", "op", op->name, "name", name, "dtype", dtype);
        json_object_update_new(row, cli_stats(bench->device));
        json_array_append_new(bench->rows, row);
    } else {
        printf("%-7s %5d %10" PRIu64 "  %-10s %s\n", dtype, stats->cores, stats->cycles,
               stats->bound_by ? stats->bound_by : "-", name);
    }
    free(name);
    free(result.data);
    for (int i = 0; i < op->inputs; i++)
        free(inputs[i].data);
}

void bench_heading(const struct bench *bench, const cradle_op_info *op)
{
    if (!bench->rows)
        printf("\n%-7s %5s %10s  %-10s %s, in modelled cycles\n", "dtype", "cores", "cycles",
               "bound by", op->name);
}

void bench_samples(const struct bench *bench, const cradle_op_info *op)
{
    bench_heading(bench, op);
    for (int i = 0; i < op->sample_count; i++)
        bench_sample(bench, op, &op->samples[i], bench_values);
}
