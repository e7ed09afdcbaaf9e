/* What the pooling ops' entries share: torch's parameters for the windows, and NCHW. */
#ifndef CRADLE_POOL_WINDOWS_H
#define CRADLE_POOL_WINDOWS_H

#include "host/ops/entry.h"
#include "host/ops/pool/geometry.h"

/* In the order of cradle_data_format. */
extern const char *const pool_data_formats[];

/* An op lists these in torch's order, among its own. It may have a "dilation" too. */
#define POOL_KERNEL_SIZE                                                                           \
    {                                                                                              \
        "kernel_size", "kernel", "the window", CRADLE_PARAMETER_PAIR, .required = true             \
    }
#define POOL_STRIDE                                                                                \
    {                                                                                              \
        "stride", NULL, "from one window to the next; default: the window",                        \
            .type = CRADLE_PARAMETER_PAIR                                                          \
    }
#define POOL_PADDING(of)                                                                           \
    {                                                                                              \
        "padding", NULL, "pixels of " of " on each side", CRADLE_PARAMETER_PAIR, .initial = "0"    \
    }
#define POOL_CEIL_MODE                                                                             \
    {                                                                                              \
        "ceil_mode", NULL, "round the result's size up", CRADLE_PARAMETER_FLAG, .initial = "false" \
    }
#define POOL_PADDING_END                                                                           \
    {                                                                                              \
        "padding_end", NULL, "at the bottom and the right; default: the padding",                  \
            .type = CRADLE_PARAMETER_PAIR, .keyword_only = true                                    \
    }
#define POOL_DATA_FORMAT                                                                           \
    {                                                                                              \
        "data_format", NULL, "the order of the axes, in the results too", CRADLE_PARAMETER_CHOICE, \
            pool_data_formats, .keyword_only = true, .initial = "nhwc"                             \
    }

#define POOL_SAMPLE(...)                                                                           \
    {                                                                                              \
        {{4, {1, 19, 23, 72}}}, (const cradle_argument[])                                          \
        {                                                                                          \
            __VA_ARGS__,                                                                           \
            {                                                                                      \
                0                                                                                  \
            }                                                                                      \
        }                                                                                          \
    }

cradle_pool pool_of(const struct op_call *call);
cradle_status pool_call_geometry(const struct op_call *call, const cradle_shape *input,
                                 struct pool_geometry *geometry);

/* An entry's `launch` leaves a call for NCHW to this, which comes back to it with NHWC. */
cradle_status pool_launch_nchw(cradle_device *device, const struct op_call *call,
                               const cradle_tensor *input, const cradle_result_info *described,
                               cradle_tensor **results);

/* An entry's `arrange` and `run_arrays`. */
void pool_arrange(const struct op_call *call, cradle_shape *shape, cradle_config *config);
cradle_status pool_run_arrays(cradle_device *device, const struct op_call *call,
                              const cradle_array *inputs, const cradle_array *results);

#endif
