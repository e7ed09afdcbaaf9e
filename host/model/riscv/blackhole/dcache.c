#include "host/model/riscv/dcache.h"

#include "host/model/riscv/risc_access.h"

enum { LINES = DCACHE_SIZE / DCACHE_LINE_SIZE, NO_ADDRESS = 1, WORD = sizeof(uint32_t) };

/* Loads that follow each other this closely count as one, such as those of a polling loop. */
enum { TRUSTED_CYCLES = 32 };

_Static_assert(DCACHE_LINE_SIZE == DCACHE_LINE_WORDS * WORD, "a line");

/* How many lines have been filled since the one that holds `address`, or -1 if none does. */
static int age_of(const struct dcache *dcache, uint32_t address)
{
    for (unsigned age = 0; age < earlier(dcache->fills, DCACHE_FOLLOWED_LINES); age++)
        if (dcache->addresses[(dcache->fills - 1 - age) % DCACHE_FOLLOWED_LINES] ==
            (address & -DCACHE_LINE_SIZE))
            return (int)age;
    return -1;
}

static void fill(struct risc *risc, uint32_t start)
{
    struct dcache *dcache = &risc->pipeline.dcache;
    unsigned place = dcache->fills++ % DCACHE_FOLLOWED_LINES;
    struct dcache_line *line = &dcache->lines[place];
    dcache->addresses[place] = start;
    memcpy(line->words, risc->core->l1 + start, sizeof line->words);
    line->trusted_until = risc->pipeline.now + TRUSTED_CYCLES;
    line->early = 0;
    for (unsigned i = 0; i < DCACHE_LINE_WORDS; i++)
        line->early |= (core_written_at(risc->core, start + i * WORD) > line->trusted_until) << i;
}

enum dcache_outcome dcache_load(struct risc *risc, uint32_t address, unsigned size)
{
    struct dcache *dcache = &risc->pipeline.dcache;
    uint32_t offset = address % DCACHE_LINE_SIZE, start = address - offset;
    if (dcache->off)
        return DCACHE_MISS;
    int age = age_of(dcache, address);
    if (age >= 0) {
        unsigned place = (dcache->fills - 1 - age) % DCACHE_FOLLOWED_LINES;
        const struct dcache_line *line = &dcache->lines[place];
        bool stale =
            line->early >> offset / WORD & 1 ||
            memcmp((const char *)line->words + offset, risc->core->l1 + address, size) != 0;
        if (stale && risc->pipeline.now > line->trusted_until &&
            !risc_hazard(risc,
                         "the load from 0x%x may read the stale line at 0x%x of the data cache: L1 "
                         "has changed since, and invalidate_l1_cache() must precede the load",
                         address, start))
            return DCACHE_FAULT;
        if (!stale && age < LINES)
            return DCACHE_HIT;
        dcache->addresses[place] = NO_ADDRESS;
    }
    fill(risc, start);
    return DCACHE_MISS;
}

void dcache_store(struct dcache *dcache, uint32_t address)
{
    int age = age_of(dcache, address);
    if (age >= 0)
        dcache->addresses[(dcache->fills - 1 - age) % DCACHE_FOLLOWED_LINES] = NO_ADDRESS;
}

void dcache_park(struct dcache *dcache, uint64_t since)
{
    if (dcache->emptied >= since)
        dcache->fills = 0;
    for (unsigned i = 0; i < earlier(dcache->fills, DCACHE_FOLLOWED_LINES); i++)
        dcache->lines[i].trusted_until = 0;
}
