/* Blackhole's part of firmware/resident.c. */
#ifndef CRADLE_BOOT_H
#define CRADLE_BOOT_H

#include "firmware/tensix.h"

INLINE void boot_trisc_at(uint32_t thread, void (*reset)(void))
{
    mmio_write(TRISC_RESET_PC(thread), (uint32_t)reset);
}

/* No request sets these, and other software may have. The last initiator is the host's. ttsim
 * refuses NIU_LENGTH_UPPER, so on a card the host clears that. */
INLINE void clear_upper_words(void)
{
    for (uint32_t noc = 0; noc < NOC_COUNT; noc++) {
        for (uint32_t initiator = 0; initiator < NIU_INITIATORS - 1; initiator++) {
            uint32_t registers = NIU_BASE(noc) + NIU_INITIATOR(initiator);
            mmio_write(registers + NIU_TARGET_UPPER, 0);
            mmio_write(registers + NIU_RETURN_UPPER, 0);
            mmio_write(registers + NIU_BROADCAST_EXCLUDE, 0);
        }
    }
}

/* On BRISC, before the others leave reset. */
INLINE void boot_core(void (*reset_ncrisc)(void))
{
    enum { ALL_TRISCS = 7 };
    mmio_write(NCRISC_RESET_PC, (uint32_t)reset_ncrisc);
    mmio_write(TRISC_RESET_PC_OVERRIDE, ALL_TRISCS);
    mmio_write(NCRISC_RESET_PC_OVERRIDE, 1);
    mmio_write(DEBUG_DST_CLOCK_GATE, 0);
    clear_upper_words();
}

/* On each of the others. Fused words must not load the replay buffer (PushTensixInstruction.md). */
INLINE void boot_risc(void)
{
    register uint32_t options __asm__("t0") = CSR_NO_FUSION;
    enum { FROM_T0 = 5 << 15 };
    __asm__ volatile(".insn %0" ::"i"(SET_OPTIONS_CODE | FROM_T0), "r"(options));
}

/* Before each launch: Dst's rows lie as on other chips, and ZEROACC counts them from the first. */
INLINE void prepare_dst(void)
{
    config_store(CFG_ZEROACC_ABSOLUTE, CFG_MASK(CFG_ZEROACC_ABSOLUTE));
}

#endif
