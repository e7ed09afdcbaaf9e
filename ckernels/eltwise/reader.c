/* Brings this core's pages of each input into its buffer. */
#include "ckernels/eltwise/gather.h"

void kernel_main(void)
{
    const struct eltwise_args *args = get_args();
    uint32_t inputs = args->inputs, pages = args->pages, block = args->block;
    uint32_t gathered = args->gathered, moved = ~args->in_place & ((1u << inputs) - 1);

    for (uint32_t input = 0; input < inputs; input++)
        if (!(moved >> input & 1)) {
            cb_reserve_back(input, pages);
            cb_push_back(input, pages);
        }
    for (uint32_t done = 0; done < pages && moved; done += block) {
        uint32_t first = args->first_page + done, count = min_u32(pages - done, block);
        for (uint32_t input = 0; input < inputs; input++)
            if ((moved & ~gathered) >> input & 1) {
                cb_reserve_back(input, count);
                noc_async_read_pages(&args->operands[input], first, count, get_write_ptr(input));
            }
        for (uint32_t input = 0; gathered >> input; input++)
            if (gathered >> input & 1) {
                cb_reserve_back(input, count);
                gather_pages(input, first, count, get_write_ptr(input));
            }
        noc_async_read_barrier();
        for (uint32_t input = 0; input < inputs; input++)
            if (moved >> input & 1)
                cb_push_back(input, count);
    }
}
