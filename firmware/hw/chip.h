/* The chip that this file is compiled for: -DCRADLE_CHIP=NAME picks the folder firmware/hw/NAME.
 * Macros only, so that C, assembler and preprocessed linker scripts can all include it. */
#ifndef CRADLE_HW_CHIP_H
#define CRADLE_HW_CHIP_H

#ifndef CRADLE_CHIP
#define CRADLE_CHIP wormhole
#endif

/* The RISCs, in the order of the coprocessor's bit masks. */
#define RISC_BRISC  0
#define RISC_TRISC0 1
#define RISC_TRISC1 2
#define RISC_TRISC2 3
#define RISC_NCRISC 4
#define RISC_COUNT  5

#define RISC_NAMES          "BRISC", "TRISC0", "TRISC1", "TRISC2", "NCRISC"
#define RISC_IS_TRISC(risc) ((risc) >= RISC_TRISC0 && (risc) <= RISC_TRISC2)

#define CHIP_QUOTE_AS_IS(text) #text
#define CHIP_QUOTE(text)       CHIP_QUOTE_AS_IS(text)
/* clang-format off */
#define CHIP_FILE(name) CHIP_QUOTE(firmware/hw/CRADLE_CHIP/name) /* NOLINT: a path, not a value */
#define FIRMWARE_CHIP_FILE(name) CHIP_QUOTE(firmware/CRADLE_CHIP/name) /* NOLINT: likewise */
/* clang-format on */

#include CHIP_FILE(memory_map.h)
#include CHIP_FILE(noc.h)

#endif
