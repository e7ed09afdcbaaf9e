/* Wormhole's part of firmware/resident.c. */
#ifndef CRADLE_BOOT_H
#define CRADLE_BOOT_H

#include "firmware/tensix.h"

INLINE void boot_trisc_at(uint32_t thread, void (*reset)(void))
{
    config_store(CFG_NTH(CFG_TRISC_RESET_PC, thread), (uint32_t)reset);
}

/* On BRISC, before the others leave reset. */
INLINE void boot_core(void (*reset_ncrisc)(void))
{
    config_store(CFG_NCRISC_RESET_PC, (uint32_t)reset_ncrisc);
    config_store(CFG_TRISC_RESET_PC_OVERRIDE, CFG_MASK(CFG_TRISC_RESET_PC_OVERRIDE));
    config_store(CFG_NCRISC_RESET_PC_OVERRIDE, 1);
}

/* Neither a RISC nor Dst has any options. */
INLINE void boot_risc(void)
{
}

INLINE void prepare_dst(void)
{
}

#endif
