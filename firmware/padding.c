/* A RISC stores a word in five cycles, so whatever has a source is left to the NoC. */
#include "firmware/padding.h"

enum { TILE_FACES = 4, ZEROS = 0 /* in place of an address */ };

/* A face of the widest format. */
static const uint32_t zeros[FACE_SIDE * FACE_SIDE] __attribute__((aligned(NOC_ALIGNMENT)));

/* `count` times, each `step` further on. Zeros stay where they are. */
static void copy(uint32_t from, uint32_t to, uint32_t bytes, uint32_t count, uint32_t step)
{
    const struct noc_runs runs = {bytes, count, from ? step : 0, step};
    uint32_t source = from ? from : (uint32_t)zeros + to % NOC_ALIGNMENT;
    noc_async_read_runs(get_noc_addr(get_core_index(), source), to, &runs);
}

/* From `first` bytes into each row on, with the value before. */
static void repeat_last_column(uint32_t face, uint32_t rows, uint32_t first, uint32_t row_bytes)
{
    bool is_wide = row_bytes > FACE_SIDE * sizeof(uint16_t);
    for (uint32_t end = face + row_bytes; rows; rows--, end += row_bytes) {
        uint32_t at = end - row_bytes + first;
        uint32_t word =
            is_wide ? mmio_read(at - sizeof word) : ((volatile uint16_t *)at)[-1] * 0x10001u;
        if (at % sizeof word) {
            *(volatile uint16_t *)at = word;
            at += sizeof(uint16_t);
        }
        for (; at < end; at += sizeof word)
            mmio_write(at, word);
    }
    l1_fence();
}

/* Of a left face and the right one beside it. */
static void pad_faces(uint32_t left, uint32_t row_bytes, uint32_t rows, uint32_t columns,
                      enum padding padding)
{
    uint32_t first = columns % FACE_SIDE * (row_bytes / FACE_SIDE);
    uint32_t right = left + FACE_SIDE * row_bytes, face = columns < FACE_SIDE ? left : right;
    if (first && padding == PAD_WITH_ZEROS)
        copy(ZEROS, face + first, row_bytes - first, rows, row_bytes);
    else if (first)
        repeat_last_column(face, rows, first, row_bytes);
    if (columns <= FACE_SIDE)
        copy(padding == PAD_WITH_ZEROS ? ZEROS : left, right, rows * row_bytes, 1, 0);
}

void pad_columns(const struct tile_block *block, uint32_t rows, uint32_t columns,
                 enum padding padding)
{
    uint32_t bytes = format_page_bytes(block->format), pitch = block->across * bytes;
    uint32_t tile = block->address + pitch - bytes,
             row_bytes = format_face_row_bytes(block->format);
    for (uint32_t left = block->down; left--; tile += pitch) {
        uint32_t real = left ? TILE_SIDE : rows;
        pad_faces(tile, row_bytes, min_u32(real, FACE_SIDE), columns, padding);
        if (real > FACE_SIDE)
            pad_faces(tile + bytes / 2, row_bytes, real - FACE_SIDE, columns, padding);
    }
    noc_async_read_barrier();
}

/* A face with real rows fills by doubling them, and one without from the face above. */
void pad_rows(const struct tile_block *block, uint32_t rows, enum padding padding)
{
    uint32_t row_bytes = format_face_row_bytes(block->format), face_bytes = FACE_SIDE * row_bytes;
    uint32_t bytes = TILE_FACES * face_bytes, tiles = block->across;
    uint32_t tile = block->address + (block->down - 1) * tiles * bytes;
    for (uint32_t count; rows < TILE_SIDE; rows += count) {
        uint32_t first = (rows - 1) & FACE_SIDE;
        count = FACE_SIDE - rows % FACE_SIDE;
        count = padding == PAD_WITH_ZEROS ? count : min_u32(count, rows - first);
        for (uint32_t side = tile; side <= tile + face_bytes; side += face_bytes)
            copy(padding == PAD_WITH_ZEROS ? ZEROS : side + tile_face_row(first) * row_bytes,
                 side + tile_face_row(rows) * row_bytes, count * row_bytes, tiles, bytes);
        noc_async_read_barrier();
    }
}
