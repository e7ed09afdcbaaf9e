#include "host/model/noc/calendar.h"

#include <string.h>

/* The first entry after the cursor. */
static struct interval *next_entry(struct calendar *calendar)
{
    return calendar->taken + CALENDAR_ENTRIES - calendar->after;
}

/* Puts the cursor before the first entry that ends at `time` or later. */
static void seek(struct calendar *calendar, uint64_t time)
{
    struct interval *start = calendar->taken, *end = start + CALENDAR_ENTRIES;
    struct interval *unused = start + calendar->before, *next = next_entry(calendar);
    while (next < end && next->end < time)
        *unused++ = *next++;
    while (unused > start && unused[-1].end >= time)
        *--next = *--unused;
    calendar->before = unused - start;
    calendar->after = end - next;
}

uint64_t calendar_gap(struct calendar *calendar, uint64_t time, uint32_t cycles)
{
    seek(calendar, time);
    for (const struct interval *entry = next_entry(calendar);
         entry < calendar->taken + CALENDAR_ENTRIES && entry->start < time + cycles; entry++)
        time = entry->end;
    return time;
}

struct interval calendar_book(struct calendar *calendar, uint64_t time, uint32_t cycles)
{
    calendar->busy += cycles;
    if (calendar->before + calendar->after == CALENDAR_ENTRIES) {
        calendar->before = CALENDAR_ENTRIES - CALENDAR_ENTRIES / 2;
        calendar->after = 0;
        memmove(calendar->taken, calendar->taken + CALENDAR_ENTRIES / 2,
                calendar->before * sizeof *calendar->taken);
    }
    seek(calendar, time);

    /* The booking swallows every entry that it touches, and is pushed on by their cycles. */
    struct interval booked = {time, time + cycles}, merged = booked;
    for (; calendar->after && next_entry(calendar)->start <= merged.end; calendar->after--) {
        struct interval entry = *next_entry(calendar);
        if (entry.start <= time) {
            merged.start = entry.start;
            booked = (struct interval){entry.end, entry.end + cycles};
        } else if (entry.start < booked.end) {
            booked.end += entry.end - entry.start;
        }
        merged.end = later(booked.end, entry.end);
    }
    calendar->taken[calendar->before++] = merged;
    return booked;
}
