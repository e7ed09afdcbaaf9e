/* From a call of a pooling op to the problem that the planner takes. */
#include "host/ops/pool/problem.h"

#include "host/ops/reduce/middle.h"

static struct tensor stored(const cradle_tensor *tensor)
{
    return *(const struct tensor *)cradle_tensor_descriptor(tensor);
}

/* Images one pixel wide lie as those one pixel high do, which can be joined. */
static void lay_columns_down(struct pool_problem *problem, struct pool_mean *mean)
{
    struct pool_axis *axes = problem->axes, across = axes[AXIS_X];
    if (across.size > 1 || across.kernel > 1)
        return;
    axes[AXIS_X] = axes[AXIS_Y];
    axes[AXIS_Y] = across;
    problem->image_height = 1;
    if (mean)
        *mean = (struct pool_mean){mean->divisor, {[AXIS_X] = mean->counted[AXIS_Y]}};
}

/* If the windows run on evenly from one image into the next, a block may have several. */
static void join_images(struct pool_problem *problem)
{
    struct pool_axis *down = &problem->axes[AXIS_Y];
    int32_t stride = down->outputs > 1 ? down->stride : down->size;
    if (problem->images < 2 || pool_overhangs(down) ||
        (int64_t)down->outputs * stride != down->size)
        return;
    down->stride = stride;
    down->size *= (int32_t)problem->images;
    down->outputs *= (int32_t)problem->images;
    problem->images = 1;
}

/*
 * A fold never splits a window over cores, but a reduction does. That pays where each window is a
 * whole image, and a large one, and there are too few to go round.
 */
static bool is_better_reduced(const struct pool_problem *problem, int results)
{
    enum { MOST_FOLDED_TAPS = 256 };
    for (int i = 0; i < AXES; i++) {
        const struct pool_axis *axis = &problem->axes[i];
        if (axis->kernel != axis->size || axis->outputs > 1 || pool_overhangs(axis))
            return false;
    }
    return results == 1 && !(problem->mean && problem->mean->divisor) && problem->images &&
           pool_window_taps(problem) > MOST_FOLDED_TAPS &&
           (uint64_t)problem->images * problem->groups < problem->most_cores;
}

static cradle_status reduce(const struct pool_problem *problem, int64_t channels,
                            const cradle_tensor *input, const cradle_result_info *described,
                            cradle_tensor **result)
{
    const cradle_shape windows = {3, {problem->images, pool_window_taps(problem), channels}};
    return reduce_middle_axis(problem->mean ? "mean" : "amax", input, &windows,
                              (int)problem->most_cores, described, result);
}

cradle_status pool_run(const struct op_call *call, struct pool_mean *mean,
                       const cradle_tensor *input, const cradle_result_info *described,
                       cradle_tensor **results)
{
    struct pool_geometry geometry;
    TRY(pool_call_geometry(call, cradle_tensor_shape(input), &geometry));
    cradle_device *device = cradle_tensor_device(input);
    const cradle_chip *chip = cradle_device_chip(device);
    cradle_config place = cradle_tensor_config(input);
    int cores = call->config.cores ?: chip->cores;
    struct pool_problem problem = {.name = call->op->name,
                                   .mean = mean,
                                   .input = stored(input),
                                   .axes = {geometry.axes[AXIS_Y], geometry.axes[AXIS_X]},
                                   .images = geometry.images,
                                   .image_height = geometry.axes[AXIS_Y].size,
                                   .groups = stored(input).columns / FACE_SIDE,
                                   .most_cores = cores,
                                   .chip = chip,
                                   .costs = pool_costs_on(chip)};
    if (is_better_reduced(&problem, call->results))
        return reduce(&problem, geometry.channels, input, described, results);
    lay_columns_down(&problem, mean);
    join_images(&problem);
    /* The results have at least as many shards as the input, so that they fit where it does. */
    place.cores = (int)pool_max(cores, place.cores);
    for (int i = 0; i < call->results; i++) {
        place.dtype = described[i].dtype;
        TRY(cradle_tensor_create(device, &described[i].shape, &place, &results[i]));
        problem.outputs[i] = stored(results[i]);
    }
    problem.l1 = cradle_l1_room(device);
    return problem.images ? pool_launch(device, &problem) : CRADLE_OK;
}
