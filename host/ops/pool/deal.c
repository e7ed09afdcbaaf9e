/*
 * Shares a script's moves between the two movers. Each NoC flows one way round the chip, so a move
 * from a neighbour takes one link of one NoC, and nearly a whole row's links of the other.
 */
#include <string.h>

#include "host/ops/pool/script.h"

/* A mover reads so many strips beyond a block's last before it waits to write the block. */
enum { STRIPS_AHEAD = 2 };

/* One kind of page, as far as it has been dealt. */
struct source {
    const struct pool_page *next;
    uint32_t done, count, before;
    struct pool_page *latest; /* in the mover's list */
};

size_t script_size(const struct script *script)
{
    size_t size = (script->pages[PAGE_IN] + script->pages[PAGE_OUT] + MOVERS) * sizeof(struct pool_page);
    for (int part = 0; part < SCRIPT_PARTS; part++)
        size += script->lists[part].size;
    return size;
}

/* About how many links of NoC 0 lead from one core to another. NoC 1 goes the other way. */
static uint32_t hops(const cradle_chip *chip, uint32_t from, uint32_t to)
{
    uint32_t columns = chip->core_columns, rows = chip->cores / columns;
    return (to % columns + columns - from % columns) % columns +
           (to / columns + rows - from / columns) % rows;
}

/* The mover that would be done with it first. `busy` has the cycles that each has so far. */
static int choose_mover(const struct script *script, bool reading, const struct pool_move *move,
                        double *busy)
{
    const struct pool_problem *problem = script->plan->problem;
    const struct pool_costs *costs = &problem->costs;
    /* NoC 0 is the better for reading DRAM, and NoC 1 for writing it. */
    if (problem->input.memory == MEMORY_DRAM)
        return !reading;
    double done[MOVERS];
    for (int mover = 0; mover < MOVERS; mover++) {
        uint32_t links = reading == !mover ? hops(problem->chip, move->bank, script->core)
                                           : hops(problem->chip, script->core, move->bank);
        /* If every core does alike, so many share each link. */
        double flow = move->bytes * (double)pool_max(links, 1) / costs->link_rate;
        done[mover] = busy[mover] + costs->move +
                      move->count * (flow > costs->transfer ? flow : costs->transfer);
    }
    int chosen = done[1] < done[0];
    busy[chosen] = done[chosen];
    return chosen;
}

/* Takes the next page, and returns the new end of the list. Only the first is kept if empty. */
static uint8_t *deal_page(const struct script *script, int mover, struct source *source,
                          uint8_t *out)
{
    const struct pool_move *moves = (const void *)(source->next + 1);
    struct pool_page page = {.kind = source->next->kind};
    bool reading = page.kind == PAGE_IN;
    double busy[MOVERS] = {0};
    for (uint32_t i = 0; i < source->next->moves; i++)
        if (choose_mover(script, reading, &moves[i], busy) == mover)
            memcpy(out + sizeof page + page.moves++ * sizeof *moves, &moves[i], sizeof *moves);
    source->next = (const void *)(moves + source->next->moves);

    uint32_t count = ++source->done, room = reading ? script->layout->in_pages.count : 0;
    page.await = page.moves && count > room ? source->before + count - room : 0;
    if (page.moves || !source->latest) {
        source->latest = memcpy(out, &page, sizeof page);
        out += sizeof page + page.moves * sizeof *moves;
    }
    source->latest->show = source->before + count;
    return out;
}

size_t script_deal(const struct script *script, int mover, const uint32_t *before, uint8_t *out)
{
    struct source reads = {(const void *)script->lists[SCRIPT_READS].bytes,
                           .count = script->pages[PAGE_IN], .before = before[PAGE_IN]};
    struct source writes = {(const void *)script->lists[SCRIPT_WRITES].bytes,
                            .count = script->pages[PAGE_OUT], .before = before[PAGE_OUT]};
    uint32_t ahead = pool_min(STRIPS_AHEAD, script->layout->in_pages.count);
    uint8_t *end = out;
    while (reads.done < reads.count || writes.done < writes.count) {
        bool reading = writes.done == writes.count ||
                       reads.done < pool_min(writes.next->await + ahead, reads.count);
        end = deal_page(script, mover, reading ? &reads : &writes, end);
    }
    memcpy(end, &(struct pool_page){.kind = PAGE_END}, sizeof(struct pool_page));
    return end + sizeof(struct pool_page) - out;
}
