/*
 * A block goes through stages, each from L1 to Dst and back to L1. This is what they share: the
 * unpacker's and the packers' settings, and the halves of Dst. Every function runs on all three
 * threads and keeps that thread's part, as the LLK's do.
 */
#ifndef CRADLE_MAXPOOL_STAGE_H
#define CRADLE_MAXPOOL_STAGE_H

#include "ckernels/maxpool/blocks.h"
#include "llk/compute.h"

enum stage { NO_STAGE, DECODING, FIRST_PASS, SECOND_PASS, ENCODING_VALUES, ENCODING_INDICES };

enum { HALF_TILES = 4, HALF_ROWS = HALF_TILES * TILE_ROWS };
enum { SEMAPHORE_PACKED = SEMAPHORE_REUSABLE + 1 };

/* The step of the unpacker's output Z counter and of the packers' Y. Their Z steps by one row. */
enum { STEP_ROWS = 16 };

static enum stage current_stage;

/* Whether the units must be set up for `stage`, because another came between. */
INLINE bool stage_enter(enum stage stage)
{
    bool changed = current_stage != stage;
    current_stage = stage;
    return changed;
}

/* What was packed before this may be unpacked after it. */
INLINE void stage_barrier(void)
{
    if (COMPILE_FOR_PACK)
        semaphore_post(SEMAPHORE_PACKED);
    if (COMPILE_FOR_UNPACK) {
        semaphore_wait(SEMAPHORE_PACKED, BLOCK_UNPACKERS, UNTIL_NOT_ZERO);
        semaphore_get(SEMAPHORE_PACKED);
    }
}

INLINE uint32_t data_row_bytes(enum data_format format)
{
    return FACE_SIDE * (format == DATA_FP32 ? 4 : format == DATA_BFP8 ? 1 : 2);
}

INLINE uint32_t l1_units(uint32_t address)
{
    return address / CFG_L1_UNIT - 1; /* both units skip a header, which our data lacks */
}

INLINE void replay(uint32_t index, uint32_t count)
{
    TENSIX(REPLAY, .index = index, .count = count);
}

INLINE void replay_record(uint32_t index, uint32_t count)
{
    TENSIX(REPLAY, .index = index, .count = count, .load = 1);
}

/* ---- The unpacker */

struct unpacking {
    enum data_format format; /* fp32 goes straight to Dst, and the others to SrcA */
    uint32_t rows;           /* that one UNPACR moves ... */
    uint32_t row_pitch;      /* ... and how far apart they lie, or 0 if end to end */
    uint32_t in_pitch;       /* the step of the input's Y and Z counters */
    uint32_t out_pitch;      /* the step of the output's Y counter */
};

#define UNPACK_ROWS(...) TENSIX(UNPACR, __VA_ARGS__.multi_context_mode = 1, .last = 1)

INLINE void unpack_length(uint32_t rows)
{
    TENSIX(SETADCXX, .unpacker0 = 1, .x1_val = rows * FACE_SIDE - 1);
}

INLINE void unpack_from(uint32_t address)
{
    gpr_set(GPR_ADDRESS, l1_units(address));
    tensix_push(config_from_gpr(CFG_CONTEXT_BASE_ADDRESS, GPR_ADDRESS));
}

INLINE void unpack_to(uint32_t row)
{
    TENSIX(SETADC, .unpacker0 = 1, .channel = 1, .xyzw = ADC_Z, .new_value = row / STEP_ROWS);
}

INLINE void unpack_rewind(void)
{
    TENSIX(SETADCXY, .unpacker0 = 1, .y1 = 1, .y0 = 1);
}

INLINE void unpack_set_up(struct unpacking how)
{
    uint32_t row_bytes = data_row_bytes(how.format);
    unpack_set_format(how.format, how.row_pitch * row_bytes);
    config_write(CFG_UNPACK0_ADD_DEST_ADDR_CNTR,
                 CFG_BITS(CFG_UNPACK0_ADD_DEST_ADDR_CNTR, how.format != DATA_FP32));
    config_write(CFG_CONTEXT_TILE_X_DIM,
                 CFG_BITS(CFG_CONTEXT_TILE_X_DIM, how.in_pitch * FACE_SIDE));
    config_write(CFG_UNPACK0_OUT_YSTRIDE,
                 CFG_BITS(CFG_UNPACK0_OUT_YSTRIDE, how.out_pitch * row_bytes));
    config_write(CFG_UNPACK0_OUT_ZSTRIDE, CFG_BITS(CFG_UNPACK0_OUT_ZSTRIDE, STEP_ROWS * row_bytes));
    unpack_rewind();
    TENSIX(SETADCZW, .unpacker0 = 1, .z1 = 1, .z0 = 1);
    unpack_length(how.rows);
}

/* Hands math what the unpacker has put in Dst. The unpacker's length must be set again. */
INLINE void unpacked_to_dst(void)
{
    if (COMPILE_FOR_UNPACK)
        unpack_finish_dst();
    if (COMPILE_FOR_MATH)
        math_await_unpacker(false);
}

