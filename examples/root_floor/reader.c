/* NCRISC: this core's pages of the input, one at a time, into buffer 0. */
#include <stdio.h>

#include "ckernels/eltwise/args.h"
#include "firmware/dataflow.h"

void kernel_main(void)
{
    const struct eltwise_args *args = get_args();
    if (args->first_page == 0)
        printf("reading %u of %u pages\n", (unsigned)args->pages,
               (unsigned)args->operands[0].pages);

    for (uint32_t page = 0; page < args->pages; page++) {
        cb_reserve_back(0, 1);
        noc_async_read_pages(&args->operands[0], args->first_page + page, 1, get_write_ptr(0));
        noc_async_read_barrier();
        cb_push_back(0, 1);
    }
}
