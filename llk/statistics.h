/*
 * Reductions on the SFPU, in full fp32, and the softmax and normalisation that follow from them.
 * Part of llk/compute.h; docs/statistics.md says how exact each is, and what it touches.
 *
 * A reduction runs over any number of tiles. Dst must hold fp32, and what has been found so far is
 * kept in its scratch.
 *
 *     sfpu_reduce_init(SFPU_EACH_ROW, out_cb);
 *     sfpu_reduce_begin(SFPU_SUM);
 *     sfpu_reduce_block(in_cb, 0, tiles);
 *     sfpu_reduce_end();
 *     sfpu_reduce_result();
 *
 * A call that reads or fills pages goes through Dst by itself, so it stands outside
 * tile_regs_acquire and tile_regs_release. It reserves and pushes each page that it fills.
 */
#ifndef CRADLE_LLK_STATISTICS_H
#define CRADLE_LLK_STATISTICS_H

#include "llk/compute.h"
#include "llk/statistics/state.h"

/* ---- What TRISC0 and TRISC2 do while TRISC1 is in one of the functions of state.h */

/*
 * A half, whose `count` tiles come from one buffer and go to another; CB_COUNT stands for neither.
 * Results in bf16 are already where pack_tile would round them to.
 */
INLINE void statistics_pass_half(uint32_t in_cb, uint32_t page, uint32_t count, uint32_t out_cb)
{
    if (UNLIKELY(dst.held))
        kernel_fail("this call uses Dst itself: call tile_regs_release first");
    tile_regs_acquire();
    if (in_cb != CB_COUNT)
        copy_block(in_cb, page, 0, count);
    tile_regs_wait();
    dst.held |= tile_set(0, count);
    if (COMPILE_FOR_PACK && out_cb == statistics_cb && statistics_format == FORMAT_BF16)
        dst_take_unnarrowed(0, count, FORMAT_BF16);
    for (uint32_t tile = 0; tile < count && out_cb != CB_COUNT; tile++) {
        cb_reserve_back(out_cb, 1);
        pack_tile(tile, out_cb);
        cb_push_back(out_cb, 1);
    }
    tile_regs_release();
}

static __attribute__((noinline, unused)) void statistics_pass(uint32_t in_cb, uint32_t page,
                                                              uint32_t left, uint32_t out_cb)
{
    if (out_cb != CB_COUNT)
        pack_reconfig_data_format(out_cb);
    for (uint32_t count; left; left -= count, page += count)
        statistics_pass_half(in_cb, page, count = min_u32(left, DST_32_BIT_TILES), out_cb);
}

/* For the calls that take only fp32, and so leave math set up for its present source. */
INLINE void statistics_pass_fp32(uint32_t in_cb, uint32_t page, uint32_t count, uint32_t out_cb,
                                 bool takes_pages)
{
    bool was_direct = dst.direct;
    if (COMPILE_FOR_UNPACK)
        CB_REQUIRE(in_cb, get_dataformat(in_cb) == FORMAT_FP32,
                   "sfpu_reduce_merge and sfpu_softmax_block take only fp32");
    copy_tile_init(in_cb);
    if (takes_pages)
        cb_wait_front(in_cb, count);
    statistics_pass(in_cb, page, count, out_cb);
    if (takes_pages)
        cb_pop_front(in_cb, count);
    if (COMPILE_FOR_UNPACK && !was_direct)
        dst_change_source(FORMAT_BF16);
}

INLINE void statistics_pass_to_fp32(uint32_t in_cb, uint32_t page, uint32_t count, uint32_t out_cb)
{
    if (COMPILE_FOR_PACK)
        CB_REQUIRE(out_cb, get_dataformat(out_cb) == FORMAT_FP32,
                   "sfpu_reduce_share and sfpu_exp_block give only fp32");
    statistics_pass(in_cb, page, count, out_cb);
}

/* ---- A reduction */

/* Results go to `out_cb`. Packing to a 16-bit buffer of another format makes this stale. */
INLINE void sfpu_reduce_init(enum sfpu_reduce_dim dim, uint32_t out_cb)
{
    statistics_cb = out_cb;
    statistics_format = operand_format(out_cb);
    if (COMPILE_FOR_MATH)
        statistics_init(dim);
}

INLINE void sfpu_reduce_begin(enum sfpu_reduce_op op)
{
    if (COMPILE_FOR_MATH)
        statistics_begin(op);
}

/* Takes in `count` of the pages that were waited for. */
INLINE void sfpu_reduce_block(uint32_t cb, uint32_t page, uint32_t count)
{
    if (COMPILE_FOR_MATH)
        statistics_add(cb, count);
    else
        statistics_pass(cb, page, count, CB_COUNT);
}

/* The same for tiles that are in Dst. SFPU_EXP_SUM replaces them by their exponentials. */
INLINE void sfpu_reduce_tiles(uint32_t idst, uint32_t count)
{
    if (COMPILE_FOR_MATH)
        statistics_add(STATISTICS_IN_DST + idst, count);
    else
        dst_require_held(idst, count);
}

/*
 * SFPU_ARGMAX numbers values from 0, tile after tile. This gives the next tile's first a greater
 * index, and for SFPU_WHOLE_TILE the step from one of a tile's rows to the next, if it is not 32.
 */
INLINE void sfpu_argmax_seek(uint32_t index, uint32_t pitch)
{
    if (COMPILE_FOR_MATH)
        statistics_seek(index, pitch);
}

