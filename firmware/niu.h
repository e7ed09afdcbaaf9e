/*
 * How the functions of noc.h drive this RISC's NIU. Transfers are often small and many, so their
 * usual way makes no call and has its checks done while the initiator's state is being loaded.
 */
#ifndef CRADLE_NIU_H
#define CRADLE_NIU_H

#include "firmware/cb.h"

/*
 * Reads and writes each have an initiator, whose other registers stay as noc_init leaves them. All
 * other requests set up the third anew. The fourth is the host's, on a card.
 */
enum niu_initiator { NIU_FOR_READS, NIU_FOR_WRITES, NIU_FOR_SIGNALS };

/* Writes and semaphore increments share this virtual channel, and so arrive in order. */
enum { NIU_REQUEST_CHANNEL = 1 };

struct niu_state {
    uint32_t base;
    uint32_t reads, writes, atomics; /* what the counters of answers show once all is done */
    uint32_t counts_atomics;         /* `atomics` has been set */
    uint32_t linked;                 /* the last multicast keeps its path for the next */
};

/* `count` transfers, each of one packet at most, a step apart at each end. */
struct noc_runs {
    uint32_t bytes, count, remote_step, local_step;
};

#ifdef __cplusplus
extern "C" {
#endif

extern struct niu_state niu_state;

#ifdef __cplusplus
}
#endif

INLINE void niu_await(uint32_t address, uint32_t value)
{
    while (mmio_read(address) != value) {
    }
    compiler_barrier();
}

/* For a count of answers, after which what the requests wrote to this core may be read. */
INLINE void niu_await_answers(uint32_t counter, uint32_t count)
{
    niu_await(niu_state.base + NIU_COUNTER(counter), count);
    invalidate_l1_cache();
}

INLINE uint32_t niu_registers(enum niu_initiator initiator)
{
    return niu_state.base + NIU_INITIATOR(initiator);
}

/* The barrier keeps the compiler from putting the load off until its value is needed. */
INLINE uint32_t niu_is_busy(uint32_t registers)
{
    uint32_t busy = mmio_read(registers + NIU_COMMAND);
    compiler_barrier();
    return busy;
}

INLINE uint32_t niu_own_mid(void)
{
    return NIU_MID(mmio_read(niu_state.base + NIU_OWN_NODE) & NOC_NODE_MASK);
}

/*
 * The NoC may read L1 before this RISC's last stores have reached it. After three more stores, to
 * registers, any load from L1 follows them; so its value is awaited before the command. A store
 * keeps a data cache from answering that load.
 */
INLINE uint32_t niu_begin_fence(void)
{
    if (DCACHE_SIZE)
        mmio_write(FENCE_WORD, 0);
    return mmio_read(DCACHE_SIZE ? FENCE_WORD : (uint32_t)&LAUNCH->core);
}

INLINE void niu_end_fence(uint32_t loaded)
{
    __asm__ volatile("addi zero, %0, 0" ::"r"(loaded));
}

/* Sends the first of `packets` once the initiator is free. */
INLINE void niu_send_first(bool reading, uint32_t registers, uint32_t busy, uint64_t remote,
                           uint32_t local, uint32_t bytes, uint32_t packets)
{
    if (reading)
        niu_state.reads += packets;
    compiler_barrier();
    if (UNLIKELY(busy))
        niu_await(registers + NIU_COMMAND, 0);
    mmio_write(registers + (reading ? NIU_TARGET_MID : NIU_RETURN_MID), remote >> 32);
    mmio_write(registers + NIU_TARGET_LOW, reading ? (uint32_t)remote : local);
    mmio_write(registers + NIU_RETURN_LOW, reading ? local : (uint32_t)remote);
    uint32_t fence = reading ? 0 : niu_begin_fence();
    mmio_write(registers + NIU_LENGTH, bytes);
    if (!reading) {
        niu_state.writes += packets;
        niu_end_fence(fence);
    }
    mmio_write(registers + NIU_COMMAND, NIU_SEND);
}

INLINE void niu_send_runs(bool reading, uint64_t first, uint32_t local, struct noc_runs runs)
{
    uint32_t registers = niu_registers(reading ? NIU_FOR_READS : NIU_FOR_WRITES);
    uint32_t busy = niu_is_busy(registers);
    if (UNLIKELY(!runs.count))
        return;
    uint32_t extent = (runs.count - 1) * runs.local_step + runs.bytes;
    if (UNLIKELY(!cb_is_known_to_fit(local, extent)))
        cb_check_transfer(local, (int32_t)runs.local_step < 0 ? runs.bytes : extent);
    niu_send_first(reading, registers, busy, first, local, runs.bytes, runs.count);
    for (uint32_t remote = (uint32_t)first; --runs.count;) {
        remote += runs.remote_step;
        local += runs.local_step;
        niu_await(registers + NIU_COMMAND, 0);
        mmio_write(registers + NIU_TARGET_LOW, reading ? remote : local);
        mmio_write(registers + NIU_RETURN_LOW, reading ? local : remote);
        mmio_write(registers + NIU_COMMAND, NIU_SEND);
    }
}

/*
 * For a loop that makes both reads and writes, and has little time to fetch its code. What it sends
 * must lie in no circular buffer, and hold nothing that this RISC has just stored.
 */
struct niu_lane {
    uint32_t registers, remote, local; /* an initiator, and its registers for the two addresses */
    uint32_t *count;
};

INLINE struct niu_lane niu_lane_for(bool writing)
{
    uint32_t registers = niu_state.base + writing * NIU_INITIATOR(NIU_FOR_WRITES);
    uint32_t turned = writing * (NIU_RETURN_LOW - NIU_TARGET_LOW);
    struct niu_lane lane = {registers, registers + NIU_TARGET_LOW + turned,
                            registers + NIU_RETURN_LOW - turned,
                            writing ? &niu_state.writes : &niu_state.reads};
    return lane;
}

/* At least one run. */
INLINE void niu_lane_send(struct niu_lane lane, uint64_t first, uint32_t local,
                          struct noc_runs runs)
{
    uint32_t remote = (uint32_t)first;
    *lane.count += runs.count;
    do {
        niu_await(lane.registers + NIU_COMMAND, 0);
        mmio_write(lane.remote, remote);
        mmio_write(lane.remote + NIU_TARGET_MID - NIU_TARGET_LOW, first >> 32);
        mmio_write(lane.local, local);
        mmio_write(lane.registers + NIU_LENGTH, runs.bytes);
        mmio_write(lane.registers + NIU_COMMAND, NIU_SEND);
        remote += runs.remote_step;
        local += runs.local_step;
    } while (--runs.count);
}

#endif
