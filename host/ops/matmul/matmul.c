/* matmul's entry in the table of ops: torch's shapes, brought to batches of tiled matrices. */
#include <inttypes.h>

#include "host/ops/matmul/plan.h"
#include "host/ops/reduce/middle.h"
#include "host/ops/relayout.h"

enum { UNCHECKED, PARAMETERS };

static const cradle_parameter parameters[PARAMETERS] = {
    [UNCHECKED] = {"unchecked", NULL,
                   "faster, but knows no NaN or infinity, cuts fp32 to TF32, and on Wormhole can "
                   "meet an erratum",
                   CRADLE_PARAMETER_FLAG, .keyword_only = true, .initial = "false"},
};

/* Past this many values, adding chunks up in plain fp32 could lose more than is allowed. */
enum { DEEPEST_ON_MATRIX_UNIT = 1 << 19 };

/* A vector is one row on the left, and one column on the right. */
struct side {
    int64_t count, rows, columns;
    int batch_axes;
    bool is_vector;
};

static struct side side_of(const cradle_shape *shape, int which)
{
    int last = shape->rank - 1;
    if (!last)
        return which == LEFT ? (struct side){1, 1, shape->size[0], 0, true}
                             : (struct side){1, shape->size[0], 1, 0, true};
    struct side side = {1, shape->size[last - 1], shape->size[last], last - 1, false};
    for (int axis = 0; axis < side.batch_axes; axis++)
        side.count *= shape->size[axis];
    return side;
}

/* The size of a batch's axis, counted from the last. */
static int64_t batch_size(const cradle_shape *shape, int axis)
{
    return axis < shape->rank - 2 ? shape->size[shape->rank - 3 - axis] : 1;
}

static cradle_status describe(const struct op_call *call, const cradle_shape *inputs,
                              cradle_result_info *results)
{
    (void)call;
    if (!inputs[LEFT].rank || !inputs[RIGHT].rank)
        return fail(CRADLE_ERROR_ARGUMENT, "both operands of matmul need at least one axis");
    struct side left = side_of(&inputs[LEFT], LEFT);
    struct side right = side_of(&inputs[RIGHT], RIGHT);
    if (left.columns != right.rows)
        return fail(CRADLE_ERROR_ARGUMENT,
                    "matrices of %" PRId64 "x%" PRId64 " and %" PRId64 "x%" PRId64
                    " cannot be multiplied",
                    left.rows, left.columns, right.rows, right.columns);
    cradle_shape *shape = &results->shape;
    *shape = (cradle_shape){0};
    shape->rank = left.batch_axes > right.batch_axes ? left.batch_axes : right.batch_axes;
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t a = batch_size(&inputs[LEFT], axis), b = batch_size(&inputs[RIGHT], axis);
        if (a != b && a != 1 && b != 1)
            return fail(CRADLE_ERROR_ARGUMENT,
                        "batches of %" PRId64 " and %" PRId64 " do not broadcast, at axis %d", a, b,
                        -3 - axis);
        shape->size[shape->rank - 1 - axis] = a == 1 ? b : a;
    }
    if (!left.is_vector)
        shape->size[shape->rank++] = left.rows;
    if (!right.is_vector)
        shape->size[shape->rank++] = right.columns;
    return cradle_shape_check(shape, NULL, NULL);
}

/* Lists the axes that are longer than 1, with each operand's step from matrix to matrix. */
static void broadcast_batches(struct product *product, const cradle_tensor *const *inputs)
{
    uint32_t steps[OPERANDS] = {1, 1};
    for (int axis = 0; axis < CRADLE_MAX_RANK; axis++) {
        uint32_t *words = product->batch[product->batch_axes];
        words[BATCH_SIZE] = 1;
        for (int i = 0; i < OPERANDS; i++) {
            uint32_t size = batch_size(cradle_tensor_shape(inputs[i]), axis);
            words[BATCH_LEFT_STEP + i] = size == 1 ? 0 : steps[i];
            words[BATCH_SIZE] = size == 1 ? words[BATCH_SIZE] : size;
            steps[i] *= size;
        }
        product->matrices *= words[BATCH_SIZE];
        product->batch_axes += words[BATCH_SIZE] != 1;
    }
}

