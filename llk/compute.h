/*
 * What compute.c includes. It is compiled three times, and each call keeps the part for its thread:
 * TRISC0 unpacks, TRISC1 computes and TRISC2 packs. So all three must make the same calls.
 */
#ifndef CRADLE_LLK_COMPUTE_H
#define CRADLE_LLK_COMPUTE_H

#include "llk/pack.h"
#include "llk/sfpu.h"
#include "llk/unpack.h"

#if !RISC_IS_TRISC(RISC)
#error "llk/compute.h is for compute.c; reader.c and writer.c include firmware/dataflow.h"
#endif

/* Comes first, once. The formats of the two buffers decide that of Dst. */
INLINE void init_sfpu(uint32_t in_cb, uint32_t out_cb)
{
    dst_init(get_dataformat(in_cb), get_dataformat(out_cb));
    if (COMPILE_FOR_UNPACK)
        unpack_init();
    if (COMPILE_FOR_MATH)
        math_init();
    if (COMPILE_FOR_PACK)
        pack_init(out_cb);
}

/* How many tiles there are between tile_regs_acquire and tile_regs_commit: 4, or 2 of fp32. */
INLINE uint32_t dst_tiles(void)
{
    return dst.tiles;
}

/* ---- Circular buffers */

INLINE void cb_wait_front(uint32_t cb, uint32_t pages)
{
    if (COMPILE_FOR_UNPACK)
        cb_acquire(cb, CB_CONSUMER, pages);
}

INLINE void cb_pop_front(uint32_t cb, uint32_t pages)
{
    if (COMPILE_FOR_UNPACK)
        unpack_pop(cb, pages);
}

INLINE void cb_reserve_back(uint32_t cb, uint32_t pages)
{
    if (COMPILE_FOR_PACK)
        cb_acquire(cb, CB_PRODUCER, pages);
}

INLINE void cb_push_back(uint32_t cb, uint32_t pages)
{
    if (COMPILE_FOR_PACK)
        pack_push(cb, pages);
}

/* ---- A half of Dst goes through these four in turn. */

INLINE void tile_regs_acquire(void)
{
    dst.written = dst.held = 0;
    if (COMPILE_FOR_UNPACK)
        unpack_acquire();
    if (COMPILE_FOR_MATH)
        math_acquire();
}

INLINE void tile_regs_commit(void)
{
    if (COMPILE_FOR_MATH)
        math_commit();
}

INLINE void tile_regs_wait(void)
{
    if (COMPILE_FOR_PACK)
        pack_wait();
}

INLINE void tile_regs_release(void)
{
    if (COMPILE_FOR_PACK)
        pack_release();
    dst_flip();
}

/* ---- Tiles */

/* Optional: copy_tile does this itself when its buffer's format changes. */
INLINE void copy_tile_init(uint32_t cb)
{
    if (COMPILE_FOR_PACK || !UNLIKELY(cb >= CB_COUNT || !(dst.sources >> cb & 1)))
        return;
    if (COMPILE_FOR_UNPACK)
        unpack_select(cb);
    if (COMPILE_FOR_MATH)
        math_select(cb);
}

/* `page` counts from the front of the buffer. */
INLINE void copy_block(uint32_t cb, uint32_t page, uint32_t idst, uint32_t count)
{
    uint32_t set = dst_set(idst, count);
    bool reused = dst.written & set;
    dst.written |= set;
    dst.held |= set;
    copy_tile_init(cb);
    if (COMPILE_FOR_UNPACK)
        unpack_tiles(cb, page, idst, count, reused);
    if (COMPILE_FOR_MATH)
        math_copy_tiles(idst, count, set, reused);
}

INLINE void copy_tile(uint32_t cb, uint32_t page, uint32_t idst)
{
    copy_block(cb, page, idst, 1);
}

/* Fills the buffer's reserved pages in order. */
INLINE void pack_block(uint32_t idst, uint32_t cb, uint32_t count)
{
    if (COMPILE_FOR_PACK)
        pack_tiles(idst, cb, count);
}

INLINE void pack_tile(uint32_t idst, uint32_t cb)
{
    pack_block(idst, cb, 1);
}

#endif