/* ---- The packers */

struct packing {
    enum data_format from, to;
    uint32_t rows;          /* that each packer moves for one PACR */
    uint32_t second, third; /* where packers 1 and 2 read, from packer 0's row; 3 is at the sum */
    uint32_t pitch;         /* rows of L1 from one packer's output to the next's */
};

/* What a PACR does to the counters: Y stays, steps by one, two or three, or returns as Z steps. */
enum pack_step { PACK_Y_1, PACK_Y_2, PACK_Y_3, PACK_NEXT_Z };

INLINE void pack_length(uint32_t rows)
{
    TENSIX(SETADCXX, .packers = 1, .x1_val = rows * FACE_SIDE - 1);
}

INLINE void pack_to(uint32_t address)
{
    gpr_set(GPR_ADDRESS, l1_units(address) | CFG_MASK(CFG_PACKER_OTHERS_RELATIVE));
    tensix_push(config_from_gpr(CFG_PACKER_L1_DEST_ADDR, GPR_ADDRESS));
}

/* `row` is a multiple of STEP_ROWS. */
INLINE void pack_from(uint32_t row)
{
    TENSIX(SETADC, .packers = 1, .xyzw = ADC_Y, .new_value = row / STEP_ROWS);
}

/* Rows on from there. */
INLINE void pack_skip(uint32_t rows)
{
    TENSIX(SETADC, .packers = 1, .xyzw = ADC_Z, .new_value = rows);
}

INLINE void pack_set_up(struct packing how)
{
    uint32_t row_bytes = data_row_bytes(how.from);
    pack_set_formats(how.from, how.to, how.pitch * data_row_bytes(how.to));
#pragma GCC unroll 4
    for (uint32_t packer = 0; packer < PACKER_COUNT; packer++)
        config_write(CFG_NTH(CFG_PACK_DEST_OFFSET, packer),
                     packer % 2 * how.second + packer / 2 * how.third);
    config_write(CFG_PACK_IN_YSTRIDE, CFG_BITS(CFG_PACK_IN_YSTRIDE, STEP_ROWS * row_bytes));
    config_write(CFG_PACK_IN_ZSTRIDE, CFG_BITS(CFG_PACK_IN_ZSTRIDE, row_bytes));
    pack_skip(0);
    pack_length(how.rows);
}

INLINE void pack_steps_init(void)
{
#pragma GCC unroll 3
    for (uint32_t step = PACK_Y_1; step <= PACK_Y_3; step++)
        thread_config_write(CFG_NTH(THREAD_PACK_MOD_YSRC_INCR, step),
                            CFG_BITS(THREAD_PACK_MOD_YSRC_INCR, step + 1));
    thread_config_write(CFG_NTH(THREAD_PACK_MOD_YSRC_INCR, PACK_NEXT_Z),
                        CFG_BITS(THREAD_PACK_MOD_YSRC_CR, 1) |
                            CFG_BITS(THREAD_PACK_MOD_ZSRC_INCR, 1));
}

/* Unlike the LLK's cb_push_back, this takes pages that are not tiles. */
INLINE void packed_push(uint32_t cb)
{
    if (COMPILE_FOR_PACK)
        tensix_store(CB_PUSHED(cb), cb_advance(cb, CB_PRODUCER, 1), UNTIL_PACKERS_IDLE);
}

/* ---- Halves of Dst */

/* GMPOOL merges with what a row holds, unless the row is marked as undefined. */
INLINE void dst_forget(uint32_t first, uint32_t rows)
{
#pragma GCC unroll 16
    for (uint32_t row = first; row < first + rows; row += FACE_SIDE)
        TENSIX(ZEROACC, .mode = ZEROACC_16_ROWS, .imm10 = row / FACE_SIDE);
}

INLINE void half_release(void)
{
    if (COMPILE_FOR_PACK && dst.format == FORMAT_BF16) {
        tensix_stall(BLOCK_FPU, UNTIL_PACKERS_IDLE);
        if (dst.half)
            dst_forget(HALF_ROWS, HALF_ROWS);
        else
            dst_forget(0, HALF_ROWS);
        tensix_stall(BLOCK_SYNC, UNTIL_FPU_IDLE);
    }
    tile_regs_release();
}

/* Dst holds bf16 for GMPOOL and fp32 for SFPSWAP. */
INLINE void stages_init(enum tensor_format format)
{
    dst = (struct dst){.format = format, .out_format = format, .tiles = HALF_TILES};
    current_stage = NO_STAGE;
    thread_config_write(THREAD_STATE_ID, 0);
    if (COMPILE_FOR_UNPACK)
        unpack_init();
    if (COMPILE_FOR_MATH) {
        math_init();
        config_set(CFG_SRCA_FORMAT, format == FORMAT_FP32 ? DATA_TF32 : DATA_BF16);
    }
    if (COMPILE_FOR_PACK) {
        pack_reset();
        pack_steps_init();
    }
}

#endif
