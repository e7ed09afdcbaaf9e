/* avg_pool2d: its entry in the table of ops, and the launches that it takes. */
#include <math.h>

#include "ckernels/average/args.h"
#include "host/ops/pool/windows.h"
#include "host/ops/reduce/plan.h"
#include "host/ops/relayout.h"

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

/* In pages. One block of taps is gathered while another is added up. */
enum { GREATEST_BLOCK = 8, BUFFER_BLOCKS = 2, OUT_PAGES = 2, SCRATCH_SHARES = 3 };

/* In bytes: DRAM is slow at shorter reads. */
enum { LEAST_DRAM_RUN = 256 };

/*
 * A sum of n taps and its product with a factor round n + 1 times, each by up to 2^-24 of the sum
 * of magnitudes, and the bound allows 16 such errors. Longer sums carry their errors along.
 */
enum { PLAIN_TAPS = 15, PLAIN_TAPS_OF_TWO_PASSES = 7 };

/* In the time of one plain tap: a carried one, what a page of the result takes besides, a launch.
 */
enum { CARRY_COST = 2, PAGE_COST = 3, LAUNCH_COST = 16 };

/* The windows of one launch. */
struct pass {
    struct average_axis axes[AXES];
    int64_t images, divisor; /* that of every window, or 0 to count its pixels */
    int cores, plain_taps;
};

static struct tensor stored(const cradle_tensor *tensor)
{
    return *(const struct tensor *)cradle_tensor_descriptor(tensor);
}

static bool reaches_past(const struct average_axis *axis, int64_t from, int64_t to)
{
    return -axis->padding < from ||
           (axis->outputs - 1) * (int64_t)axis->stride - axis->padding + axis->kernel > to;
}

static cradle_status run_pass(const struct pass *pass, const cradle_tensor *input,
                              const cradle_tensor *output)
{
    const struct average_axis *y = &pass->axes[AXIS_Y], *x = &pass->axes[AXIS_X];
    const uint32_t pages = cradle_tensor_pages(output);
    const bool counts_vary = reaches_past(y, y->counted_from, y->counted_to) ||
                             reaches_past(x, x->counted_from, x->counted_to);
    const double divisor = pass->divisor ? (double)pass->divisor : (double)y->kernel * x->kernel;
    struct average_args common = {stored(input),
                                  stored(output),
                                  *y,
                                  *x,
                                  .pixels = pass->images * y->outputs * x->outputs,
                                  .carries = y->kernel * x->kernel > pass->plain_taps,
                                  .factor =
                                      counts_vary && !pass->divisor ? 0 : (float)(1 / divisor)};
    struct average_args args[CRADLE_MAX_CORES];
    cradle_launch launch = {
        .core_count = pages < (uint32_t)pass->cores ? (int)pages : pass->cores,
        .buffers = {[AVERAGE_TAPS] = {.dtype = cradle_tensor_dtype(input)},
                    [AVERAGE_FACTORS] = {.dtype = CRADLE_FP32, .pages = 1},
                    [AVERAGE_OUT] = {.dtype = cradle_tensor_dtype(output), .pages = OUT_PAGES},
                    [AVERAGE_ZEROS] = {.dtype = cradle_tensor_dtype(input), .pages = 1}},
        .arg_count = sizeof *args / sizeof(uint32_t),
        .args = (const uint32_t *)args,
        .add_stats = true};
    cradle_program *program;

    TRY(cradle_program_load(cradle_tensor_device(input), "avg_pool2d", &program));
    /* A launch that does not fit has done nothing. */
    cradle_status status = CRADLE_ERROR_MEMORY;
    for (common.block = GREATEST_BLOCK; common.block && status == CRADLE_ERROR_MEMORY;
         common.block /= 2) {
        for (int core = 0; core < launch.core_count; core++) {
            args[core] = common;
            args[core].first_page = (uint64_t)pages * core / launch.core_count;
            args[core].pages =
                (uint64_t)pages * (core + 1) / launch.core_count - args[core].first_page;
        }
        launch.buffers[AVERAGE_TAPS].pages = BUFFER_BLOCKS * common.block;
        status = cradle_program_launch(program, &launch);
    }
    return status;
}

