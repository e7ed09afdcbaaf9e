/* The types of llk/statistics.h, and each thread's part of its calls. */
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
    SFPU_EXP_SUM, /* of exp(x - centre), in a unit that only sfpu_softmax_init knows */
    SFPU_SQUARES, /* the sum of x^2, of each row */
    SFPU_MOMENTS, /* the sums of x - centre and of its square, of each row */
};

/* 32 values, one for each column, in two face rows of a tile. Those count from 0 to 63. */
struct sfpu_columns {
    uint32_t present, left, right;
};

struct sfpu_affine {
    uint32_t idst; /* the tile that holds them */
    struct sfpu_columns weight, bias;
};

BEGIN_C_LINKAGE

/* That of the results' buffer. */
extern unsigned statistics_format;

/* TRISC1. A tile is given by its first Dst row. */
void statistics_init(enum sfpu_reduce_dim dim);
void statistics_begin(enum sfpu_reduce_op op);
void statistics_add(uint32_t tile, uint32_t count);
void statistics_add_indexed(uint32_t tile, uint32_t first);
void statistics_ignore(uint32_t tile, uint32_t face, uint32_t rows, uint32_t column);
void statistics_ignore_corner(uint32_t tile, uint32_t row, uint32_t column);
void statistics_end(void);
void statistics_share(uint32_t tile);
void statistics_merge(uint32_t tile, uint32_t count);
void statistics_locate(uint32_t pitch);
void statistics_divide(uint32_t count);
void statistics_centre(uint32_t bits);
void statistics_result(uint32_t tile);
void statistics_prepare_softmax(void);
void statistics_softmax(uint32_t tile, uint32_t count);
void statistics_prepare_normalize(uint32_t eps);
void statistics_normalize(uint32_t tile, const struct sfpu_affine *affine);

END_C_LINKAGE

INLINE uint32_t statistics_share_rows(enum sfpu_reduce_dim dim)
{
    return dim == SFPU_ACROSS_FACES ? FACE_SIDE : FACE_SIDE / 4;
}

INLINE void statistics_use_up(uint32_t idst, uint32_t count)
{
    dst_require_held(idst, count);
    dst.held &= ~tile_set(idst, count);
}

INLINE void statistics_will_fill(uint32_t idst)
{
    unsigned tile = dst_checked_set(idst, 1);
    dst.marks |= tile << MARK_WRITTEN;
    if (!COMPILE_FOR_MATH)
        dst.held |= tile;
}

/* A bf16 result goes straight to where pack_tile would have rounded it to. */
INLINE void statistics_will_round(uint32_t idst, uint32_t count)
{
    if (COMPILE_FOR_UNPACK)
        statistics_use_up(idst, count);
    else if (statistics_format == FORMAT_BF16)
        dst.marks |= tile_set(idst, count) * (1 << MARK_NARROWED | 1 << MARK_ONLY_BF16);
}

#endif
