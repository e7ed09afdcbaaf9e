/* Sends this core's pages of each result to its tensor. */
#include "ckernels/eltwise/args.h"
#include "firmware/dataflow.h"

void kernel_main(void)
{
    const struct eltwise_args *args = get_args();
    uint32_t pages = args->in_place >> ELTWISE_OUT ? 0 : args->pages, block = args->block;
    uint32_t end = ELTWISE_OUT + args->results, collected = args->collected;

    for (uint32_t done = 0, burst_end = 0; done < pages; done += block) {
        uint32_t count = min_u32(pages - done, block);
        if (done >= burst_end && done < collected) {
            burst_end = min_u32(done + args->burst, collected);
            cb_await(ELTWISE_OUT, CB_CONSUMER, done, 0, burst_end - done);
        }
        for (uint32_t cb = ELTWISE_OUT; cb < end; cb++) {
            cb_wait_front(cb, count);
            noc_async_write_pages(get_read_ptr(cb), &args->operands[cb], args->first_page + done,
                                  count);
            noc_async_writes_flushed();
            cb_pop_front(cb, count);
        }
    }
}
