/* The loop of docs/llk.md, round a short op or a long one. The scalar picks which. */
#include "llk/compute.h"
#include "ckernels/eltwise/args.h"
#include "floor/floor.h"
#include "gelu/gelu.h"

#define LOOP(op)                                                                                   \
    op##_tile_init();                                                                              \
    copy_tile_init(0);                                                                             \
    for (uint32_t page = 0; page < pages; page++) {                                                \
        cb_wait_front(0, 1);                                                                       \
        cb_reserve_back(ELTWISE_OUT, 1);                                                           \
        tile_regs_acquire();                                                                       \
        copy_tile(0, 0, 0);                                                                        \
        op##_tile(0);                                                                              \
        tile_regs_commit();                                                                        \
        tile_regs_wait();                                                                          \
        pack_tile(0, ELTWISE_OUT);                                                                 \
        tile_regs_release();                                                                       \
        cb_pop_front(0, 1);                                                                        \
        cb_push_back(ELTWISE_OUT, 1);                                                              \
    }

void kernel_main(void)
{
    const struct eltwise_args *args = get_args();
    uint32_t pages = args->pages;
    init_sfpu(0, ELTWISE_OUT);
    if (args->scalar) {
        LOOP(gelu)
    } else {
        LOOP(floor)
    }
}
