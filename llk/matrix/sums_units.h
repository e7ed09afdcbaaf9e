/* The threads' parts of llk/matrix/sums.h. */
#ifndef CRADLE_LLK_MATRIX_SUMS_UNITS_H
#define CRADLE_LLK_MATRIX_SUMS_UNITS_H

#include "llk/matrix/matrix.h"
#include "llk/transfer.h"

/* `count` runs of `length` pages, which start `pitch` apart from the `first` on. */
struct page_runs {
    uint32_t first, count, length, pitch;
};

BEGIN_C_LINKAGE

void math_fill_tiles(uint32_t tile, uint32_t count, uint32_t bits);

void unpack_squares(uint32_t cb, const struct page_runs *runs, uint32_t tile);
void math_squares(uint32_t count, bool of_columns, uint32_t tile);

void math_magnitudes(uint32_t count);

void math_take_least(uint32_t tile, uint32_t count, bool is_first);
void math_store_least(uint32_t tile);

void math_raise_offsets(uint32_t tile, uint32_t count);
void math_drop_offsets(uint32_t tile, uint32_t count);

void math_exact_product(cradle_dtype format, uint32_t tile, uint32_t rows, uint32_t depth);

END_C_LINKAGE

/* An op may keep something in the registers and replay slots that these use. A product does not. */
INLINE void sums_forget_constants(void)
{
    if (math.setup != math_matrix_setup)
        math.setup = NULL;
}

#endif
