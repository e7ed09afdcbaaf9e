/*
 * The contract between the host and the resident firmware: what lies where in L1, and how a core
 * is booted and a program launched. It is the same under QEMU, on ttsim and on a card.
 *
 * Boot    Hold all five RISCs in reset, load firmware.elf, zero `struct launch_status`, write
 *         BOOT_PREFETCH, release BRISC alone (it starts the others), and wait as for a launch.
 * Load    Between launches, write each kernel ELF's segments at their physical addresses. An ELF
 *         is for the RISC whose KERNEL_BASE is its entry point, and lies within that region; its
 *         start-up code fills its own local RAM. Every launch flushes the instruction caches.
 * Launch  On every core, write `struct launch` up to its last argument in use, with a zero status,
 *         the semaphores, and the tables that it points to. Only then write 1 to each LAUNCH_GO.
 * Wait    Read `struct launch_status`. Where `printed` has moved, fetch the new text and write the
 *         count to LAUNCH_PRINT_TAKEN: a RISC whose ring is full waits for that. After a failure
 *         the core must be booted again.
 *
 * Assembler and linker scripts include this file too.
 */
#ifndef CRADLE_LAUNCH_H
#define CRADLE_LAUNCH_H

#include "firmware/hw/chip.h"

/* ---- L1. What is written at run time shares no 4 KiB page with code, which QEMU copies. */

#define FIRMWARE_BASE 0x0000 /* one image for all five RISCs */
#define FIRMWARE_SIZE 0x1000
#define LAUNCH_BASE   0x1000 /* struct launch */

/* A NoC semaphore is a word, alone in the least that the NoC can align. */
#define NOC_SEMAPHORE_COUNT  16
#define NOC_SEMAPHORE_STRIDE 16
#define NOC_SEMAPHORE(index) (0x1680 + NOC_SEMAPHORE_STRIDE * (index))

/* 16 bytes for each NoC, from which a word is sent where an inline write cannot take it. */
#define INLINE_SOURCE(noc) (NOC_SEMAPHORE(NOC_SEMAPHORE_COUNT) + NOC_ALIGNMENT * (noc))

#define BOOT_PREFETCH      0x17E0 /* not 0 if the instruction prefetchers are to be turned on */
#define ATOMIC_ANSWER_WORD 0x17F0 /* takes the old values that NoC atomics send back */
#define FENCE_WORD         0x17FC /* holds nothing: see l1_fence */

#define FAILURE_SIZE       0x100
#define FAILURE_TEXT(risc) (0x1800 + FAILURE_SIZE * (risc)) /* ends with a zero */
#define PRINT_RING_SIZE    0x800
#define PRINT_RING(risc)   (0x2000 + PRINT_RING_SIZE * (risc)) /* byte n lies at n % its size */

#define GUARD_RESULT PRINT_RING(RISC_COUNT) /* 128 bytes: see llk/math/guard.h */

#define FAILURE_STACK_SIZE 0x180
#define FAILURE_STACK(risc)                                                                        \
    (GUARD_RESULT + 0x80 + FAILURE_STACK_SIZE * (risc)) /* struct failure_stack */

/* TRISC1 has more room, for unrolled SFPU kernels. */
#define KERNEL_SIZE(risc) ((risc) == RISC_TRISC1 ? 0x20000 : 0x8000)
#define KERNEL_BASE(risc) (0x5000 + 0x8000 * (risc) + ((risc) > RISC_TRISC1 ? 0x18000 : 0))

/* From here to L1_SIZE is the host's to give out, as circular buffers and tensor shards. */
#define L1_FREE_BASE (KERNEL_BASE(RISC_NCRISC) + KERNEL_SIZE(RISC_NCRISC))

/* ---- Local RAM. The stack lies below the data, so that an overflow leaves the RAM. */

#define STACK_SIZE(risc) (LOCAL_RAM_SIZE(risc) / 2)
#define STACK_TOP(risc)  (LOCAL_RAM_BASE + STACK_SIZE(risc))

