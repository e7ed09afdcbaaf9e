/* TRISC0: tiles for SrcA and SrcB. */
#include "llk/matrix/matrix.h"

struct matrix_unit matrix_unit;

enum { TILE_FACES = DST_TILE_ROWS / FACE_SIDE };

INLINE uint32_t in_format_word(enum data_format format)
{
    return CFG_BITS(CFG_TILE_IN_FORMAT, format == DATA_TF32 ? DATA_FP32 : format) |
           CFG_BITS(CFG_TILE_UNCOMPRESSED, 1);
}

INLINE uint32_t out_format_word(enum data_format format)
{
    return CFG_BITS(CFG_UNPACKER_OUT_FORMAT, format) |
           CFG_BITS(CFG_UNPACKER_THROTTLE_MODE, UNPACK_64_BYTES_A_CYCLE);
}

void unpack_srca_init(enum data_format format, bool transposes)
{
    const struct unpack_walk walk = {.rows = transposes ? FACE_SIDE : DST_TILE_ROWS,
                                     .in_pitch = FACE_SIDE,
                                     .in_z_steps = TILE_FACES};
    unpack_set_walk(format, &walk);
    matrix_unit.transposes = transposes;
    if (format == DATA_TF32) {
        config_write(CFG_TILE_IN_FORMAT, in_format_word(DATA_TF32));
        config_write(CFG_UNPACK0_OUT_ZSTRIDE,
                     CFG_BITS(CFG_UNPACK0_OUT_ZSTRIDE, FACE_SIDE * face_row_bytes(DATA_FP32)));
    }
    if (transposes && format != DATA_FP32)
        config_write(CFG_UNPACKER_OUT_FORMAT,
                     out_format_word(format) | CFG_BITS(CFG_UNPACKER_TRANSPOSE, 1));
}

void unpack_srcb_init(enum data_format format)
{
    tensix_stall(BLOCK_ALL, UNTIL_UNPACKER1_IDLE);
    config_write(CFG_UNPACKER(CFG_TILE_IN_FORMAT, MATRIX_SRCB),
                 in_format_word(format) | CFG_BITS(CFG_TILE_X_DIM, PAGE_VALUES));
    config_write(CFG_UNPACKER(CFG_TILE_Y_DIM, MATRIX_SRCB),
                 CFG_BITS(CFG_TILE_Y_DIM, 1) | CFG_BITS(CFG_TILE_Z_DIM, 1));
    config_write(CFG_UNPACKER(CFG_UNPACKER_OUT_FORMAT, MATRIX_SRCB), out_format_word(format));
    config_write(CFG_UNPACKER(CFG_CONTEXT_UNCOMPRESSED, MATRIX_SRCB),
                 CFG_BITS(CFG_CONTEXT_UNCOMPRESSED, 1));
    TENSIX(SETADCXY, .unpacker1 = 1, .y1 = 1, .y0 = 1);
    TENSIX(SETADCZW, .unpacker1 = 1, .w1 = 1, .z1 = 1, .w0 = 1, .z0 = 1);
    TENSIX(SETADCXX, .unpacker1 = 1, .x1_val = PAGE_VALUES - 1);
}

static enum data_format source_format(uint32_t cb, cradle_dtype format)
{
    CB_REQUIRE(cb, format != FORMAT_INT32, "the matrix unit takes no int32");
    return format == FORMAT_FP32   ? DATA_TF32
           : format == FORMAT_FP16 ? DATA_FP16
           : format == FORMAT_BF16 ? DATA_BF16
                                   : DATA_BFP8;
}

void unpack_matrix_init(unsigned operation, uint32_t srca_cb, uint32_t srcb_cb, bool transposes)
{
    bool is_set_up = dst.operation && dst.operation != MATRIX_TRANSPOSE &&
                     matrix_unit.transposes == transposes &&
                     has_buffer(matrix_unit.buffers[MATRIX_SRCA], srca_cb) &&
                     has_buffer(matrix_unit.buffers[MATRIX_SRCB], srcb_cb);
    if (is_set_up) {
        dst.operation = operation;
        return;
    }
    cradle_dtype a = operand_format(srca_cb), b = operand_format(srcb_cb);
    if (UNLIKELY(dst.format == FORMAT_FP16))
        kernel_fail("the matrix unit needs an fp32 Dst for fp16: call dst_set_format");
    CB_REQUIRE(srcb_cb, (a == FORMAT_FP16) == (b == FORMAT_FP16),
               "the matrix unit cannot mix fp16 with another format");
    sfpu_expect();
    unpack_change_source(FORMAT_BF16);
    unpack_srca_init(source_format(srca_cb, a), transposes);
    unpack_srcb_init(source_format(srcb_cb, b));
    matrix_unit.buffers[MATRIX_SRCA] = operands_in[a];
    matrix_unit.buffers[MATRIX_SRCB] = operands_in[b];
    dst.operation = operation;
}

void unpack_crosswise(uint32_t address, uint32_t row, bool to_dst)
{
    unpack_source_from(MATRIX_SRCA, address);
    unpack_to(row);
    unpack_rewind();
    UNPACK_ROWS(.ch1_z_inc = 1, .ch0_y_inc = 2, );
    UNPACK_ROWS(.ch1_z_inc = 1, );
    unpack_seek_input(1);
    UNPACK_ROWS(.ch1_z_inc = 1, .ch0_y_inc = 2, );
    if (to_dst)
        UNPACK_ROWS();
    else
        UNPACK_ROWS(.flip_src = 1, );
}

void unpack_account_for(uint32_t tile, uint32_t count, bool accumulates)
{
    unsigned tiles = dst_checked_set(tile, count);
    DST_REQUIRE(tile, !accumulates || !(tiles & dst.marks >> MARK_WRITTEN & ~dst.held),
                "it cannot be added to, since it was a binary op's second operand");
    dst.held |= tiles;
    dst.marks |= tiles << MARK_WRITTEN;
}
