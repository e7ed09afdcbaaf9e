/* The entries of the reductions, softmax and the norms in the table of ops. */
#include <inttypes.h>
#include <string.h>

#include "host/ops/reduce/middle.h"
#include "host/ops/reduce/plan.h"

static enum layer layer_of(const char *name)
{
    static const char *const names[] = {
        [LAYER_SUM] = "sum",          [LAYER_MEAN] = "mean",
        [LAYER_AMAX] = "amax",        [LAYER_ARGMAX] = "argmax",
        [LAYER_SOFTMAX] = "softmax",  [LAYER_LAYER_NORM] = "layer_norm",
        [LAYER_RMS_NORM] = "rms_norm"};
    enum layer layer = LAYER_SUM;
    while (layer < LAYER_RMS_NORM && strcmp(names[layer], name) != 0)
        layer++;
    return layer;
}

/* The first parameter is `dim`, or for a norm `eps`. */
enum { DIM, EPS = DIM, KEEPDIM };

/* As in torch, one value has an axis too. */
static cradle_shape with_an_axis(const cradle_shape *shape)
{
    return shape->rank ? *shape : (cradle_shape){1, {1}};
}

static cradle_status find_axis(const struct op_call *call, const cradle_shape *input, int *axis)
{
    enum layer layer = layer_of(call->op->name);
    int rank = with_an_axis(input).rank;
    bool every = !reduce_keeps_shape(layer) && !call->values[DIM].given;
    int64_t dim = reduce_is_norm(layer) || every ? -1 : call->values[DIM].integer[0];
    if (dim < -rank || dim >= rank)
        return fail(CRADLE_ERROR_ARGUMENT,
                    "dim must be from %d to %d for an input of rank %d, not %" PRId64, -rank,
                    rank - 1, input->rank, dim);
    *axis = every ? EVERY_AXIS : (int)(dim < 0 ? dim + rank : dim);
    return CRADLE_OK;
}

static cradle_status check_norm(const struct op_call *call, const cradle_shape *inputs)
{
    const char *name = call->op->name;
    if (!inputs->rank)
        return fail(CRADLE_ERROR_ARGUMENT, "%s needs an input with an axis, not one value", name);
    int64_t columns = inputs->size[inputs->rank - 1];
    for (int i = WEIGHT; i < call->op->inputs; i++)
        if (call->operands[i].kind != CRADLE_ABSENT &&
            (inputs[i].rank != 1 || inputs[i].size[0] != columns))
            return fail(CRADLE_ERROR_ARGUMENT,
                        "the %s of %s must have the shape [%" PRId64 "], as the input's last axis",
                        call->op->input_names[i], name, columns);
    return CRADLE_OK;
}

static cradle_status describe(const struct op_call *call, const cradle_shape *inputs,
                              cradle_result_info *result)
{
    enum layer layer = layer_of(call->op->name);
    int axis;
    TRY(find_axis(call, inputs, &axis));
    result->shape = *inputs;
    if (reduce_keeps_shape(layer))
        return reduce_is_norm(layer) ? check_norm(call, inputs) : CRADLE_OK;

    if (layer == LAYER_ARGMAX && call->config.out_dtype)
        return fail(CRADLE_ERROR_ARGUMENT, "argmax gives indices, so out_dtype cannot apply");
    result->dtype = layer == LAYER_ARGMAX ? CRADLE_INT32 : result->dtype;
    result->shape.rank = 0;
    for (int i = 0; i < inputs->rank; i++) {
        bool reduced = axis == EVERY_AXIS || i == axis;
        if (reduced && !inputs->size[i] && layer >= LAYER_AMAX)
            return fail(CRADLE_ERROR_ARGUMENT, "%s has no value over axis %d, which is empty",
                        call->op->name, i);
        if (!reduced || call->values[KEEPDIM].integer[0])
            result->shape.size[result->shape.rank++] = reduced ? 1 : inputs->size[i];
    }
    return CRADLE_OK;
}

static cradle_status launch(cradle_device *device, const struct op_call *call,
                            const cradle_tensor *const *inputs, const cradle_result_info *described,
                            cradle_tensor **results)
{
    const cradle_tensor *operands[OPERANDS] = {0};
    memcpy(operands, inputs, call->op->inputs * sizeof(const cradle_tensor *));
    const cradle_chip *chip = cradle_device_chip(device);
    struct reduce_problem problem = {.layer = layer_of(call->op->name),
                                     .chip = chip,
                                     .shape = with_an_axis(cradle_tensor_shape(*inputs)),
                                     .eps = (float)call->values[EPS].real,
                                     .input = cradle_tensor_config(*inputs),
                                     .most_cores = call->config.cores ?: chip->cores};
    TRY(find_axis(call, &problem.shape, &problem.axis));
    return reduce_launch(&problem, call->op->name, operands, described, results);
}

