/* Sends this core's pages of the result to its tensor. */
#include "ckernels/eltwise/args.h"
#include "firmware/dataflow.h"

void kernel_main(void)
{
    const struct eltwise_args *args = get_args();
    uint32_t pages = args->in_place ? 0 : args->pages, block = args->block;

    for (uint32_t done = 0; done < pages; done += block) {
        uint32_t count = min_u32(pages - done, block);
        cb_wait_front(ELTWISE_OUT, count);
        noc_async_write_pages(get_read_ptr(ELTWISE_OUT), &args->operands[ELTWISE_OUT],
                              args->first_page + done, count);
        noc_async_writes_flushed();
        cb_pop_front(ELTWISE_OUT, count);
    }
}