static int64_t whole_tiles(int64_t values)
{
    return (int64_t)divide_up(values, TILE_SIDE) * TILE_SIDE;
}

static cradle_shape tiled_shape(struct side side)
{
    return (cradle_shape){3, {side.count, whole_tiles(side.rows), side.columns}};
}

/* A copy lies in L1 if it leaves nearly all of that to the product's buffers. */
static cradle_config place_of_copy(const struct product *product, const cradle_shape *shape,
                                   cradle_dtype dtype)
{
    enum { SHARE = 16 };
    uint64_t pages =
        shape->size[0] * shape->size[1] / TILE_SIDE * divide_up(shape->size[2], TILE_SIDE);
    uint64_t bytes = divide_up(pages, product->most_cores) * cradle_page_bytes(dtype);
    cradle_device *device = cradle_tensor_device(product->operands[LEFT]);
    if (bytes > cradle_l1_room(device).size / SHARE)
        return (cradle_config){dtype, .layout = CRADLE_TILED};
    return (cradle_config){dtype, CRADLE_TILED, CRADLE_L1, .cores = product->most_cores};
}

/* Tensors that last for one call. */
struct copies {
    cradle_tensor *operands[OPERANDS], *slices, *out;
};

/* The kernels cannot pad bfp8_b, so a ragged operand is widened. */
static cradle_status bring_to_tiles(struct product *product, int which, struct side side,
                                    const cradle_tensor *input, struct copies *copies)
{
    cradle_config config = cradle_tensor_config(input);
    bool is_ragged = side.rows % TILE_SIDE || side.columns % TILE_SIDE;
    struct relayout how = {side.count,         side.rows,
                           side.columns,       false,
                           {side.rows, 0},     {whole_tiles(side.rows), 0},
                           product->most_cores};
    product->operands[which] = input;
    if (lies_in_tiles(cradle_tensor_shape(input)->rank, config.layout, side.count, how.from) &&
        (config.dtype != CRADLE_BFP8_B || !is_ragged))
        return CRADLE_OK;
    if (side.is_vector && which == RIGHT) {
        how.rows = how.from.pitch = 1;
        how.columns = side.rows;
        how.transposes = product->is_padded[which] = true;
    }
    cradle_shape shape = tiled_shape(side);
    config =
        place_of_copy(product, &shape, config.dtype == CRADLE_BFP8_B ? CRADLE_BF16 : config.dtype);
    TRY(relayout(input, &how, &shape, &config, &copies->operands[which]));
    product->operands[which] = copies->operands[which];
    return CRADLE_OK;
}

static enum matmul_math math_for(const struct op_call *call, cradle_dtype dtype, int64_t depth)
{
    if (depth && call->values[UNCHECKED].integer[0])
        return MATMUL_UNCHECKED;
    bool is_fp32 = dtype == CRADLE_FP32;
    return is_fp32 || !depth || depth > DEEPEST_ON_MATRIX_UNIT ? MATMUL_ON_SFPU : MATMUL_CHECKED;
}

/* Makes copies->out. Slices are kept in fp32 until they have been added up. */
static cradle_status multiply_to_copy(cradle_device *device, struct product *product,
                                      struct side out, cradle_dtype dtype, struct copies *copies)
{
    cradle_shape shape = tiled_shape(out);
    bool is_sliced = product->slices > 1;
    cradle_tensor **made = is_sliced ? &copies->slices : &copies->out;
    if (is_sliced)
        shape =
            (cradle_shape){3, {product->slices, out.count * whole_tiles(out.rows), out.columns}};
    const cradle_config config = is_sliced ? (cradle_config){CRADLE_FP32, .layout = CRADLE_TILED}
                                           : place_of_copy(product, &shape, dtype);
    TRY(cradle_tensor_create(device, &shape, &config, made));
    product->out = *made;
    TRY(launch_product(product));
    if (!is_sliced)
        return CRADLE_OK;
    const cradle_shape terms = {4, {1, shape.size[0], shape.size[1], shape.size[2]}};
    const cradle_result_info sum = {.shape = {2, {shape.size[1], shape.size[2]}}, .dtype = dtype};
    return reduce_middle_axis("sum", *made, &terms, product->most_cores, &sum, &copies->out);
}

