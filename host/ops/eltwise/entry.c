/* What the elementwise ops' entries share, and the short ways to call one. */
#include <math.h>
#include <string.h>

#include "host/base/format.h"
#include "host/base/scalars.h"
#include "host/ops/eltwise/eltwise.h"

static bool same_shape(const cradle_shape *one, const cradle_shape *other)
{
    return one->rank == other->rank &&
           memcmp(one->size, other->size, one->rank * sizeof *one->size) == 0;
}

static cradle_status describe(const struct op_call *call, const cradle_shape *inputs,
                              cradle_result_info *results)
{
    cradle_scalars scalars;
    TRY(eltwise_scalars(call, CRADLE_FP32, &scalars));
    for (int i = 1; i < call->op->inputs && !eltwise_manifest_of(scalars.op)->assembled; i++)
        if (!same_shape(&inputs[0], &inputs[i]))
            return fail(CRADLE_ERROR_ARGUMENT,
                        "the inputs' shapes differ, and %s has a reader of its own, which does not "
                        "broadcast",
                        call->op->name);
    for (int i = 0; i < call->results; i++)
        TRY(broadcast_shape(inputs, call->op->inputs, &results[i].shape));
    return CRADLE_OK;
}

static int64_t value_count(const cradle_shape *shape)
{
    int64_t values = 0;
    cradle_shape_check(shape, NULL, &values);
    return values;
}

/* The results lie as the first of the largest inputs does. */
static cradle_config find_place(const struct op_call *call, const cradle_tensor *const *inputs,
                                const cradle_result_info *result)
{
    cradle_config place = call->config;
    int64_t most = -1;
    for (int i = 0; i < call->op->inputs; i++) {
        int64_t values = inputs[i] ? value_count(cradle_tensor_shape(inputs[i])) : -1;
        if (values > most) {
            place = cradle_tensor_config(inputs[i]);
            most = values;
        }
    }
    place.cores = most == value_count(&result->shape) ? place.cores : call->config.cores;
    place.dtype = result->dtype;
    return place;
}

/*
 * A number takes the other operands' format if that holds it. An exact op, such as a comparison,
 * rounds it to that format as torch does, and any other works in fp32 instead.
 */
static cradle_status upload_number(cradle_device *device, double number, cradle_dtype dtype,
                                   bool exact, cradle_tensor **tensor)
{
    float held = (float)scalar_rounded(number, dtype);
    bool rounds = dtype != CRADLE_BFP8_B && (exact || isnan(number));
    if (dtype == CRADLE_BFP8_B && isfinite(held))
        format_round(dtype, &held, 1);
    bool fits = rounds || (held == number && (dtype != CRADLE_BFP8_B || isfinite(held)));
    return cradle_upload(
        device, &(cradle_array){.data = &number, .type = CRADLE_HOST_FLOAT64},
        &(cradle_config){.dtype = fits ? dtype : CRADLE_FP32, .layout = CRADLE_ROW_MAJOR}, tensor);
}

/* Makes no copy where L1 has little room, since the op's buffers matter more. */
static cradle_status copy_to_l1(const cradle_tensor *input, cradle_tensor **copy)
{
    cradle_device *device = cradle_tensor_device(input);
    cradle_config config = cradle_tensor_config(input);
    uint64_t shard_pages = cradle_tensor_pages(input) / cradle_device_chip(device)->cores + 1;
    if (shard_pages * cradle_page_bytes(config.dtype) > cradle_l1_room(device).size / 4)
        return CRADLE_OK;
    config.memory = CRADLE_L1;
    config.layout = broadcast_is_tiled_row(input) ? CRADLE_ROW_MAJOR : config.layout;
    return op_copy(input, &config, copy);
}

static bool lie_alike(const cradle_tensor *one, const cradle_tensor *other)
{
    cradle_config a = cradle_tensor_config(one), b = cradle_tensor_config(other);
    return a.layout == b.layout && a.memory == b.memory && a.cores == b.cores;
}

