/* The two networks and DRAM behind them: who lies where, and how long a packet takes. */
#ifndef CRADLE_MODEL_NOC_H
#define CRADLE_MODEL_NOC_H

#include <stdbool.h>

#include "firmware/hw/chip.h"
#include "host/model/noc/calendar.h"

enum noc_link { NOC_LINK_X, NOC_LINK_Y, NOC_LINK_FROM_NIU, NOC_LINK_TO_NIU, NOC_LINKS };

enum { NOC_ANY_CHANNEL = UINT8_MAX, NOC_HOLDS = 4 };

/* The latest multicasts that have held a link's virtual channel. */
struct noc_holds {
    unsigned count;
    struct noc_hold {
        struct interval during;
        int sender;
        uint8_t channel;
        bool may_lose_a_flit; /* if its reservation is refused here */
    } latest[NOC_HOLDS];
};

struct noc {
    struct calendar links[NOC_COUNT][NOC_HEIGHT][NOC_WIDTH][NOC_LINKS];
    struct noc_holds holds[NOC_COUNT][NOC_HEIGHT][NOC_WIDTH][NOC_LINKS];
    struct calendar channels[DRAM_CHANNELS];
    uint64_t mixed_until[DRAM_CHANNELS][2]; /* for reads, and for writes */
};

enum { NOC_NOWHERE = -1 };

/*
 * Each chip's translation.h: the raw node, numbered as on NoC 0, that software means by `node` on
 * `noc` while translation is on, or NOC_NOWHERE; and an entry of the NIU's table for an axis (0 is
 * x), which is in that NoC's own numbering.
 */
static inline int noc_resolve(unsigned noc, uint32_t node);
static inline unsigned noc_translation_entry(unsigned noc, unsigned axis, unsigned coordinate);
/* clang-format off */
#include CHIP_QUOTE(host/model/noc/CRADLE_CHIP/translation.h)
/* clang-format on */

/* The same as noc_resolve while translation is off. */
static inline int noc_resolve_raw(unsigned noc, uint32_t node)
{
    bool exists = NOC_NODE_X(node) < NOC_WIDTH && NOC_NODE_Y(node) < NOC_HEIGHT;
    return exists ? (int)NOC_NODE_ON(noc, node) : NOC_NOWHERE;
}

/* What lies at a resolved node: the index of a core or of a DRAM group, or NOC_NOWHERE. */
int noc_worker(int node);
int noc_dram_group(int node);

static inline uint32_t noc_flits(uint32_t size)
{
    return 1 + (size + NOC_FLIT_SIZE - 1) / NOC_FLIT_SIZE;
}

/* Routers cut through: the head moves on at once, and the tail cannot overtake its own arrival. */
static inline struct interval noc_cross(struct calendar *link, uint32_t flits, struct interval in,
                                        unsigned latency)
{
    struct interval booked = calendar_book(link, in.start, flits);
    return (struct interval){booked.start + latency, later(booked.end, in.end) + latency};
}

struct noc_trip {
    struct interval departure, arrival;
    unsigned latency; /* of the route when it is free */
};

/* Carries a header and `size` bytes, which become ready at the sender during `ready`. */
struct noc_trip noc_send(struct noc *fabric, unsigned noc, int from, int to, uint32_t size,
                         struct interval ready);

/* When the channel that holds `offset`, counted over all groups, moves the bytes of a request. */
struct interval noc_use_dram(struct noc *fabric, uint64_t offset, uint32_t size, bool write,
                             struct interval request);

/* The most cycles booked on any link and on any channel. */
void noc_busiest(const struct noc *fabric, uint64_t *link, uint64_t *channel);
/* For a new launch: the counters restart, and the channels forget which way they went. */
void noc_begin(struct noc *fabric);

#endif
