// Each tile of the result is a sum of Kt products of tiles, which Dst keeps in fp32.
#include "llk/compute.h"

void kernel_main()
{
    constexpr uint32_t cb_in0 = 0, cb_in1 = 1, cb_out = 16, sum = 0;
    const uint32_t Mt = get_arg_val(0), Kt = get_arg_val(1), Nt = get_arg_val(2);
    mm_init(cb_in0, cb_in1, cb_out);
    for (uint32_t tile = 0; tile < Mt * Nt; tile++) {
        tile_regs_acquire();
        for (uint32_t k = 0; k < Kt; k++) {
            cb_wait_front(cb_in0, 1);
            cb_wait_front(cb_in1, 1);
            matmul_tiles(cb_in0, cb_in1, 0, 0, sum);
            cb_pop_front(cb_in0, 1);
            cb_pop_front(cb_in1, 1);
        }
        tile_regs_commit();

        cb_reserve_back(cb_out, 1);
        tile_regs_wait();
        pack_tile(sum, cb_out);
        tile_regs_release();
        cb_push_back(cb_out, 1);
    }
}
