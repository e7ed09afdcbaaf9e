/* Reads and writes between this core and one other node. */
#include "firmware/noc.h"

/* The linker puts these beside the kernel's own code, so that a loop's cache lines rarely collide.
 */
#define HOT      __attribute__((hot))
#define NOINLINE static __attribute__((noinline))

struct niu_state niu_state;

void noc_init(void)
{
    niu_state.base = NIU_BASE(this_risc == RISC_BRISC);
    uint32_t reads = niu_registers(NIU_FOR_READS), writes = niu_registers(NIU_FOR_WRITES),
             here = niu_own_mid();
    uint32_t control = NIU_ACKNOWLEDGED | NIU_STATIC_CHANNEL(NIU_REQUEST_CHANNEL);
    mmio_write(reads + NIU_CONTROL, NIU_READ | control);
    mmio_write(reads + NIU_PACKET_TAG, NIU_TAG(0));
    mmio_write(reads + NIU_RETURN_MID, here);
    mmio_write(writes + NIU_CONTROL, NIU_WRITE | control);
    mmio_write(writes + NIU_PACKET_TAG, NIU_TAG(0));
    mmio_write(writes + NIU_TARGET_MID, here);
    cb_safe_range.end = L1_SIZE;
    niu_state.reads = mmio_read(niu_state.base + NIU_COUNTER(NIU_READS_ANSWERED));
    niu_state.writes = mmio_read(niu_state.base + NIU_COUNTER(NIU_WRITES_ACKNOWLEDGED));
}

/* False if the transfer is not one packet that is known to fit, and so has yet to be made. */
INLINE bool transfer(bool reading, uint64_t remote, uint32_t local, uint32_t bytes)
{
    uint32_t registers = niu_registers(reading ? NIU_FOR_READS : NIU_FOR_WRITES);
    uint32_t busy = niu_is_busy(registers);
    if (UNLIKELY((bytes - 1 >= NOC_MAX_PACKET_SIZE) | !cb_is_known_to_fit(local, bytes)))
        return false;
    niu_send_first(reading, registers, busy, remote, local, bytes, 1);
    return true;
}

INLINE void transfer_in_steps(bool reading, uint64_t remote, uint32_t local, uint32_t bytes)
{
    uint32_t registers = niu_registers(reading ? NIU_FOR_READS : NIU_FOR_WRITES);
    if (!cb_is_known_to_fit(local, bytes))
        cb_check_transfer(local, bytes);
    for (uint32_t length; bytes; bytes -= length) {
        length = min_u32(bytes, NOC_MAX_PACKET_SIZE);
        niu_send_first(reading, registers, true, remote, local, length, 1);
        remote += length;
        local += length;
    }
}

NOINLINE void noc_async_read_in_steps(uint64_t from, uint32_t to, uint32_t bytes)
{
    transfer_in_steps(true, from, to, bytes);
}

NOINLINE void noc_async_write_in_steps(uint32_t from, uint64_t to, uint32_t bytes)
{
    transfer_in_steps(false, to, from, bytes);
}

HOT void noc_async_read(uint64_t from, uint32_t to, uint32_t bytes)
{
    if (!transfer(true, from, to, bytes))
        noc_async_read_in_steps(from, to, bytes);
}

HOT void noc_async_write(uint32_t from, uint64_t to, uint32_t bytes)
{
    if (!transfer(false, to, from, bytes))
        noc_async_write_in_steps(from, to, bytes);
}

HOT void noc_async_read_barrier(void)
{
    niu_await_answers(NIU_READS_ANSWERED, niu_state.reads);
}

HOT void noc_async_write_barrier(void)
{
    niu_await_answers(NIU_WRITES_ACKNOWLEDGED, niu_state.writes);
}

void noc_async_atomic_barrier(void)
{
    if (UNLIKELY(niu_state.counts_atomics))
        niu_await_answers(NIU_ATOMICS_ANSWERED, niu_state.atomics);
}

void noc_async_full_barrier(void)
{
    noc_async_read_barrier();
    noc_async_write_barrier();
    noc_async_atomic_barrier();
}

__attribute__((flatten)) void noc_finish(void)
{
    if (UNLIKELY(niu_state.linked))
        kernel_fail(
            "the kernel ends after a linked multicast, which holds its path until the next");
    noc_async_full_barrier();
}

/* The first load keeps the second from passing the last write's command. Other requests have read
 * theirs back already. */
HOT void noc_async_writes_flushed(void)
{
    niu_await(niu_registers(NIU_FOR_WRITES) + NIU_COMMAND, 0);
    niu_await(niu_state.base + NIU_COUNTER(NIU_WRITES_OUTGOING(0)), 0);
}
