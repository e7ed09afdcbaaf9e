/*
 * The bookings of a link or a DRAM channel, a bit for each cycle. Cores run one after another, so
 * requests come out of order: each takes the first free cycles, and shares the rest as flits do.
 */
#ifndef CRADLE_MODEL_CALENDAR_H
#define CRADLE_MODEL_CALENDAR_H

#include "host/model/cycles.h"

enum { CALENDAR_WORD_CYCLES = 64, CALENDAR_WORDS = 1024 };

struct calendar {
    uint64_t busy; /* cycles booked */
    uint64_t end;  /* the ring holds the words before this one; older ones count as full */
    uint64_t words[CALENDAR_WORDS];
};

/* Books `cycles`, at least one, from `time` on. */
struct interval calendar_book(struct calendar *calendar, uint64_t time, uint32_t cycles);

#endif
