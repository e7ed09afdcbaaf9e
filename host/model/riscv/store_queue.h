/*
 * The stores that a RISC's next load may overtake (MemoryOrdering.md). On some chips a load waits
 * for a queued store only if both start at the same byte, so it can miss one that it merely
 * overlaps.
 *
 * Times here leave out the instruction cache's misses, so that a cold cache excuses nothing.
 */
#ifndef CRADLE_MODEL_STORE_QUEUE_H
#define CRADLE_MODEL_STORE_QUEUE_H

#include <stdbool.h>
#include <stddef.h>

#include "firmware/hw/timing.h"
#include "host/model/cycles.h"

struct store_queue {
    struct queued_store {
        uint32_t address, size;
        uint64_t until; /* once this has passed, so have all earlier stores */
    } stores[STORES_IN_FLIGHT];
    unsigned count; /* of stores so far */
};

static inline bool ranges_overlap(uint32_t a, uint32_t a_size, uint32_t b, uint32_t b_size)
{
    return a - b < b_size || b - a < a_size;
}

/* The store that has `age` newer ones after it, if it may still be queued when a load starts. A
 * load cannot start while the queue is full. */
static inline struct queued_store *store_queue_at(struct store_queue *queue, unsigned age,
                                                  uint64_t time)
{
    struct queued_store *store = &queue->stores[(queue->count - 1 - age) % STORES_IN_FLIGHT];
    return age < STORES_IN_FLIGHT - 1 && time < store->until ? store : NULL;
}

/* `leaves` is when it would if nothing held it up. */
static inline void store_queue_add(struct store_queue *queue, uint32_t address, uint32_t size,
                                   uint64_t leaves)
{
    queue->stores[queue->count++ % STORES_IN_FLIGHT] =
        (struct queued_store){address, size, leaves + TIME_STORE_QUEUED};
}

/* Returns a store whose bytes the load may read too early, or NULL. */
static inline const struct queued_store *
store_queue_load(struct store_queue *queue, uint32_t address, uint32_t size, uint64_t time)
{
    struct queued_store *store;
    for (unsigned age = 0; (store = store_queue_at(queue, age, time)); age++) {
        bool overlaps = ranges_overlap(address, size, store->address, store->size);
        if (LOAD_AWAITS_ANY_OVERLAP ? overlaps : store->address == address) {
            store->until = 0;
            break;
        }
        if (overlaps)
            return store;
        store->until++; /* loads go first */
    }
    return NULL;
}

#endif
