/* Where a band's tiles lie in a tensor. The reader and the writer each say what a transfer is. */
#ifndef CRADLE_REDUCE_WALK_H
#define CRADLE_REDUCE_WALK_H

#include "ckernels/reduce/args.h"
#include "firmware/dataflow.h"
#include "firmware/padding.h"

INLINE void transfer(uint64_t remote, uint32_t local, struct noc_runs runs);

#define ARGS ((const struct reduce_args *)get_args())

/* bfp8_b moves only as whole pages, so its exponents may be counted in. */
INLINE uint32_t face_row_size(const struct view *view)
{
    return format_page_bytes(view->tensor.format) / PAGE_FACE_ROWS;
}

/* A division would take 33 cycles. */
INLINE uint32_t times_inverse(uint32_t value, uint32_t inverse)
{
    return (uint64_t)(2 * value) * inverse >> 32;
}

/* Where a face row lies, and how many lie end to end from there. */
struct place {
    uint64_t remote;
    uint32_t room;
};

INLINE struct place locate(const struct view *view, uint32_t face_row, uint32_t size)
{
    const struct tensor *tensor = &view->tensor;
    uint32_t chunk_rows = tensor->chunk_pages * PAGE_FACE_ROWS;
    uint32_t chunk = times_inverse(face_row / PAGE_FACE_ROWS, view->over_chunk_pages);
    uint32_t round = times_inverse(chunk, view->over_banks), bank = chunk - round * tensor->banks;
    uint32_t within = face_row - chunk * chunk_rows;
    uint32_t at = tensor->address + (round * chunk_rows + within) * size;
    return (struct place){tensor->memory == MEMORY_DRAM ? get_dram_noc_addr(bank, at)
                                                        : get_noc_addr(bank, at),
                          chunk_rows - within};
}

/* Face rows that lie end to end at both ends. They count through the tensor's pages. */
INLINE void move_run_inline(const struct view *view, uint32_t first, uint32_t count, uint32_t local)
{
    uint32_t size = face_row_size(view);
    for (uint32_t rows; count; count -= rows, first += rows, local += rows * size) {
        struct place place = locate(view, first, size);
        rows = min_u32(min_u32(count, place.room), view->packet_rows);
        transfer(place.remote, local, (struct noc_runs){rows * size, 1, 0, 0});
    }
}

static __attribute__((hot, noinline)) void move_run(const struct view *view, uint32_t first,
                                                    uint32_t count, uint32_t local)
{
    move_run_inline(view, first, count, local);
}

/* The same, `times` over. */
struct strips {
    uint32_t first, count, local;
    uint32_t times, step, local_step;
};

/* Those that lie in one chunk of the tensor take one transfer. */
static __attribute__((hot, noinline)) void move_strips(const struct view *view,
                                                       const struct strips *strips)
{
    uint32_t size = face_row_size(view), count = strips->count, step = strips->step;
    uint32_t first = strips->first, local = strips->local;
    struct noc_runs runs = {count * size, 1, step * size, strips->local_step * size};
    for (uint32_t times = strips->times; times; times -= runs.count) {
        struct place place = locate(view, first, size);
        runs.count = 1;
        if (UNLIKELY(count > min_u32(place.room, view->packet_rows))) {
            move_run(view, first, count, local);
        } else {
            for (uint32_t end = count + step; runs.count < times && end <= place.room; end += step)
                runs.count++;
            transfer(place.remote, local, runs);
        }
        first += runs.count * step;
        local += runs.count * runs.local_step;
    }
}

/* The face row that has a tensor row's columns from 16 * `group` on. */
INLINE uint32_t face_row_of(const struct view *view, uint32_t row, uint32_t group)
{
    uint32_t groups = view->tensor.columns / FACE_SIDE;
    if (view->tensor.layout == LAYOUT_ROW_MAJOR)
        return row * groups + group;
    if (view->is_wrapped) {
        row = group / 2;
        group %= 2;
    }
    uint32_t face =
        row / TILE_SIDE * 2 * groups + group / 2 * TILE_FACES + row / FACE_SIDE % 2 * 2 + group % 2;
    return face * FACE_SIDE + row % FACE_SIDE;
}

/*
 * Up to 32 rows of a tiled tensor, from any row on, as the first of a tile: in its left faces, and
 * with two `sides` in the right ones too. Only the first piece from each page has to be located.
 */
INLINE void move_rows(const struct view *view, uint32_t row, uint32_t rows, uint32_t group,
                      uint32_t sides, uint32_t local)
{
    uint32_t size = face_row_size(view);
    uint64_t top = 0;
    for (uint32_t done = 0, count; done < rows; done += count, row += count) {
        uint32_t down = tile_face_row(row % TILE_SIDE) * size;
        if (!done || !down)
            top = locate(view, face_row_of(view, row, group), size).remote - down;
        count = min_u32(rows - done,
                        min_u32(FACE_SIDE - row % FACE_SIDE, FACE_SIDE - done % FACE_SIDE));
        transfer(top + down, local + tile_face_row(done) * size,
                 (struct noc_runs){count * size, sides, FACE_SIDE * size, FACE_SIDE * size});
    }
}