static double cost(const struct pass *pass, double pages)
{
    const double taps = (double)pass->axes[AXIS_Y].kernel * pass->axes[AXIS_X].kernel;
    return LAUNCH_COST + ceil(pages / pass->cores) *
                             (taps * (taps > pass->plain_taps ? CARRY_COST : 1) + PAGE_COST);
}

/* A row-major tensor that lasts for the call: in L1, unless it would take too much of that. */
static cradle_config scratch_place(cradle_device *device, double pages, cradle_dtype dtype)
{
    const double shard = (pages / cradle_device_chip(device)->cores + 1) * cradle_page_bytes(dtype);
    return (cradle_config){
        dtype, CRADLE_ROW_MAJOR,
        .memory = shard * SCRATCH_SHARES < cradle_l1_room(device).size ? CRADLE_L1 : CRADLE_DRAM};
}

/* Down the columns and then along the lines, if that takes fewer taps. The sums between are fp32.
 */
static cradle_status run_passes(const struct pass *whole, const cradle_tensor *input,
                                const cradle_tensor *output)
{
    const struct average_axis *y = &whole->axes[AXIS_Y], *x = &whole->axes[AXIS_X];
    struct pass down = *whole, along = *whole;
    down.axes[AXIS_X] = (struct average_axis){x->size, x->size, 1, 1, .counted_to = x->size};
    along.axes[AXIS_Y] =
        (struct average_axis){y->outputs, y->outputs, 1, 1, .counted_to = y->outputs};
    down.plain_taps = along.plain_taps = PLAIN_TAPS_OF_TWO_PASSES;
    down.divisor = whole->divisor != 0;

    /* The pages between are twice as long as most. */
    const double pages = cradle_tensor_pages(output);
    const double between = (double)cradle_tensor_pages(input) * y->outputs / y->size;
    if (cost(whole, pages) <= cost(&down, between) + 2 * cost(&along, pages))
        return run_pass(whole, input, output);

    cradle_shape shape = *cradle_tensor_shape(input);
    shape.size[shape.rank - 3] = y->outputs;
    cradle_tensor *middle;
    const cradle_config place = scratch_place(cradle_tensor_device(input), between, CRADLE_FP32);
    TRY(cradle_tensor_create(cradle_tensor_device(input), &shape, &place, &middle));
    cradle_status status = run_pass(&down, input, middle);
    if (status == CRADLE_OK)
        status = run_pass(&along, middle, output);
    cradle_tensor_free(middle);
    return status;
}

/*
 * The reader moves runs of face rows, so it needs them row-major and with no exponents apart. DRAM
 * serves only where each is read once, and as far as the chip aligns such reads.
 */
static cradle_status copy_for_gathering(const struct pass *pass, const cradle_tensor *input,
                                        cradle_tensor **copy)
{
    cradle_device *device = cradle_tensor_device(input);
    const struct tensor tensor = stored(input);
    const struct average_axis *y = &pass->axes[AXIS_Y], *x = &pass->axes[AXIS_X];
    cradle_config place = scratch_place(
        device, tensor.pages, tensor.format == CRADLE_BFP8_B ? CRADLE_BF16 : tensor.format);
    const uint32_t pixel_bytes = tensor.columns * sizeof(uint16_t);
    const bool read_once =
        y->kernel <= y->stride && x->kernel <= x->stride && pixel_bytes >= LEAST_DRAM_RUN;

    if (tensor.layout == LAYOUT_ROW_MAJOR && tensor.format == place.dtype &&
        (tensor.memory == MEMORY_L1 || read_once))
        place.memory = cradle_tensor_config(input).memory;
    if (place.memory == CRADLE_DRAM &&
        pixel_bytes % cradle_device_chip(device)->dram_read_alignment)
        place.dtype = CRADLE_FP32;
    return copy_if_misplaced(input, &place, pass->cores, copy);
}

