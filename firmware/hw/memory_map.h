/* A Tensix core as its RISCs address it, on every chip (tt-isa-documentation, BabyRISCV/).
 * Macros only, so that C, assembler and preprocessed linker scripts can all include it. */
#ifndef CRADLE_HW_MEMORY_MAP_H
#define CRADLE_HW_MEMORY_MAP_H

#define L1_BASE 0

/* Each RISC has its own RAM at this one address. */
#define LOCAL_RAM_BASE       0xFFB00000
#define LOCAL_RAM_SIZE(risc) (RISC_IS_TRISC(risc) ? LOCAL_RAM_SIZE_MAX / 2 : LOCAL_RAM_SIZE_MAX)

/* Where a RISC starts, unless that is overridden (BRISC's cannot be). */
#define RESET_PC(risc) ((risc) == RISC_BRISC ? 0 : 0x2000 + 0x4000 * (risc))

/* Registers that all five RISCs, the NoC and the coprocessor reach. */
#define TDMA_BASE     0xFFB11000
#define DEBUG_BASE    0xFFB12000
#define NIU_BASE(noc) (0xFFB20000 + NIU_SIZE * (noc))
#define NIU_SIZE      0x10000
#define OVERLAY_BASE  0xFFB40000
#define OVERLAY_SIZE  0x40000

/* A set bit holds its RISC in reset. The other bits belong to the coprocessor's units. */
#define SOFT_RESET            (DEBUG_BASE + 0x1B0)
#define SOFT_RESET_RISC(risc) ((risc) == RISC_NCRISC ? 1 << 18 : 1 << (11 + (risc)))
#define SOFT_RESET_ALL_RISCS  0x47800

/* Tenstorrent's kernels may leave bit 11 set, which changes how rows of Dst are addressed. */
#define DEBUG_FEATURE_DISABLE (DEBUG_BASE + 0x068)

/* While enabled, a command selects a 16-bit row of Dst; the data is its first two values. */
#define DEBUG_ARRAY_ENABLE  (DEBUG_BASE + 0x060)
#define DEBUG_ARRAY_COMMAND (DEBUG_BASE + 0x064)
#define DEBUG_ARRAY_DATA    (DEBUG_BASE + 0x06C)
#define DEBUG_ARRAY_DST     (2 << 16)

#define DEBUG_ARRAY_OF(command)   ((command) & ~0xFFFFu)
#define DEBUG_ARRAY_PAIR(command) ((command) >> 12 & 7) /* of values, in place of the first */
#define DEBUG_ARRAY_ROW(command)  ((command)&0x3FF)

/* The 16-bit row that holds the upper halves of a 32-bit row. The lower ones are 8 rows on. */
#define DST_UPPER_ROW(row) (((row)&0x1F8) << 1 | ((row)&0x207))

/* Cycles. A load of the low word latches the high one. */
#define WALL_CLOCK_LOW          (DEBUG_BASE + 0x1F0)
#define WALL_CLOCK_HIGH         (DEBUG_BASE + 0x1F4)
#define WALL_CLOCK_HIGH_LATCHED (DEBUG_BASE + 0x1F8)

/* The coprocessor's regions. NCRISC and the NoC reach none of them. */
#define MOP_CONFIG_BASE 0xFFB80000
#define MOP_CONFIG_SIZE 0x24
#define GPR_BASE        0xFFE00000
#define GPR_SIZE        0x1000

/* A TRISC pushes to its own thread at INSTRUCTION_BUFFER(0); BRISC to any. */
#define INSTRUCTION_BUFFER(thread) (0xFFE40000 + 0x10000 * (thread))

/* A TRISC's end of its PCBuf is PC_BUFFER(0); BRISC has the other end of all three. */
#define PC_BUFFER(thread)  (0xFFE80000 + 0x10000 * (thread))
#define TTSYNC_COPROCESSOR (PC_BUFFER(0) + 0x4)
#define TTSYNC_MOP         (PC_BUFFER(0) + 0x8)

/* Load for the value; store SEMAPHORE_POST or SEMAPHORE_GET. TRISCs only. */
#define SEMAPHORE(index) (PC_BUFFER(0) + 0x20 + 4 * (index))
#define SEMAPHORE_COUNT  8
#define SEMAPHORE_POST   0
#define SEMAPHORE_GET    1

/* Store to send to `risc`; load to wait for a word from it, or at +4 to ask if there is one. */
#define MAILBOX(risc)       (0xFFEC0000 + 0x1000 * (risc))
#define MAILBOX_READY(risc) (MAILBOX(risc) + 4)

#define CONFIG_BASE 0xFFEF0000
#define CONFIG_SIZE 0x10000

#endif
