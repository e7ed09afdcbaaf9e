// Sends the result's tiles out in order.
#include "firmware/dataflow.h"

void kernel_main()
{
    constexpr uint32_t cb_out = 16;
    for (uint32_t tile = 0; tile < get_tensor(2)->pages; tile++) {
        cb_wait_front(cb_out, 1);
        noc_async_write_pages(get_read_ptr(cb_out), get_tensor(2), tile, 1);
        noc_async_write_barrier();
        cb_pop_front(cb_out, 1);
    }
}
