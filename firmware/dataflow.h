/* What a reader or a writer includes: circular buffers, the NoC, semaphores and tensors. */
#ifndef CRADLE_DATAFLOW_H
#define CRADLE_DATAFLOW_H

#include "firmware/cb.h"
#include "firmware/noc.h"

#if RISC_IS_TRISC(RISC)
#error "firmware/dataflow.h is for reader.c and writer.c; compute.c includes llk/compute.h"
#endif

INLINE void cb_reserve_back(uint32_t cb, uint32_t pages)
{
    cb_acquire(cb, CB_PRODUCER, pages);
    cb_safe_range = cb_acquired(&cb_ends[cb]);
}

/* Whether cb_reserve_back would return at once. */
INLINE bool cb_pages_reservable_at_back(uint32_t cb, uint32_t pages)
{
    const struct cb_end *end = cb_end(cb, CB_PRODUCER);
    return cb_await(cb, CB_PRODUCER, end->count, end->pages, 0) >= pages;
}

INLINE uint32_t get_write_ptr(uint32_t cb)
{
    return cb_end(cb, CB_PRODUCER)->address;
}

INLINE void cb_push_back(uint32_t cb, uint32_t pages)
{
    l1_fence();
    mmio_write(CB_PUSHED(cb), cb_advance(cb, CB_PRODUCER, pages));
    cb_safe_range.end = 0;
}

INLINE void cb_wait_front(uint32_t cb, uint32_t pages)
{
    cb_acquire(cb, CB_CONSUMER, pages);
    cb_safe_range = cb_acquired(&cb_ends[cb]);
}

INLINE uint32_t get_read_ptr(uint32_t cb)
{
    return cb_end(cb, CB_CONSUMER)->address;
}

INLINE void cb_pop_front(uint32_t cb, uint32_t pages)
{
    l1_fence();
    mmio_write(CB_POPPED(cb), cb_advance(cb, CB_CONSUMER, pages));
    cb_safe_range.end = 0;
}

#endif
