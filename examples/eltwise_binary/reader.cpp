// Brings the tiles of both operands, a pair at a time.
#include "firmware/dataflow.h"

void kernel_main()
{
    constexpr uint32_t cb_in0 = 0, cb_in1 = 1;
    const uint32_t tiles = get_arg_val(0);
    for (uint32_t tile = 0; tile < tiles; tile++) {
        cb_reserve_back(cb_in0, 1);
        cb_reserve_back(cb_in1, 1);
        noc_async_read_pages(get_tensor(0), tile, 1, get_write_ptr(cb_in0));
        noc_async_read_pages(get_tensor(1), tile, 1, get_write_ptr(cb_in1));
        noc_async_read_barrier();
        cb_push_back(cb_in0, 1);
        cb_push_back(cb_in1, 1);
    }
}
