/* One arithmetic instruction of the matrix unit, as fpu_math.c hands it to floats or integers. */
#ifndef CRADLE_MODEL_FPU_MATH_H
#define CRADLE_MODEL_FPU_MATH_H

#include "host/model/tensix/fpu/fpu.h"

enum { PHASES = 4, BLOCK_ROWS = 8 };

enum fpu_operation { FPU_ADD, FPU_SUBTRACT, FPU_MULTIPLY, FPU_MULTIPLY_MATRICES };

struct operand {
    const struct src_bank *bank;
    unsigned row;
    struct src_bits kept;
};

struct calculation {
    const struct fpu_setup *setup;
    enum fpu_operation operation;
    unsigned phase; /* of fidelity */
    struct operand a, b;
    bool broadcasts_row, broadcasts_column; /* of `b`; MVMUL makes every other row zero */
    const uint32_t *dither;                 /* for each result */
    row_bits *dst;
    unsigned rows, undefined; /* a bit for each row that counts as zero */
};

/* With its fields where fp32 has them. */
static inline uint32_t operand_value(const struct operand *from, unsigned row, unsigned column)
{
    row = (from->row + row) % SRC_ROWS;
    return (uint32_t)dst_decode_bf16(from->bank->high[row][column] & from->kept.high) << 16 |
           (from->bank->low[row][column] & from->kept.low);
}

/* False if a result suffers from the erratum that fpu_float.c describes. */
bool fpu_calculate_floats(const struct calculation *job);
void fpu_calculate_integers(const struct calculation *job);

#endif
