// For each tile of the result, brings a row of tiles of A and a column of tiles of B.
#include "firmware/dataflow.h"

static void fetch(uint32_t operand, uint32_t tile)
{
    cb_reserve_back(operand, 1);
    noc_async_read_pages(get_tensor(operand), tile, 1, get_write_ptr(operand));
    noc_async_read_barrier();
    cb_push_back(operand, 1);
}

void kernel_main()
{
    const uint32_t Mt = get_arg_val(0), Kt = get_arg_val(1), Nt = get_arg_val(2);
    for (uint32_t m = 0; m < Mt; m++)
        for (uint32_t n = 0; n < Nt; n++)
            for (uint32_t k = 0; k < Kt; k++) {
                fetch(0, m * Kt + k);
                fetch(1, k * Nt + n);
            }
}
