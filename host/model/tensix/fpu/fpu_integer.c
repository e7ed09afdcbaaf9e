/*
 * The matrix unit's integer arithmetic. SrcA and SrcB hold a sign and ten bits of magnitude, where
 * a float has its mantissa; Dst holds a sign and 31 bits, and saturates.
 */
#include "host/base/float_bits.h"
#include "host/base/vectorize.h"
#include "host/model/tensix/fpu/fpu_math.h"

/* The bits of a magnitude that the multiplier takes, by fidelity phase. */
static const uint16_t SRCA_BITS[PHASES] = {0x0e0, 0x01f, 0x0e0, 0x01f};
static const uint16_t SRCB_BITS[PHASES] = {0x3f0, 0x3f0, 0x00f, 0x00f};
enum { ALL_BITS = 0x3ff };

typedef int32_t integer_row[DST_COLUMNS];

LANEWISE void read_rows(integer_row *restrict to, const struct operand *from, unsigned rows,
                        uint16_t bits, bool flush)
{
    for (unsigned row = 0; row < rows; row++) {
        FOR_LANES (i, DST_COLUMNS) {
            uint32_t ieee = operand_value(from, row, i);
            int32_t magnitude = flush && !float_exponent(ieee) ? 0 : fp16_gather(ieee) & bits;
            to[row][i] = ieee & FLOAT_SIGN ? -magnitude : magnitude;
        }
    }
}

LANEWISE void accumulate(const struct calculation *job, unsigned row, const int32_t *terms)
{
    uint16_t *high = job->dst[row], *low = job->dst[row + DST_LOW_HALF_ROWS];
    const uint32_t defined = lane_mask(!(job->undefined >> row & 1));
    FOR_LANES (i, DST_COLUMNS) {
        uint32_t old = dst_decode_fp32((uint32_t)high[i] << 16 | low[i]) & defined;
        int64_t sum = terms[i] + (old & FLOAT_SIGN ? -(int64_t)(old & INT32_MAX) : old);
        int64_t magnitude = sum < 0 ? -sum : sum;
        uint32_t stored = dst_encode_fp32((sum < 0 ? FLOAT_SIGN : 0) |
                                          (magnitude < INT32_MAX ? magnitude : INT32_MAX));
        high[i] = stored >> 16;
        low[i] = stored;
    }
}

VECTORIZED void fpu_calculate_integers(const struct calculation *job)
{
    bool adds = job->operation == FPU_ADD || job->operation == FPU_SUBTRACT;
    integer_row a[FACE_ROWS], b[BLOCK_ROWS];
    read_rows(a, &job->a, FACE_ROWS, adds ? ALL_BITS : SRCA_BITS[job->phase], true);
    read_rows(b, &job->b, BLOCK_ROWS, adds ? ALL_BITS : SRCB_BITS[job->phase], job->setup->flushes);
    for (unsigned row = 0; row < job->rows; row++) {
        integer_row terms = {0};
        const int32_t *other = b[job->broadcasts_row ? 0 : row];
        if (job->operation == FPU_MULTIPLY_MATRICES) {
            for (unsigned k = 0; k < FACE_ROWS && !(job->broadcasts_row && row % 2); k++)
                FOR_LANES (i, DST_COLUMNS)
                    terms[i] += other[k] * a[k][i];
        } else {
            for (unsigned i = 0; i < DST_COLUMNS; i++) {
                int32_t right = other[job->broadcasts_column ? 0 : i];
                terms[i] = !adds                       ? a[row][i] * right
                           : job->operation == FPU_ADD ? a[row][i] + right
                                                       : a[row][i] - right;
            }
        }
        accumulate(job, row, terms);
    }
}
