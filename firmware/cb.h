/*
 * One RISC's end of a circular buffer. The producer counts the pages it has pushed in an overlay
 * register and the consumer those it has popped; only differences are used, so both may wrap.
 * Kernels call these through firmware/dataflow.h or llk/compute.h.
 */
#ifndef CRADLE_CB_H
#define CRADLE_CB_H

#include "firmware/risc.h"

/* 16 bytes, since all CB_COUNT of them lie in local RAM. Sizes are in pages. */
struct cb_end {
    uint32_t address;    /* of the next page to push or pop ... */
    uint16_t ahead;      /* ... and how many lie from there to the end of the buffer */
    uint16_t pages;      /* in the whole buffer */
    uint16_t page_units; /* a page's bytes, over CB_PAGE_UNIT */
    uint16_t count;      /* pushed or popped so far; wraps at COUNT_MASK */
    uint16_t known;      /* free or filled, when the other end's count was last read */
    uint16_t granted;    /* reserved or waited for */
};

#ifdef __cplusplus
extern "C" {
#endif

extern struct cb_end cb_ends[CB_COUNT];
extern uint32_t cb_opened[CB_ROLES]; /* a bit for each buffer */

/* A part of L1 within which no NoC transfer can run past acquired pages: it is one buffer's, or
 * holds none. It spares most transfers a search of the buffers. */
extern struct cb_range {
    uint32_t start, end;
} cb_safe_range;

void cb_open(uint32_t cb, enum cb_role role);

/* Fails if these bytes start in pages that this RISC has acquired, and run past them. Sets
 * cb_safe_range. */
void cb_check_transfer(uint32_t address, uint32_t bytes);

#ifdef __cplusplus
}
#endif

#define CB_REQUIRE(cb, condition, why)                                                             \
    (UNLIKELY(!(condition)) ? kernel_fail_on("circular buffer", cb, why) : (void)0)

/* As the host set it up. */
INLINE const struct launch_cb *cb_config(uint32_t cb)
{
    CB_REQUIRE(cb, cb < CB_COUNT && LAUNCH->cbs[cb].pages, "the launch has no such buffer");
    return &LAUNCH->cbs[cb];
}

INLINE uint32_t get_tile_size(uint32_t cb)
{
    return cb_config(cb)->page_bytes;
}

INLINE cradle_dtype get_dataformat(uint32_t cb)
{
    return (cradle_dtype)cb_config(cb)->format;
}

/* An end is set up when first used, so a launch pays for none that it leaves alone. */
INLINE struct cb_end *cb_end(uint32_t cb, enum cb_role role)
{
    if (UNLIKELY(cb >= CB_COUNT || !(cb_opened[role] & 1u << cb)))
        cb_open(cb, role);
    return &cb_ends[cb];
}

INLINE uint32_t cb_page_bytes(const struct cb_end *end)
{
    return end->page_units * CB_PAGE_UNIT;
}

/*
 * Waits until `pages` of `capacity` are free, or filled, and returns how many are. This end has
 * pushed or popped `count`. A kernel that places its pages itself needs no more than this.
 */
INLINE uint32_t cb_await(uint32_t cb, enum cb_role role, uint32_t count, uint32_t capacity,
                         uint32_t pages)
{
    uint32_t other = role == CB_PRODUCER ? CB_POPPED(cb) : CB_PUSHED(cb);
    uint32_t bias = (role == CB_PRODUCER ? capacity : 0) - count, known;
    do
        known = (mmio_read(other) + bias) & COUNT_MASK;
    while (known < pages);
    invalidate_l1_cache();
    return known;
}

/* Shows the other end that count. */
INLINE void cb_show(uint32_t cb, enum cb_role role, uint32_t count)
{
    mmio_write(role == CB_PRODUCER ? CB_PUSHED(cb) : CB_POPPED(cb), count & COUNT_MASK);
}

/* Waits until `pages` are free, or filled. They lie end to end. */
INLINE void cb_acquire(uint32_t cb, enum cb_role role, uint32_t pages)
{
    struct cb_end *end = cb_end(cb, role);
    CB_REQUIRE(cb, pages <= end->ahead, "the pages asked for would run past its end");
    if (end->known < pages)
        end->known = cb_await(cb, role, end->count, end->pages, pages);
    if (end->granted < pages)
        end->granted = pages;
    compiler_barrier();
}

/* Moves past `pages`, and returns the count that the other end must then be shown. */
INLINE uint32_t cb_advance(uint32_t cb, enum cb_role role, uint32_t pages)
{
    struct cb_end *end = cb_end(cb, role);
    CB_REQUIRE(cb, pages <= end->granted,
               role == CB_PRODUCER ? "cb_push_back of more pages than were reserved"
                                   : "cb_pop_front of more pages than were waited for");
    end->granted -= pages;
    end->known -= pages;
    uint32_t ahead = end->ahead - pages, step = pages;
    if (!ahead) {
        ahead = end->pages;
        step -= ahead;
    }
    end->ahead = ahead;
    end->address += step * cb_page_bytes(end);
    return end->count += pages;
}

/* The pages that have been reserved or waited for. */
INLINE struct cb_range cb_acquired(const struct cb_end *end)
{
    struct cb_range range = {end->address, end->address + end->granted * cb_page_bytes(end)};
    return range;
}

/* One branch for both ends. */
INLINE bool cb_is_known_to_fit(uint32_t address, uint32_t bytes)
{
    return (int32_t)((address - cb_safe_range.start) | (cb_safe_range.end - address - bytes)) >= 0;
}

/* The address of `count` pages that start `first` pages into those that were acquired. */
INLINE uint32_t cb_pages(uint32_t cb, enum cb_role role, uint32_t first, uint32_t count)
{
    struct cb_end *end = cb_end(cb, role);
    CB_REQUIRE(cb, first < end->granted && count <= end->granted - first,
               role == CB_PRODUCER ? "a page is written that was not reserved"
                                   : "a page is read that was not waited for");
    return end->address + first * cb_page_bytes(end);
}

#endif
