/*
 * Sums of products that are right on every input, which the matrix unit's alone are not. Include
 * this beside llk/compute.h. All of it works on a 32-bit Dst; docs/llk.md has the reasons, and
 * ckernels/matmul shows the use.
 */
#ifndef CRADLE_LLK_MATRIX_SUMS_H
#define CRADLE_LLK_MATRIX_SUMS_H

#include "llk/compute.h"
#include "llk/matrix/sums_units.h"

/* Whether a sum that cancels in a 32-bit Dst can come out far too large. */
#define MATMUL_NEEDS_OFFSET FPU_MISNORMALIZES

INLINE void sums_require_fp32(void)
{
    if (COMPILE_FOR_UNPACK && UNLIKELY(dst.format != FORMAT_FP32))
        kernel_fail("the calls of llk/matrix/sums.h need an fp32 Dst");
}

INLINE void sums_account_for(uint32_t tile, uint32_t count)
{
    sums_require_fp32();
    if (COMPILE_FOR_UNPACK)
        unpack_account_for(tile, count, false);
    matrix_account_for(tile, count);
}

INLINE void sums_require_held(uint32_t tile, uint32_t count)
{
    sums_require_fp32();
    if (COMPILE_FOR_UNPACK)
        dst_require_held(tile, count);
}

/* `count` tiles get the float that has these bits. It uses LReg 0, and undoes no init. */
INLINE void fill_tiles(uint32_t idst, uint32_t count, uint32_t bits)
{
    sums_account_for(idst, count);
    if (COMPILE_FOR_MATH)
        math_fill_tiles(idst, count, bits);
}

/*
 * Bounds the sum of squares along any row, or column, that runs through some tiles: it is at most
 * 8.7 times the first value of `idst`. That is infinite if any value is NaN or infinite, or of fp16
 * at least 2^32. This begins with mm_init_short(cb, cb).
 */
INLINE void bound_squares(uint32_t cb, const struct page_runs *tiles, bool of_columns,
                          uint32_t idst)
{
    mm_init_short(cb, cb);
    sums_account_for(idst, 1);
    if (COMPILE_FOR_UNPACK)
        unpack_squares(cb, tiles, idst);
    if (COMPILE_FOR_MATH)
        math_squares(tiles->count * tiles->length, of_columns, idst);
}

/*
 * The magnitudes of a buffer's first `count` tiles fill the next reserved pages of another, of the
 * same format, which is not fp32. It stands outside tile_regs_acquire, and sets Dst to that format.
 */
INLINE void magnitude_block(uint32_t in_cb, uint32_t count, uint32_t out_cb)
{
    cradle_dtype format = get_dataformat(in_cb);
    CB_REQUIRE(in_cb, !format_is_32_bit(format), "magnitude_block takes no 32-bit format");
    dst_set_format(format);
    const struct transfer how = {TRANSFER_PAGES, format, operand_format(out_cb), 0, TRANSFER_TILES};
    struct transfer_batch batch = {0, 0, count, 0, 1, 0, 0};
    transfer_init(&how);
    if (COMPILE_FOR_UNPACK)
        batch.from = cb_pages(in_cb, CB_CONSUMER, 0, count);
    if (COMPILE_FOR_PACK) {
        pack_switch_to(out_cb);
        batch.to = pack_take_pages(out_cb, count);
    }
    if (COMPILE_FOR_MATH)
        math_magnitudes(count);
    else
        transfer_run(&how, &batch);
}

/*
 * Moves the tiles' values into LReg 7, which keeps the least since `is_first` for as long as only
 * the matrix unit runs between these calls. The tiles are left as zeros.
 */
INLINE void least_take_tiles(uint32_t idst, uint32_t count, bool is_first)
{
    sums_require_held(idst, count);
    if (COMPILE_FOR_MATH)
        math_take_least(idst, count, is_first);
}

/* Makes that the first value of a tile. */
INLINE void least_to_tile(uint32_t idst)
{
    sums_account_for(idst, 1);
    if (COMPILE_FOR_MATH)
        math_store_least(idst);
}

/*
 * An offset for each value. Given the products of the operands' magnitudes, offset_raise makes each
 * into 1.5 times a power of two, from 6 to 12 times as large. The signed products can then be added
 * without changing its exponent, by which offset_drop knows what to subtract.
 */
INLINE void offset_raise(uint32_t idst, uint32_t count)
{
    sums_require_held(idst, count);
    if (COMPILE_FOR_MATH)
        math_raise_offsets(idst, count);
}

INLINE void offset_drop(uint32_t idst, uint32_t count)
{
    sums_require_held(idst, count);
    if (COMPILE_FOR_MATH)
        math_drop_offsets(idst, count);
}

/*
 * matmul_tiles on the SFPU: all of fp32, with NaN and infinities, within 13 times 2^-24 of the sum
 * of the products' magnitudes however long it is. It needs dst_use_all_tiles, and no init. Tile 0
 * is the sum and tile 1 what it has lost, and both start as zeros; tile 2 is used up. Only the
 * first `rows` and `depth` of the left tile count, rounded up to multiples of 4 and of 8.
 */
INLINE void matmul_tiles_sfpu(uint32_t in0_cb, uint32_t in1_cb, uint32_t page0, uint32_t page1,
                              uint32_t rows, uint32_t depth)
{
    enum { COPY = 2 };
    sums_require_held(0, COPY);
    copy_tile(in1_cb, page1, COPY);
    /* Math's RISC reads the left tile itself, and answers when it is through. */
    if (COMPILE_FOR_UNPACK) {
        operand_format(in0_cb);
        if (UNLIKELY(rows > TILE_SIDE || depth > TILE_SIDE))
            kernel_fail("a tile has 32 rows and 32 columns");
        mmio_write(MAILBOX(RISC_TRISC1), cb_pages(in0_cb, CB_CONSUMER, page0, 1));
        __asm__ volatile("addi zero, %0, 0" ::"r"(mmio_read(MAILBOX(RISC_TRISC1))) : "memory");
    }
    if (COMPILE_FOR_MATH)
        math_exact_product(get_dataformat(in0_cb), COPY, rows, depth);
    else
        dst.held &= ~tile_set(COPY, 1);
}

#endif