/* `made` gets the tensors that serve only this launch, numbered as their buffers. */
static cradle_status run(cradle_device *device, const struct op_call *call,
                         const cradle_tensor *const *inputs, const cradle_result_info *described,
                         cradle_tensor **made)
{
    struct eltwise_job job = {.cores = call->config.cores};
    cradle_config place = find_place(call, inputs, described);
    for (int i = 0; i < call->op->results; i++) {
        TRY(cradle_tensor_create(device, &described->shape, &place, &made[ELTWISE_OUT + i]));
        job.operands[ELTWISE_OUT + i] = made[ELTWISE_OUT + i];
    }

    cradle_scalars scalars;
    cradle_dtype kernel = place.dtype;
    TRY(eltwise_scalars(call, kernel, &scalars));
    const struct eltwise_manifest *manifest = eltwise_manifest_of(scalars.op);
    for (int i = 0; i < call->op->inputs; i++) {
        if (!inputs[i])
            TRY(upload_number(device, call->operands[i].number, op_common_dtype(call, inputs),
                              manifest->exact, &made[i]));
        else if (broadcast_crowds_dram(inputs[i], made[ELTWISE_OUT]))
            TRY(copy_to_l1(inputs[i], &made[i]));
        job.operands[i] = made[i] ? made[i] : inputs[i];
        if (!manifest->assembled && !lie_alike(job.operands[i], made[ELTWISE_OUT]))
            return fail(CRADLE_ERROR_ARGUMENT, "the inputs differ in layout, memory or cores");
        kernel = cradle_tensor_dtype(job.operands[i]) == kernel ? kernel : CRADLE_FP32;
    }
    TRY(eltwise_scalars(call, kernel, &scalars));
    memcpy(job.words, scalars.words, sizeof job.words);
    job.program = manifest->program;
    job.schedule = call->config.schedule;
    return eltwise_launch(&job);
}

static cradle_status launch(cradle_device *device, const struct op_call *call,
                            const cradle_tensor *const *inputs, const cradle_result_info *described,
                            cradle_tensor **results)
{
    cradle_tensor *made[ELTWISE_OPERANDS] = {0};
    cradle_status status = run(device, call, inputs, described, made);
    for (int i = 0; i < ELTWISE_OPERANDS; i++)
        if (i >= ELTWISE_OUT && i < ELTWISE_OUT + call->results)
            results[i - ELTWISE_OUT] = made[i];
        else
            cradle_tensor_free(made[i]);
    return status;
}

/*
 * Tensor rows matter only to broadcasting and to bfp8_b's groups. An upload to bfp8_b keeps the
 * caller's shape, by which it names a value that it refuses.
 */
static void arrange(const struct op_call *call, cradle_shape *shapes, cradle_config *config)
{
    config->layout = config->layout ? config->layout : CRADLE_ROW_MAJOR;
    if (config->dtype != CRADLE_BFP8_B)
        broadcast_join_axes(shapes, call->op->inputs, config->out_dtype == CRADLE_BFP8_B);
}

const struct op_entry eltwise_entry = {
    .info = {.summary = "", .elementwise = true, .results = 1, .result_names = {"result"}},
    .describe = describe,
    .launch = launch,
    .arrange = arrange,
};

/* Whether it fails or not, call->op must be closed. */
static cradle_status open_call(const char *name, int count, const cradle_config *config,
                               cradle_call *call)
{
    *call = (cradle_call){.config = config ? *config : (cradle_config){0}};
    TRY(cradle_op_open(name, &call->op));
    const cradle_op_info *op = call->op;
    if (!op->elementwise)
        return fail(CRADLE_ERROR_ARGUMENT, "%s is not an elementwise op", op->name);
    if (op->results > 1)
        return fail(CRADLE_ERROR_ARGUMENT, "%s has two results, so it needs a cradle_call",
                    op->name);
    if (count != op->inputs)
        return fail(CRADLE_ERROR_ARGUMENT, "%s takes %d input%s, not %d", op->name, op->inputs,
                    op->inputs == 1 ? "" : "s", count);
    return CRADLE_OK;
}

cradle_status cradle_run(cradle_device *device, const char *name,
                         const cradle_tensor *const *inputs, int count, const cradle_config *config,
                         cradle_tensor **output)
{
    cradle_call given;
    struct op_call call;
    *output = NULL;
    cradle_status status = open_call(name, count, config, &given);
    if (status == CRADLE_OK)
        status = op_parse(&given, &call);
    if (status == CRADLE_OK)
        status = op_run_tensors(device, &call, inputs, output);
    cradle_op_close(given.op);
    return status;
}

cradle_status cradle_apply(cradle_device *device, const char *name, const cradle_array *inputs,
                           int count, const cradle_config *config, cradle_host_type type,
                           void *output)
{
    cradle_call call;
    cradle_status status = open_call(name, count, config, &call);
    if (status == CRADLE_OK)
        status = cradle_call_arrays(device, &call, inputs,
                                    &(cradle_array){.data = output, .type = type});
    cradle_op_close(call.op);
    return status;
}
