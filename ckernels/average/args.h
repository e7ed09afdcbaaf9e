/* What the host gives avg_pool2d's kernels. */
#ifndef CRADLE_AVERAGE_ARGS_H
#define CRADLE_AVERAGE_ARGS_H

#include "firmware/tensor.h"

/* For each page of the result: a page for each tap of the window, and one of factors. */
enum { AVERAGE_TAPS, AVERAGE_FACTORS, AVERAGE_OUT, AVERAGE_ZEROS };

struct average_axis {
    int32_t size, outputs, kernel, stride, padding;
    int32_t counted_from, counted_to; /* the pixels that count towards the divisor */
};

struct average_args {
    struct tensor input, output; /* row-major; the input is not in bfp8_b */
    struct average_axis y, x;
    uint32_t pixels;            /* of the result, in all images */
    uint32_t first_page, pages; /* this core's, of the result */
    uint32_t block;             /* how many taps the reader fetches at a time */
    uint32_t carries;           /* the sums are so long that their rounding errors must be kept */
    float factor;               /* for every sum; 0 where it depends on the window */
};

#endif
