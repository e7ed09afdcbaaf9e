/* The requests by which cores work together: multicasts, increments and single words. */
#include "firmware/noc.h"

/* `data` is NIU_DATA. `length` is NIU_LENGTH, whose meaning depends on the request. */
INLINE uint32_t describe_request(uint32_t control, uint64_t target, uint64_t back, uint32_t length,
                                 uint32_t data)
{
    uint32_t initiator = niu_registers(NIU_FOR_SIGNALS);
    niu_await(initiator + NIU_COMMAND, 0);
    mmio_write(initiator + NIU_CONTROL, control | NIU_ACKNOWLEDGED);
    mmio_write(initiator + NIU_PACKET_TAG, NIU_TAG(0));
    mmio_write(initiator + NIU_TARGET_MID, target >> 32);
    uint32_t fence = niu_begin_fence();
    mmio_write(initiator + NIU_TARGET_LOW, (uint32_t)target);
    mmio_write(initiator + NIU_RETURN_MID, back >> 32);
    mmio_write(initiator + NIU_RETURN_LOW, (uint32_t)back);
    mmio_write(initiator + NIU_LENGTH, length);
    mmio_write(initiator + NIU_DATA, data);
    niu_end_fence(fence);
    return initiator;
}

static void request(uint32_t control, uint64_t target, uint64_t back, uint32_t length,
                    uint32_t data)
{
    uint32_t initiator = describe_request(control, target, back, length, data);
    mmio_write(initiator + NIU_COMMAND, NIU_SEND);
    (void)mmio_read(initiator + NIU_COMMAND); /* or a load of a counter could pass the command */
}

INLINE uint64_t own_addr(uint32_t address)
{
    return (uint64_t)niu_own_mid() << 32 | address;
}

#define INCREMENT (NIU_ATOMIC | NIU_STATIC_CHANNEL(NIU_REQUEST_CHANNEL))

INLINE void count_atomics(uint32_t more)
{
    if (!niu_state.counts_atomics)
        niu_state.atomics = mmio_read(niu_state.base + NIU_COUNTER(NIU_ATOMICS_ANSWERED));
    niu_state.counts_atomics = true;
    niu_state.atomics += more;
}

void noc_semaphore_inc(uint64_t semaphore, uint32_t amount)
{
    count_atomics(1);
    request(INCREMENT, semaphore, own_addr(ATOMIC_ANSWER_WORD),
            NIU_ATOMIC_INCREMENT((uint32_t)semaphore), amount);
}

void noc_write_and_signal_set_state(uint32_t from, uint32_t to, uint32_t bytes, uint32_t semaphore)
{
    uint32_t writes = niu_registers(NIU_FOR_WRITES);
    if (UNLIKELY(bytes - 1 >= NOC_MAX_PACKET_SIZE))
        kernel_fail("noc_write_and_signal_set_state takes one packet");
    cb_check_transfer(from, bytes);
    niu_await(writes + NIU_COMMAND, 0);
    mmio_write(writes + NIU_TARGET_LOW, from);
    mmio_write(writes + NIU_RETURN_LOW, to);
    mmio_write(writes + NIU_LENGTH, bytes);
    count_atomics(0);
    describe_request(INCREMENT, semaphore, own_addr(ATOMIC_ANSWER_WORD),
                     NIU_ATOMIC_INCREMENT(semaphore), 1);
}

/*
 * An initiator keeps its request, so only the node changes. A signal goes once the NIU has taken
 * its write, which it then cannot overtake.
 */
void noc_write_and_signal_with_state(const struct noc_cores *cores)
{
    uint32_t writes = niu_registers(NIU_FOR_WRITES), signals = niu_registers(NIU_FOR_SIGNALS);
    uint32_t core = cores->first, step = cores->step, count = cores->count;
    if (UNLIKELY(count - 1 >= CORE_COUNT || core + (count - 1) * step >= CORE_COUNT))
        kernel_fail("noc_write_and_signal_with_state takes cores that the chip has");
    l1_fence();
    niu_state.writes += count;
    niu_state.atomics += count;
    for (uint32_t mid = get_noc_addr(core, 0) >> 32, next; count; count--, mid = next) {
        mmio_write(writes + NIU_RETURN_MID, mid);
        mmio_write(writes + NIU_COMMAND, NIU_SEND);
        uint32_t busy = mmio_read(writes + NIU_COMMAND) | mmio_read(signals + NIU_COMMAND);
        next = get_noc_addr(core += step, 0) >> 32;
        while (UNLIKELY(busy))
            busy = mmio_read(writes + NIU_COMMAND) | mmio_read(signals + NIU_COMMAND);
        mmio_write(signals + NIU_TARGET_MID, mid);
        mmio_write(signals + NIU_COMMAND, NIU_SEND);
    }
    (void)mmio_read(signals + NIU_COMMAND);
}