cradle_status reduce_middle_axis(const char *name, const cradle_tensor *input,
                                 const cradle_shape *shape, int cores,
                                 const cradle_result_info *described, cradle_tensor **result)
{
    const struct reduce_problem problem = {.layer = layer_of(name),
                                           .chip = cradle_device_chip(cradle_tensor_device(input)),
                                           .shape = *shape,
                                           .axis = 1,
                                           .input = cradle_tensor_config(input),
                                           .most_cores = cores};
    return reduce_launch(&problem, name, (const cradle_tensor *[OPERANDS]){input}, described,
                         result);
}

/*
 * The axes after the one that is reduced become one, or all do, so that there is less padding. That
 * would regroup bfp8_b. Tiles are the quicker, unless they would be mostly padding.
 */
static void arrange(const struct op_call *call, cradle_shape *shape, cradle_config *config)
{
    int axis, last = shape->rank - 1;
    int64_t values;
    if (config->dtype == CRADLE_BFP8_B || config->out_dtype == CRADLE_BFP8_B || last < 1 ||
        find_axis(call, shape, &axis) != CRADLE_OK ||
        cradle_shape_check(shape, NULL, &values) != CRADLE_OK || !values)
        return;
    if (axis == EVERY_AXIS) {
        *shape = (cradle_shape){1, {values}};
        return;
    }
    for (int i = axis + 1; i < last; i++) {
        shape->size[last] *= shape->size[i];
        shape->size[i] = 1;
    }
    int64_t columns = shape->size[last], rows = axis == last ? values / columns : shape->size[axis];
    if (!config->layout && rows >= FACE_SIDE && (columns > FACE_SIDE || axis != last))
        config->layout = CRADLE_TILED;
}

/* ---- The entries */

static const cradle_parameter of_reductions[] = {
    [DIM] = {"dim", NULL, "the axis to drop; default: every axis", .type = CRADLE_PARAMETER_INT},
    [KEEPDIM] = {"keepdim", NULL, "keep that axis, with a size of 1", CRADLE_PARAMETER_FLAG,
                 .initial = "false"}};
static const cradle_parameter of_softmax[] = {
    {"dim", NULL, "the axis along which results sum to 1", CRADLE_PARAMETER_INT, .initial = "-1"}};
static const cradle_parameter of_layer_norm[] = {
    {"eps", NULL, "is added to the variance", CRADLE_PARAMETER_FLOAT, .initial = "1e-5"}};
static const cradle_parameter of_rms_norm[] = {
    {"eps", NULL, "is added to the mean square", CRADLE_PARAMETER_FLOAT, .initial = "1e-6"}};

static const cradle_argument usual[] = {{0}}, first[] = {{"dim", "0"}, {0}},
                             second[] = {{"dim", "1"}, {0}};

/* Between the layouts they take every walk, and long rows are split over cores. */
static const cradle_sample along_axes[] = {
    {{{2, {37, 300}}}, second}, {{{2, {150, 40}}}, first}, {{{3, {3, 18, 20}}}, first},
    {{{1, {5000}}}, first},     {{{2, {37, 70}}}, usual},
};
static const cradle_sample along_rows[] = {
    {{{2, {37, 70}}, {1, {70}}, {1, {70}}}, usual},
    {{{2, {3, 1100}}, {1, {1100}}, {1, {1100}}}, usual},
};

#define ENTRY(op, list, sample_list, ...)                                                          \
    extern const struct op_entry op##_entry;                                                       \
    const struct op_entry op##_entry = {                                                           \
        .info = {.name = #op,                                                                      \
                 .results = 1,                                                                     \
                 .result_names = {"output"},                                                       \
                 .parameter_count = sizeof(list) / sizeof *(list),                                 \
                 .parameters = (list),                                                             \
                 .sample_count = sizeof(sample_list) / sizeof *(sample_list),                      \
                 .samples = (sample_list),                                                         \
                 __VA_ARGS__},                                                                     \
        .mixes_formats = true,                                                                     \
        .describe = describe,                                                                      \
        .launch = launch,                                                                          \
        .arrange = arrange}

#define ALONG_AN_AXIS(op, list, text)                                                              \
    ENTRY(op, list, along_axes, .summary = (text), .inputs = 1, .input_names = {"x"})

ALONG_AN_AXIS(sum, of_reductions, "the sum along an axis, or of all values");
ALONG_AN_AXIS(mean, of_reductions, "the mean along an axis, or of all values");
ALONG_AN_AXIS(amax, of_reductions, "the maximum along an axis, or of all values");
ALONG_AN_AXIS(argmax, of_reductions, "the index of the first maximum along an axis, or of all");
ALONG_AN_AXIS(softmax, of_softmax, "exp(x) over its sum along an axis");
ENTRY(layer_norm, of_layer_norm, along_rows,
      .summary = "takes the last axis to mean 0 and variance 1, then scales and shifts it",
      .inputs = 3, .optional_inputs = 2, .input_names = {"x", "weight", "bias"});
ENTRY(rms_norm, of_rms_norm, along_rows,
      .summary = "takes the last axis to a mean square of 1, then scales it", .inputs = 2,
      .optional_inputs = 1, .input_names = {"x", "weight"});
