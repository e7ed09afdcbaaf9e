/* Copies a batch of matrices between tensors of any layouts and formats, and may transpose each. */
#ifndef CRADLE_OPS_RELAYOUT_H
#define CRADLE_OPS_RELAYOUT_H

#include "host/ops/entry.h"

/*
 * Where the matrices lie among a tensor's rows, which are all its axes but the last. With
 * `interleaved`, that many matrices take turns row by row. Otherwise each starts `pitch` rows after
 * the one before.
 */
struct matrix_rows {
    int64_t pitch, interleaved;
};

struct relayout {
    int64_t count, rows, columns; /* of the input's matrices */
    bool transposes;
    struct matrix_rows from, to;
    int cores; /* at most; 0 for all */
};

/* Whether each tile of such matrices is a page of the tensor. */
bool lies_in_tiles(int rank, cradle_layout layout, int64_t count, struct matrix_rows rows);

/* Makes `output`. Nothing is rounded but by a narrower format, and then once. */
cradle_status relayout(const cradle_tensor *input, const struct relayout *how,
                       const cradle_shape *shape, const cradle_config *config,
                       cradle_tensor **output);

/* Makes `copy` only if the input's format, layout or memory is not that of `place`. */
cradle_status copy_if_misplaced(const cradle_tensor *input, const cradle_config *place, int cores,
                                cradle_tensor **copy);

/* ---- For the ops that work on tiles */

/* An entry's `arrange`: arrays are uploaded as tiles unless the call names a layout. */
void arrange_in_tiles(const struct op_call *call, cradle_shape *shapes, cradle_config *config);

/* A result lies as `input` does, on all the cores that the call may use. */
cradle_config place_of_result(const struct op_call *call, const cradle_tensor *input,
                              const cradle_result_info *described);

#endif
