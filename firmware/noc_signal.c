/* The requests by which cores work together: multicasts, increments and single words. */
#include "firmware/noc.h"

/* `data` is NIU_DATA. `length` is NIU_LENGTH, whose meaning depends on the request. */
static void request(uint32_t control, uint64_t target, uint64_t back, uint32_t length,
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
    mmio_write(initiator + NIU_COMMAND, NIU_SEND);
    (void)mmio_read(initiator + NIU_COMMAND); /* or a load of a counter could pass the command */
}

INLINE uint64_t own_addr(uint32_t address)
{
    return (uint64_t)niu_own_mid() << 32 | address;
}

void noc_semaphore_inc(uint64_t semaphore, uint32_t amount)
{
    if (!niu_state.counts_atomics)
        niu_state.atomics = mmio_read(niu_state.base + NIU_COUNTER(NIU_ATOMICS_ANSWERED));
    niu_state.counts_atomics = true;
    niu_state.atomics++;
    request(NIU_ATOMIC | NIU_STATIC_CHANNEL(NIU_REQUEST_CHANNEL), semaphore,
            own_addr(ATOMIC_ANSWER_WORD), NIU_ATOMIC_INCREMENT((uint32_t)semaphore), amount);
}

/* An initiator keeps its request, so for each further core only `mid` changes. */
static void repeat(enum niu_initiator initiator, uint32_t mid, const struct noc_cores *cores)
{
    uint32_t registers = niu_registers(initiator), core = cores->first, step = cores->step;
    for (uint32_t left = cores->count; niu_await(registers + NIU_COMMAND, 0), --left;) {
        mmio_write(registers + mid, get_noc_addr(core += step, 0) >> 32);
        mmio_write(registers + NIU_COMMAND, NIU_SEND);
    }
}

void noc_async_write_and_signal(uint32_t from, uint32_t to, uint32_t bytes, uint32_t semaphore,
                                const struct noc_cores *cores)
{
    uint32_t others = cores->count - 1;
    if (UNLIKELY(bytes - 1 >= NOC_MAX_PACKET_SIZE || others >= CORE_COUNT ||
                 cores->first + others * cores->step >= CORE_COUNT))
        kernel_fail("noc_async_write_and_signal takes one packet, and cores that the chip has");
    noc_async_write(from, get_noc_addr(cores->first, to), bytes);
    niu_state.writes += others;
    repeat(NIU_FOR_WRITES, NIU_RETURN_MID, cores);
    noc_semaphore_inc(get_noc_addr(cores->first, semaphore), 1);
    niu_state.atomics += others;
    repeat(NIU_FOR_SIGNALS, NIU_TARGET_MID, cores);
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
