#include "host/model/timeline.h"

static struct timeline_change *at(struct timeline *timeline, uint64_t position)
{
    return &timeline->changes[position % TIMELINE_DEPTH];
}

/* The last change not after `time`, or else the oldest. */
static uint64_t find(struct timeline *timeline, uint64_t from, uint64_t time)
{
    uint64_t position = later(from, timeline->oldest);
    while (position > timeline->oldest && at(timeline, position)->time > time)
        position--;
    while (position < timeline->newest && at(timeline, position + 1)->time <= time)
        position++;
    return position;
}

static void insert(struct timeline *timeline, uint64_t time, uint32_t operand, bool relative)
{
    if (timeline->newest - timeline->oldest == TIMELINE_DEPTH - 1)
        timeline->oldest++;
    uint64_t position = find(timeline, timeline->newest, time);
    struct timeline_change before = *at(timeline, position);
    uint32_t value = relative ? before.value + operand : operand;

    for (uint64_t i = timeline->newest++; i > position; i--)
        *at(timeline, i + 1) = *at(timeline, i);
    *at(timeline, ++position) = (struct timeline_change){later(time, before.time), relative, value};
    while (position++ < timeline->newest && at(timeline, position)->relative)
        at(timeline, position)->value += value - before.value;
}

void timeline_set(struct timeline *timeline, uint64_t time, uint32_t value)
{
    insert(timeline, time, value, false);
}

void timeline_add(struct timeline *timeline, uint64_t time, uint32_t amount)
{
    insert(timeline, time, amount, true);
}

uint32_t timeline_get(struct timeline *timeline, uint64_t *time)
{
    timeline->hint = find(timeline, timeline->hint, *time);
    const struct timeline_change *change = at(timeline, timeline->hint);
    *time = later(*time, change->time);
    return change->value;
}

uint64_t timeline_next(struct timeline *timeline, uint64_t time)
{
    uint64_t position = find(timeline, timeline->hint, time);
    return position < timeline->newest ? (uint64_t)at(timeline, position + 1)->time : NEVER;
}