/* `scratch` receives the input as it is gathered, and the result before it is tiled. */
static cradle_status pool_row_major(const struct pass *pass, const cradle_tensor *input,
                                    const cradle_shape *shape, const cradle_config *place,
                                    cradle_tensor **scratch, cradle_tensor **result)
{
    cradle_device *device = cradle_tensor_device(input);
    const struct average_axis *y = &pass->axes[AXIS_Y], *x = &pass->axes[AXIS_X];
    const double share = (double)y->outputs * x->outputs / y->size / x->size;
    const bool tiled = place->layout == CRADLE_TILED;

    TRY(copy_for_gathering(pass, input, &scratch[0]));
    const cradle_config between =
        scratch_place(device, share * cradle_tensor_pages(input),
                      place->dtype == CRADLE_BFP8_B ? CRADLE_FP32 : place->dtype);
    cradle_tensor **means = tiled ? &scratch[1] : result;
    TRY(cradle_tensor_create(device, shape, tiled ? &between : place, means));
    TRY(run_passes(pass, scratch[0] ? scratch[0] : input, *means));
    return tiled ? copy_if_misplaced(*means, place, pass->cores, result) : CRADLE_OK;
}

/* A window that is the whole image is a mean, whose kernels can split it over the cores. */
static cradle_status pool_globally(const struct pool_geometry *geometry, int cores,
                                   const cradle_tensor *input, const cradle_result_info *described,
                                   cradle_tensor **result)
{
    const int64_t pixels = (int64_t)geometry->axes[AXIS_Y].size * geometry->axes[AXIS_X].size;
    const struct reduce_problem problem = {
        .layer = LAYER_MEAN,
        .chip = cradle_device_chip(cradle_tensor_device(input)),
        .shape = {3, {geometry->images, pixels, geometry->channels}},
        .axis = 1,
        .input = cradle_tensor_config(input),
        .most_cores = cores};
    return reduce_launch(&problem, "mean", (const cradle_tensor *[OPERANDS]){input}, described,
                         result);
}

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

    const cradle_chip *chip = cradle_device_chip(device);
    const struct op_value *values = call->values;
    struct pool_geometry geometry;
    TRY(pool_call_geometry(call, cradle_tensor_shape(*inputs), &geometry));
    struct pass whole = {.images = geometry.images,
                         .divisor = values[DIVISOR].integer[0],
                         .cores = call->config.cores ?: chip->cores,
                         .plain_taps = PLAIN_TAPS};
    bool global = !whole.divisor;
    for (int i = 0; i < AXES; i++) {
        const struct pool_axis *axis = &geometry.axes[i];
        const bool padded = values[COUNT_PADDING].integer[0];
        const int32_t end =
            (int32_t)values[values[PADDING_END].given ? PADDING_END : PADDING].integer[i];
        whole.axes[i] = (struct average_axis){axis->size,
                                              axis->outputs,
                                              axis->kernel,
                                              axis->stride,
                                              axis->padding,
                                              padded ? -axis->padding : 0,
                                              axis->size + (padded ? end : 0)};
        global &= axis->kernel == axis->size && !axis->padding && !end;
    }

    const cradle_config place = place_of_result(call, *inputs, described);
    if (!geometry.images)
        return cradle_tensor_create(device, &described->shape, &place, results);
    if (global)
        return pool_globally(&geometry, whole.cores, *inputs, described, results);
    cradle_tensor *scratch[2] = {0};
    cradle_status status =
        pool_row_major(&whole, *inputs, &described->shape, &place, scratch, results);
    cradle_tensor_free(scratch[0]);
    cradle_tensor_free(scratch[1]);
    return status;
}

/* One pass with one divisor and with several, and two passes. */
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
