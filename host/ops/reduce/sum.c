#include "host/ops/reduce/sum.h"

#include "host/ops/reduce/plan.h"

cradle_status sum_first_axis(const cradle_tensor *input, cradle_dtype dtype, int cores,
                             cradle_tensor **result)
{
    const struct reduce_problem problem = {.layer = LAYER_SUM,
                                           .chip = cradle_device_chip(cradle_tensor_device(input)),
                                           .shape = *cradle_tensor_shape(input),
                                           .input = cradle_tensor_config(input),
                                           .most_cores = cores};
    const cradle_result_info described = {
        .shape = {2, {problem.shape.size[1], problem.shape.size[2]}}, .dtype = dtype};
    return reduce_launch(&problem, "sum", (const cradle_tensor *[OPERANDS]){input}, &described,
                         result);
}
