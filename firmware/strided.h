/*
 * Moves evenly spaced runs of a tensor, such as the rows of a block of tiles. It divides only once,
 * so each run costs a fraction of a call of noc_async_read_pages.
 */
#ifndef CRADLE_STRIDED_H
#define CRADLE_STRIDED_H

#include "firmware/noc.h"

#ifdef __cplusplus
extern "C" {
#endif

/* How many units a page has. Rows of a face are not for bfp8_b, whose exponents lie apart. */
enum stride_unit { IN_PAGES = 1, IN_FACE_ROWS = PAGE_VALUES / FACE_SIDE };

/* `count` runs of `length` units, which start `step` apart from the `first` on. */
struct strided {
    enum stride_unit unit;
    uint32_t first, length, step, count;
    uint32_t local_step; /* in bytes of L1 */
};

void noc_async_read_strided(const struct tensor *from, const struct strided *runs, uint32_t to);
void noc_async_write_strided(uint32_t from, const struct tensor *to, const struct strided *runs);

#ifdef __cplusplus
}
#endif

#endif
