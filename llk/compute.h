/*
 * What compute.c includes. It is compiled three times, and each call keeps the part for its thread:
 * TRISC0 unpacks, TRISC1 computes and TRISC2 packs. So all three must make the same calls.
 */
#ifndef CRADLE_LLK_COMPUTE_H
#define CRADLE_LLK_COMPUTE_H

#include "llk/math/tiles.h"
#include "llk/matrix/binary.h"
#include "llk/matrix/matmul.h"
#include "llk/matrix/reduce.h"
#include "llk/matrix/transpose.h"
#include "llk/pack/pack.h"
#include "llk/sfpu.h"
#include "llk/tilize.h"
#include "llk/unpack/tiles.h"

#if !RISC_IS_TRISC(RISC)
#error "llk/compute.h is for compute.c; reader.c and writer.c include firmware/dataflow.h"
#endif

/* ---- Starting, and Dst's format */

/* Beneath init_sfpu, for kernels that go by addresses. All three threads' units must be idle. */
INLINE void llk_start(cradle_dtype format)
{
    thread_config_write(THREAD_STATE_ID, 0);
    dst.half = 0;
    dst_record_format(format);
    if (COMPILE_FOR_UNPACK)
        unpack_start();
    if (COMPILE_FOR_MATH)
        math_start();
    if (COMPILE_FOR_PACK)
        pack_start();
}

/* Hands the scratch of a 32-bit Dst from the SFPU's kernels to tiles 2 and 3, or back. */
INLINE void dst_change_tiles(bool four)
{
    dst_record_tiles(four);
    if (COMPILE_FOR_MATH)
        math_use_scratch();
    if (COMPILE_FOR_UNPACK && four && dst.direct)
        unpack_await_math();
    if (COMPILE_FOR_MATH && four && dst.direct)
        math_signal_unpacker();
    if (COMPILE_FOR_MATH)
        math_lend_scratch();
    if (COMPILE_FOR_PACK)
        pack.ready_cb = CB_COUNT;
}

/* Overrides init_sfpu's choice. A 16-bit Dst takes only buffers of its own format. */
INLINE void dst_set_format(cradle_dtype format)
{
    dst_require_started();
    if (UNLIKELY(!format || format > FORMAT_BFP8_B))
        kernel_fail("Dst holds bf16, fp32, fp16 or bfp8_b");
    if (UNLIKELY(dst.held))
        kernel_fail("Dst's format cannot change between tile_regs_acquire and tile_regs_release");
    if (UNLIKELY(dst_lacks_scratch()))
        dst_change_tiles(false);
    if (format == dst.format)
        return;
    /* Only with a 32-bit Dst does the unpacker count the halves that are in use. */
    if (COMPILE_FOR_PACK && format == FORMAT_FP32)
        pack_signal_unpacker();
    if (COMPILE_FOR_UNPACK && format == FORMAT_FP32)
        unpack_await_packers();
    dst_record_format(format);
    if (COMPILE_FOR_MATH)
        math_follow_format();
    if (COMPILE_FOR_PACK)
        pack.ready_cb = CB_COUNT;
}

/*
 * As dst_set_format(FORMAT_FP32), but a half has four tiles and no scratch. The packers then round
 * to bf16 themselves, which takes no time but loses NaNs, and cannot write fp16.
 */
INLINE void dst_use_all_tiles(void)
{
    if (dst_lacks_scratch() && !dst.held)
        return;
    dst_set_format(FORMAT_FP32);
    dst_change_tiles(true);
}

/* Comes first. Dst takes the format of the launch's tile buffers if they agree, or else fp32. */
INLINE void init_sfpu(uint32_t in_cb, uint32_t out_cb)
{
    cradle_dtype format = operands_find(in_cb, out_cb);
    if (UNLIKELY(dst.tiles)) {
        dst_set_format(format);
        return;
    }
    llk_start(format);
    if (COMPILE_FOR_PACK && has_buffer(operands_in[get_dataformat(out_cb)], out_cb))
        pack_select(out_cb);
}

/* How many tiles there are between tile_regs_acquire and tile_regs_commit: 4, or 2 of fp32. */
INLINE uint32_t dst_tiles(void)
{
    return dst.tiles;
}

/* ---- Circular buffers. A kernel may both fill and empty one. */

INLINE void cb_wait_front(uint32_t cb, uint32_t pages)
{
    if (COMPILE_FOR_UNPACK)
        cb_acquire(cb, CB_CONSUMER, pages);
}

INLINE void cb_pop_front(uint32_t cb, uint32_t pages)
{
    if (COMPILE_FOR_UNPACK)
        unpack_show_popped(cb, cb_advance(cb, CB_CONSUMER, pages));
}

INLINE void cb_reserve_back(uint32_t cb, uint32_t pages)
{
    if (COMPILE_FOR_PACK)
        cb_acquire(cb, CB_PRODUCER, pages);
}

INLINE void cb_push_back(uint32_t cb, uint32_t pages)
{
    if (COMPILE_FOR_PACK)
        pack_push(cb, pages);
}

/* ---- A half of Dst goes through these four in turn. */

INLINE void tile_regs_acquire(void)
{
    dst.marks = 0;
    if (COMPILE_FOR_UNPACK)
        unpack_acquire();
    if (COMPILE_FOR_MATH)
        math_await_half();
    else
        dst.held = DST_ACQUIRED;
}

INLINE void tile_regs_commit(void)
{
    if (COMPILE_FOR_MATH)
        math_commit();
}

INLINE void tile_regs_wait(void)
{
    if (COMPILE_FOR_PACK)
        pack_wait();
}