static cradle_status multiply(cradle_device *device, const struct op_call *call,
                              const cradle_tensor *const *inputs,
                              const cradle_result_info *described, cradle_tensor **result,
                              struct copies *copies)
{
    cradle_config place = place_of_result(call, inputs[LEFT], described);
    struct side left = side_of(cradle_tensor_shape(inputs[LEFT]), LEFT);
    struct side right = side_of(cradle_tensor_shape(inputs[RIGHT]), RIGHT);
    struct product product = {.matrices = 1,
                              .math = math_for(call, cradle_tensor_dtype(*inputs), left.columns),
                              .most_cores = call->config.cores ? call->config.cores
                                                               : cradle_device_chip(device)->cores};
    /* A batch that shares its right operand is one tall matrix. */
    if (right.count == 1 && !right.is_vector) {
        left.rows *= left.count;
        left.count = 1;
    } else {
        broadcast_batches(&product, inputs);
    }
    struct side out = {product.matrices, left.rows, right.columns, 0, false};
    if (!out.count || !out.rows || !out.columns)
        return cradle_tensor_create(device, &described->shape, &place, result);
    product.rows = left.rows;
    product.columns = right.columns;
    product.depth = left.columns;
    TRY(bring_to_tiles(&product, LEFT, left, inputs[LEFT], copies));
    TRY(bring_to_tiles(&product, RIGHT, right, inputs[RIGHT], copies));

    /* With a vector on the right, each column of the product is a row of the result. */
    struct relayout back = {out.count,
                            out.rows,
                            out.columns,
                            right.is_vector,
                            {whole_tiles(out.rows), 0},
                            {right.is_vector ? 1 : out.rows, 0},
                            product.most_cores};
    product.slices = plan_slices(&product);
    if (!back.transposes && product.slices == 1 &&
        lies_in_tiles(described->shape.rank, place.layout, out.count, back.to)) {
        TRY(cradle_tensor_create(device, &described->shape, &place, result));
        product.out = *result;
        return launch_product(&product);
    }
    TRY(multiply_to_copy(device, &product, out,
                         place.dtype == CRADLE_BFP8_B ? CRADLE_FP32 : place.dtype, copies));
    return relayout(copies->out, &back, &described->shape, &place, result);
}

static cradle_status launch(cradle_device *device, const struct op_call *call,
                            const cradle_tensor *const *inputs, const cradle_result_info *described,
                            cradle_tensor **results)
{
    struct copies copies = {0};
    cradle_status status = multiply(device, call, inputs, described, results, &copies);
    cradle_tensor_free(copies.operands[LEFT]);
    cradle_tensor_free(copies.operands[RIGHT]);
    cradle_tensor_free(copies.slices);
    cradle_tensor_free(copies.out);
    return status;
}

static const cradle_argument no_arguments[] = {{0}};
static const cradle_sample samples[] = {{{{2, {96, 320}}, {2, {320, 64}}}, no_arguments},
                                        {{{3, {2, 21, 50}}, {3, {2, 50, 35}}}, no_arguments}};

extern const struct op_entry matmul_entry;
const struct op_entry matmul_entry = {
    .info = {.name = "matmul",
             .summary = "the product of matrices, vectors or batches of them",
             .inputs = OPERANDS,
             .input_names = {"a", "b"},
             .results = 1,
             .result_names = {"output"},
             .parameter_count = PARAMETERS,
             .parameters = parameters,
             .sample_count = sizeof samples / sizeof *samples,
             .samples = samples},
    .describe = describe,
    .launch = launch,
    .arrange = arrange_in_tiles};
