/* Hands a chunk to the cores that share it. Each operand has a NoC, so their paths never meet. */
#ifndef CRADLE_MATMUL_MULTICAST_H
#define CRADLE_MATMUL_MULTICAST_H

#include "ckernels/matmul/args.h"
#include "firmware/dataflow.h"

INLINE struct mail *mail_of(const struct chunk *chunk)
{
    return (struct mail *)cb_config(CB_MAIL)->address + chunk->slot;
}

INLINE bool sends(const struct operand *operand)
{
    return operand->receivers && operand->sender == get_core_index();
}

/* The sender itself learns of it last, and so cannot reuse the pages too soon. */
static void multicast_chunk(const struct matmul_args *args, const struct chunk *chunk,
                            uint32_t which)
{
    const struct operand *operand = &args->operands[which];
    uint32_t cb = chunk_cb(chunk->slot, which), receivers = operand->receivers;
    const struct launch_cb *buffer = cb_config(cb);
    uint32_t sent = get_semaphore(SEMAPHORE_SENT + which);
    uint32_t sending = (uint32_t)mail_of(chunk)->sent[which];
    uint32_t bytes = lines_of(chunk, which) * chunk->depth.count * buffer->page_bytes;
    uint64_t all = get_noc_multicast_addr(operand->corner, operand->opposite, 0);
    noc_semaphore_set(sending, chunk->serial + 1);
    noc_semaphore_wait(get_semaphore(SEMAPHORE_ROOM + cb), (chunk->round + 1) * receivers);
    noc_async_write_multicast(buffer->address, all + buffer->address, bytes, receivers, true);
    noc_semaphore_set_multicast(sending, all + sent, receivers);
    noc_async_writes_flushed();
    noc_semaphore_set(sent, chunk->serial + 1);
}

#endif
