/*
 * The parts of a core's L1 that the NoC is still using. The model copies a packet's bytes at once,
 * so only this check stands between a missing barrier and a kernel that works everywhere but on
 * silicon. A transfer is over when it has ended and a RISC has since looked at the NIU's counters.
 */
#ifndef CRADLE_MODEL_TRANSFERS_H
#define CRADLE_MODEL_TRANSFERS_H

#include <stdbool.h>
#include <stddef.h>

#include "firmware/hw/noc.h"
#include "host/model/cycles.h"

enum transfer_kind {
    TRANSFER_READ,     /* the destination of this core's read */
    TRANSFER_WRITE,    /* the source of this core's write */
    TRANSFER_INCOMING, /* the destination of anyone's write: no counter here tells of it */
    TRANSFER_KINDS,
};

struct transfer {
    uint32_t address, size;
    uint64_t end;
    uint8_t kind, noc, risc;
};

enum { TRANSFERS_KEPT = 2048, TRANSFER_GRANULE = 32 };

struct transfers {
    uint64_t looked[NOC_COUNT][TRANSFER_KINDS];
    uint16_t newest;
    uint16_t latest[L1_SIZE / TRANSFER_GRANULE]; /* indices into `ring` */
    struct transfer ring[TRANSFERS_KEPT];
};

static inline void transfers_add(struct transfers *transfers, struct transfer transfer)
{
    uint16_t index = transfers->newest = (transfers->newest + 1) % TRANSFERS_KEPT;
    transfers->ring[index] = transfer;
    size_t last = (transfer.address + transfer.size - 1) / TRANSFER_GRANULE;
    for (size_t i = transfer.address / TRANSFER_GRANULE; i <= last; i++)
        transfers->latest[i] = index;
}

static inline void transfers_look(struct transfers *transfers, unsigned noc,
                                  enum transfer_kind kind, uint64_t time)
{
    transfers->looked[noc][kind] = later(transfers->looked[noc][kind], time);
}

/* The transfer that an access at `time` collides with, or NULL. The range is not empty. */
static inline const struct transfer *transfers_find(const struct transfers *transfers,
                                                    uint32_t address, uint32_t size, bool write,
                                                    uint64_t time)
{
    size_t last = (address + size - 1) / TRANSFER_GRANULE;
    unsigned previous = TRANSFERS_KEPT;
    for (size_t i = address / TRANSFER_GRANULE; i <= last; i++) {
        if (transfers->latest[i] == previous)
            continue;
        previous = transfers->latest[i];
        const struct transfer *transfer = &transfers->ring[previous];
        bool overlaps =
            address < transfer->address + transfer->size && transfer->address < address + size;
        bool seen = transfer->kind == TRANSFER_INCOMING ||
                    transfers->looked[transfer->noc][transfer->kind] >= transfer->end;
        if (overlaps && (write || transfer->kind != TRANSFER_WRITE) &&
            (time < transfer->end || !seen))
            return transfer;
    }
    return NULL;
}

#endif