/* After the last tile. */
INLINE void sfpu_reduce_end(void)
{
    if (COMPILE_FOR_MATH)
        statistics_end();
}

/* Turns the sums that have ended into means of `count` values. */
INLINE void sfpu_reduce_divide(uint32_t count)
{
    if (COMPILE_FOR_MATH)
        statistics_divide(count);
}

/* Fills a page, in which each place gets the result that its values went into. */
INLINE void sfpu_reduce_result(void)
{
    if (COMPILE_FOR_MATH)
        statistics_result();
    else
        statistics_pass(CB_COUNT, 0, 1, statistics_cb);
}

/* ---- Padding. These overwrite values in Dst with ones that cannot change the reduction. */

/* The tile's corner from `row` down and from `column` to the right. */
INLINE void sfpu_reduce_ignore(uint32_t idst, uint32_t row, uint32_t column)
{
    if (COMPILE_FOR_UNPACK)
        dst_require_held(idst, 1);
    if (COMPILE_FOR_MATH)
        statistics_ignore_corner(dst_row(idst), row, column);
}

/* In `face`, from `column` on, each of the 16 rows that has a bit in `rows`. */
INLINE void sfpu_reduce_ignore_in_face(uint32_t idst, uint32_t face, uint32_t rows, uint32_t column)
{
    if (COMPILE_FOR_UNPACK)
        dst_require_held(idst, 1);
    if (COMPILE_FOR_MATH)
        statistics_ignore(dst_row(idst), face, rows, column);
}

/* ---- Over several cores, after sfpu_reduce_end; for SFPU_MOMENTS, after sfpu_reduce_divide */

/* Fills a page of fp32 that starts with this core's share: see sfpu_reduce_share_bytes. */
INLINE void sfpu_reduce_share(uint32_t cb)
{
    if (COMPILE_FOR_MATH)
        statistics_share();
    else
        statistics_pass_to_fp32(CB_COUNT, 0, 1, cb);
}

INLINE uint32_t sfpu_reduce_share_bytes(enum sfpu_reduce_dim dim, enum sfpu_reduce_op op)
{
    return statistics_share_rows(dim, op) * face_row_bytes(DATA_FP32);
}

/*
 * The result becomes that of the `count` shares that lie end to end in the buffer's next page,
 * which this waits for and pops. Their cores may have had different centres.
 */
INLINE void sfpu_reduce_merge(uint32_t cb, uint32_t count)
{
    if (COMPILE_FOR_MATH)
        statistics_merge(count);
    else
        statistics_pass_fp32(cb, 0, 1, CB_COUNT, true);
}

/* ---- Softmax and normalisation */

/*
 * A maximum or a mean becomes the centre from which the next reduction measures; the mean of
 * SFPU_MOMENTS moves it. It is rounded to `bits` significant bits, of which fp32 has 24.
 */
INLINE void sfpu_reduce_centre(uint32_t bits)
{
    if (COMPILE_FOR_MATH)
        statistics_centre(bits);
}

/*
 * As sfpu_reduce_block for SFPU_EXP_SUM, but the exponentials also fill pages of fp32. If there is
 * no room to keep them, it makes them again after sfpu_softmax_init.
 */
INLINE void sfpu_exp_block(uint32_t cb, uint32_t page, uint32_t count, uint32_t exp_cb)
{
    if (COMPILE_FOR_MATH)
        statistics_exp(cb, count);
    else
        statistics_pass_to_fp32(cb, page, count, exp_cb);
}

/* After SFPU_EXP_SUM about the maximum. */
INLINE void sfpu_softmax_init(void)
{
    if (COMPILE_FOR_MATH)
        statistics_prepare_softmax();
}

/* Fills `count` pages with this core's exponentials over that sum. */
INLINE void sfpu_softmax_block(uint32_t exp_cb, uint32_t page, uint32_t count)
{
    if (COMPILE_FOR_MATH)
        statistics_softmax(count);
    else
        statistics_pass_fp32(exp_cb, page, count, statistics_cb, false);
}

/* After the means of SFPU_SQUARES or SFPU_MOMENTS. `eps` is the bits of a float. */
INLINE void sfpu_normalize_init(uint32_t eps)
{
    if (COMPILE_FOR_MATH)
        statistics_prepare_normalize(eps);
}

/*
 * Keeps the weights and biases of SFPU_AFFINE_TILES tiles: the first and the second half of a page.
 * One that is missing is 1 or 0, and if both are, no page is read. It may come straight after
 * sfpu_reduce_end, and so while shares are on their way.
 */
INLINE void sfpu_normalize_affine(uint32_t cb, uint32_t page, bool weights, bool biases)
{
    if (COMPILE_FOR_MATH)
        statistics_keep_affine(cb, weights | biases << 1);
    else
        statistics_pass(cb, page, weights || biases, CB_COUNT);
}

/*
 * Fills `count` pages with (x - mean) / sqrt(variance + eps) * weight + bias; after SFPU_SQUARES
 * the mean is taken for 0. They are the tiles from `first` on of those whose weights are kept.
 * Weights that are `tiled` lie as rows of a tile, and others end to end.
 */
INLINE void sfpu_normalize_block(uint32_t cb, uint32_t page, uint32_t count, uint32_t first,
                                 bool tiled)
{
    if (COMPILE_FOR_MATH)
        statistics_normalize(cb, count, first, tiled);
    else
        statistics_pass(cb, page, count, statistics_cb);
}

#endif
