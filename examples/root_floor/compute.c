/* The three TRISCs: sqrt(floor(x)), as two ops chained on a tile in Dst. */
#include "llk/compute.h"

#include "ckernels/eltwise/args.h"
#include "floor/floor.h"
#include "sqrt/sqrt.h"

void kernel_main(void)
{
    const struct eltwise_args *args = get_args();
    init_sfpu(0, ELTWISE_OUT);

    for (uint32_t page = 0; page < args->pages; page++) {
        cb_wait_front(0, 1);
        cb_reserve_back(ELTWISE_OUT, 1);

        tile_regs_acquire();
        copy_tile(0, 0, 0);
        floor_tile_init();
        floor_tile(0);
        sqrt_tile_init();
        sqrt_tile(0);
        tile_regs_commit();

        tile_regs_wait();
        pack_tile(0, ELTWISE_OUT);
        tile_regs_release();

        cb_pop_front(0, 1);
        cb_push_back(ELTWISE_OUT, 1);
    }
}
