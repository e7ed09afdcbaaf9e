#include "llk/pack/packers.h"

#include "llk/pack/rows.h"
#include "llk/pack/walk.h"

unsigned pack_mode;

void packers_set_walk(const struct pack_walk *walk)
{
    packers_write_walk(walk);
}

void packers_reset(void)
{
    config_set(CFG_GASKET_STOCHASTIC_ROUNDING, 0);
    config_set(CFG_PACKER_STOCHASTIC_ROUNDING, 0);
    config_set(CFG_RELU_MODE, 0);
    config_write(CFG_PACK_EDGE_ROW_MAPPING, 0);
    config_write(CFG_PACK_EDGE_MASK, CFG_MASK(CFG_PACK_EDGE_MASK));
    WRITE_FOR_ALL(CFG_PACKER, CFG_PACKER_DOWNSAMPLE_MASK, 0);
    WRITE_FOR_ALL(CFG_NTH, CFG_PACK_READS_PER_XY_PLANE,
                  CFG_BITS(CFG_PACK_READS_PER_XY_PLANE, FACE_SIDE));
    TENSIX(SETADCXY, .packers = 1, .y1 = 1, .y0 = 1);
    TENSIX(SETADCZW, .packers = 1, .w1 = 1, .z1 = 1, .w0 = 1, .z0 = 1);
}

void packers_start(void)
{
    packers_reset();
#pragma GCC unroll 3
    for (uint32_t modifier = PACK_Y_1; modifier <= PACK_Y_3; modifier++)
        thread_config_write(CFG_NTH(THREAD_PACK_MOD_YSRC_INCR, modifier),
                            CFG_BITS(THREAD_PACK_MOD_YSRC_INCR, modifier + 1));
    thread_config_write(CFG_NTH(THREAD_PACK_MOD_YSRC_INCR, PACK_NEXT_Z),
                        CFG_BITS(THREAD_PACK_MOD_YSRC_CR, 1) |
                            CFG_BITS(THREAD_PACK_MOD_ZSRC_INCR, 1));
}
