/*
 * The bookings of a link or a DRAM channel. Cores run one after another, so requests come out of
 * order: each takes the first free cycles, in pieces if need be, as flits share a link.
 */
#ifndef CRADLE_MODEL_CALENDAR_H
#define CRADLE_MODEL_CALENDAR_H

#include "host/model/cycles.h"

enum { CALENDAR_ENTRIES = 127 };

struct calendar {
    uint64_t busy; /* cycles booked */
    /*
     * In order, with gaps between them. A booking mostly falls near the last, so the unused entries
     * lie at a cursor there: the first `before` and the last `after` are in use. When there is no
     * room, the earlier half is forgotten.
     */
    unsigned before, after;
    struct interval taken[CALENDAR_ENTRIES];
};

/* Books `cycles`, at least one, from `time` on. */
struct interval calendar_book(struct calendar *calendar, uint64_t time, uint32_t cycles);

/* The first cycle from `time` on that starts `cycles` free ones in a row. */
uint64_t calendar_gap(struct calendar *calendar, uint64_t time, uint32_t cycles);

#endif
