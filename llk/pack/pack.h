/* TRISC2: takes tiles from Dst to circular buffers. */
#ifndef CRADLE_LLK_PACK_H
#define CRADLE_LLK_PACK_H

#include "llk/pack/rows.h"

struct pack {
    unsigned cb;       /* the latest to be packed to or pushed ... */
    unsigned filled;   /* ... and how many of its reserved pages have been packed */
    unsigned ready_cb; /* the same if the packers are set up for its tiles, or else CB_COUNT */
    unsigned format;   /* ready_cb's */
    unsigned parked;   /* the other buffers that have such a count */
    unsigned accumulates;
};

BEGIN_C_LINKAGE

extern struct pack pack;

void pack_start(void);

/* Makes `cb` the buffer whose pages are counted. */
void pack_switch_to(uint32_t cb);

/* The same, and sets up for its tiles. */
void pack_select(uint32_t cb);

void pack_set_accumulation(bool on);

/* Waits for math's copy of the tiles in 16 bits, and returns where that lies. */
uint32_t pack_await_narrowed(uint32_t tile, uint32_t count);

END_C_LINKAGE

INLINE void pack_wait(void)
{
    semaphore_wait(SEMAPHORE_COMMITTED, BLOCK_PACKERS, UNTIL_NOT_ZERO);
}

INLINE void pack_release(void)
{
    tensix_stall(BLOCK_SYNC, UNTIL_PACKERS_IDLE);
    semaphore_get(SEMAPHORE_COMMITTED);
    if (dst.format == FORMAT_FP32)
        await_signal(SEMAPHORE_CLAIMED, BLOCK_SYNC); /* it may lag, if the half was left empty */
}

/* The other side is unpack_await_packers. */
INLINE void pack_signal_unpacker(void)
{
    signal_in_turn(UNTIL_PACKERS_IDLE, SEMAPHORE_PACKED);
}

INLINE void pack_prepare_for(uint32_t cb)
{
    if (UNLIKELY(cb != pack.ready_cb || cb == CB_COUNT))
        pack_select(cb);
}

/* The address of the next `count` reserved pages of pack.cb, which then count as filled. */
INLINE uint32_t pack_take_pages(uint32_t cb, uint32_t count)
{
    uint32_t address = cb_pages(cb, CB_PRODUCER, pack.filled, count);
    pack.filled += count;
    return address;
}

INLINE void pack_to_address(uint32_t tile, uint32_t cb, uint32_t address, uint32_t count)
{
    if (UNLIKELY(has_buffer(dst.narrow_targets, cb)))
        tile = pack_await_narrowed(tile, count);
    pack_tiles(dst_row(tile), address, count);
}

INLINE void pack_to_buffer(uint32_t tile, uint32_t cb, uint32_t count)
{
    dst_require_held(tile, count);
    pack_prepare_for(cb);
    pack_to_address(tile, cb, pack_take_pages(cb, count), count);
}

INLINE void pack_to_pages(uint32_t tile, uint32_t cb, uint32_t page, uint32_t count)
{
    dst_require_held(tile, count);
    pack_prepare_for(cb);
    pack_to_address(tile, cb, cb_pages(cb, CB_PRODUCER, page, count), count);
}

/* cb_show, once the packers have written the pages. */
INLINE void pack_show_pushed(uint32_t cb, uint32_t count)
{
    tensix_store(CB_PUSHED(cb), count & COUNT_MASK, UNTIL_PACKERS_IDLE);
}

INLINE void pack_push(uint32_t cb, uint32_t pages)
{
    pack_show_pushed(cb, cb_advance(cb, CB_PRODUCER, pages));
    if (UNLIKELY(cb != pack.cb))
        pack_switch_to(cb);
    pack.filled -= min_u32(pack.filled, pages);
}

#endif
