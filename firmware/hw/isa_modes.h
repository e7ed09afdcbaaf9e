/* The values of instruction fields outside the SFPU, whose own are in sfpu.h. */
#ifndef CRADLE_HW_ISA_MODES_H
#define CRADLE_HW_ISA_MODES_H

#include "firmware/hw/chip.h"

#include CHIP_FILE(coprocessor.h)

/* STALLWAIT and SEMWAIT: which later instructions of the thread are held back ... */
enum wait_block {
    BLOCK_TDMA = 1 << 0, /* address counters, mover, scalar unit, packers and unpackers */
    BLOCK_SYNC = 1 << 1,
    BLOCK_PACKERS = 1 << 2,
    BLOCK_UNPACKERS = 1 << 3,
    BLOCK_MOVER = 1 << 4,
    BLOCK_SCALAR = 1 << 5,
    BLOCK_FPU = 1 << 6,
    BLOCK_CONFIG = 1 << 7,
    BLOCK_SFPU = 1 << 8,
    BLOCK_ALL = 0x1ff,
};

/* ... until the thread's work has left these units, or a bank has this owner ... */
enum stallwait_condition {
    UNTIL_SCALAR_IDLE = 1 << 0,
    UNTIL_UNPACKER0_IDLE = 1 << 1,
    UNTIL_UNPACKER1_IDLE = 1 << 2,
    UNTIL_PACKER0_IDLE = 1 << 3,
    UNTIL_PACKERS_IDLE = ALL_PACKERS * UNTIL_PACKER0_IDLE,
    UNTIL_FPU_IDLE = UNTIL_PACKER0_IDLE << PACKER_COUNT,
    UNTIL_SRCA_FREE = UNTIL_FPU_IDLE << 1,
    UNTIL_SRCB_FREE = UNTIL_FPU_IDLE << 2,
    UNTIL_SRCA_VALID = UNTIL_FPU_IDLE << 3,
    UNTIL_SRCB_VALID = UNTIL_FPU_IDLE << 4,
    UNTIL_MOVER_IDLE = UNTIL_FPU_IDLE << 5,
    UNTIL_RISC_STORES_DONE = UNTIL_FPU_IDLE << 6, /* its own RISC's, to GPRs and configuration */
    UNTIL_SFPU_IDLE = UNTIL_FPU_IDLE << 7,
};

/* ... or until every semaphore named is so. */
enum semwait_condition { UNTIL_NOT_ZERO = 1, UNTIL_BELOW_MAX = 2 };

enum { SEMAPHORE_MAX = 15 };
enum { GPR_COUNT = 64, GPR_GROUP = 4 }; /* a 128-bit move takes an aligned group */

enum zeroacc_mode { ZEROACC_ONE_ROW, ZEROACC_16_ROWS, ZEROACC_HALF, ZEROACC_ALL };

enum adc_axis { ADC_X, ADC_Y, ADC_Z, ADC_W, ADC_AXES };
enum adc_user { ADC_UNPACKER0, ADC_UNPACKER1, ADC_PACKERS, ADC_USERS };

/* LOADIND, STOREIND and REG2FLOP. */
enum gpr_size { GPR_128_BITS, GPR_32_BITS, GPR_16_BITS, GPR_8_BITS };

enum bitwopdmareg_mode { BITWOP_AND, BITWOP_OR, BITWOP_XOR };
enum shiftdmareg_mode { SHIFTDMAREG_LEFT, SHIFTDMAREG_RIGHT };
enum cmpdmareg_mode { CMPDMAREG_GREATER, CMPDMAREG_LESS, CMPDMAREG_EQUAL };

/* STOREREG and LOADREG count words from 0xFFB00000. */
#define SCALAR_REGISTER_BASE     0xFFB00000u
#define SCALAR_REGISTER_SPAN     0x100000u
#define SCALAR_REGISTER(address) (((address)-SCALAR_REGISTER_BASE) / 4u)

#endif
