/*
 * The L1 address of the unpacker's or the packers' next tile. It lives in a GPR that their MOP
 * steps, so a run of tiles is one pushed word, and the RISC sets it only when it jumps.
 */
#ifndef CRADLE_LLK_STREAM_H
#define CRADLE_LLK_STREAM_H

#include "firmware/tensix.h"

enum { GPR_ADDRESS = GPR_TRANSFER + 1, GPR_STRIDE };

#define STREAM_STEP                                                                                \
    ISA(ADDDMAREG, .result_reg = GPR_ADDRESS, .right_reg = GPR_STRIDE, .left_reg = GPR_ADDRESS)

struct stream {
    uint32_t next, page_bytes;
};

#ifdef __cplusplus
extern "C" {
#endif

extern struct stream stream;

#ifdef __cplusplus
}
#endif

INLINE void stream_init(uint32_t format)
{
    stream.page_bytes = format_page_bytes(format);
    gpr_set(GPR_STRIDE, stream.page_bytes / CFG_L1_UNIT);
}

/* Before `count` tiles from `address` on. Both units skip a header, which our tiles lack. */
INLINE void stream_seek(uint32_t address, uint32_t count, uint32_t flags)
{
    if (address != stream.next)
        gpr_set(GPR_ADDRESS, (address / CFG_L1_UNIT - 1) | flags);
    stream.next = address + count * stream.page_bytes;
}

#endif
