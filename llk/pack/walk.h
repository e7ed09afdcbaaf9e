/* What packers_set_walk does, for a caller whose values are mostly constants. */
#ifndef CRADLE_LLK_PACK_WALK_H
#define CRADLE_LLK_PACK_WALK_H

#include "llk/pack/packers.h"

#define WRITE_FOR_ALL(NTH, field, word)                                                            \
    do {                                                                                           \
        config_write(field, word);                                                                 \
        _Pragma("GCC unroll 3") for (uint32_t packer = 1; packer < PACKER_COUNT; packer++)         \
            config_write_again(NTH(field, packer));                                                \
    } while (0)

/* Packers 1 to 3 write at an offset from packer 0, and each of them adds a header's unit again. */
INLINE void packers_place_outputs(uint32_t pitch_units, bool bfp)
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
INLINE void packers_write_formats(enum data_format from, enum data_format to, uint32_t pitch_bytes)
{
    uint32_t formats = CFG_BITS(CFG_PACKER_UNCOMPRESSED, 1) | CFG_BITS(CFG_PACKER_IN_FORMAT, from) |
                       CFG_BITS(CFG_PACKER_OUT_FORMAT, to);
    WRITE_FOR_ALL(CFG_PACKER, CFG_PACKER_OUT_FORMAT, formats);
    if (to == DATA_BFP8)
        packers_place_outputs(1, true);
    else
        packers_place_outputs(pitch_bytes / CFG_L1_UNIT, false);
    config_set(CFG_DSTACC_FORMAT, from);
    config_write(CFG_PACK_READ_32B_DATA, CFG_BITS(CFG_PACK_READ_32B_DATA, from == DATA_FP32));
}

INLINE void packers_write_walk(const struct pack_walk *walk)
{
    uint32_t row_bytes = face_row_bytes(walk->from), second = walk->second, third = walk->third;
    pack_mode = PACKING_OTHER;
    tensix_stall(BLOCK_CONFIG, UNTIL_PACKERS_IDLE);
    packers_write_formats(walk->from, walk->to, walk->pitch * face_row_bytes(walk->to));
#pragma GCC unroll 4
    for (uint32_t packer = 0; packer < PACKER_COUNT; packer++)
        config_write(CFG_NTH(CFG_PACK_DEST_OFFSET, packer),
                     packer % 2 * second + packer / 2 * third);
    config_write(CFG_PACK_IN_YSTRIDE, CFG_BITS(CFG_PACK_IN_YSTRIDE, walk->y_rows * row_bytes));
    config_write(CFG_PACK_IN_ZSTRIDE, CFG_BITS(CFG_PACK_IN_ZSTRIDE, walk->z_rows * row_bytes));
    packers_seek_z(0);
    packers_set_length(walk->rows);
}

#endif
