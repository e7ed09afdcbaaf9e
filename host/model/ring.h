/* A FIFO of words from one RISC to another, which each of them uses at its own time. */
#ifndef CRADLE_MODEL_RING_H
#define CRADLE_MODEL_RING_H

#include "firmware/hw/timing.h"
#include "host/model/cycles.h"

enum { RING_MOST_WORDS = PC_BUFFER_WORDS };

/* Its user says how many words it holds, `depth`, and sees that it is neither overfilled nor
 * overdrawn. */
struct ring {
    uint32_t values[RING_MOST_WORDS];
    uint64_t sent[RING_MOST_WORDS]; /* and afterwards, when read */
    unsigned head, tail;
};

static inline unsigned ring_count(const struct ring *ring)
{
    return ring->tail - ring->head;
}

/* When the next word to be taken arrives, or NEVER. */
static inline uint64_t ring_first_sent(const struct ring *ring, unsigned depth)
{
    return ring_count(ring) ? ring->sent[ring->head % depth] : NEVER;
}

/* Moves `time` on to when the word's place is free. */
static inline void ring_put(struct ring *ring, unsigned depth, uint32_t value, uint64_t *time)
{
    unsigned place = ring->tail++ % depth;
    *time = later(*time, ring->sent[place]);
    ring->values[place] = value;
    ring->sent[place] = *time + TIME_RISC_STORE;
}

/* Moves `time` on to when the word has arrived. */
static inline uint32_t ring_take(struct ring *ring, unsigned depth, uint64_t *time)
{
    unsigned place = ring->head++ % depth;
    *time = ring->sent[place] = later(*time, ring->sent[place]);
    return ring->values[place];
}

#endif
