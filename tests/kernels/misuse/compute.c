#include "llk/compute.h"

void kernel_main(void)
{
    uint32_t mistake = get_arg_val(0);
    MATH(assert(mistake != 20));
    init_sfpu(0, 1);
    cb_wait_front(0, 2);
    cb_reserve_back(1, 1);
    tile_regs_acquire();
    copy_tile(0, mistake == 21 ? 2 : 1, mistake == 22 ? dst_tiles() : 0);
    tile_regs_commit();
    tile_regs_wait();
    pack_tile(mistake == 23, 1);
    if (mistake == 24)
        pack_tile(0, 1);
    tile_regs_release();
    cb_pop_front(0, mistake == 25 ? 3 : 2);
    cb_push_back(1, 1);
}
