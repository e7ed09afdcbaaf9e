/* TRISC0: the two halves of unpack_set_walk, for a caller whose values are mostly constants. */
#ifndef CRADLE_LLK_UNPACK_WALK_H
#define CRADLE_LLK_UNPACK_WALK_H

#include "llk/unpack/unpack.h"

/* Data goes through context 0. Context 1 always leads to SrcA, for unpack_dummy_row. */
#define BOTH_CONTEXTS(field, value) (CFG_BITS(field, value) | CFG_BITS(CFG_NEXT(field, 1), value))

INLINE void unpack_set_target(bool to_dst)
{
    thread_config_write(THREAD_SRCA_SET_BASE, CFG_BITS(THREAD_SRCA_SET_OVRD_WITH_ADDR, !to_dst));
}

/* The unpacker must be idle for both. */
INLINE void unpack_write_format(enum data_format format)
{
    bool to_dst = format == DATA_FP32;
    uint32_t row_bytes = face_row_bytes(format);
    config_write(CFG_TILE_IN_FORMAT,
                 CFG_BITS(CFG_TILE_IN_FORMAT, format) | CFG_BITS(CFG_TILE_UNCOMPRESSED, 1));
    config_write(CFG_CONTEXT_TO_DST,
                 BOTH_CONTEXTS(CFG_CONTEXT_UNCOMPRESSED, 1) | CFG_BITS(CFG_CONTEXT_TO_DST, to_dst));
    unpack_set_target(to_dst);
    config_write(CFG_CONTEXT_OFFSET_ADDRESS, 0);
    config_write(CFG_UNPACK0_ADD_DEST_ADDR_CNTR, CFG_BITS(CFG_UNPACK0_ADD_DEST_ADDR_CNTR, !to_dst));
    config_write(CFG_UNPACK0_OUT_ZSTRIDE, CFG_BITS(CFG_UNPACK0_OUT_ZSTRIDE, FACE_SIDE * row_bytes));
}

INLINE void unpack_write_steps(enum data_format format, const struct unpack_walk *walk)
{
    bool to_dst = format == DATA_FP32;
    uint32_t row_bytes = face_row_bytes(format), row_pitch = walk->row_pitch;
    /* On the way to Dst, TF32 means every bit of fp32; and unlike FP32 it can go to SrcA too. */
    config_write(CFG_UNPACKER_OUT_FORMAT,
                 CFG_BITS(CFG_UNPACKER_OUT_FORMAT, to_dst ? DATA_TF32 : format) |
                     CFG_BITS(CFG_UNPACKER_THROTTLE_MODE, UNPACK_64_BYTES_A_CYCLE) |
                     CFG_BITS(CFG_UNPACKER_TILEIZE_MODE, row_pitch != 0) |
                     CFG_BITS(CFG_UNPACKER_ROW_STRIDE, row_pitch * (row_bytes / CFG_L1_UNIT)));
    unpack_set_in_pitch(walk->in_pitch);
    config_write(CFG_TILE_Y_DIM, CFG_BITS(CFG_TILE_Y_DIM, walk->in_z_steps) |
                                     CFG_BITS(CFG_TILE_Z_DIM, walk->in_w_steps));
    config_write(CFG_UNPACK0_OUT_YSTRIDE,
                 CFG_BITS(CFG_UNPACK0_OUT_YSTRIDE, walk->out_pitch * row_bytes));
    unpack_rewind();
    TENSIX(SETADCZW, .unpacker0 = 1, .w1 = 1, .z1 = 1, .w0 = 1, .z0 = 1);
    unpack_set_length(walk->rows);
}

#endif
