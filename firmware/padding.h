/*
 * Fills the padding of a tile in L1, which an earlier op may have left with any values, with zeros
 * or with copies of the last real row or column. For readers and writers, in every format but
 * bfp8_b. The tile must have arrived, and noc_async_read_barrier must follow each call.
 */
#ifndef CRADLE_PADDING_H
#define CRADLE_PADDING_H

#include "firmware/noc.h"

#ifdef __cplusplus
extern "C" {
#endif

enum padding { PAD_WITH_ZEROS, PAD_WITH_COPIES };

/* From column `columns` on, which is at least 1, in the first `rows`. */
void tile_pad_columns(uint32_t tile, cradle_dtype format, uint32_t rows, uint32_t columns,
                      enum padding padding);

/* From row `rows` on, which is at least 1. */
void tile_pad_rows(uint32_t tile, cradle_dtype format, uint32_t rows, enum padding padding);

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
