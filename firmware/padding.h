/*
 * Fills the padding of tiles in L1, which an earlier op may have left with any values, with zeros
 * or with copies of real rows or columns, from the same face if it has any. For readers and
 * writers, in every format but bfp8_b. The tiles must have arrived. Each call ends with a read
 * barrier.
 */
#ifndef CRADLE_PADDING_H
#define CRADLE_PADDING_H

#include "firmware/noc.h"

#ifdef __cplusplus
extern "C" {
#endif

enum padding { PAD_WITH_ZEROS, PAD_WITH_COPIES };

/* Tiles that lie row by row with no gaps. */
struct tile_block {
    uint32_t address;
    cradle_dtype format;
    uint32_t down, across;
};

/* The last tiles have `rows` and `columns` real ones, at least 1. This pads the real rows. */
void pad_columns(const struct tile_block *block, uint32_t rows, uint32_t columns,
                 enum padding padding);

void pad_rows(const struct tile_block *block, uint32_t rows, enum padding padding);

#ifdef __cplusplus
}
#endif

/* Of a row of a face, which is 16 values. */
INLINE uint32_t format_face_row_bytes(cradle_dtype format)
{
    return format_page_bytes(format) / (PAGE_VALUES / FACE_SIDE);
}

/* Where a row of a tile begins in its left face, in rows of a face. The right one is 16 on. */
INLINE uint32_t tile_face_row(uint32_t row)
{
    return row + (row & FACE_SIDE);
}

#endif
