/*
 * A RISC's cache of L1, on a chip that has one (MemoryOrdering.md). It sees no one else's writes.
 * The model always loads what L1 holds, so a load that a line could have answered with other bytes
 * is a hazard.
 */
#ifndef CRADLE_MODEL_DCACHE_H
#define CRADLE_MODEL_DCACHE_H

#include <stdbool.h>
#include <stdint.h>

struct risc;

/* Which line gives way to a new one is not documented, so the check follows more than there are. */
enum { DCACHE_FOLLOWED_LINES = 16, DCACHE_LINE_WORDS = 4 };

struct dcache {
    bool off;
    unsigned fills;   /* since it was emptied */
    uint64_t emptied; /* by the latest fence */
    uint32_t addresses[DCACHE_FOLLOWED_LINES];
    struct dcache_line {
        uint32_t words[DCACHE_LINE_WORDS];
        uint64_t trusted_until; /* a change up to then only raced with the load that filled it */
        unsigned early;         /* a bit for each word whose write had not yet landed */
    } lines[DCACHE_FOLLOWED_LINES];
};

static inline void dcache_empty(struct dcache *dcache, uint64_t time)
{
    dcache->fills = 0;
    dcache->emptied = time;
}

enum dcache_outcome { DCACHE_MISS, DCACHE_HIT, DCACHE_FAULT };

enum dcache_outcome dcache_load(struct risc *risc, uint32_t address, unsigned size);
void dcache_store(struct dcache *dcache, uint32_t address);

/* The RISC is parked in a loop that it has run since `since`, fences and all. */
void dcache_park(struct dcache *dcache, uint64_t since);

#endif
