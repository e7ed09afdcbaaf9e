/* The masks of STALLWAIT and SEMWAIT: which instructions are held back, and until when. */
#ifndef CRADLE_HW_SYNC_H
#define CRADLE_HW_SYNC_H

enum block_mask {
    BLOCK_DMA = 1 << 0, /* address counters, mover, scalar unit, packers and unpackers */
    BLOCK_SYNC = 1 << 1,
    BLOCK_PACKERS = 1 << 2,
    BLOCK_UNPACKERS = 1 << 3,
    BLOCK_MOVER = 1 << 4,
    BLOCK_SCALAR = 1 << 5,
    BLOCK_FPU = 1 << 6,
    BLOCK_CONFIG = 1 << 7,
    BLOCK_SFPU = 1 << 8,
    BLOCK_ALL = 0x1FF,
};

enum stall_condition {
    UNTIL_SCALAR_IDLE = 1 << 0,
    UNTIL_UNPACKER0_IDLE = 1 << 1,
    UNTIL_UNPACKER1_IDLE = 1 << 2,
    UNTIL_PACKERS_IDLE = 0xF << 3,
    UNTIL_FPU_IDLE = 1 << 7,
    UNTIL_SRCA_FREE = 1 << 8,
    UNTIL_SRCB_FREE = 1 << 9,
    UNTIL_SRCA_VALID = 1 << 10,
    UNTIL_SRCB_VALID = 1 << 11,
    UNTIL_MOVER_IDLE = 1 << 12,
    UNTIL_RISC_STORES_DONE = 1 << 13, /* to GPRs and configuration */
    UNTIL_SFPU_IDLE = 1 << 14,
};

enum semaphore_condition { UNTIL_NOT_ZERO = 1, UNTIL_NOT_FULL = 2 };

enum { SEMAPHORE_MAX = 15 };

#endif
