#include "host/model/noc/noc.h"

#include <string.h>

#include "firmware/hw/timing.h"

enum { LINK_COUNT = NOC_COUNT * NOC_HEIGHT * NOC_WIDTH * NOC_LINKS };

int noc_worker(int node)
{
    return node != NOC_NOWHERE && NODE_IS_WORKER(node) ? WORKER_AT(node) : NOC_NOWHERE;
}

int noc_dram_group(int node)
{
    static const int nodes[DRAM_GROUPS][DRAM_NODES_PER_GROUP] = DRAM_NODES;
    for (int group = 0; group < DRAM_GROUPS; group++)
        for (int i = 0; i < DRAM_NODES_PER_GROUP; i++)
            if (nodes[group][i] == node)
                return group;
    return NOC_NOWHERE;
}

struct noc_trip noc_send(struct noc *fabric, unsigned noc, int from, int to, uint32_t size,
                         struct interval ready)
{
    uint32_t flits = noc_flits(size);
    struct calendar(*links)[NOC_WIDTH][NOC_LINKS] = fabric->links[noc];
    int source = NOC_NODE_ON(noc, from), goal = NOC_NODE_ON(noc, to);
    int x = NOC_NODE_X(source), y = NOC_NODE_Y(source);

    struct noc_trip trip = {.departure =
                                noc_cross(&links[y][x][NOC_LINK_FROM_NIU], flits, ready, 0)};
    trip.latency = 2 * TIME_NOC_PORT;
    struct interval packet = delayed(trip.departure, TIME_NOC_PORT);
    /* In its own numbering, each NoC flows towards higher coordinates. NoC 0 takes x first. */
    while (NOC_NODE(x, y) != goal) {
        bool along_x = noc == 0 ? x != NOC_NODE_X(goal) : y == NOC_NODE_Y(goal);
        packet =
            noc_cross(&links[y][x][along_x ? NOC_LINK_X : NOC_LINK_Y], flits, packet, TIME_NOC_HOP);
        trip.latency += TIME_NOC_HOP;
        if (along_x)
            x = (x + 1) % NOC_WIDTH;
        else
            y = (y + 1) % NOC_HEIGHT;
    }
    trip.arrival = noc_cross(&links[y][x][NOC_LINK_TO_NIU], flits, packet, TIME_NOC_PORT);
    return trip;
}

struct interval noc_use_dram(struct noc *fabric, uint64_t offset, uint32_t size, bool write,
                             struct interval request)
{
    unsigned channel = offset / DRAM_CHANNEL_SIZE;
    uint64_t *mixed_until = fabric->mixed_until[channel];
    uint32_t rate = write ? DRAM_WRITE_MB_S : DRAM_READ_MB_S;
    if (request.start < mixed_until[write])
        rate = DRAM_MIXED_MB_S;
    uint32_t cycles = (later(size, DRAM_BURST_BYTES) * CLOCK_MHZ + rate - 1) / rate;
    struct interval served = noc_cross(&fabric->channels[channel], cycles, request, 0);
    mixed_until[!write] = later(mixed_until[!write], served.end + TIME_DRAM_MIXED);
    return served;
}

static uint64_t busiest(const struct calendar *calendars, size_t count)
{
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = later(most, calendars[i].busy);
    return most;
}

void noc_busiest(const struct noc *fabric, uint64_t *link, uint64_t *channel)
{
    *link = busiest((const struct calendar *)fabric->links, LINK_COUNT);
    *channel = busiest(fabric->channels, DRAM_CHANNELS);
}

/* Writes only where it must, so that the calendars of idle links never take memory. */
static void clear(struct calendar *calendars, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (calendars[i].busy)
            calendars[i].busy = 0;
}

void noc_begin(struct noc *fabric)
{
    clear((struct calendar *)fabric->links, LINK_COUNT);
    clear(fabric->channels, DRAM_CHANNELS);
    memset(fabric->mixed_until, 0, sizeof fabric->mixed_until);
}
