/* Moves rows and pages between a tensor and L1: inward on the reader, outward on the writer. */
#ifndef CRADLE_MAXPOOL_TRANSFER_H
#define CRADLE_MAXPOOL_TRANSFER_H

#include "ckernels/maxpool/blocks.h"
#include "firmware/dataflow.h"

/* A tensor, and the bytes of it that were last found to lie end to end. That saves divisions. */
struct cursor {
    const struct tensor *tensor;
    uint32_t page_bytes;
    uint32_t page, pages;
    uint64_t address;
};

INLINE struct cursor cursor_on(const struct tensor *tensor)
{
    return (struct cursor){.tensor = tensor, .page_bytes = format_page_bytes(tensor->format)};
}

static void cursor_seek(struct cursor *cursor, uint32_t page)
{
    struct tensor_place place = tensor_locate(cursor->tensor, page);
    uint32_t before = cursor->tensor->chunk_pages - place.run;
    cursor->page = page - before;
    cursor->pages = place.run + before;
    cursor->address = tensor_noc_addr(cursor->tensor, place) - before * cursor->page_bytes;
}

/* Moves `bytes` that start `offset` bytes into `page`, and may run on through later pages. */
INLINE void move(struct cursor *cursor, uint32_t page, uint32_t offset, uint32_t local,
                 uint32_t bytes)
{
    for (;;) {
        if (UNLIKELY(page - cursor->page >= cursor->pages))
            cursor_seek(cursor, page);
        offset += (page - cursor->page) * cursor->page_bytes;
        uint32_t part = min_u32(bytes, cursor->pages * cursor->page_bytes - offset);
        if (RISC == RISC_NCRISC)
            noc_async_read(cursor->address + offset, local, part);
        else
            noc_async_write(local, cursor->address + offset, part);
        if (part == bytes)
            return;
        page = cursor->page + cursor->pages;
        offset = 0;
        local += part;
        bytes -= part;
    }
}

/* Of a tensor that is not paged, straight to or from their places in the box at `local`. */
INLINE void move_rows(struct cursor *cursor, struct runs runs, uint32_t local)
{
    uint32_t row_bytes = cursor->page_bytes / PAGE_ROWS;
    do
        move(cursor, runs.run.first / PAGE_ROWS, runs.run.first % PAGE_ROWS * row_bytes,
             local + runs.run.row * row_bytes, runs.run.count * row_bytes);
    while (runs_next(&runs));
}

/* The first of the tiles that hold `box`'s channels of `pixel`. */
INLINE uint32_t tile_of(const struct box *box, uint32_t pixel)
{
    return (pixel / TILE_SIDE * ARGS->groups + box->group) / 2;
}

#endif
