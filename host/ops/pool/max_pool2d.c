/* max_pool2d's entry in the table of ops, and its shorter spelling in cradle.h. */
#include <inttypes.h>
#include <stdio.h>

#include "host/ops/pool/problem.h"

enum { KERNEL, STRIDE, PADDING, DILATION, CEIL_MODE, PADDING_END, DATA_FORMAT, PARAMETERS };

static const cradle_parameter parameters[PARAMETERS] = {
    [KERNEL] = POOL_KERNEL_SIZE,
    [STRIDE] = POOL_STRIDE,
    [PADDING] = POOL_PADDING("-inf"),
    [DILATION] = {"dilation", NULL, "from one pixel of a window to the next", CRADLE_PARAMETER_PAIR,
                  .initial = "1"},
    [CEIL_MODE] = POOL_CEIL_MODE,
    [PADDING_END] = POOL_PADDING_END,
    [DATA_FORMAT] = POOL_DATA_FORMAT,
};

/* ---- The entry */

static cradle_status describe(const struct op_call *call, const cradle_shape *inputs,
                              cradle_result_info *results)
{
    struct pool_geometry geometry;
    TRY(pool_call_geometry(call, inputs, &geometry));
    results[VALUES].shape = geometry.output;
    if (call->results > INDICES)
        results[INDICES] = (cradle_result_info){geometry.output, CRADLE_INT32};
    return CRADLE_OK;
}

static cradle_status launch(cradle_device *device, const struct op_call *call,
                            const cradle_tensor *const *inputs, const cradle_result_info *described,
                            cradle_tensor **results)
{
    if (pool_of(call).data_format == CRADLE_NCHW)
        return pool_launch_nchw(device, call, *inputs, described, results);
    return pool_run(call, NULL, *inputs, described, results);
}

/* One slide without and with padding, two slides, and folds. */
static const cradle_sample samples[] = {
    POOL_SAMPLE({"kernel", "2"}),
    POOL_SAMPLE({"kernel", "3"}, {"stride", "2"}, {"padding", "1"}, {"ceil_mode", "true"}),
    POOL_SAMPLE({"kernel", "9"}, {"stride", "1"}, {"padding", "4"}),
    POOL_SAMPLE({"kernel", "3,2"}, {"stride", "1,2"}, {"dilation", "2,3"}),
};

extern const struct op_entry max_pool2d_entry;
const struct op_entry max_pool2d_entry = {
    .info = {.name = "max_pool2d",
             .summary = "the maximum over each window of an image",
             .inputs = 1,
             .input_names = {"x"},
             .results = 2,
             .result_names = {"output", "indices"},
             .parameter_count = PARAMETERS,
             .parameters = parameters,
             .sample_count = sizeof samples / sizeof *samples,
             .samples = samples},
    .describe = describe,
    .launch = launch,
    .arrange = pool_arrange,
    .run_arrays = pool_run_arrays};

/* ---- cradle.h */

cradle_status cradle_max_pool2d_shape(const cradle_shape *input, const cradle_pool *pool,
                                      cradle_shape *output)
{
    struct pool_geometry geometry;
    TRY(pool_find_geometry(input, pool, &geometry));
    *output = geometry.output;
    return CRADLE_OK;
}

/* A cradle_pool as the arguments of a call. */
struct arguments {
    int count;
    cradle_argument list[PARAMETERS];
    char pairs[PARAMETERS][sizeof "2147483647,2147483647"];
};

static void add_argument(struct arguments *arguments, int which, const char *value)
{
    arguments->list[arguments->count++] = (cradle_argument){parameters[which].name, value};
}

/* Zeros ask for the default, unless they are `given`. */
static void add_pair(struct arguments *arguments, int which, const int64_t *pair, bool given)
{
    char *text = arguments->pairs[which];
    snprintf(text, sizeof *arguments->pairs, "%" PRId64 ",%" PRId64, pair[AXIS_Y], pair[AXIS_X]);
    if (given || pair[AXIS_Y] || pair[AXIS_X])
        add_argument(arguments, which, text);
}

cradle_status cradle_max_pool2d(cradle_device *device, const cradle_tensor *input,
                                const cradle_pool *pool, const cradle_config *config,
                                cradle_tensor **output, cradle_tensor **indices)
{
    *output = NULL;
    if (indices)
        *indices = NULL;
    TRY(cradle_max_pool2d_shape(cradle_tensor_shape(input), pool, &(cradle_shape){0}));
    struct arguments arguments = {0};
    add_pair(&arguments, KERNEL, pool->kernel, true);
    add_pair(&arguments, STRIDE, pool->stride, false);
    add_pair(&arguments, PADDING, pool->padding, false);
    add_pair(&arguments, DILATION, pool->dilation, false);
    add_pair(&arguments, PADDING_END, pool->padding_end, pool->padding_end_given);
    add_argument(&arguments, CEIL_MODE, pool->ceil_mode ? "true" : "false");
    add_argument(&arguments, DATA_FORMAT, pool_data_formats[pool->data_format == CRADLE_NCHW]);

    /* The caller's config may have served for the upload too. */
    cradle_call call = {.argument_count = arguments.count,
                        .arguments = arguments.list,
                        .results = indices ? 2 : 1,
                        .config = config ? *config : (cradle_config){0}};
    call.config.dtype = 0;
    call.config.layout = 0;
    call.config.memory = 0;
    cradle_tensor *results[CRADLE_MAX_RESULTS];
    TRY(cradle_op_open("max_pool2d", &call.op));
    TRY(cradle_call_tensors(device, &call, &input, results));
    *output = results[VALUES];
    if (indices)
        *indices = results[INDICES];
    return CRADLE_OK;
}