/* ---- Overlay registers. Every wait polls one. Streams below CB_COUNT count for the buffers. */

#define CB_COUNT      32
#define CB_PUSHED(cb) STREAM_REGISTER(cb, STREAM_BUFFER_START)
#define CB_POPPED(cb) STREAM_REGISTER(cb, STREAM_REMOTE_SOURCE)

#define LAUNCH_GO                STREAM_REGISTER(CB_COUNT, STREAM_BUFFER_START)
#define LAUNCH_ENDED_STREAM      CB_COUNT /* its STREAM_SPACE counts the RISCs that have ended */
#define LAUNCH_START(risc)       STREAM_REGISTER(CB_COUNT + 1 + (risc), STREAM_BUFFER_START)
#define LAUNCH_PRINT_TAKEN(risc) STREAM_REGISTER(CB_COUNT + 1 + (risc), STREAM_REMOTE_SOURCE)

/* Counts of pages and of printed bytes wrap at this mask. */
#define COUNT_MASK 0xFFFF

#ifndef __ASSEMBLER__

#include <stdint.h>

#include "firmware/dtype.h"

enum { DTYPE_LIMIT = CRADLE_INT32 + 1 };

enum { LAUNCH_ARGS = 256, CB_MAX_PAGES = COUNT_MASK / 2 };

/* A RISC keeps a buffer's page size in 16 bits, as a number of units. */
enum { CB_PAGE_UNIT = 16, CB_MAX_PAGE_BYTES = CB_PAGE_UNIT * UINT16_MAX };

/* One RISC has each end of a buffer, which the host checks. */
enum cb_role { CB_PRODUCER, CB_CONSUMER, CB_ROLES };

/* A failure is LAUNCH_FAILED plus the RISC, and its FAILURE_TEXT says why. */
enum launch_state { LAUNCH_RUNNING, LAUNCH_DONE, LAUNCH_FAILED };

struct launch_status {
    uint32_t state;
    uint32_t printed[RISC_COUNT];          /* bytes in this launch, and COUNT_MASK */
    uint32_t opened[RISC_COUNT][CB_ROLES]; /* a bit for each buffer that it has used so */
    uint32_t failure_length[RISC_COUNT];   /* of its FAILURE_TEXT so far */
};

/* Where a RISC failed. The host cannot reach local RAM, and needs the stack to find the callers. */
struct failure_stack {
    uint32_t pc; /* of the call that ended the launch */
    uint32_t word_count;
    uint32_t words[FAILURE_STACK_SIZE / sizeof(uint32_t) - 2]; /* from the sp of that call on */
};

/* A circular buffer. Each launch finds it empty. It may lie over a tensor's shard. */
struct launch_cb {
    uint32_t address;    /* a multiple of NOC_DRAM_READ_ALIGNMENT */
    uint32_t page_bytes; /* a multiple of CB_PAGE_UNIT */
    uint16_t pages;      /* 0 if unused */
    uint16_t format;     /* cradle_dtype */
};

/* An array in L1, at the same address in every core. */
struct launch_table {
    uint32_t address, count;
};

struct launch {
    struct launch_status status;
    uint32_t riscs;    /* a bit for each RISC that has a kernel */
    uint32_t cbs_used; /* and one for each buffer that has pages */
    uint32_t core;     /* this core's index */
    uint32_t arg_count, semaphore_count;
    uint32_t tile_cbs[DTYPE_LIMIT]; /* by dtype, a bit for each buffer whose pages are such tiles */
    struct launch_table common_args; /* of words: get_common_arg_val */
    struct launch_table tensors;     /* of struct tensor: get_tensor */
    struct launch_cb cbs[CB_COUNT];
    uint32_t args[LAUNCH_ARGS]; /* get_arg_val: this core's own, for all five RISCs */
};

#endif
#endif
