/* What the host tells one core of an elementwise op. */
#ifndef CRADLE_ELTWISE_ARGS_H
#define CRADLE_ELTWISE_ARGS_H

#include "firmware/tensor.h"

enum { ELTWISE_MAX_INPUTS = 4, ELTWISE_MAX_RESULTS = 2, ELTWISE_MAX_WORDS = 8 };

/* Input i comes through buffer i, and result i leaves through ELTWISE_OUT + i. Operands are
 * numbered as their buffers. */
enum { ELTWISE_OUT = ELTWISE_MAX_INPUTS, ELTWISE_OPERANDS = ELTWISE_OUT + ELTWISE_MAX_RESULTS };

struct eltwise_args {
    uint32_t first_page, pages;
    uint32_t block; /* pages for each wait: a multiple of dst_tiles() that divides the buffers */
    uint32_t inputs, results;
    /* A bit for each operand whose buffer is this core's shard, so that nothing is moved. A program
     * with a reader of its own has all or none, and gets no operand to gather. */
    uint32_t in_place;
    uint32_t gathered; /* a bit for each input whose pages are not like the result's */
    union {
        uint32_t words[ELTWISE_MAX_WORDS]; /* each scalar: an integer, or the bits of a float */
        int32_t scalar;                    /* the first */
    };
    struct tensor operands[ELTWISE_OPERANDS];
    /* The writer lets `burst` pages collect before it sends them, but waits for no more than the
     * first `collected` of its pages. Either may be 0. */
    uint32_t burst, collected;
};

/* A gathered input's own pages are kept in buffer ELTWISE_CACHE + i, which serves only as memory.
 */
enum { ELTWISE_CACHE = ELTWISE_OPERANDS, ELTWISE_MAX_CACHE_PAGES = 31, ELTWISE_MAX_AXES = 33 };

/*
 * How an input's values make up the result's pages. The common arguments are one of these for each
 * input. A group is 16 neighbours in a row, which lie together in either layout.
 */
struct eltwise_gather {
    uint32_t one_column; /* the input has one value a row, and the result more */
    uint32_t row_groups; /* in each of the input's rows */
    uint32_t folded;     /* it is a tiled vector, whose one row lies as rows of 32 values */
    uint32_t tiled_row;  /* it is one row in tiles: cached as if row-major, with a page to spare */
    uint32_t read_ahead; /* pages that are read at once, if one is not in the cache */
    uint32_t read_bytes; /* of each page */
    uint32_t period;     /* the result's pages that are so many apart get the same values */
    /* The axes that number the result's rows, fastest first. The input has the even ones, and is
     * repeated along the odd ones. The last is odd, and reaches past the result's padding. */
    uint32_t axes, sizes[ELTWISE_MAX_AXES + 1];
};

#endif
