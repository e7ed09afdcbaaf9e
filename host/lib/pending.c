/* Entry points whose implementations are not in the tree yet. */
#include "host/lib/eltwise.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define PENDING __attribute__((weak)) cradle_status
#define MISSING fail(CRADLE_ERROR_UNAVAILABLE, "%s is not implemented", __func__)
