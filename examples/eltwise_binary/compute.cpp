// Adds pairs of tiles on the matrix unit.
#include "llk/compute.h"

void kernel_main()
{
    constexpr uint32_t cb_in0 = 0, cb_in1 = 1, cb_out = 16, sum = 0;
    const uint32_t tiles = get_arg_val(0);
    binary_op_init_common(cb_in0, cb_in1, cb_out);
    add_tiles_init(cb_in0, cb_in1);
    for (uint32_t tile = 0; tile < tiles; tile++) {
        cb_wait_front(cb_in0, 1);
        cb_wait_front(cb_in1, 1);
        tile_regs_acquire();
        add_tiles(cb_in0, cb_in1, 0, 0, sum);
        tile_regs_commit();
        cb_pop_front(cb_in0, 1);
        cb_pop_front(cb_in1, 1);

        cb_reserve_back(cb_out, 1);
        tile_regs_wait();
        pack_tile(sum, cb_out);
        tile_regs_release();
        cb_push_back(cb_out, 1);
    }
}
