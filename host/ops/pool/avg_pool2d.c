/* avg_pool2d's entry in the table of ops. */
#include "host/ops/pool/problem.h"

enum {
    KERNEL,
    STRIDE,
    PADDING,
    CEIL_MODE,
    COUNT_PADDING,
    DIVISOR,
    PADDING_END,
    DATA_FORMAT,
    PARAMETERS
};

static const cradle_parameter parameters[PARAMETERS] = {
    [KERNEL] = POOL_KERNEL_SIZE,
    [STRIDE] = POOL_STRIDE,
    [PADDING] = POOL_PADDING("zeros"),
    [CEIL_MODE] = POOL_CEIL_MODE,
    [COUNT_PADDING] = {"count_include_pad", NULL, "the padding counts towards the divisor",
                       CRADLE_PARAMETER_FLAG, .initial = "true"},
    [DIVISOR] = {"divisor_override", NULL, "divides each sum; default: the window's pixels",
                 .type = CRADLE_PARAMETER_INT},
    [PADDING_END] = POOL_PADDING_END,
    [DATA_FORMAT] = POOL_DATA_FORMAT,
};

static cradle_status describe(const struct op_call *call, const cradle_shape *inputs,
                              cradle_result_info *results)
{
    struct pool_geometry geometry;
    TRY(pool_call_geometry(call, inputs, &geometry));
    if (call->values[DIVISOR].given && !call->values[DIVISOR].integer[0])
        return fail(CRADLE_ERROR_ARGUMENT, "divisor_override must not be 0");
    results->shape = geometry.output;
    return CRADLE_OK;
}

static cradle_status launch(cradle_device *device, const struct op_call *call,
                            const cradle_tensor *const *inputs, const cradle_result_info *described,
                            cradle_tensor **results)
{
    if (pool_of(call).data_format == CRADLE_NCHW)
        return pool_launch_nchw(device, call, *inputs, described, results);

    const struct op_value *values = call->values;
    struct pool_mean mean = {.divisor = values[DIVISOR].integer[0]};
    const struct op_value *end = &values[values[PADDING_END].given ? PADDING_END : PADDING];
    for (int i = 0; i < AXES && values[COUNT_PADDING].integer[0]; i++)
        mean.counted[i] =
            (struct pool_margins){(int32_t)values[PADDING].integer[i], (int32_t)end->integer[i]};
    return pool_run(call, &mean, *inputs, described, results);
}

/* One divisor, several, and sums that carry their errors. */
static const cradle_sample samples[] = {
    POOL_SAMPLE({"kernel", "2"}),
    POOL_SAMPLE({"kernel", "3"}, {"stride", "2"}, {"padding", "1"}, {"count_include_pad", "false"}),
    POOL_SAMPLE({"kernel", "17,21"}),
};

extern const struct op_entry avg_pool2d_entry;
const struct op_entry avg_pool2d_entry = {
    .info = {.name = "avg_pool2d",
             .summary = "the mean over each window of an image",
             .inputs = 1,
             .input_names = {"x"},
             .results = 1,
             .result_names = {"output"},
             .parameter_count = PARAMETERS,
             .parameters = parameters,
             .sample_count = sizeof samples / sizeof *samples,
             .samples = samples},
    .describe = describe,
    .launch = launch,
    .arrange = pool_arrange,
    .run_arrays = pool_run_arrays};
