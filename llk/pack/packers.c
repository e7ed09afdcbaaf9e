#include "llk/pack/packers.h"

#include "llk/pack/rows.h"

unsigned pack_mode;

#define WRITE_FOR_ALL(NTH, field, word)                                                            \
    do {                                                                                           \
        config_write(field, word);                                                                 \
        _Pragma("GCC unroll 3") for (uint32_t packer = 1; packer < PACKER_COUNT; packer++)         \
            config_write_again(NTH(field, packer));                                                \
    } while (0)

/* Packers 1 to 3 write at an offset from packer 0, and each of them adds a header's unit again. */
INLINE void place_outputs(uint32_t pitch_units, bool bfp)
{
#pragma GCC unroll 4
    for (uint32_t packer = 0; packer < PACKER_COUNT; packer++) {
        if (bfp)
            packer_aim_at_face(packer, packer);
        if (packer)
            config_write(CFG_PACKER(CFG_PACKER_L1_DEST_ADDR, packer), packer * pitch_units - 1);
    }
}

/* In bfp8_b each packer starts at a face of a tile, with that face's unit of exponents. */
void packers_set_formats(enum data_format from, enum data_format to, uint32_t pitch_bytes)
{
    uint32_t formats = CFG_BITS(CFG_PACKER_UNCOMPRESSED, 1) | CFG_BITS(CFG_PACKER_IN_FORMAT, from) |
                       CFG_BITS(CFG_PACKER_OUT_FORMAT, to);
    WRITE_FOR_ALL(CFG_PACKER, CFG_PACKER_OUT_FORMAT, formats);
    if (to == DATA_BFP8)
        place_outputs(1, true);
    else
        place_outputs(pitch_bytes / CFG_L1_UNIT, false);
    config_set(CFG_DSTACC_FORMAT, from);
    config_write(CFG_PACK_READ_32B_DATA, CFG_BITS(CFG_PACK_READ_32B_DATA, from == DATA_FP32));
}

void packers_set_walk(const struct pack_walk *walk)
{
    uint32_t row_bytes = face_row_bytes(walk->from), second = walk->second, third = walk->third;
    pack_mode = PACKING_OTHER;
    tensix_stall(BLOCK_CONFIG, UNTIL_PACKERS_IDLE);
    packers_set_formats(walk->from, walk->to, walk->pitch * face_row_bytes(walk->to));
#pragma GCC unroll 4
    for (uint32_t packer = 0; packer < PACKER_COUNT; packer++)
        config_write(CFG_NTH(CFG_PACK_DEST_OFFSET, packer),
                     packer % 2 * second + packer / 2 * third);
    config_write(CFG_PACK_IN_YSTRIDE, CFG_BITS(CFG_PACK_IN_YSTRIDE, walk->y_rows * row_bytes));
    config_write(CFG_PACK_IN_ZSTRIDE, CFG_BITS(CFG_PACK_IN_ZSTRIDE, walk->z_rows * row_bytes));
    packers_seek_z(0);
    packers_set_length(walk->rows);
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
