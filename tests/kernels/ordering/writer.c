#include <stdio.h>

#include "firmware/dataflow.h"
#include "firmware/hw/config.h"
#include "tests/kernels/ordering/cases.h"

/* Long enough for the reader to be parked in between. */
CASE raise_flags(bool in_l1)
{
    for (uint32_t flag = 0; flag < 2; flag++) {
        delay(100000);
        mmio_write(FLAG(flag, in_l1), 1);
    }
}

CASE change_between_reads(void)
{
    while (!mmio_read(FLAG(0, false))) {
    }
    delay(200);
    mmio_write_and_wait(FLAG(0, true), 1);
    mmio_write(FLAG(1, false), 1);
}

CASE time_fetches(uint32_t setting, uint32_t limit)
{
    mmio_write_and_wait(CONFIG_BASE + 4 * CFG_WORD(CFG_PREFETCH_BRISC), setting);
    mmio_write_and_wait(CONFIG_BASE + 4 * CFG_WORD(CFG_BRISC_END_PC), limit);
    uint32_t start = mmio_read(WALL_CLOCK_LOW);
    __asm__ volatile(".rept 1024; nop; .endr");
    printf("%lu\n", (unsigned long)(mmio_read(WALL_CLOCK_LOW) - start));
}

void kernel_main(void)
{
    enum ordering_case which = get_arg_val(0);
    uint32_t argument = get_arg_val(1);
    if (which == POLL_AFTER_LOAD || which == POLL_BOTH)
        raise_flags(argument);
    if (which == READ_TWICE)
        change_between_reads();
    if (which == FETCH_TIME)
        time_fetches(argument, get_arg_val(2));
    if (which == RESET_BY_MAILBOX) {
        delay(100000);
        mmio_write(SOFT_RESET, argument);
    }
    if (which == MAILBOX_OF_RESET) {
        mmio_write(SOFT_RESET, SOFT_RESET_RISC(RISC_TRISC1));
        mmio_read(MAILBOX(RISC_TRISC1));
    }
}
