#include "llk/unpack/unpack.h"

/* Data goes through context 0. Context 1 always leads to SrcA, for unpack_dummy_row. */
#define BOTH_CONTEXTS(field, value) (CFG_BITS(field, value) | CFG_BITS(CFG_NEXT(field, 1), value))

unsigned unpack_mode;

INLINE void set_target(bool to_dst)
{
    thread_config_write(THREAD_SRCA_SET_BASE, CFG_BITS(THREAD_SRCA_SET_OVRD_WITH_ADDR, !to_dst));
}

INLINE void set_context(uint32_t context)
{
    thread_config_write(THREAD_UNPACK0_CONTEXT_OFFSET,
                        CFG_BITS(THREAD_UNPACK0_CONTEXT_OFFSET, context));
}

void unpack_start(void)
{
    semaphore_init(SEMAPHORE_CLAIMED, DST_HALVES);
    config_write(CFG_CONTEXT_DEST_ADDRESS,
                 BOTH_CONTEXTS(CFG_CONTEXT_DEST_ADDRESS, UNPACK_FIRST_DATUM));
    config_write(CFG_NTH(CFG_CONTEXT_OFFSET_ADDRESS, 1), 0);
    config_write_again(CFG_NEXT(CFG_CONTEXT_BASE_ADDRESS, 1));
    set_context(0);
}

void unpack_change_source(cradle_dtype format)
{
    if (dst_change_source(format))
        unpack_await_math();
}

void unpack_set_walk(enum data_format format, const struct unpack_walk *walk)
{
    bool to_dst = format == DATA_FP32;
    uint32_t row_bytes = face_row_bytes(format), row_pitch = walk->row_pitch;
    unpack_mode = 0;
    tensix_stall(BLOCK_ALL, UNTIL_UNPACKER0_IDLE);
    config_write(CFG_TILE_IN_FORMAT,
                 CFG_BITS(CFG_TILE_IN_FORMAT, format) | CFG_BITS(CFG_TILE_UNCOMPRESSED, 1));
    /* On the way to Dst, TF32 means every bit of fp32; and unlike FP32 it can go to SrcA too. */
    config_write(CFG_UNPACKER_OUT_FORMAT,
                 CFG_BITS(CFG_UNPACKER_OUT_FORMAT, to_dst ? DATA_TF32 : format) |
                     CFG_BITS(CFG_UNPACKER_THROTTLE_MODE, UNPACK_64_BYTES_A_CYCLE) |
                     CFG_BITS(CFG_UNPACKER_TILEIZE_MODE, row_pitch != 0) |
                     CFG_BITS(CFG_UNPACKER_ROW_STRIDE, row_pitch * (row_bytes / CFG_L1_UNIT)));
    config_write(CFG_CONTEXT_TO_DST,
                 BOTH_CONTEXTS(CFG_CONTEXT_UNCOMPRESSED, 1) | CFG_BITS(CFG_CONTEXT_TO_DST, to_dst));
    set_target(to_dst);
    config_write(CFG_CONTEXT_OFFSET_ADDRESS, 0);
    config_write(CFG_UNPACK0_ADD_DEST_ADDR_CNTR, CFG_BITS(CFG_UNPACK0_ADD_DEST_ADDR_CNTR, !to_dst));
    unpack_set_in_pitch(walk->in_pitch);
    config_write(CFG_TILE_Y_DIM, CFG_BITS(CFG_TILE_Y_DIM, walk->in_z_steps) |
                                     CFG_BITS(CFG_TILE_Z_DIM, walk->in_w_steps));
    config_write(CFG_UNPACK0_OUT_YSTRIDE,
                 CFG_BITS(CFG_UNPACK0_OUT_YSTRIDE, walk->out_pitch * row_bytes));
    config_write(CFG_UNPACK0_OUT_ZSTRIDE, CFG_BITS(CFG_UNPACK0_OUT_ZSTRIDE, FACE_SIDE * row_bytes));
    unpack_rewind();
    TENSIX(SETADCZW, .unpacker0 = 1, .w1 = 1, .z1 = 1, .w0 = 1, .z0 = 1);
    unpack_set_length(walk->rows);
}

/* Erratum TEN-3868: an unpack to SrcA must follow the last one to Dst. Math never sees this row. */
INLINE void unpack_dummy_row(void)
{
    set_target(false);
    set_context(1);
    unpack_set_length(1);
    UNPACK_ROWS();
    tensix_stall(BLOCK_ALL, UNTIL_UNPACKER0_IDLE);
    unpack_set_length(DST_TILE_ROWS);
    set_context(0);
    set_target(true);
}

void unpack_finish_direct(void)
{
    tensix_stall(BLOCK_ALL, UNTIL_UNPACKER0_IDLE);
    semaphore_post(SEMAPHORE_UNPACKED);
    unpack_dummy_row();
}
