#include "host/model/riscv/icache.h"

#include <string.h>

#include "firmware/hw/config.h"
#include "host/model/riscv/rv32.h"

enum { NO_LINE = INT32_MAX, LINE_WORDS = ICACHE_LINE_BYTES / RV32_SIZE };

void icache_init(struct icache *icache, unsigned risc, const uint32_t *config)
{
    icache->risc = risc;
    icache->config = config;
    icache->line_mask = ICACHE_SIZE(risc) / ICACHE_LINE_BYTES - 1;
}

void icache_flush(struct icache *icache)
{
    memset(icache->lines, 0xFF, sizeof icache->lines);
    memset(icache->stale_words, 0, sizeof icache->stale_words);
    icache->line = NO_LINE;
    icache->highest_line = 0;
}

static bool prefetches(const struct icache *icache, uint32_t pc)
{
    const uint32_t *config = icache->config;
    unsigned trisc = icache->risc - RISC_TRISC0;
    uint32_t on, last_pc;
    if (RISC_IS_TRISC(icache->risc)) {
        on = CFG_GET(config, CFG_PREFETCH_TRISC) >> trisc & 1;
        last_pc = config[CFG_WORD(CFG_TRISC_END_PC) + trisc];
    } else if (icache->risc == RISC_BRISC) {
        on = CFG_GET(config, CFG_PREFETCH_BRISC);
        last_pc = CFG_GET(config, CFG_BRISC_END_PC);
    } else {
        on = CFG_GET(config, CFG_PREFETCH_NCRISC);
        last_pc = CFG_GET(config, CFG_NCRISC_END_PC);
    }
    return on && (last_pc == 0 || pc <= last_pc);
}

static __attribute__((noinline)) uint64_t miss(const struct icache *icache, uint32_t pc,
                                               uint64_t now)
{
    if (!prefetches(icache, pc))
        return now + TIME_ICACHE_MISS;
    unsigned requests = CFG_GET(icache->config, CFG_PREFETCH_MAX_REQUESTS) & PREFETCH_REQUESTS_MAX;
    if (requests == 0)
        return now + TIME_ICACHE_MISS + TIME_IDLE_PREFETCH;
    if (pc / ICACHE_LINE_BYTES != icache->line + 1)
        return now + TIME_ICACHE_MISS;
    return later(now,
                 icache->line_time + (requests == 1 ? TIME_ICACHE_MISS : TIME_PREFETCHED_LINE));
}

uint64_t icache_enter_line(struct icache *icache, uint32_t pc, uint64_t now)
{
    uint32_t line = pc / ICACHE_LINE_BYTES, slot = line & icache->line_mask;
    if (icache->lines[slot] == line && icache->stale_words[slot]) {
        /* The line does not become the current one, so each of its words comes here. */
        if (icache->stale_words[slot] >> pc / RV32_SIZE % LINE_WORDS & 1 && !icache->ran_stale) {
            icache->ran_stale = true;
            icache->stale_pc = pc;
        }
        return now;
    }
    /* NCRISC's instruction RAM needs no cache. */
    if (icache->lines[slot] != line && pc < L1_SIZE) {
        now = miss(icache, pc, now);
        icache->lines[slot] = line;
        icache->stale_words[slot] = 0;
        icache->highest_line = later(icache->highest_line, line);
    }
    icache->line = line;
    return icache->line_time = now;
}

void icache_note_write(struct icache *icache, uint32_t address, uint32_t size)
{
    uint32_t end = earlier(address + size, (icache->highest_line + 1) * ICACHE_LINE_BYTES);
    for (uint32_t pc = address & -RV32_SIZE; pc < end; pc += RV32_SIZE) {
        uint32_t line = pc / ICACHE_LINE_BYTES;
        if (!icache_has(icache, pc))
            continue;
        icache->stale_words[line & icache->line_mask] |= 1 << pc / RV32_SIZE % LINE_WORDS;
        if (line == icache->line)
            icache->line = NO_LINE;
    }
}
