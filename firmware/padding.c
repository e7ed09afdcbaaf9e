/* A RISC stores a word in five cycles, so whole rows of a face are left to the NoC. */
#include "firmware/padding.h"

static void fill_words(uint32_t address, uint32_t end, uint32_t word)
{
    for (; address < end; address += sizeof word)
        mmio_write(address, word);
}

/* `count` rows of a face, from one row or, if `steps`, from as many. */
static void copy_rows(uint32_t from, uint32_t to, uint32_t count, uint32_t row_bytes, bool steps)
{
    const struct noc_runs runs = {row_bytes, count, 0, row_bytes};
    uint64_t source = get_noc_addr(get_core_index(), from);
    l1_fence();
    if (steps)
        noc_async_read(source, to, count * row_bytes);
    else
        noc_async_read_runs(source, to, &runs);
}

/* Of one face row, from `first` bytes into it on. */
INLINE void pad_row(uint32_t row, uint32_t first, uint32_t end, bool is_wide, enum padding padding)
{
    uint32_t word = 0, at = row + first;
    if (padding == PAD_WITH_COPIES)
        word = is_wide ? mmio_read(at - sizeof word) : ((volatile uint16_t *)at)[-1] * 0x10001u;
    if (at % sizeof word) {
        *(volatile uint16_t *)at = word;
        at += sizeof(uint16_t);
    }
    fill_words(at, row + end, word);
}

void tile_pad_columns(uint32_t tile, cradle_dtype format, uint32_t rows, uint32_t columns,
                      enum padding padding)
{
    uint32_t row_bytes = format_face_row_bytes(format), face_bytes = FACE_SIDE * row_bytes;
    uint32_t first = columns % FACE_SIDE * (row_bytes / FACE_SIDE);
    uint32_t face = tile + columns / FACE_SIDE * face_bytes;
    for (uint32_t row = 0; first && row < rows; row++)
        pad_row(face + tile_face_row(row) * row_bytes, first, row_bytes,
                row_bytes > FACE_SIDE * sizeof(uint16_t), padding);

    /* A right face that is all padding repeats the left one, or a row of zeros. */
    for (uint32_t row = 0; columns <= FACE_SIDE && row < rows; row += FACE_SIDE) {
        uint32_t left = tile + tile_face_row(row) * row_bytes, right = left + face_bytes;
        uint32_t count = min_u32(rows - row, FACE_SIDE);
        if (padding == PAD_WITH_COPIES) {
            copy_rows(left, right, count, row_bytes, true);
        } else {
            fill_words(right, right + row_bytes, 0);
            copy_rows(right, right + row_bytes, count - 1, row_bytes, false);
        }
    }
}

void tile_pad_rows(uint32_t tile, cradle_dtype format, uint32_t rows, enum padding padding)
{
    uint32_t row_bytes = format_face_row_bytes(format), face_bytes = FACE_SIDE * row_bytes;
    uint32_t first = rows + (padding == PAD_WITH_ZEROS); /* the row before it is repeated */
    for (uint32_t side = tile; rows < TILE_SIDE && side <= tile + face_bytes; side += face_bytes) {
        uint32_t model = side + tile_face_row(first - 1) * row_bytes;
        if (padding == PAD_WITH_ZEROS)
            fill_words(model, model + row_bytes, 0);
        for (uint32_t row = first, count; row < TILE_SIDE; row += count) {
            count = FACE_SIDE - row % FACE_SIDE;
            copy_rows(model, side + tile_face_row(row) * row_bytes, count, row_bytes, false);
        }
    }
}
