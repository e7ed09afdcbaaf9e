/* As ttnn writes an interleaved tensor: each page to the next bank, one at a time. */
#include "ckernels/eltwise/args.h"
#include "firmware/dataflow.h"

void kernel_main(void)
{
    const struct eltwise_args *args = get_args();
    struct tensor output = args->operands[ELTWISE_OUT];
    output.chunk_pages = 1;
    for (uint32_t page = 0; page < args->pages; page++) {
        cb_wait_front(ELTWISE_OUT, 1);
        noc_async_write_pages(get_read_ptr(ELTWISE_OUT), &output, args->first_page + page, 1);
        noc_async_writes_flushed();
        cb_pop_front(ELTWISE_OUT, 1);
    }
}
