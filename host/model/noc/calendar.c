#include "host/model/noc/calendar.h"

#include <string.h>

/* Puts the entries from `from` on at `to`. */
static void move_tail(struct calendar *calendar, unsigned from, unsigned to)
{
    unsigned count = calendar->count - from;
    if (count > 0 && from != to)
        memmove(&calendar->taken[to], &calendar->taken[from], count * sizeof *calendar->taken);
    calendar->count = to + count;
}

/* The first entry that ends at `time` or later. */
static unsigned first_reaching(const struct calendar *calendar, uint64_t time)
{
    unsigned first = earlier(calendar->latest, calendar->count);
    while (first < calendar->count && calendar->taken[first].end < time)
        first++;
    while (first > 0 && calendar->taken[first - 1].end >= time)
        first--;
    return first;
}

uint64_t calendar_gap(const struct calendar *calendar, uint64_t time, uint32_t cycles)
{
    const struct interval *entry = calendar->taken + first_reaching(calendar, time);
    for (; entry < calendar->taken + calendar->count && entry->start < time + cycles; entry++)
        time = entry->end;
    return time;
}

struct interval calendar_book(struct calendar *calendar, uint64_t time, uint32_t cycles)
{
    struct interval *taken = calendar->taken;
    calendar->busy += cycles;
    if (calendar->count == CALENDAR_ENTRIES)
        move_tail(calendar, CALENDAR_ENTRIES / 2, 0);

    unsigned first = first_reaching(calendar, time);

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
    calendar->latest = first;
    return booked;
}
