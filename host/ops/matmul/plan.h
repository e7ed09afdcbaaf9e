/* How a product of tiled matrices is dealt to the cores, and its launch. */
#ifndef CRADLE_MATMUL_PLAN_H
#define CRADLE_MATMUL_PLAN_H

#include "ckernels/matmul/args.h"
#include "host/ops/entry.h"

/* Every matrix of each tensor starts on a page. */
struct product {
    const cradle_tensor *operands[OPERANDS], *out;
    bool is_padded[OPERANDS]; /* its last columns are as the kernels would pad them */
    uint32_t matrices, rows, columns, depth;
    int batch_axes;
    uint32_t batch[CRADLE_MAX_RANK][BATCH_WORDS];
    enum matmul_math math;
    int most_cores;
};

/*
 * The cores form a grid of rows.cores by columns.cores, whose rows share the left operand and whose
 * columns share the right. If that grid is one core, `loners` cores take blocks in turn instead.
 */
struct plan {
    struct axis rows, columns, depth;
    uint32_t loners;
    uint32_t band_rows, run_columns, phases;
    uint32_t reader_operand;
    double cycles; /* a rough estimate */
};

/* The quickest plan whose buffers fit L1, or if there is none, the smallest. */
struct plan plan_product(const struct product *product);

/* Returns the bytes that they take. */
uint64_t plan_buffers(const struct product *product, const struct plan *plan,
                      cradle_buffer *buffers);

cradle_status launch_product(const struct product *product);

#endif
