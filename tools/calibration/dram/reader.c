/* As ttnn reads an interleaved tensor: each page in the next bank, and a barrier for each. */
#include "ckernels/eltwise/args.h"
#include "firmware/dataflow.h"

void kernel_main(void)
{
    const struct eltwise_args *args = get_args();
    struct tensor input = args->operands[0];
    input.chunk_pages = 1;
    for (uint32_t page = 0; page < args->pages; page++) {
        cb_reserve_back(0, 1);
        noc_async_read_pages(&input, args->first_page + page, 1, get_write_ptr(0));
        noc_async_read_barrier();
        cb_push_back(0, 1);
    }
}
