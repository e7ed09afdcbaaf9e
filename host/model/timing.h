/*
 * Every parameter of the timing model, in cycles of 1 ns unless the name says otherwise, with its
 * source: a page of tt-isa-documentation; "fitted" to a measurement on silicon (docs/timing.md);
 * or "assumed", on the slow side, where neither says anything.
 */
#ifndef CRADLE_MODEL_TIMING_H
#define CRADLE_MODEL_TIMING_H

/* clang-format off */
enum {
    /* A RISC's pipeline */
    TIME_MULTIPLY           =     2, /* BabyRISCV/README.md */
    TIME_DIVIDE             =    33, /* BabyRISCV/README.md: its worst case, for any operands */
    TIME_MISPREDICT         =     2, /* BabyRISCV/README.md; static prediction is assumed */
    TIME_LOAD_LOCAL         =     2, /* BabyRISCV/README.md */
    TIME_LOAD_SYNC          =     3, /* BabyRISCV/README.md: semaphores, TTSync, mailboxes */
    TIME_LOAD_CONFIG        =     4, /* BabyRISCV/README.md: GPRs and configuration */
    TIME_LOAD_REGISTER      =     7, /* BabyRISCV/README.md: NIUs, overlay, debug */
    TIME_LOAD_L1            =     8, /* BabyRISCV/README.md */
    TIME_STORE_L1           =     5, /* L1.md: one narrow write in five cycles */
    LOADS_IN_FLIGHT         =     4, /* BabyRISCV/README.md */
    STORES_IN_FLIGHT        =     4, /* BabyRISCV/MemoryOrdering.md */

    /* Its instruction cache, assumed direct-mapped */
    ICACHE_LINE_BYTES       =    16, /* L1.md: a fetch is 128 bits */
    TIME_ICACHE_MISS        =     8, /* assumed: a load from L1 */
    TIME_PREFETCHED_LINE    =     5, /* assumed: L1.md allows a line in four cycles at best */

    /* The NoC. A link carries one flit a cycle (NoC/README.md). */
    TIME_NOC_PORT           =     5, /* NoC/README.md: between an NIU and its router */
    TIME_NOC_HOP            =     9, /* NoC/README.md */
    TIME_NIU_COMMAND        =     4, /* assumed: from the store to the first flit */
    TIME_NIU_L1             =    16, /* assumed: an NIU reads or writes L1, twice a RISC's load */
    TIME_NOC_BUFFERED       =    64, /* DRAMTile/README.md: 2 KiB that a sender can be ahead */

    /* A DRAM channel */
    DRAM_READ_MB_S          = 22200, /* DRAMTile/README.md: measured */
    DRAM_WRITE_MB_S         = 21900, /* DRAMTile/README.md: measured */
    DRAM_BURST_BYTES        =    64, /* assumed: the least that a request moves */
    TIME_DRAM_LATENCY       =   250, /* assumed */

    /* The coprocessor */
};
/* clang-format on */

#endif
