/* Carries out the steps in its arguments, three words each, so that a test can make any request. */
#include <stdio.h>

#include "firmware/dataflow.h"

enum action { END, STORE, PRINT, AWAIT, DELAY };

struct step {
    uint32_t action, address, value;
};

void kernel_main(void)
{
    for (const struct step *step = get_args(); step->action != END; step++) {
        if (step->action == STORE)
            mmio_write(step->address, step->value);
        invalidate_l1_cache();
        if (step->action == PRINT)
            printf("%lx\n", (unsigned long)mmio_read(step->address));
        while (step->action == AWAIT && mmio_read(step->address) != step->value) {
        }
        for (uint32_t left = step->action == DELAY ? step->value / 2 : 0; left > 0; left--)
            compiler_barrier();
    }
    noc_init(); /* or the kernel's end would wait for the counters to go back */
}
