/* TRISC0: brings tiles from L1 to SrcA, or fp32 tiles, which SrcA would cut short, to Dst. */
#ifndef CRADLE_LLK_UNPACK_H
#define CRADLE_LLK_UNPACK_H

#include "llk/dst.h"
#include "llk/stream.h"

#ifdef __cplusplus
extern "C" {
#endif

void unpack_init(void);
void unpack_select(uint32_t cb);
void unpack_to_dst(uint32_t tile, uint32_t count, bool reused);

/* For kernels that drive the unpacker themselves. A stride of 0 bytes puts rows end to end. */
void unpack_set_format(enum data_format format, uint32_t row_stride);
void unpack_finish_dst(void);

#ifdef __cplusplus
}
#endif

INLINE void unpack_acquire(void)
{
    if (dst.format == FORMAT_FP32) {
        semaphore_wait(SEMAPHORE_CLAIMED, BLOCK_UNPACKERS, UNTIL_BELOW_MAX);
        semaphore_post(SEMAPHORE_CLAIMED);
    }
}

INLINE void unpack_tiles(uint32_t cb, uint32_t page, uint32_t tile, uint32_t count, bool reused)
{
    stream_seek(cb_pages(cb, CB_CONSUMER, page, count), count, 0);
    if (UNLIKELY(dst.source_format == FORMAT_FP32))
        unpack_to_dst(tile, count, reused);
    else
        mop_repeat(count);
}

INLINE void unpack_pop(uint32_t cb, uint32_t pages)
{
    tensix_store(CB_POPPED(cb), cb_advance(cb, CB_CONSUMER, pages),
                 UNTIL_UNPACKER0_IDLE | UNTIL_UNPACKER1_IDLE);
}

#endif
