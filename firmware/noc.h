/*
 * Transfers between this core's L1 and any core or DRAM bank. NCRISC has NoC 0, which is the better
 * for reading DRAM, and BRISC has NoC 1, the better for writing it; either can do both.
 *
 * The two addresses of a transfer must be equal modulo 16, and modulo 32 in a read from DRAM.
 * A kernel's end waits for all its transfers.
 */
#ifndef CRADLE_NOC_H
#define CRADLE_NOC_H

#include "firmware/risc.h"

#ifdef __cplusplus
extern "C" {
#endif

void noc_init(void);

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

/* `count` transfers of one packet at most, a step apart at each end, at a third of the cost each.
 */
struct noc_runs {
    uint32_t bytes, count, remote_step, local_step;
};

void noc_async_read_runs(uint64_t from, uint32_t to, const struct noc_runs *runs);
void noc_async_write_runs(uint32_t from, uint64_t to, const struct noc_runs *runs);

/* Return once every read has arrived, or every write has been acknowledged. */
void noc_async_read_barrier(void);
void noc_async_write_barrier(void);

/* Returns once every write has left L1, whose pages may then be used again. */
void noc_async_writes_flushed(void);

/* ---- Tensors, wherever they lie. */

uint64_t tensor_noc_addr(const struct tensor *tensor, struct tensor_place place);

void noc_async_read_pages(const struct tensor *from, uint32_t page, uint32_t count, uint32_t to);
void noc_async_write_pages(uint32_t from, const struct tensor *to, uint32_t page, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
