/*
 * Reductions on the SFPU, in full fp32, and the softmax and normalisation that follow from them.
 * Part of llk/compute.h; docs/layers.md says how exact each is, and what it touches.
 *
 * A reduction runs over any number of tiles, and of halves of Dst, which must hold fp32:
 *
 *     sfpu_reduce_init(SFPU_EACH_ROW, out_cb);
 *     sfpu_reduce_begin(SFPU_SUM);
 *     ... copy_tile(in_cb, 0, 0); sfpu_reduce_tiles(0, 1); ...
 *     sfpu_reduce_end();
 *     ... sfpu_reduce_result(0); ... pack_tile(0, out_cb); ...
 *
 * What it has found so far is kept in Dst's scratch. Only the calls that name a tile need to stand
 * between tile_regs_acquire and tile_regs_commit.
 */
#ifndef CRADLE_LLK_STATISTICS_H
#define CRADLE_LLK_STATISTICS_H

#include "llk/statistics/state.h"

/* ---- A reduction */

/* `out_cb` is the one buffer of bf16 or fp16 that may be packed to while it lasts. */
INLINE void sfpu_reduce_init(enum sfpu_reduce_dim dim, uint32_t out_cb)
{
    statistics_format = operand_format(out_cb);
    if (COMPILE_FOR_MATH)
        statistics_init(dim);
}

INLINE void sfpu_reduce_begin(enum sfpu_reduce_op op)
{
    if (COMPILE_FOR_MATH)
        statistics_begin(op);
}

/* Takes in `count` tiles, which it uses up. Not for SFPU_ARGMAX. */
INLINE void sfpu_reduce_tiles(uint32_t idst, uint32_t count)
{
    if (COMPILE_FOR_MATH)
        statistics_add(dst_row(idst), count);
    else
        statistics_use_up(idst, count);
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

/* Fills a tile: each value's place gets the result that it would have gone into. */
INLINE void sfpu_reduce_result(uint32_t idst)
{
    statistics_will_fill(idst);
    if (COMPILE_FOR_MATH)
        statistics_result(dst_row(idst));
}

/* ---- Padding. These overwrite values with ones that cannot change the reduction in progress. */

/* In `face`, from `column` on, each of the 16 rows that has a bit in `rows`. */
INLINE void sfpu_reduce_ignore_in_face(uint32_t idst, uint32_t face, uint32_t rows, uint32_t column)
{
    if (COMPILE_FOR_UNPACK)
        dst_require_held(idst, 1);
    if (COMPILE_FOR_MATH)
        statistics_ignore(dst_row(idst), face, rows, column);
}

/* The tile's corner from `row` down and from `column` to the right. */
INLINE void sfpu_reduce_ignore(uint32_t idst, uint32_t row, uint32_t column)
{
    if (COMPILE_FOR_UNPACK)
        dst_require_held(idst, 1);
    if (COMPILE_FOR_MATH)
        statistics_ignore_corner(dst_row(idst), row, column);
}

/* ---- Over several cores: between sfpu_reduce_end and the use of its result */

/* A core's share is the first this many bytes of an fp32 tile. */
INLINE uint32_t sfpu_reduce_share_bytes(enum sfpu_reduce_dim dim)
{
    return statistics_share_rows(dim) * face_row_bytes(DATA_FP32);
}

/* Fills a tile that starts with this core's share. */
INLINE void sfpu_reduce_share(uint32_t idst)
{
    statistics_will_fill(idst);
    if (COMPILE_FOR_MATH)
        statistics_share(dst_row(idst));
}

/* The result becomes that of the `count` shares, up to 8, that lie end to end in the tile. */
INLINE void sfpu_reduce_merge(uint32_t idst, uint32_t count)
{
    if (COMPILE_FOR_UNPACK)
        dst_require_held(idst, 1);
    if (COMPILE_FOR_MATH)
        statistics_merge(dst_row(idst), count);
}

/* ---- SFPU_ARGMAX. Its result is first the maximum, as SFPU_MAX's is. */

/* Takes in a tile whose first value has the index `first`. Tiles come in the order of that. */
INLINE void sfpu_argmax_tile(uint32_t idst, uint32_t first)
{
    if (COMPILE_FOR_MATH)
        statistics_add_indexed(dst_row(idst), first);
    else
        statistics_use_up(idst, 1);
}

/*
 * The result becomes the least index of that maximum, as int32, and may be merged once more.
 * For SFPU_WHOLE_TILE, `pitch` is the step of the index from one of a tile's rows to the next.
 */
INLINE void sfpu_argmax_locate(uint32_t pitch)
{
    if (COMPILE_FOR_MATH)
        statistics_locate(pitch);
}

/* ---- Softmax and normalisation */

/*
 * A maximum or a mean becomes the centre from which later reductions measure; the mean of
 * SFPU_MOMENTS moves it. It is rounded to `bits` significant bits, of which fp32 has 24.
 */
INLINE void sfpu_reduce_centre(uint32_t bits)
{
    if (COMPILE_FOR_MATH)
        statistics_centre(bits);
}

/* After SFPU_EXP_SUM. */
INLINE void sfpu_softmax_init(void)
{
    if (COMPILE_FOR_MATH)
        statistics_prepare_softmax();
}

/* exp(x - centre) over that sum. The tiles can then only be packed, in the format of `out_cb`. */
INLINE void sfpu_softmax_tiles(uint32_t idst, uint32_t count)
{
    statistics_will_round(idst, count);
    if (COMPILE_FOR_MATH)
        statistics_softmax(dst_row(idst), count);
}

/* After the means of SFPU_SQUARES or SFPU_MOMENTS. `eps` is the bits of a float. */
INLINE void sfpu_normalize_init(uint32_t eps)
{
    if (COMPILE_FOR_MATH)
        statistics_prepare_normalize(eps);
}

/*
 * (x - mean) / sqrt(variance + eps) * weight + bias; after SFPU_SQUARES the mean is taken for 0.
 * The tile can then only be packed, in the format of `out_cb`.
 */
INLINE void sfpu_normalize_tile(uint32_t idst, const struct sfpu_affine *affine)
{
    statistics_will_round(idst, 1);
    if (COMPILE_FOR_UNPACK && (affine->weight.present || affine->bias.present))
        dst_require_held(affine->idst, 1);
    if (COMPILE_FOR_MATH)
        statistics_normalize(dst_row(idst), affine);
}

#endif
