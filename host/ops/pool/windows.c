#include "host/ops/pool/windows.h"

#include <string.h>

#include "host/ops/pool/nchw.h"

const char *const pool_data_formats[] = {"nhwc", "nchw", NULL};

/* The op's number of parameters if it has none of that name. */
static int index_of(const struct op_call *call, const char *name)
{
    int index = 0;
    while (index < call->op->parameter_count && strcmp(call->op->parameters[index].name, name) != 0)
        index++;
    return index;
}

static const struct op_value *value_of(const struct op_call *call, const char *name)
{
    static const struct op_value absent;
    int index = index_of(call, name);
    return index < call->op->parameter_count ? &call->values[index] : &absent;
}

cradle_pool pool_of(const struct op_call *call)
{
    cradle_pool pool = {.ceil_mode = value_of(call, "ceil_mode")->integer[0],
                        .padding_end_given = value_of(call, "padding_end")->given,
                        .data_format = CRADLE_NHWC + value_of(call, "data_format")->integer[0]};
    memcpy(pool.kernel, value_of(call, "kernel_size")->integer, sizeof pool.kernel);
    memcpy(pool.stride, value_of(call, "stride")->integer, sizeof pool.stride);
    memcpy(pool.padding, value_of(call, "padding")->integer, sizeof pool.padding);
    memcpy(pool.dilation, value_of(call, "dilation")->integer, sizeof pool.dilation);
    memcpy(pool.padding_end, value_of(call, "padding_end")->integer, sizeof pool.padding_end);
    return pool;
}

static struct op_call as_nhwc(const struct op_call *call)
{
    struct op_call nhwc = *call;
    nhwc.values[index_of(call, "data_format")].integer[0] = 0;
    return nhwc;
}

/* In a cradle_pool a 0 asks for the default, but a 0 that is given by name is a mistake. */
static cradle_status refuse_zero(const struct op_call *call, const char *name)
{
    const struct op_value *value = value_of(call, name);
    if (value->given && !value->integer[AXIS_Y] && !value->integer[AXIS_X])
        return fail(CRADLE_ERROR_ARGUMENT, "%s must be at least 1, not 0", name);
    return CRADLE_OK;
}

cradle_status pool_call_geometry(const struct op_call *call, const cradle_shape *input,
                                 struct pool_geometry *geometry)
{
    cradle_pool pool = pool_of(call);
    TRY(refuse_zero(call, "stride"));
    TRY(refuse_zero(call, "dilation"));
    return pool_find_geometry(input, &pool, geometry);
}

cradle_status pool_launch_nchw(cradle_device *device, const struct op_call *call,
                               const cradle_tensor *input, const cradle_result_info *described,
                               cradle_tensor **results)
{
    struct op_call nhwc = as_nhwc(call);
    return nchw_launch(device, &nhwc, input, described, results);
}

void pool_arrange(const struct op_call *call, cradle_shape *shape, cradle_config *config)
{
    (void)config;
    if (pool_of(call).data_format == CRADLE_NCHW)
        *shape = nchw_shape_to_nhwc(shape);
}

cradle_status pool_run_arrays(cradle_device *device, const struct op_call *call,
                              const cradle_array *inputs, const cradle_array *results)
{
    if (pool_of(call).data_format != CRADLE_NCHW)
        return op_run_arrays(device, call, inputs, results);
    struct op_call nhwc = as_nhwc(call);
    struct pool_geometry geometry;
    TRY(pool_call_geometry(call, &inputs->shape, &geometry));
    return nchw_run_arrays(device, &nhwc, inputs, &geometry.output, results);
}
