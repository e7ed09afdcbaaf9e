/* Tensor 2 is written whole, from buffer 16. */
#include "firmware/dataflow.h"

void kernel_main(void)
{
    const struct tensor *tensor = get_tensor(2);
    cb_wait_front(16, tensor->pages);
    noc_async_write_pages(get_read_ptr(16), tensor, 0, tensor->pages);
    noc_async_write_barrier();
}
