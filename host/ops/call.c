/* A call of any op of the table, on tensors or on the host's arrays. */
#include "host/base/config.h"
#include "host/base/format.h"
#include "host/base/host_type.h"
#include "host/ops/eltwise/eltwise.h"

static const struct op_entry *entry_of(const struct op_call *call)
{
    return call->op->entry;
}

static bool is_given(const struct op_call *call, int input)
{
    return call->operands[input].kind == CRADLE_GIVEN;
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

cradle_status op_copy(const cradle_tensor *input, const cradle_config *place, cradle_tensor **copy)
{
    TRY(cradle_tensor_create(cradle_tensor_device(input), cradle_tensor_shape(input), place, copy));
    cradle_status status = eltwise_launch(
        &(struct eltwise_job){"identity", .operands = {input, [ELTWISE_OUT] = *copy}});
    if (status != CRADLE_OK)
        free_all(copy, 1);
    return status;
}

cradle_status op_convert(const cradle_tensor *input, cradle_dtype dtype, cradle_tensor **copy)
{
    cradle_config place = cradle_tensor_config(input);
    place.dtype = dtype;
    return op_copy(input, &place, copy);
}

cradle_dtype op_common_dtype(const struct op_call *call, const cradle_tensor *const *inputs)
{
    cradle_dtype dtype = 0;
    for (int i = 0; i < call->op->inputs; i++)
        if (inputs[i])
            dtype = dtype_widest(dtype ? dtype : cradle_tensor_dtype(inputs[i]),
                                 cradle_tensor_dtype(inputs[i]));
    return dtype ? dtype : call->config.dtype ? call->config.dtype : CRADLE_FP32;
}

cradle_status op_run_tensors(cradle_device *device, const struct op_call *call,
                             const cradle_tensor *const *inputs, cradle_tensor **results)
{
    int count = call->op->inputs;
    cradle_shape shapes[CRADLE_MAX_INPUTS] = {0};
    const cradle_tensor *operands[CRADLE_MAX_INPUTS] = {0};
    for (int i = 0; i < call->results; i++)
        results[i] = NULL;
    for (int i = 0; i < count; i++) {
        if (!is_given(call, i))
            continue;
        if (!inputs[i])
            return fail(CRADLE_ERROR_ARGUMENT, "the %s of %s is NULL", call->op->input_names[i],
                        call->op->name);
        if (cradle_tensor_device(inputs[i]) != device)
            return fail(CRADLE_ERROR_ARGUMENT, "an input is on another device");
        if (cradle_tensor_dtype(inputs[i]) == CRADLE_INT32)
            return fail(CRADLE_ERROR_ARGUMENT, "indices are no input for %s", call->op->name);
        shapes[i] = *cradle_tensor_shape(operands[i] = inputs[i]);
    }
    cradle_dtype dtype = op_common_dtype(call, operands);
    cradle_result_info described[CRADLE_MAX_RESULTS];
    TRY(describe(call, shapes, dtype, described));
    TRY(config_check_cores(&call->config, cradle_device_chip(device)->cores));

    cradle_clear_stats(device);
    cradle_tensor *widened[CRADLE_MAX_INPUTS] = {0};
    cradle_status status = CRADLE_OK;
    for (int i = 0; i < count && status == CRADLE_OK; i++) {
        if (operands[i] && cradle_tensor_dtype(operands[i]) != dtype &&
            !entry_of(call)->mixes_formats)
            status = op_convert(operands[i], dtype, &widened[i]);
        operands[i] = widened[i] ? widened[i] : operands[i];
    }
    if (status == CRADLE_OK)
        status = launch(device, call, operands, described, results);
    free_all(widened, count);
    return status;
}

static cradle_dtype dtype_for(const cradle_config *config, const cradle_operand *operands,
                              const cradle_array *inputs, int count)
{
    cradle_array arrays[CRADLE_MAX_INPUTS];
    int given = 0;
    for (int i = 0; i < count; i++)
        if (operands[i].kind == CRADLE_GIVEN)
            arrays[given++].type = inputs[i].type;
    return config->dtype ? config->dtype : cradle_default_dtype(arrays, given);
}

cradle_dtype cradle_call_dtype(const cradle_call *call, const cradle_array *inputs)
{
    return dtype_for(&call->config, call->operands, inputs, call->op->inputs);
}

/* How a call's arrays are uploaded. */
struct uploads {
    cradle_shape shapes[CRADLE_MAX_INPUTS];
    cradle_config config;
};

static cradle_status list_uploads(const struct op_call *call, const cradle_array *inputs,
                                  struct uploads *uploads)
{
    *uploads = (struct uploads){.config = call->config};
    uploads->config.dtype = dtype_for(&call->config, call->operands, inputs, call->op->inputs);
    for (int i = 0; i < call->op->inputs; i++)
        if (is_given(call, i)) {
            TRY(cradle_shape_check(&inputs[i].shape, NULL, NULL));
            uploads->shapes[i] = inputs[i].shape;
        }
    return CRADLE_OK;
}

static cradle_status arrange(const struct op_call *call, struct uploads *uploads)
{
    if (entry_of(call)->arrange)
        entry_of(call)->arrange(call, uploads->shapes, &uploads->config);
    for (int i = 0; i < call->op->inputs; i++)
        TRY(cradle_shape_check(&uploads->shapes[i], &uploads->config, NULL));
    return CRADLE_OK;
}

static cradle_status check_arrays(const struct op_call *call, const cradle_array *inputs,
                                  cradle_result_info *results)
{
    struct uploads uploads;
    TRY(list_uploads(call, inputs, &uploads));
    TRY(describe(call, uploads.shapes, uploads.config.dtype, results));
    return arrange(call, &uploads);
}

static cradle_status upload(cradle_device *device, const struct op_call *call,
                            const cradle_array *inputs, cradle_tensor **tensors)
{
    struct uploads uploads;
    TRY(list_uploads(call, inputs, &uploads));
    TRY(arrange(call, &uploads));
    for (int i = 0; i < call->op->inputs; i++) {
        if (!is_given(call, i))
            continue;
        if (!call->config.dtype)
            TRY(host_type_check_integers(&inputs[i], CRADLE_FP32));
        TRY(cradle_upload(device,
                          &(cradle_array){inputs[i].data, inputs[i].type, uploads.shapes[i]},
                          &uploads.config, &tensors[i]));
    }
    return CRADLE_OK;
}

cradle_status op_run_arrays(cradle_device *device, const struct op_call *call,
                            const cradle_array *inputs, const cradle_array *results)
{
    cradle_tensor *uploaded[CRADLE_MAX_INPUTS] = {0}, *made[CRADLE_MAX_RESULTS] = {0};
    cradle_status status = upload(device, call, inputs, uploaded);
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
