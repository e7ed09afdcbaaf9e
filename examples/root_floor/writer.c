/* BRISC: each finished page, to its place in the output. */
#include "ckernels/eltwise/args.h"
#include "firmware/dataflow.h"

void kernel_main(void)
{
    const struct eltwise_args *args = get_args();

    for (uint32_t page = 0; page < args->pages; page++) {
        cb_wait_front(ELTWISE_OUT, 1);
        noc_async_write_pages(get_read_ptr(ELTWISE_OUT), &args->operands[ELTWISE_OUT],
                              args->first_page + page, 1);
        noc_async_write_barrier();
        cb_pop_front(ELTWISE_OUT, 1);
    }
}
