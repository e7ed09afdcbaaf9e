/* The host's half of firmware/launch.h: boots cores, loads a program, starts it and waits. */
#ifndef CRADLE_LIB_LAUNCH_H
#define CRADLE_LIB_LAUNCH_H

#include "firmware/launch.h"
#include "host/lib/session.h"

/*
 * Fills in the buffers and arguments of core `launch->core`, which start zeroed, and returns the
 * number of arguments. Buffers may use L1 from L1_FREE_BASE to tensor_l1_floor().
 */
typedef unsigned launch_filler(const void *plan, struct launch *launch);

/* Runs `program` on `cores` cores from `first` on, to its end, and sets the device's statistics. */
cradle_status launch_run(cradle_device *device, const struct program *program, unsigned first,
                         unsigned cores, launch_filler *fill, const void *plan);

#endif
