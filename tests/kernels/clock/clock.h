/* The reader raises flags after a delay, and the writer times how soon it sees them. */
#ifndef CRADLE_TESTS_CLOCK_H
#define CRADLE_TESTS_CLOCK_H

#include "firmware/dataflow.h"

#define REGISTER_FLAG STREAM_REGISTER(STREAM_COUNT - 1, STREAM_BUFFER_START)
#define L1_FLAG       (cb_config(0)->address)
#define RAISED_AT     (L1_FLAG + 16)
#define ROUND_BEGUN   STREAM_REGISTER(STREAM_COUNT - 2, STREAM_BUFFER_START)

enum round { BY_REGISTER = 1, BY_L1, BY_CALLS, BY_INLINE_WRITE, BY_ATOMIC, ROUND_END };

INLINE uint32_t now(void)
{
    return mmio_read(WALL_CLOCK_LOW);
}

#endif
