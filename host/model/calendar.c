#include "host/model/calendar.h"

static uint64_t *word_at(struct calendar *calendar, uint64_t index)
{
    if (index >= calendar->end + CALENDAR_WORDS)
        calendar->end = index - CALENDAR_WORDS;
    while (calendar->end <= index)
        calendar->words[calendar->end++ % CALENDAR_WORDS] = 0;
    return &calendar->words[index % CALENDAR_WORDS];
}

struct interval calendar_book(struct calendar *calendar, uint64_t time, uint32_t cycles)
{
    struct interval booked = {.start = NEVER};
    calendar->busy += cycles;
    if (calendar->end > CALENDAR_WORDS)
        time = later(time, (calendar->end - CALENDAR_WORDS) * CALENDAR_WORD_CYCLES);

    while (cycles > 0) {
        uint64_t *word = word_at(calendar, time / CALENDAR_WORD_CYCLES);
        unsigned bit = time % CALENDAR_WORD_CYCLES;
        uint64_t vacant = ~*word >> bit;
        if (vacant == 0) {
            time += CALENDAR_WORD_CYCLES - bit;
            continue;
        }
        unsigned skipped = __builtin_ctzll(vacant);
        uint64_t beyond = ~(vacant >> skipped);
        unsigned taken = earlier(cycles, beyond ? __builtin_ctzll(beyond) : CALENDAR_WORD_CYCLES);
        *word |= UINT64_MAX >> (CALENDAR_WORD_CYCLES - taken) << (bit + skipped);
        booked.start = earlier(booked.start, time + skipped);
        time += skipped + taken;
        cycles -= taken;
    }
    booked.end = time;
    return booked;
}
