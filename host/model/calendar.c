#include "host/model/calendar.h"

#include <string.h>

/* Puts the entries from `from` on at `to`. */
static void move_tail(struct calendar *calendar, unsigned from, unsigned to)
{
    unsigned count = calendar->count - from;
    if (count > 0 && from != to)
        memmove(&calendar->taken[to], &calendar->taken[from], count * sizeof *calendar->taken);
    calendar->count = to + count;
}

struct interval calendar_book(struct calendar *calendar, uint64_t time, uint32_t cycles)
{
    struct interval *taken = calendar->taken;
    calendar->busy += cycles;
    if (calendar->count == CALENDAR_ENTRIES)
        move_tail(calendar, CALENDAR_ENTRIES / 2, 0);

    unsigned first = calendar->count;
    while (first > 0 && taken[first - 1].end >= time)
        first--;

    /* The booking swallows every entry that it touches, and is pushed on by their cycles. */
    struct interval booked = {time, time + cycles}, merged = booked;
    unsigned next = first;
    for (; next < calendar->count && taken[next].start <= merged.end; next++) {
        struct interval entry = taken[next];
        if (entry.start <= time) {
            merged.start = entry.start;
            booked = (struct interval){entry.end, entry.end + cycles};
        } else if (entry.start < booked.end) {
            booked.end += entry.end - entry.start;
        }
        merged.end = later(booked.end, entry.end);
    }
    move_tail(calendar, next, first + 1);
    taken[first] = merged;
    return booked;
}
