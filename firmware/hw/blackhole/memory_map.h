/* What only a Blackhole core has of firmware/hw/memory_map.h (tt-isa-documentation, BabyRISCV/). */
#ifndef CRADLE_HW_CHIP_MEMORY_MAP_H
#define CRADLE_HW_CHIP_MEMORY_MAP_H

#include "firmware/hw/memory_map.h"

#define L1_SIZE            0x180000 /* 1536 KiB */
#define LOCAL_RAM_SIZE_MAX 0x2000

/* NCRISC runs from L1 alone. */
#define NCRISC_IRAM_BASE 0
#define NCRISC_IRAM_SIZE 0

/* Assumed: the specification gives no sizes, so these are Wormhole's. */
#define ICACHE_SIZE(risc) ((risc) == RISC_TRISC1 || (risc) == RISC_NCRISC ? 512 : 2048)

/* A RISC's loads from L1 pass a cache of its own, which sees no one else's writes. `fence` empties
 * it (MemoryOrdering.md). */
#define DCACHE_SIZE      64
#define DCACHE_LINE_SIZE 16

/* Each RISC's options (CSRs.md). A TRISC fuses adjacent Tensix words unless told not to. */
#define CSR_OPTIONS   0x7C0
#define CSR_NO_DCACHE (1 << 3)
#define CSR_NO_FUSION (1 << 18)

/* `csrrs zero, CSR_OPTIONS, zero`: with any last register, the firmware's one word beyond RV32IM.
 */
#define SET_OPTIONS_CODE (CSR_OPTIONS << 20 | 0x2073)

/* These override RESET_PC: three TRISCs' addresses, a bit for each, and the same for NCRISC. */
#define TRISC_RESET_PC(thread)   (DEBUG_BASE + 0x228 + 4 * (thread))
#define TRISC_RESET_PC_OVERRIDE  (DEBUG_BASE + 0x234)
#define NCRISC_RESET_PC          (DEBUG_BASE + 0x238)
#define NCRISC_RESET_PC_OVERRIDE (DEBUG_BASE + 0x23C)

/* Tenstorrent's firmware stores 0 here at boot, which keeps the clock of Dst running. */
#define DEBUG_DST_CLOCK_GATE (DEBUG_BASE + 0x240)

/* Every unit, the count of words in flight, and the data and ownership of the Src banks, but for
 * the FPU and the SFPU: their bit can break the FPU until the chip is reset (SoftReset.md). */
#define SOFT_RESET_COPROCESSOR 0xFB83FF

#endif