void noc_inline_dw_write(uint64_t to, uint32_t value)
{
    if (UNLIKELY(to % sizeof value))
        kernel_fail("the address of an inline write must be a multiple of 4");
    niu_state.writes++;
    if (!NIU_INLINE_REACHES_L1 && (uint32_t)to < NOC_REGISTER_SPACE) {
        uint32_t source = INLINE_SOURCE(this_risc == RISC_BRISC) + to % NOC_ALIGNMENT;
        noc_async_writes_flushed();
        mmio_write(source, value);
        request(NIU_WRITE | NIU_STATIC_CHANNEL(NIU_REQUEST_CHANNEL), own_addr(source), to,
                sizeof value, 0);
        return;
    }
    request(NIU_WRITE | NIU_INLINE | NIU_STATIC_CHANNEL(NIU_REQUEST_CHANNEL), to, own_addr(0),
            NIU_LENGTH_WORD((uint32_t)to), value);
}

static uint32_t max_u32(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

/* The nodes at the top left and the bottom right of the rectangle between two corners. */
struct corners {
    uint32_t low, high;
};

INLINE struct corners corners_of(uint32_t a, uint32_t b)
{
    uint32_t ax = NOC_NODE_X(a), ay = NOC_NODE_Y(a), bx = NOC_NODE_X(b), by = NOC_NODE_Y(b);
    return (struct corners){NOC_NODE(min_u32(ax, bx), min_u32(ay, by)),
                            NOC_NODE(max_u32(ax, bx), max_u32(ay, by))};
}

/* A rectangle begins at the corner from which its NoC flows. */
uint64_t get_noc_multicast_addr(uint32_t corner, uint32_t opposite, uint32_t address)
{
    if (UNLIKELY(max_u32(corner, opposite) >= CORE_COUNT))
        kernel_fail_on("core", max_u32(corner, opposite), "there is no such core to multicast to");
    struct corners corners =
        corners_of(WORKER_NODE_TRANSLATED(corner), WORKER_NODE_TRANSLATED(opposite));
    uint32_t mid = niu_state.base == NIU_BASE(0) ? NIU_MID_BROADCAST(corners.low, corners.high)
                                                 : NIU_MID_BROADCAST(corners.high, corners.low);
    return (uint64_t)mid << 32 | address;
}

/* Each of them acknowledges, so a wrong number would hang a barrier or end it early. */
static uint32_t count_receivers(uint32_t mid, bool to_self)
{
    uint32_t first = NIU_MID_FIRST_NODE(mid), last = NIU_MID_NODE(mid);
    if (UNLIKELY(!first))
        kernel_fail("a multicast needs an address from get_noc_multicast_addr");
    uint32_t low = min_u32(first, last), sides = max_u32(first, last) - low;
    uint32_t own = WORKER_NODE_TRANSLATED(get_core_index());
    bool inside = NOC_NODE_X(own) - NOC_NODE_X(low) <= NOC_NODE_X(sides) &&
                  NOC_NODE_Y(own) - NOC_NODE_Y(low) <= NOC_NODE_Y(sides);
    uint32_t columns = WORKER_COLUMN_TRANSLATED(NOC_NODE_X(low + sides)) -
                       WORKER_COLUMN_TRANSLATED(NOC_NODE_X(low)) + 1;
    return columns * (NOC_NODE_Y(sides) + 1) - (inside && !to_self);
}

void noc_multicast(uint32_t from, uint64_t to, uint32_t bytes, uint32_t receivers, bool linked,
                   bool to_self)
{
    uint32_t counted = count_receivers(to >> 32, to_self);
    if (UNLIKELY(receivers != counted))
        kernel_fail_on("num_dests must be", counted,
                       "that is how many cores of its rectangle the multicast reaches");
    cb_check_transfer(from, bytes);
    if (!receivers)
        return;
    uint32_t control = NIU_WRITE | NIU_BROADCAST | NIU_RESERVE_PATH |
                       NIU_STATIC_CHANNEL(NIU_BROADCAST_CHANNEL) |
                       (to_self ? NIU_BROADCAST_TO_SENDER : 0);
    uint64_t source = own_addr(from);

    /* A path reservation that meets an earlier multicast can hang the NoC. So the packets of one
     * multicast are linked, which reserves once, and the next waits for their acknowledgements. */
    if (!niu_state.linked)
        noc_async_write_barrier();
    while (bytes) {
        uint32_t length = min_u32(bytes, NOC_MAX_PACKET_SIZE);
        bytes -= length;
        niu_state.linked = bytes || linked;
        niu_state.writes += receivers;
        request(control | (niu_state.linked ? NIU_LINKED : 0), source, to, length, 0);
        source += length;
        to += length;
    }
}
