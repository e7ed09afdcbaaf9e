/*
 * The stages at a block's two ends. An engine works on pixels whose channels are side by side, in
 * Dst's format; these take a tensor's pages to that form and back.
 */
#ifndef CRADLE_MAXPOOL_RECODE_H
#define CRADLE_MAXPOOL_RECODE_H

#include "ckernels/maxpool/stage.h"

enum { FACE_ROWS = FACE_SIDE, PACKER_PIXELS = TILE_SIDE / PACKER_COUNT };

/* fp16 is only carried, and then widened by the SFPU. */
INLINE enum data_format data_format_of(uint32_t format)
{
    if (format == FORMAT_BFP8_B)
        return DATA_BFP8;
    return format == FORMAT_FP32 || format == FORMAT_INT32 ? DATA_FP32 : DATA_BF16;
}

INLINE void load_pages(uint32_t format, uint32_t address, uint32_t count)
{
    bool to_dst = data_format_of(format) == DATA_FP32;
    if (COMPILE_FOR_UNPACK && to_dst)
        unpack_length(PAGE_ROWS);
    for (uint32_t page = 0; COMPILE_FOR_UNPACK && page < count; page++) {
        unpack_from(address + page * format_page_bytes(format));
        if (to_dst)
            unpack_to(dst_row(page));
        UNPACK_ROWS(.flip_src = !to_dst, );
    }
}

/* Math's part of loading `count` tiles. */
INLINE void receive_tiles(uint32_t format, uint32_t count)
{
    dst.held = (1u << count) - 1;
    if (data_format_of(format) == DATA_FP32) {
        unpacked_to_dst();
    } else if (COMPILE_FOR_MATH) {
        math_move_tiles(0, count);
        if (format == FORMAT_FP16)
            math_widen_fp16(dst.held);
    }
}

/* The SFPU leaves narrowed values in the upper halves of 32-bit rows: every other block of 8. */
INLINE void pack_set_up_pages(uint32_t format)
{
    bool narrowed = dst_narrows();
    pack_set_up((struct packing){.from = narrowed ? DATA_INT16 : data_format_of(dst.format),
                                 .to = narrowed ? DATA_INT16 : data_format_of(format),
                                 .rows = FACE_ROWS >> narrowed,
                                 .second = FACE_ROWS << narrowed,
                                 .third = 2 * FACE_ROWS << narrowed,
                                 .pitch = FACE_ROWS});
}

INLINE void store_pages(uint32_t format, uint32_t address, uint32_t count)
{
    bool narrowed = dst_narrows();
    tile_regs_commit();
    tile_regs_wait();
    for (uint32_t page = 0; COMPILE_FOR_PACK && page < count; page++) {
        pack_to(address + page * format_page_bytes(format));
        pack_from(dst_row(page) << narrowed);
        if (narrowed)
            TENSIX(PACR, .addr_mod = PACK_Y_1, .packer_mask = ALL_PACKERS);
        TENSIX(PACR, .packer_mask = ALL_PACKERS, .last = 1);
    }
    half_release();
}

static void copy_pages(uint32_t from_format, uint32_t from, uint32_t to_format, uint32_t to,
                       uint32_t pages)
{
    for (uint32_t count; pages; pages -= count) {
        count = min_u32(pages, HALF_TILES);
        tile_regs_acquire();
        load_pages(from_format, from, count);
        receive_tiles(from_format, count);
        store_pages(to_format, to, count);
        from += count * format_page_bytes(from_format);
        to += count * format_page_bytes(to_format);
    }
}

/* ---- Decoding */

/* Each packer takes a quarter of the pixels, and of each pixel a row from face after face. */
INLINE void pack_set_up_untiling(uint32_t groups)
{
    enum data_format format = data_format_of(dst.format);
    pack_set_up((struct packing){.from = format,
                                 .to = format,
                                 .rows = 1,
                                 .second = PACKER_PIXELS,
                                 .third = 2 * FACE_ROWS,
                                 .pitch = PACKER_PIXELS * groups});
    mop_wait();
    mop_write(MOP1_OUTER_COUNT, PACKER_PIXELS);
    mop_write(MOP1_INNER_COUNT, groups / 2);
    mop_write(MOP1_START, ISA(NOP, ));
    mop_write(MOP1_END0, ISA(NOP, ));
    mop_write(MOP1_LOOP0, ISA(PACR, .addr_mod = PACK_Y_1, .packer_mask = ALL_PACKERS));
    mop_write(MOP1_LOOP1, ISA(PACR, .addr_mod = PACK_Y_3, .packer_mask = ALL_PACKERS));
    mop_write(MOP1_LAST_OF_ROUND, ISA(PACR, .addr_mod = PACK_NEXT_Z, .packer_mask = ALL_PACKERS));
    mop_write(MOP1_LAST_OF_ALL, ISA(PACR, .packer_mask = ALL_PACKERS, .last = 1));
}

/* From `tiles` tiles side by side to their 32 pixels. */
static void untile(uint32_t format, uint32_t from, uint32_t tiles, uint32_t to)
{
    tile_regs_acquire();
    load_pages(format, from, tiles);
    receive_tiles(format, tiles);
    tile_regs_commit();
    tile_regs_wait();
    if (COMPILE_FOR_PACK) {
        pack_to(to);
        pack_from(dst.half);
        pack_skip(0);
        TENSIX(MOP, .nested = 1);
    }
    half_release();
}

