/* A call of any op of the table, on tensors or on the host's arrays. */
#include "host/base/config.h"
#include "host/base/format.h"
#include "host/base/host_type.h"
#include "host/ops/entry.h"

static const struct op_entry *entry_of(const struct op_call *call)
{
    return call->op->entry;
}

static cradle_status describe(const struct op_call *call, const cradle_shape *shapes,
                              cradle_dtype dtype, cradle_result_info *results)
{
    for (int i = 0; i < call->results; i++)
        results[i].dtype = call->config.out_dtype ? call->config.out_dtype : dtype;
    return entry_of(call)->describe(call, shapes, results);
}

static void free_all(cradle_tensor **tensors, int count)
{
    for (int i = 0; i < count; i++) {
        cradle_tensor_free(tensors[i]);
        tensors[i] = NULL;
    }
}

static cradle_status launch(cradle_device *device, const struct op_call *call,
                            const cradle_tensor *const *inputs, const cradle_result_info *described,
                            cradle_tensor **results)
{
    cradle_status status = entry_of(call)->launch(device, call, inputs, described, results);
    if (status != CRADLE_OK)
        free_all(results, call->results);
    return status;
}

/* On the device, and exactly. */
static cradle_status widen(cradle_device *device, const cradle_tensor *input, cradle_dtype dtype,
                           cradle_tensor **wide)
{
    struct op_call copy = {.results = 1};
    TRY(cradle_op_open("identity", &copy.op));
    return launch(device, &copy, &input, &(cradle_result_info){*cradle_tensor_shape(input), dtype},
                  wide);
}

cradle_status op_run_tensors(cradle_device *device, const struct op_call *call,
                             const cradle_tensor *const *inputs, cradle_tensor **results)
{
    int count = call->op->inputs;
    cradle_shape shapes[CRADLE_MAX_INPUTS];
    cradle_dtype dtype = cradle_tensor_dtype(inputs[0]);
    for (int i = 0; i < call->results; i++)
        results[i] = NULL;
    for (int i = 0; i < count; i++) {
        if (cradle_tensor_device(inputs[i]) != device)
            return fail(CRADLE_ERROR_ARGUMENT, "an input is on another device");
        if (cradle_tensor_dtype(inputs[i]) == CRADLE_INT32)
            return fail(CRADLE_ERROR_ARGUMENT, "indices are no input for %s", call->op->name);
        shapes[i] = *cradle_tensor_shape(inputs[i]);
        dtype = dtype_widest(dtype, cradle_tensor_dtype(inputs[i]));
    }
    cradle_result_info described[CRADLE_MAX_RESULTS];
    TRY(describe(call, shapes, dtype, described));
    TRY(config_check_cores(&call->config, cradle_device_chip(device)->cores));

    cradle_clear_stats(device);
    const cradle_tensor *operands[CRADLE_MAX_INPUTS];
    cradle_tensor *widened[CRADLE_MAX_INPUTS] = {0};
    cradle_status status = CRADLE_OK;
    for (int i = 0; i < count && status == CRADLE_OK; i++) {
        if (cradle_tensor_dtype(inputs[i]) != dtype)
            status = widen(device, inputs[i], dtype, &widened[i]);
        operands[i] = widened[i] ? widened[i] : inputs[i];
    }
    if (status == CRADLE_OK)
        status = launch(device, call, operands, described, results);
    free_all(widened, count);
    return status;
}

/* The shape with which an array is uploaded, and the rest of how it lies. */
static cradle_status arrange(const struct op_call *call, cradle_dtype dtype, cradle_shape *shape,
                             cradle_config *config)
{
    *config = call->config;
    config->dtype = dtype;
    TRY(cradle_shape_check(shape, NULL, NULL));
    if (entry_of(call)->arrange)
        entry_of(call)->arrange(call, shape, config);
    return cradle_shape_check(shape, config, NULL);
}

static cradle_dtype dtype_for(const struct op_call *call, const cradle_array *inputs)
{
    return call->config.dtype ? call->config.dtype : cradle_default_dtype(inputs, call->op->inputs);
}

static cradle_status check_arrays(const struct op_call *call, const cradle_array *inputs,
                                  cradle_result_info *results)
{
    cradle_shape shapes[CRADLE_MAX_INPUTS];
    for (int i = 0; i < call->op->inputs; i++)
        TRY(cradle_shape_check(&inputs[i].shape, NULL, NULL));
    for (int i = 0; i < call->op->inputs; i++)
        shapes[i] = inputs[i].shape;
    TRY(describe(call, shapes, dtype_for(call, inputs), results));
    for (int i = 0; i < call->op->inputs; i++)
        TRY(arrange(call, dtype_for(call, inputs), &shapes[i], &(cradle_config){0}));
    return CRADLE_OK;
}

static cradle_status upload(cradle_device *device, const struct op_call *call, cradle_array array,
                            cradle_dtype dtype, cradle_tensor **tensor)
{
    cradle_config config;
    if (!call->config.dtype)
        TRY(host_type_check_integers(&array, CRADLE_FP32));
    TRY(arrange(call, dtype, &array.shape, &config));
    return cradle_upload(device, &array, &config, tensor);
}

cradle_status op_run_arrays(cradle_device *device, const struct op_call *call,
                            const cradle_array *inputs, const cradle_array *results)
{
    cradle_tensor *uploaded[CRADLE_MAX_INPUTS] = {0}, *made[CRADLE_MAX_RESULTS] = {0};
    cradle_status status = CRADLE_OK;
    for (int i = 0; i < call->op->inputs && status == CRADLE_OK; i++)
        status = upload(device, call, inputs[i], dtype_for(call, inputs), &uploaded[i]);
    if (status == CRADLE_OK)
        status = op_run_tensors(device, call, (const cradle_tensor *const *)uploaded, made);
    free_all(uploaded, CRADLE_MAX_INPUTS);
    for (int i = 0; i < call->results && status == CRADLE_OK; i++)
        status = cradle_download(made[i], results[i].type, results[i].data);
    free_all(made, CRADLE_MAX_RESULTS);
    return status;
}

cradle_status cradle_call_check(const cradle_call *given, const cradle_array *inputs,
                                cradle_result_info *results)
{
    struct op_call call;
    TRY(op_parse(given, &call));
    return check_arrays(&call, inputs, results);
}

cradle_status cradle_call_arrays(cradle_device *device, const cradle_call *given,
                                 const cradle_array *inputs, const cradle_array *results)
{
    struct op_call call;
    cradle_result_info described[CRADLE_MAX_RESULTS];
    TRY(op_parse(given, &call));
    TRY(check_arrays(&call, inputs, described));
    const struct op_entry *entry = entry_of(&call);
    return (entry->run_arrays ? entry->run_arrays : op_run_arrays)(device, &call, inputs, results);
}

cradle_status cradle_call_tensors(cradle_device *device, const cradle_call *given,
                                  const cradle_tensor *const *inputs, cradle_tensor **results)
{
    struct op_call call;
    const cradle_config *config = &given->config;
    const char *named = config->dtype    ? "dtype"
                        : config->layout ? "layout"
                        : config->memory ? "memory"
                                         : NULL;
    for (int i = 0; i < given->op->results && (!i || i < given->results); i++)
        results[i] = NULL;
    if (named)
        return fail(CRADLE_ERROR_ARGUMENT,
                    "%s cannot apply to a tensor that is on the device already", named);
    TRY(op_parse(given, &call));
    return op_run_tensors(device, &call, inputs, results);
}
