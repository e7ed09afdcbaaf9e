/* Something to step through. With an argument, it ends in a fault. */
#include <stdio.h>

#include "llk/compute.h"

static volatile uint32_t total;

__attribute__((noipa)) static void accumulate(uint32_t term)
{
    total += term;
    TENSIX(NOP, );
}

void kernel_main(void)
{
    for (uint32_t i = 1; i <= 3; i++)
        accumulate(RISC * 10 + i);
    printf("total %lu\n", (unsigned long)total);
    if (RISC == RISC_TRISC1 && get_arg_val(0))
        mmio_read(get_arg_val(0));
}
