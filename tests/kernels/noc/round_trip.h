/* Sends more than a packet's worth to every DRAM bank and to its own L1, and reads it back. */
#include <stdio.h>

#include "firmware/dataflow.h"

enum { WORDS = NOC_MAX_PACKET_SIZE / 4 + 48, BYTES = 4 * WORDS, STEP = 13 };
enum { DRAM_ADDRESS = (1 << 20) + RISC * BYTES, L1_ADDRESS = L1_FREE_BASE + RISC * 3 * BYTES };

static void round_trip(uint64_t there, uint32_t seed)
{
    uint32_t *sent = (uint32_t *)L1_ADDRESS, *received = sent + WORDS;
    for (uint32_t i = 0; i < WORDS; i += STEP)
        sent[i] = seed * WORDS + i;
    l1_fence();
    noc_async_write((uint32_t)sent, there, BYTES);
    noc_async_write_barrier();
    noc_async_read(there, (uint32_t)received, BYTES);
    noc_async_read_barrier();
    for (uint32_t i = 0; i < WORDS; i += STEP)
        assert(received[i] == seed * WORDS + i);
}

void kernel_main(void)
{
    unsigned trips = 0;
    for (uint32_t bank = 0; bank < DRAM_BANKS; bank++)
        round_trip(get_dram_noc_addr(bank, DRAM_ADDRESS), ++trips);
    round_trip(get_noc_addr(get_core_index(), L1_ADDRESS + 2 * BYTES), ++trips);
    printf("%u round trips\n", trips);
}
