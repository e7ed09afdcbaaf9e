/* How a product of tiled matrices is dealt to the cores, and its launch. */
#ifndef CRADLE_MATMUL_PLAN_H
#define CRADLE_MATMUL_PLAN_H

#include "ckernels/matmul/args.h"
#include "host/ops/entry.h"

/* Every matrix of each tensor starts on a page. */
struct product {
    const cradle_tensor *operands[OPERANDS], *out;
    bool is_padded[OPERANDS]; /* as struct operand has it */
    uint32_t matrices, rows, columns, depth;
    uint32_t slices; /* of the inner axis, each with its own `matrices` in `out` */
    int batch_axes;
    uint32_t batch[CRADLE_MAX_RANK][BATCH_WORDS];
    enum matmul_math math;
    int most_cores;
};

/*
 * The cores form a grid of rows.cores by columns.cores, whose rows share the left operand and whose
 * columns share the right. If that grid is one core, `loners` cores take blocks in turn instead.
 * With several slices, each has that many loners, and `depth` is the longest slice.
 */
struct plan {
    struct axis rows, columns, depth;
    uint32_t loners, lead, slots;
    uint32_t band_rows, run_columns, phases;
    uint32_t writer_operand;
    bool is_line; /* through whole rows of the chip's cores, which are too many to share bounds */
    bool shares_bounds;
    bool pads_first[OPERANDS]; /* in a launch of its own */
    double cycles;             /* a rough estimate */
};

/* More than one where the inner axis is long, and the result leaves most cores idle. */
uint32_t plan_slices(const struct product *product);

/* The quickest plan whose buffers fit L1, or if there is none, the smallest. */
struct plan plan_product(const struct product *product);

/* Of a slice of that many tiles. */
uint32_t plan_chunks(const struct plan *plan, uint32_t tiles);

/* Returns the bytes that they take. */
uint64_t plan_buffers(const struct product *product, const struct plan *plan,
                      cradle_buffer *buffers);

/* But for `first` and `rank`. */
struct measuring plan_measuring(const struct product *product, const struct plan *plan, int which);

cradle_status launch_product(const struct product *product);

#endif
