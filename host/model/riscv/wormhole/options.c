/* What sets a RISC up: the words of the coprocessor's configuration that say where it starts. */
#include "firmware/hw/config.h"
#include "host/model/riscv/risc_access.h"

uint32_t *risc_boot_register(struct core *core, uint32_t address)
{
    (void)core, (void)address;
    return NULL;
}

uint32_t risc_leave_reset(struct risc *risc)
{
    const uint32_t *config = tensix_config(risc->core->tensix);
    unsigned trisc = risc->index - RISC_TRISC0;
    if (risc->index == RISC_NCRISC && CFG_GET(config, CFG_NCRISC_RESET_PC_OVERRIDE))
        return CFG_GET(config, CFG_NCRISC_RESET_PC);
    if (RISC_IS_TRISC(risc->index) && CFG_GET(config, CFG_TRISC_RESET_PC_OVERRIDE) >> trisc & 1)
        return CFG_GET(config, CFG_NTH(CFG_TRISC_RESET_PC, trisc));
    return RESET_PC(risc->index);
}
