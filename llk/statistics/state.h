/* The types of llk/statistics.h, and TRISC1's part of its calls. */
#ifndef CRADLE_LLK_STATISTICS_STATE_H
#define CRADLE_LLK_STATISTICS_STATE_H

#include "llk/math/math.h"

/* Which values go into one result. */
enum sfpu_reduce_dim {
    SFPU_EACH_ROW,     /* 32 results */
    SFPU_EACH_COLUMN,  /* 32 */
    SFPU_ACROSS_FACES, /* 256: one for each place in a face */
    SFPU_WHOLE_TILE,   /* 1 */
    SFPU_WHOLE_PAGE,   /* the same, but indices follow the order in which the values lie in L1 */
};

enum sfpu_reduce_op {
    SFPU_SUM,
    SFPU_MAX,     /* a NaN wins */
    SFPU_ARGMAX,  /* the same, and zeros are equal */
    SFPU_EXP_SUM, /* of exp(x - centre); negated if the results are bf16 or bfp8_b */
    SFPU_SQUARES, /* the sum of x^2, of each row */
    SFPU_MOMENTS, /* the sums of x - centre and of its square, of each row */
};

enum { SFPU_MOST_SHARES = 8, SFPU_AFFINE_TILES = PAGE_VALUES / 2 / TILE_SIDE };

/* A source of tiles is a buffer, or this plus the first of those that are in Dst already. */
enum { STATISTICS_IN_DST = CB_COUNT };

BEGIN_C_LINKAGE

/* The results' buffer, and its format. */
extern unsigned statistics_cb, statistics_format;

/* TRISC1. `tile` is a tile's first Dst row. */
void statistics_init(enum sfpu_reduce_dim dim);
void statistics_begin(enum sfpu_reduce_op op);
void statistics_add(uint32_t source, uint32_t count);
void statistics_seek(uint32_t index, uint32_t pitch);
void statistics_ignore(uint32_t tile, uint32_t face, uint32_t rows, uint32_t column);
void statistics_ignore_corner(uint32_t tile, uint32_t row, uint32_t column);
void statistics_end(void);
void statistics_share(void);
void statistics_merge(uint32_t count);
void statistics_divide(uint32_t count);
void statistics_centre(uint32_t bits);
void statistics_result(void);
void statistics_prepare_softmax(void);
void statistics_exp(uint32_t cb, uint32_t count);
void statistics_softmax(uint32_t count);
void statistics_prepare_normalize(uint32_t eps);
void statistics_keep_affine(uint32_t cb, uint32_t present);
void statistics_normalize(uint32_t cb, uint32_t count, uint32_t first, bool tiled);

END_C_LINKAGE

INLINE uint32_t statistics_share_rows(unsigned dim, unsigned op)
{
    if (dim != SFPU_ACROSS_FACES)
        return DST_TILE_ROWS / SFPU_MOST_SHARES / (op == SFPU_MOMENTS ? 1 : 2);
    return op == SFPU_SUM || op == SFPU_MAX ? FACE_SIDE : 2 * FACE_SIDE;
}

#endif
