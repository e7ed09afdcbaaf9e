#include "firmware/noc.h"

/* Reads and writes each have an initiator, whose other registers stay as noc_init leaves them. */
enum direction { READING, WRITING };

enum { REQUEST_CHANNEL = 1 };

static struct {
    uint32_t base;
    uint32_t expected[2]; /* what each direction's counter reads once all is done */
} niu;

static uint32_t counter(enum direction direction)
{
    return niu.base +
           NIU_COUNTER(direction == READING ? NIU_READS_ANSWERED : NIU_WRITES_ACKNOWLEDGED);
}

void noc_init(void)
{
    niu.base = NIU_BASE(this_risc == RISC_BRISC);
    uint32_t reads = niu.base + NIU_INITIATOR(READING), writes = niu.base + NIU_INITIATOR(WRITING);
    uint32_t here = NIU_MID(mmio_read(niu.base + NIU_NODE_ID) & NOC_NODE_MASK);
    uint32_t control = NIU_ACKNOWLEDGED | NIU_STATIC_CHANNEL(REQUEST_CHANNEL);
    mmio_write(reads + NIU_CONTROL, NIU_READ | control);
    mmio_write(reads + NIU_PACKET_TAG, NIU_TAG(0));
    mmio_write(reads + NIU_RETURN_MID, here);
    mmio_write(writes + NIU_CONTROL, NIU_WRITE | control);
    mmio_write(writes + NIU_PACKET_TAG, NIU_TAG(0));
    mmio_write(writes + NIU_TARGET_MID, here);
    niu.expected[READING] = mmio_read(counter(READING));
    niu.expected[WRITING] = mmio_read(counter(WRITING));
}

INLINE void await_value(uint32_t address, uint32_t value)
{
    while (mmio_read(address) != value) {
    }
    compiler_barrier();
}

INLINE void transfer(enum direction direction, uint32_t remote_mid, uint32_t from, uint32_t to,
                     uint32_t bytes)
{
    uint32_t initiator = niu.base + NIU_INITIATOR(direction);
    while (bytes) {
        uint32_t length = min_u32(bytes, NOC_MAX_PACKET_SIZE);
        await_value(initiator + NIU_COMMAND, 0);
        mmio_write(initiator + (direction == READING ? NIU_TARGET_MID : NIU_RETURN_MID),
                   remote_mid);
        mmio_write(initiator + NIU_TARGET_LOW, from);
        mmio_write(initiator + NIU_RETURN_LOW, to);
        mmio_write(initiator + NIU_LENGTH, length);
        mmio_write(initiator + NIU_COMMAND, NIU_SEND);
        niu.expected[direction]++;
        from += length;
        to += length;
        bytes -= length;
    }
}

void noc_async_read(uint64_t from, uint32_t to, uint32_t bytes)
{
    transfer(READING, from >> 32, (uint32_t)from, to, bytes);
}

void noc_async_write(uint32_t from, uint64_t to, uint32_t bytes)
{
    transfer(WRITING, to >> 32, from, (uint32_t)to, bytes);
}

INLINE void transfer_runs(enum direction direction, uint64_t first, uint32_t local,
                          struct noc_runs runs)
{
    bool reading = direction == READING;
    uint32_t initiator = niu.base + NIU_INITIATOR(direction), remote = (uint32_t)first;
    niu.expected[direction] += runs.count;
    await_value(initiator + NIU_COMMAND, 0);
    mmio_write(initiator + (reading ? NIU_TARGET_MID : NIU_RETURN_MID), first >> 32);
    mmio_write(initiator + NIU_LENGTH, runs.bytes);
    while (runs.count) {
        mmio_write(initiator + NIU_TARGET_LOW, reading ? remote : local);
        mmio_write(initiator + NIU_RETURN_LOW, reading ? local : remote);
        mmio_write(initiator + NIU_COMMAND, NIU_SEND);
        remote += runs.remote_step;
        local += runs.local_step;
        if (--runs.count)
            await_value(initiator + NIU_COMMAND, 0);
    }
}

void noc_async_read_runs(uint64_t from, uint32_t to, const struct noc_runs *runs)
{
    transfer_runs(READING, from, to, *runs);
}

void noc_async_write_runs(uint32_t from, uint64_t to, const struct noc_runs *runs)
{
    transfer_runs(WRITING, to, from, *runs);
}

void noc_async_read_barrier(void)
{
    await_value(counter(READING), niu.expected[READING]);
}

void noc_async_write_barrier(void)
{
    await_value(counter(WRITING), niu.expected[WRITING]);
}

/* The first load keeps the second from passing the last command's store. */
void noc_async_writes_flushed(void)
{
    await_value(niu.base + NIU_INITIATOR(WRITING) + NIU_COMMAND, 0);
    await_value(niu.base + NIU_COUNTER(NIU_WRITES_OUTGOING(0)), 0);
}
