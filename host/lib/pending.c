/* Entry points whose implementations are not in the tree yet. */
#include "host/lib/eltwise.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define PENDING __attribute__((weak)) cradle_status
#define MISSING fail(CRADLE_ERROR_UNAVAILABLE, "%s is not implemented", __func__)

PENDING cradle_max_pool2d_shape(const cradle_shape *input, const cradle_pool *pool,
                                cradle_shape *output)
{
    return MISSING;
}

PENDING cradle_max_pool2d(cradle_device *device, const cradle_tensor *input,
                          const cradle_pool *pool, const cradle_config *config,
                          cradle_tensor **output, cradle_tensor **indices)
{
    return MISSING;
}
