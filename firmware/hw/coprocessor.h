/* The registers that control every chip's coprocessor as a whole, and the sizes that it shares. */
#ifndef CRADLE_HW_COPROCESSOR_H
#define CRADLE_HW_COPROCESSOR_H

/* The coprocessor's bits of SOFT_RESET. Each holds its part in reset while it is set. */
enum {
    SOFT_RESET_UNPACKERS = 1 << 0 | 1 << 1 | 1 << 7,
    SOFT_RESET_PACKER0 = 1 << 2,
    SOFT_RESET_PACKERS = 0xf * SOFT_RESET_PACKER0,
    SOFT_RESET_MOVER = 1 << 6,
    SOFT_RESET_TDMA = 1 << 8,   /* also stops the scalar unit, the unpackers and the packers */
    SOFT_RESET_SCALAR = 1 << 9, /* also zeroes the configuration that REG2FLOP reaches */
    SOFT_RESET_MATH = 1 << 10,  /* the FPU, the SFPU and the values in SrcA */
    SOFT_RESET_SRCA_BANKS = 1 << 15,
    SOFT_RESET_SRCB = 1 << 16,          /* its banks and its values */
    SOFT_RESET_ZEROACC = 1 << 17,       /* makes every row of Dst defined again */
    SOFT_RESET_SRCA_COLUMNS0 = 1 << 19, /* the values in a quarter of SrcA's columns */
    SOFT_RESET_SRCA_COLUMNS = 0xf * SOFT_RESET_SRCA_COLUMNS0,
};

/* Set in DEBUG_FEATURE_DISABLE, this sends 16-bit accesses of Dst to the high halves of 32-bit
 * rows. */
enum { FEATURE_DST_16_BIT_ROWS = 1 << 11 };

/* The TDMA registers, through which a RISC commands the mover. */
#define TDMA_PARAMETER(index) (TDMA_BASE + 4 * (index))
#define TDMA_COMMAND          (TDMA_BASE + 0x10)
#define TDMA_STATUS           (TDMA_BASE + 0x14)
#define TDMA_CLOCK_GATE       (TDMA_BASE + 0x24)
#define TDMA_CLOCK_HYSTERESIS (TDMA_BASE + 0x28)
#define TDMA_QUEUE_ROOM(room) ((room) << 8)
#define TDMA_COMPACT          0x80000000u /* a command that takes no parameters */

enum { TDMA_QUEUE_COMMANDS = 4, TDMA_QUEUE_EMPTY = 1 << 3, TDMA_PARAMETERS_EMPTY = 1 << 5 };
enum tdma_command { TDMA_MOVE = 0x40, TDMA_WAIT = 0x46, TDMA_WRITE = 0x66, TDMA_NOP = 0x89 };
enum tdma_write_option { TDMA_WRITE_64_BITS = 0x100, TDMA_WRITE_TO_L1 = 0x600 };

/* Of TDMA_MOVE, in units of 16 bytes. TDMA_WRITE has a byte address first, and its value last. */
enum mover_parameter { MOVER_SOURCE, MOVER_TARGET, MOVER_SIZE, MOVER_MODE, MOVER_PARAMETERS };
enum mover_mode {
    MOVER_CLEAR_L1,
    MOVER_COPY_OUT_OF_L1,
    MOVER_CLEAR_OUTSIDE_L1,
    MOVER_COPY_WITHIN_L1,
    MOVER_MODES,
};

/* Outside L1 the mover's addresses are the configuration's from 0, and NCRISC's RAM's from here. */
enum { MOVER_INSTRUCTION_RAM = 0x40000 };

enum { PC_BUFFER_WORDS = 16 };

#endif