INLINE void tile_regs_release(void)
{
    if (COMPILE_FOR_PACK)
        pack_release();
    if (!COMPILE_FOR_MATH)
        dst.held = 0;
    dst_flip();
}

/* ---- Tiles */

/* `page` counts from the front of the buffer. */
INLINE void copy_block(uint32_t cb, uint32_t page, uint32_t idst, uint32_t count)
{
    if (COMPILE_FOR_UNPACK)
        unpack_copy(cb, page, idst, count);
    if (COMPILE_FOR_MATH)
        math_copy(cb, idst, count);
    if (COMPILE_FOR_PACK)
        dst.held |= dst_checked_set(idst, count);
}

INLINE void copy_tile(uint32_t cb, uint32_t page, uint32_t idst)
{
    copy_block(cb, page, idst, 1);
}

INLINE void copy_dest_values(uint32_t idst_in, uint32_t idst_out)
{
    unsigned out = dst_checked_set(idst_out, 1);
    dst.marks |= out << MARK_WRITTEN;
    if (COMPILE_FOR_MATH) {
        dst_checked_set(idst_in, 1);
        math_copy_within_dst(idst_in, idst_out);
    } else {
        dst_require_held(idst_in, 1);
        dst.held |= out;
    }
}

/* Fills the buffer's reserved pages in order. */
INLINE void pack_block(uint32_t idst, uint32_t cb, uint32_t count)
{
    if (COMPILE_FOR_MATH)
        math_pack(cb, idst, count);
    if (COMPILE_FOR_PACK)
        pack_to_buffer(idst, cb, count);
}

INLINE void pack_tile(uint32_t idst, uint32_t cb)
{
    pack_block(idst, cb, 1);
}

/* To the reserved pages from `page` on, which may be written again. pack_tile's place stays. */
INLINE void pack_block_at(uint32_t idst, uint32_t cb, uint32_t page, uint32_t count)
{
    if (COMPILE_FOR_MATH)
        math_pack(cb, idst, count);
    if (COMPILE_FOR_PACK)
        pack_to_pages(idst, cb, page, count);
}

/* While this is on, what is packed is added to what its page holds. Only fp32 buffers can. */
INLINE void pack_reconfig_l1_acc(bool on)
{
    if (COMPILE_FOR_PACK && on != pack.accumulates)
        pack_set_accumulation(on);
}

/* ---- Optional, since every call sets up whatever it needs. An init can overlap a wait. */

INLINE void copy_tile_init(uint32_t cb)
{
    if (COMPILE_FOR_UNPACK)
        unpack_prepare_for(cb);
    if (COMPILE_FOR_MATH)
        math_prepare_for(cb);
}

/* For copies. Operations on the matrix unit take their formats from their own inits. */
INLINE void reconfig_data_format(uint32_t srca_cb, uint32_t srcb_cb)
{
    copy_tile_init(srca_cb);
    if (COMPILE_FOR_UNPACK)
        operand_format(srcb_cb);
}

INLINE void pack_reconfig_data_format(uint32_t cb)
{
    if (COMPILE_FOR_PACK)
        pack_prepare_for(cb);
}

/* Unlike the others, this init is as well left out: it would only undo that of an op. */
INLINE void copy_dest_values_init(void)
{
}

/* A word of a page that was waited for, for all three threads. They meet here. */
INLINE uint32_t read_tile_value(uint32_t cb, uint32_t page, uint32_t word)
{
    if (!COMPILE_FOR_UNPACK)
        return mmio_read(MAILBOX(RISC_TRISC0));
    uint32_t address = cb_pages(cb, CB_CONSUMER, page, 1);
    CB_REQUIRE(cb, word < cb_page_bytes(&cb_ends[cb]) / sizeof word, "its pages have no such word");
    invalidate_l1_cache();
    uint32_t value = mmio_read(address + word * sizeof word);
    mmio_write(MAILBOX(RISC_TRISC1), value);
    mmio_write(MAILBOX(RISC_TRISC2), value);
    return value;
}

/* ---- How kernels for the matrix unit start. Its operations are in llk/matrix/. */

/* As init_sfpu. The matrix unit cannot work on fp16 as a 16-bit Dst holds it. */
INLINE void binary_op_init_common(uint32_t in0_cb, uint32_t in1_cb, uint32_t out_cb)
{
    init_sfpu(in0_cb, out_cb);
    if (dst.format == FORMAT_FP16)
        dst_set_format(FORMAT_FP32);
    if (COMPILE_FOR_UNPACK)
        operand_format(in1_cb);
}

/* Sums are kept in fp32. A block of more than two tiles takes Dst's scratch. */
INLINE void mm_block_init(uint32_t in0_cb, uint32_t in1_cb, uint32_t out_cb, bool transpose,
                          uint32_t ct_dim, uint32_t rt_dim, uint32_t kt_dim)
{
    init_sfpu(in0_cb, out_cb);
    if (ct_dim * rt_dim > DST_32_BIT_TILES)
        dst_use_all_tiles();
    else
        dst_set_format(FORMAT_FP32);
    mm_block_init_short(in0_cb, in1_cb, transpose, ct_dim, rt_dim, kt_dim);
}

/* mm_init(in0_cb, in1_cb, out_cb), and `transpose` may follow. */
#define mm_init(in0_cb, in1_cb, ...)                                                               \
    mm_block_init(in0_cb, in1_cb, MATRIX_FIRST_TWO(__VA_ARGS__, false, ), 1, 1, 1)

INLINE void transpose_wh_init(uint32_t in_cb, uint32_t out_cb)
{
    init_sfpu(in_cb, out_cb);
    transpose_wh_init_short(in_cb);
}

/* Reductions on the SFPU are made of the calls above. */
#include "llk/statistics.h"

#endif