static __attribute__((hot, noinline)) void move_tile(const struct view *view, uint32_t row,
                                                     uint32_t rows, uint32_t column, uint32_t local)
{
    move_rows(view, row, min_u32(rows, TILE_SIDE), 2 * column, 2, local);
}

/* Row-major, a block's 32 rows lie end to end, as tilize_block has them. */
static void walk_rows(const struct view *view, uint32_t band, uint32_t tile, uint32_t count,
                      uint32_t local)
{
    uint32_t groups = view->tensor.columns / FACE_SIDE, size = face_row_size(view);
    if (view->is_wrapped) {
        for (; count; count--, tile++, local += PAGE_FACE_ROWS * size)
            move_tile(view, 0, 1, tile, local);
        return;
    }
    uint32_t first = band * TILE_SIDE * groups + 2 * tile, pitch = 2 * ARGS->part.block;
    uint32_t rows = min_u32(ARGS->rows - band * TILE_SIDE, TILE_SIDE);
    uint32_t width = min_u32(2 * count, groups - 2 * tile);
    if (width == pitch && width == groups)
        move_run(view, first, width * rows, local);
    else
        move_strips(view, &(struct strips){first, width, local, rows, groups, pitch});
}

static void walk_columns(const struct view *view, uint32_t band, uint32_t tile, uint32_t count,
                         uint32_t local)
{
    uint32_t across = (ARGS->columns + TILE_SIDE - 1) / TILE_SIDE, length = view->length;
    uint32_t matrix = band / across, column = band - matrix * across;
    uint32_t row = matrix * length + tile * TILE_SIDE, left = length - tile * TILE_SIDE;
    if (view->whole_tiles) {
        uint32_t first = (row / TILE_SIDE * across + column) * PAGE_FACE_ROWS;
        move_strips(view, &(struct strips){first, PAGE_FACE_ROWS, local, count,
                                           across * PAGE_FACE_ROWS, PAGE_FACE_ROWS});
        return;
    }
    for (; count; count--, row += TILE_SIDE, left -= TILE_SIDE) {
        move_tile(view, row, left, column, local);
        local += PAGE_FACE_ROWS * face_row_size(view);
    }
}

static void walk_faces(const struct view *view, uint32_t band, uint32_t tile, uint32_t count,
                       uint32_t local)
{
    bool tiled = view->tensor.layout == LAYOUT_TILED;
    uint32_t lines = ARGS->lines, length = view->length;
    uint32_t groups = tiled ? (ARGS->columns + FACE_SIDE - 1) / FACE_SIDE : 1;
    uint32_t down = (lines + FACE_SIDE - 1) / FACE_SIDE;
    uint32_t strip = band / groups, outer = strip / down,
             first = (strip - outer * down) * FACE_SIDE;
    uint32_t end = min_u32((tile + count) * TILE_FACES, length);
    uint32_t line = (outer * length + tile * TILE_FACES) * lines + first;
    uint32_t faces = end - tile * TILE_FACES, rows = min_u32(lines - first, FACE_SIDE);
    if (!tiled) {
        move_strips(view, &(struct strips){line, rows, local, faces, lines, FACE_SIDE});
        return;
    }
    for (; faces; faces--, line += lines, local += FACE_SIDE * face_row_size(view))
        move_rows(view, line, rows, band - strip * groups, 1, local);
}

static __attribute__((noinline)) void walk_any(const struct view *view, uint32_t band,
                                               uint32_t tile, uint32_t count, uint32_t local)
{
    uint32_t how = ARGS->walk, lines = ARGS->lines, first = tile * PAGE_FACE_ROWS;
    if (!count)
        return;
    if (how == WALK_ROWS)
        walk_rows(view, band, tile, count, local);
    else if (how == WALK_COLUMNS)
        walk_columns(view, band, tile, count, local);
    else if (how == WALK_FACES)
        walk_faces(view, band, tile, count, local);
    else
        move_run(view, band * lines + first, min_u32(count * PAGE_FACE_ROWS, lines - first), local);
}

/* Moves `count` of a band's tiles, from `tile` on. */
INLINE void walk(const struct view *view, uint32_t band, uint32_t tile, uint32_t count,
                 uint32_t local)
{
    uint32_t band_pages = view->band_pages;
    if (band_pages)
        move_run_inline(view, (band * band_pages + tile) * PAGE_FACE_ROWS, count * PAGE_FACE_ROWS,
                        local);
    else
        walk_any(view, band, tile, count, local);
}

#endif
