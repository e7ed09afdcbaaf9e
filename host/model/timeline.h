/*
 * A register that several clocks share. Whoever runs ahead leaves changes that lie in the others'
 * future, so the register keeps its latest changes in order of time. All zeros is a register of 0.
 */
#ifndef CRADLE_MODEL_TIMELINE_H
#define CRADLE_MODEL_TIMELINE_H

#include <stdbool.h>

#include "host/model/cycles.h"

enum { TIMELINE_DEPTH = 128 };

struct timeline {
    uint64_t oldest, newest,
        hint; /* positions in the ring; `hint` is where the last search ended */
    struct timeline_change {
        uint64_t time : 63;
        uint64_t relative : 1; /* an addition: moves with any change that is put in before it */
        uint32_t value;
    } changes[TIMELINE_DEPTH];
};

void timeline_set(struct timeline *timeline, uint64_t time, uint32_t value);
void timeline_add(struct timeline *timeline, uint64_t time, uint32_t amount);

/* The value at *time. A time before all that is remembered moves on to the oldest change. */
uint32_t timeline_get(struct timeline *timeline, uint64_t *time);

/* The first change after `time`, or NEVER. */
uint64_t timeline_next(struct timeline *timeline, uint64_t time);

#endif
