/*
 * Transfers between this core's L1 and any core or DRAM bank. NCRISC has NoC 0, which is the better
 * for reading DRAM, and BRISC has NoC 1, the better for writing it; either can do both.
 *
 * The two addresses of a transfer must be equal modulo 16, and modulo NOC_DRAM_READ_ALIGNMENT in a
 * read from DRAM. A kernel's end waits for all its transfers.
 */
#ifndef CRADLE_NOC_H
#define CRADLE_NOC_H

#include "firmware/niu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The start-up code calls these round kernel_main. */
void noc_init(void);
void noc_finish(void);

/* A NoC address is the NIU's MID and LOW registers, so that an offset can be added to it. */
INLINE uint64_t noc_node_addr(uint32_t node, uint32_t address)
{
    return (uint64_t)NIU_MID(node) << 32 | address;
}

/* `core` is an index, as get_core_index gives. */
INLINE uint64_t get_noc_addr(uint32_t core, uint32_t address)
{
    return noc_node_addr(WORKER_NODE_TRANSLATED(core), address);
}

uint64_t get_dram_noc_addr(uint32_t bank, uint32_t address);

void noc_async_read(uint64_t from, uint32_t to, uint32_t bytes);
void noc_async_write(uint32_t from, uint64_t to, uint32_t bytes);

/* Many small transfers, at a third of the cost each. */
INLINE void noc_async_read_runs(uint64_t from, uint32_t to, const struct noc_runs *runs)
{
    niu_send_runs(true, from, to, *runs);
}

INLINE void noc_async_write_runs(uint32_t from, uint64_t to, const struct noc_runs *runs)
{
    niu_send_runs(false, to, from, *runs);
}

/* Return once every read has arrived, or every write has been acknowledged. */
void noc_async_read_barrier(void);
void noc_async_write_barrier(void);

/* Later reads belong to this transaction, from 1 to 15, which may have 255 packets on their way. */
INLINE void noc_async_read_set_trid(uint32_t trid)
{
    if (UNLIKELY(trid - 1 >= NIU_TRANSACTIONS - 1))
        kernel_fail_on("transaction", trid, "they go from 1 to 15");
    niu_await(niu_registers(NIU_FOR_READS) + NIU_COMMAND, 0);
    mmio_write(niu_registers(NIU_FOR_READS) + NIU_PACKET_TAG, NIU_TAG(trid));
}

/* Returns once that transaction's reads have arrived. The first load follows their last command. */
INLINE void noc_async_read_barrier_with_trid(uint32_t trid)
{
    niu_await(niu_registers(NIU_FOR_READS) + NIU_COMMAND, 0);
    niu_await_answers(NIU_OUTSTANDING(trid % NIU_TRANSACTIONS), 0);
}

/* Return once every noc_semaphore_inc has been answered, or once all three kinds are over. */
void noc_async_atomic_barrier(void);
void noc_async_full_barrier(void);

/* Returns once every write has left L1, whose pages may then be used again. */
void noc_async_writes_flushed(void);

/* Writes one word, which needs no source in L1. */
void noc_inline_dw_write(uint64_t to, uint32_t value);

/* ---- Multicast: one write to a rectangle of cores. */

/* Cores lie in rows of WORKER_COLUMNS, and these two are opposite corners of the rectangle. */
uint64_t get_noc_multicast_addr(uint32_t corner, uint32_t opposite, uint32_t address);

/* Kernels call it by the four names below. It first waits for this RISC's earlier writes, unless
 * the last was `linked`: that keeps the path for the next request, which must be a multicast to the
 * same cores. */
void noc_multicast(uint32_t from, uint64_t to, uint32_t bytes, uint32_t receivers, bool linked,
                   bool to_self);

/* Each takes `num_dests`, the cores that it writes to, and then `linked`, which may be left out.
 * Only the loopback forms write to the sender, should it lie in the rectangle. */
#define noc_async_write_multicast(from, to, bytes, ...)                                            \
    noc_multicast(from, to, bytes, NOC_FIRST_TWO(__VA_ARGS__, false, ), false)
#define noc_async_write_multicast_loopback_src(from, to, bytes, ...)                               \
    noc_multicast(from, to, bytes, NOC_FIRST_TWO(__VA_ARGS__, false, ), true)
#define noc_semaphore_set_multicast(from, to, ...)                                                 \
    noc_async_write_multicast(from, to, sizeof(uint32_t), __VA_ARGS__)
#define noc_semaphore_set_multicast_loopback_src(from, to, ...)                                    \
    noc_async_write_multicast_loopback_src(from, to, sizeof(uint32_t), __VA_ARGS__)

#define NOC_FIRST_TWO(first, second, ...) (first), (second)

/* ---- Semaphores: words of L1, from get_semaphore. */

/* Adds to any core's semaphore, this one's too, after this RISC's earlier writes to that core. */
void noc_semaphore_inc(uint64_t semaphore, uint32_t amount);

/* `count` cores, at least one, whose indices are a step apart. */
struct noc_cores {
    uint32_t first, step, count;
};

/*
 * The second writes one packet to the address `to` in each core, and then adds 1 to its semaphore.
 * The first can come while the packet is still awaited; no other write or signal may come between.
 */
void noc_write_and_signal_set_state(uint32_t from, uint32_t to, uint32_t bytes, uint32_t semaphore);
void noc_write_and_signal_with_state(const struct noc_cores *cores);

INLINE void noc_async_write_and_signal(uint32_t from, uint32_t to, uint32_t bytes,
                                       uint32_t semaphore, const struct noc_cores *cores)
{
    noc_write_and_signal_set_state(from, to, bytes, semaphore);
    noc_write_and_signal_with_state(cores);
}

/* Copies this core's semaphore to another's. */
INLINE void noc_semaphore_set_remote(uint32_t from, uint64_t to)
{
    noc_async_write(from, to, sizeof(uint32_t));
}

INLINE void noc_semaphore_await(uint32_t semaphore, uint32_t value, bool or_more)
{
    do
        invalidate_l1_cache();
    while (or_more ? mmio_read(semaphore) < value : mmio_read(semaphore) != value);
    compiler_barrier();
}

/* On this core's own semaphore, given as get_semaphore's address or as a pointer. */
#define noc_semaphore_wait(semaphore, value)                                                       \
    noc_semaphore_await((uint32_t)(semaphore), value, false)
#define noc_semaphore_wait_min(semaphore, value)                                                   \
    noc_semaphore_await((uint32_t)(semaphore), value, true)
#define noc_semaphore_set(semaphore, value)                                                        \
    (compiler_barrier(), mmio_write((uint32_t)(semaphore), value))

/* ---- Tensors, wherever they lie. */

uint64_t tensor_noc_addr(const struct tensor *tensor, struct tensor_place place);

void noc_async_read_pages(const struct tensor *from, uint32_t page, uint32_t count, uint32_t to);
void noc_async_write_pages(uint32_t from, const struct tensor *to, uint32_t page, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
