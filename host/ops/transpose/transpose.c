/* transpose's entry in the table of ops. */
#include "host/ops/relayout.h"

static cradle_status describe(const struct op_call *call, const cradle_shape *inputs,
                              cradle_result_info *results)
{
    (void)call;
    int last = inputs->rank - 1;
    if (last < 1)
        return fail(CRADLE_ERROR_ARGUMENT, "transpose swaps the last two axes, but there are %d",
                    inputs->rank);
    results->shape = *inputs;
    results->shape.size[last] = inputs->size[last - 1];
    results->shape.size[last - 1] = inputs->size[last];
    return CRADLE_OK;
}

static cradle_status launch(cradle_device *device, const struct op_call *call,
                            const cradle_tensor *const *inputs, const cradle_result_info *described,
                            cradle_tensor **results)
{
    (void)device;
    const cradle_shape *shape = cradle_tensor_shape(*inputs);
    int64_t rows = shape->size[shape->rank - 2], columns = shape->size[shape->rank - 1];
    struct relayout how = {1, rows, columns, true, {rows, 0}, {columns, 0}, call->config.cores};
    for (int axis = 0; axis < shape->rank - 2; axis++)
        how.count *= shape->size[axis];
    cradle_config place = place_of_result(call, *inputs, described);
    return relayout(*inputs, &how, &described->shape, &place, results);
}

static const cradle_argument no_arguments[] = {{0}};
static const cradle_sample samples[] = {{{{2, {64, 96}}}, no_arguments},
                                        {{{3, {3, 21, 50}}}, no_arguments}};

extern const struct op_entry transpose_entry;
const struct op_entry transpose_entry = {.info = {.name = "transpose",
                                                  .summary = "swaps the last two axes",
                                                  .inputs = 1,
                                                  .input_names = {"x"},
                                                  .results = 1,
                                                  .result_names = {"output"},
                                                  .sample_count = sizeof samples / sizeof *samples,
                                                  .samples = samples},
                                         .describe = describe,
                                         .launch = launch,
                                         .arrange = arrange_in_tiles};
