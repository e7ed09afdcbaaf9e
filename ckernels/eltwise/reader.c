/* Brings this core's pages of each input into its buffer. */
#include "ckernels/eltwise/args.h"
#include "firmware/dataflow.h"

void kernel_main(void)
{
    const struct eltwise_args *args = get_args();
    uint32_t inputs = args->inputs, pages = args->pages, block = args->block;

    if (args->in_place) {
        for (uint32_t input = 0; input < inputs; input++) {
            cb_reserve_back(input, pages);
            cb_push_back(input, pages);
        }
        return;
    }
    for (uint32_t done = 0; done < pages; done += block) {
        uint32_t count = min_u32(pages - done, block);
        for (uint32_t input = 0; input < inputs; input++) {
            cb_reserve_back(input, count);
            noc_async_read_pages(&args->operands[input], args->first_page + done, count,
                                 get_write_ptr(input));
        }
        noc_async_read_barrier();
        for (uint32_t input = 0; input < inputs; input++)
            cb_push_back(input, count);
    }
}
