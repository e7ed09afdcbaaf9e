/*
 * Every parameter of the timing model, in cycles unless the name says otherwise, with its
 * source: a page of tt-isa-documentation; "fitted" to a measurement on silicon (docs/timing.md);
 * or "assumed", where neither says anything. "Wormhole's" is assumed too, from that chip's page.
 */
#ifndef CRADLE_HW_TIMING_H
#define CRADLE_HW_TIMING_H

/* clang-format off */
enum {
    CLOCK_MHZ               =  1350, /* BabyRISCV/README.md */

    /* A RISC's pipeline */
    TIME_MULTIPLY           =     2, /* BabyRISCV/README.md */
    TIME_DIVIDE             =    33, /* BabyRISCV/README.md: its worst case, for any operands */
    TIME_MISPREDICT         =     4, /* BabyRISCV/README.md; static prediction is assumed */
    TIME_RETIRE             =     3, /* assumed: the stages that follow a fence or a CSR access */
    TIME_LOAD_LOCAL         =     2, /* BabyRISCV/README.md */
    TIME_LOAD_SYNC          =     3, /* BabyRISCV/README.md: semaphores, TTSync, mailboxes */
    TIME_LOAD_CONFIG        =     4, /* BabyRISCV/README.md: GPRs and configuration */
    TIME_LOAD_REGISTER      =     7, /* BabyRISCV/README.md: NIUs, overlay, debug */
    TIME_LOAD_L1            =     8, /* BabyRISCV/README.md */
    TIME_STORE_L1           =     5, /* Wormhole's: one narrow write in five cycles */
    LOADS_IN_FLIGHT         =     4, /* BabyRISCV/README.md */
    STORES_IN_FLIGHT        =     4, /* BabyRISCV/MemoryOrdering.md */
    INSTRUCTIONS_IN_FLIGHT  =     8, /* BabyRISCV/MemoryOrdering.md: from a load on */
    TIME_STORE_QUEUED       =     8, /* assumed: how much longer a store may stay in its queue */
    TIME_STORE_CONTENDED    =    40, /* assumed: at L1's port, behind two RISCs' full queues */

    /* Its instruction cache, assumed direct-mapped */
    ICACHE_LINE_BYTES       =    16, /* Wormhole's: a fetch is 128 bits */
    TIME_ICACHE_MISS        =     8, /* assumed: a load from L1 */
    TIME_PREFETCHED_LINE    =     5, /* assumed: a line in four cycles at best */
    TIME_IDLE_PREFETCH      =     4, /* assumed: what a prefetcher of no requests adds to a miss */
    PREFETCH_REQUESTS_MAX   =     7, /* Wormhole's: the field has three working bits */

    /* The NoC. A link carries one flit a cycle (NoC/README.md). */
    TIME_NOC_PORT           =     5, /* NoC/README.md: between an NIU and its router */
    TIME_NOC_HOP            =     9, /* NoC/README.md */
    TIME_NIU_COMMAND        =     4, /* assumed: from the store to the first flit */
    TIME_NIU_L1             =    16, /* assumed: an NIU reads or writes L1, twice a RISC's load */
    TIME_NIU_SENT_EARLY     =    16, /* assumed: NIU_WRITES_SENT leads the source's last read */
    TIME_NOC_BUFFERED       =    64, /* Wormhole's: flits that a sender can be ahead */

    /* A DRAM channel */
    DRAM_READ_MB_S          = 59200, /* assumed: Wormhole's share of the 64 GB/s at the pins */
    DRAM_WRITE_MB_S         = 58400, /* assumed: likewise */
    DRAM_MIXED_MB_S         = 51800, /* fitted: while it turns between reading and writing */
    TIME_DRAM_MIXED         =  4096, /* assumed: a request the other way this recently counts */
    DRAM_BURST_BYTES        =    64, /* assumed: the least that a request moves */
    TIME_DRAM_LATENCY       =   250, /* assumed */

    /* The coprocessor */
    FIFO_WORDS_THREAD0      =    20, /* PushTensixInstruction.md: 28 with the next FIFO */
    FIFO_WORDS_OTHER_THREADS=    20, /* the same */
    FIFO_WORDS_AFTER_MOP    =     8, /* Wormhole's */
    FIFO_WORDS_AFTER_REPLAY =     2, /* Wormhole's */
    TIME_FRONTEND           =     3, /* assumed: a cycle in each FIFO */
    TIME_MOP_TRANSITION     =     1, /* MOPExpander.md */
    TIME_WAIT_GATE          =     1, /* STALLWAIT.md */
    TIME_RISC_STORE         =     8, /* assumed: to a GPR, configuration or a mailbox */
    TIME_SEMAPHORE_STORE    =     3, /* assumed: as long as a load */
    TIME_CONFIG             =     2, /* ConfigurationUnit.md */
    TIME_SCALAR_ARITHMETIC  =     3, /* Wormhole's */
    TIME_SCALAR_FLOP        =     2, /* Wormhole's */
    TIME_SCALAR_MEMORY      =     3, /* Wormhole's */
    TIME_SCALAR_STORE       =     5, /* assumed: a narrow write to L1 */
    TIME_SCALAR_LOAD        =     8, /* Wormhole's: seven cycles mostly suffice */
    TIME_FPU                =     5, /* MatrixUnit.md */
    TIME_FPU_MOVE           =     4, /* MatrixUnit.md */
    TIME_FPU_MOVE_TO_SRCA   =     3, /* MOVD2A.md */
    TIME_DST_WRITE          =     5, /* Dst.md: until the FPU may read; assumed of the packer */
    FPU_TO_SFPU_WORDS       =     3, /* SFPLOAD.md */
    TIME_SFPU_HOLDS_DST     =     7, /* Dst.md: a half, after each load or store */
    TIME_DST_ACCESS         =     2, /* assumed: the SFPU waits for a few rows of a pack */
    TIME_HAND_OVER_MARGIN   =    16, /* assumed: how far a Src bank's hand-over may be mistimed */
    TIME_SFPU               =     4, /* assumed: until STALLWAIT sees it empty */
    UNPACK_BYTES_A_CYCLE    =   128, /* UNPACR_Regular.md: at the fastest setting */
    TIME_UNPACK_ADDRESS     =     2, /* UNPACR_Regular.md */
    TIME_UNPACK_GAP         =     1, /* chosen: see docs/timing.md */
    TIME_UNPACK_DRAIN       =     8, /* assumed: a load from L1 */
    L1_BANKS                =    32, /* MemoryOrdering.md; assumed to interleave by 16 bytes */
    PACK_BYTES_A_CYCLE      =    64, /* assumed: as much as Wormhole's four packers */
    PACK_INTERFACE_BYTES    =    32, /* tt-llk #916: that each read interface takes a cycle */
    TIME_PACK_GAP           =     0, /* tt-llk #916: PACRs follow each other without one */
    TIME_PACK_CLOSE         =     4, /* assumed: Last empties the buffers */
    TIME_PACK_DRAIN         =     8, /* assumed: as the unpackers */
    TIME_L1_ACCUMULATE      =     2, /* Wormhole's, for PACK_BYTES_A_CYCLE */
    MOVER_BURST_UNITS       =     8, /* Wormhole's: it copies this many units of 16 bytes ... */
    TIME_MOVER_BURST        =    11, /* ... in this time, and clears one a cycle */
};
/* clang-format on */

#endif