/* Whole pages are decoded. What they hold before a run lands in the margin that the pitch leaves.
 */
static void decode(const struct pool_plan *plan, const struct box *strip, uint32_t from)
{
    uint32_t format = ARGS->input.format, page_bytes = format_page_bytes(format);
    uint32_t row_bytes = pool_row_bytes(dst.format), pixel_bytes = plan->in.pixel * row_bytes;
    bool tiled = ARGS->input.layout == LAYOUT_TILED;
    dst.out_format = dst.format;
    if (stage_enter(DECODING)) {
        if (COMPILE_FOR_UNPACK)
            unpack_set_up((struct unpacking){data_format_of(format), PAGE_ROWS, 0, PAGE_ROWS, 0});
        if (COMPILE_FOR_PACK && tiled)
            pack_set_up_untiling(plan->in.pixel);
        else if (COMPILE_FOR_PACK)
            pack_set_up_pages(dst.format);
    }
    if (!pool_is_paged(&ARGS->input)) {
        copy_pages(format, from, dst.format, plan->decoded,
                   divide_up(strip->size[AXIS_Y] * plan->in.line, PAGE_ROWS));
        return;
    }
    struct runs runs = input_runs(plan, strip);
    do {
        struct run run = runs.run;
        uint32_t to = plan->decoded + run.row * row_bytes;
        if (!tiled) {
            uint32_t pages = run_pages(run, PAGE_ROWS);
            copy_pages(format, from, dst.format, to - run.first % PAGE_ROWS * row_bytes, pages);
            from += pages * page_bytes;
            continue;
        }
        to -= run.first % TILE_SIDE * pixel_bytes;
        for (uint32_t left = run_pages(run, TILE_SIDE); left; left--) {
            untile(format, from, strip->groups / 2, to);
            from += strip->groups / 2 * page_bytes;
            to += TILE_SIDE * pixel_bytes;
        }
    } while (runs_next(&runs));
}

/* ---- Encoding */

/* From 32 pixels to `tiles` tiles side by side. A face is one UNPACR, of rows a pixel apart. */
static void tile(uint32_t from, uint32_t pixel_bytes, uint32_t format, uint32_t to, uint32_t tiles)
{
    uint32_t row_bytes = pool_row_bytes(dst.format);
    bool to_dst = dst.format == FORMAT_FP32;
    tile_regs_acquire();
    if (COMPILE_FOR_UNPACK)
        unpack_length(FACE_ROWS);
    for (uint32_t page = 0; COMPILE_FOR_UNPACK && page < tiles; page++, from += 2 * row_bytes) {
        unpack_to(to_dst ? dst_row(page) : 0);
        unpack_from(from);
        UNPACK_ROWS(.ch1_z_inc = 1, .ch0_y_inc = 1, );
        UNPACK_ROWS(.ch1_z_inc = 1, );
        unpack_rewind();
        unpack_from(from + FACE_SIDE * pixel_bytes);
        UNPACK_ROWS(.ch1_z_inc = 1, .ch0_y_inc = 1, );
        UNPACK_ROWS(.flip_src = !to_dst, );
        unpack_rewind();
    }
    receive_tiles(dst.format, tiles);
    store_pages(format, to, tiles);
}

/* Values or indices, from a block's result to the pages that the writer takes its parts from. */
static void encode(const struct pool_plan *plan, const struct box *block, bool indices, uint32_t to)
{
    const struct tensor *output = &ARGS->outputs[indices];
    uint32_t format = output->format, page_bytes = format_page_bytes(format);
    uint32_t row_bytes = pool_row_bytes(dst.format), pixel_bytes = plan->out.pixel * row_bytes;
    bool tiled = output->layout == LAYOUT_TILED;
    dst.out_format = format;
    if (stage_enter(indices ? ENCODING_INDICES : ENCODING_VALUES)) {
        if (COMPILE_FOR_UNPACK)
            unpack_set_up((struct unpacking){data_format_of(dst.format), PAGE_ROWS,
                                             tiled ? plan->out.pixel : 0, 1, 0});
        if (COMPILE_FOR_PACK)
            pack_set_up_pages(format);
    }
    if (!pool_is_paged(output)) {
        copy_pages(dst.format, plan->result[indices], format, to,
                   divide_up(block->size[AXIS_Y] * plan->out.line, PAGE_ROWS));
        return;
    }
    struct runs runs = output_runs(plan, block);
    do {
        struct run run = runs.run;
        uint32_t from = plan->result[indices] + run.row * row_bytes;
        if (!tiled) {
            uint32_t pages = run_pages(run, PAGE_ROWS);
            copy_pages(dst.format, from - run.first % PAGE_ROWS * row_bytes, format, to, pages);
            to += pages * page_bytes;
            continue;
        }
        from -= run.first % TILE_SIDE * pixel_bytes;
        for (uint32_t left = run_pages(run, TILE_SIDE); left; left--) {
            tile(from, pixel_bytes, format, to, block->groups / 2);
            from += TILE_SIDE * pixel_bytes;
            to += block->groups / 2 * page_bytes;
        }
    } while (runs_next(&runs));
}

#endif
