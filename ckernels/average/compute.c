/* Adds up the pages of a window's taps in fp32, and multiplies the sums by their factors. */
#include "llk/compute.h"
#include "average_add/average_add.h"
#include "average_carry/average_carry.h"
#include "average_scale/average_scale.h"
#include "ckernels/average/args.h"

static void take(uint32_t cb, uint32_t idst)
{
    cb_wait_front(cb, 1);
    copy_tile(cb, 0, idst);
    cb_pop_front(cb, 1);
}

void kernel_main(void)
{
    const struct average_args *args = get_args();
    const uint32_t taps = args->y.kernel * args->x.kernel;
    const bool carries = args->carries;

    init_sfpu(AVERAGE_TAPS, AVERAGE_OUT);
    for (uint32_t left = args->pages; left; left--) {
        tile_regs_acquire();
        take(AVERAGE_TAPS, 0);
        if (carries) {
            take(AVERAGE_TAPS, 1);
            for (uint32_t tap = 2; tap < taps; tap++) {
                tile_regs_extend();
                take(AVERAGE_TAPS, 2);
                average_carry_tile(0);
            }
            average_add_tile(0);
        } else {
            for (uint32_t tap = 1; tap < taps; tap++) {
                take(AVERAGE_TAPS, 1);
                average_add_tile(0);
            }
        }
        take(AVERAGE_FACTORS, 1);
        average_scale_tile(0);
        tile_regs_commit();

        cb_reserve_back(AVERAGE_OUT, 1);
        tile_regs_wait();
        pack_tile(0, AVERAGE_OUT);
        tile_regs_release();
        cb_push_back(AVERAGE_OUT, 1);
    }
}
