/*
 * The matrix unit's sums and products. The specification leaves their inner precision open, so
 * these are worked out in double and rounded once: exact results are right, others may differ from
 * the hardware's in their last bits. Exponent 255 is an ordinary one, and exponent 0 means zero.
 */
#include <string.h>

#include "host/model/float_bits.h"
#include "host/model/fpu.h"
#include "host/model/vectorize.h"

enum {
    DOUBLE_EXTRA_BITS = 29, /* of mantissa, over fp32's */
    DOUBLE_EXTRA_BIAS = 1023 - FLOAT_BIAS,
    BF16_UNIT = 1 << 16,
    SHORT_ROWS = 4,
    LONG_ROWS = 8,
    /* The mantissa bits that a multiplier takes in its first phase, and in both together. */
    SRCA_FIRST_BITS = 4,
    SRCA_ALL_BITS = 9,
    SRCB_FIRST_BITS = 6,
    SRCB_ALL_BITS = 10,
    SRCA_SECOND_PHASE = 1,
    SRCB_SECOND_PHASE = 2,
    PHASES = 4,
};

union double_bits {
    double value;
    uint64_t bits;
};

typedef double row_values[DST_COLUMNS];

/* Which bits of each value an instruction uses: the first `bits`, less the first `skipped`. */
struct operand {
    const struct src_bank *bank;
    unsigned row, bits, skipped;
    uint16_t low_bits;
};

struct sum {
    row_bits *dst;
    unsigned rows, undefined; /* a bit for each row that counts as zero */
    bool wide;
};

LANEWISE double widen(uint32_t ieee)
{
    uint64_t magnitude =
        (ieee & ~FLOAT_SIGN) + ((uint64_t)DOUBLE_EXTRA_BIAS << FLOAT_MANTISSA_BITS);
    uint64_t bits = (uint64_t)(ieee & FLOAT_SIGN) << 32 | magnitude << DOUBLE_EXTRA_BITS;
    return (union double_bits){.bits = bits & -(uint64_t)((ieee & FLOAT_INFINITY) != 0)}.value;
}

/* Ties go away from zero, too small becomes +0, and too large the pattern of infinity. */
LANEWISE uint32_t narrow(double value, int64_t unit)
{
    uint64_t bits = (union double_bits){.value = value}.bits;
    int64_t magnitude = (int64_t)((bits & INT64_MAX) + (unit << (DOUBLE_EXTRA_BITS - 1)));
    magnitude = (int64_t)((uint64_t)magnitude >> DOUBLE_EXTRA_BITS & -unit) -
                ((int64_t)DOUBLE_EXTRA_BIAS << FLOAT_MANTISSA_BITS);
    uint32_t ieee =
        (bits >> 32 & FLOAT_SIGN) | (magnitude < FLOAT_INFINITY ? magnitude : FLOAT_INFINITY);
    return magnitude < FLOAT_HIDDEN_BIT ? 0 : ieee;
}

LANEWISE void read_rows(row_values *to, const struct operand *from, unsigned rows)
{
    uint32_t kept = -(FLOAT_HIDDEN_BIT >> from->bits);
    uint32_t skipped = from->skipped ? -(FLOAT_HIDDEN_BIT >> from->skipped) : 0;
    for (unsigned i = 0; i < rows; i++) {
        unsigned row = (from->row + i) % SRC_ROWS;
        for (unsigned column = 0; column < DST_COLUMNS; column++) {
            uint32_t ieee = dst_decode_fp32((uint32_t)from->bank->high[row][column] << 16 |
                                            (from->bank->low[row][column] & from->low_bits));
            to[i][column] = widen(ieee & kept) - widen(ieee & skipped);
        }
    }
}

LANEWISE void accumulate(const struct sum *sum, const row_values *terms)
{
    for (unsigned row = 0; row < sum->rows; row++) {
        uint16_t high[DST_COLUMNS], low[DST_COLUMNS] = {0};
        memcpy(high, sum->dst[row], sizeof high);
        if (sum->wide)
            memcpy(low, sum->dst[row + DST_LOW_HALF_ROWS], sizeof low);
        uint32_t kept = lane_mask(!(sum->undefined >> row & 1));
        for (unsigned column = 0; column < DST_COLUMNS; column++) {
            double old = widen(dst_decode_fp32((uint32_t)high[column] << 16 | low[column]) & kept);
            uint32_t stored =
                dst_encode_fp32(narrow(old + terms[row][column], sum->wide ? 1 : BF16_UNIT));
            high[column] = stored >> 16;
            low[column] = stored;
        }
        memcpy(sum->dst[row], high, sizeof high);
        if (sum->wide)
            memcpy(sum->dst[row + DST_LOW_HALF_ROWS], low, sizeof low);
    }
}

VECTORIZED static void multiply_matrices(const struct sum *sum, const struct operand *srca,
                                         const struct operand *srcb)
{
    row_values a[FACE_ROWS], b[LONG_ROWS], terms[LONG_ROWS];
    read_rows(a, srca, FACE_ROWS);
    read_rows(b, srcb, sum->rows);
    for (unsigned row = 0; row < sum->rows; row++) {
        row_values total = {0};
        for (unsigned k = 0; k < FACE_ROWS; k++)
            for (unsigned column = 0; b[row][k] != 0 && column < DST_COLUMNS; column++)
                total[column] += b[row][k] * a[k][column];
        memcpy(terms[row], total, sizeof total);
    }
    accumulate(sum, terms);
}

VECTORIZED static void combine_elements(const struct sum *sum, const struct operand *srca,
                                        const struct operand *srcb, uint32_t word)
{
    struct isa_ELWADD op = ISA_DECODE(ELWADD, word);
    row_values a[LONG_ROWS], b[LONG_ROWS];
    read_rows(a, srca, LONG_ROWS);
    read_rows(b, srcb, LONG_ROWS);
    for (unsigned row = 0; row < LONG_ROWS; row++) {
        for (unsigned column = 0; column < DST_COLUMNS; column++) {
            double other = b[op.broadcast_srcb_row ? 0 : row][op.broadcast_srcb_col0 ? 0 : column];
            if (ISA_IS(ELWMUL, word))
                a[row][column] *= other;
            else
                a[row][column] += ISA_IS(ELWSUB, word) ? -other : other;
        }
    }
    accumulate(sum, a);
}

static void take_phase(struct operand *operand, bool second, unsigned first_bits, unsigned all_bits)
{
    operand->bits = second ? all_bits : first_bits;
    operand->skipped = second ? first_bits : 0;
}

/* All of these have ELWADD's layout. */
const char *fpu_calculate(struct thread *thread)
{
    struct tensix *tensix = thread->tensix;
    uint32_t word = thread->word;
    struct isa_ELWADD op = ISA_DECODE(ELWADD, word);
    bool adds = ISA_IS(ELWADD, word) || ISA_IS(ELWSUB, word);
    bool by_element = adds || ISA_IS(ELWMUL, word);
    unsigned phase =
        (thread->rwc.fidelity + CFG_GET(thread->config, THREAD_FIDELITY_BASE_PHASE)) % PHASES;
    if (ISA_IS(MVMUL, word) && ISA_DECODE(MVMUL, word).broadcast_srcb_row)
        return thread_fail(thread, TENSIX_UNSUPPORTED, "broadcasting a row is not modelled");
    if (adds && phase)
        return thread_fail(thread, TENSIX_UNSUPPORTED, "only fidelity phase 0 is modelled");
    const char *waits_for = fpu_await_banks(thread, true, true);
    if (waits_for)
        return waits_for;

    uint16_t low_bits = fpu_uses_tf32(thread) ? SRC_LOW_BITS : 0;
    unsigned b_alignment = by_element && op.broadcast_srcb_row ? 1 : LONG_ROWS;
    struct operand a = {src_fpu_bank(tensix, SRCA), thread->rwc.srca.value & -LONG_ROWS,
                        FLOAT_MANTISSA_BITS, 0, low_bits};
    struct operand b = {src_fpu_bank(tensix, SRCB), thread->rwc.srcb.value & -b_alignment,
                        FLOAT_MANTISSA_BITS, 0, low_bits};
    if (!adds) {
        take_phase(&a, phase & SRCA_SECOND_PHASE, SRCA_FIRST_BITS, SRCA_ALL_BITS);
        take_phase(&b, phase & SRCB_SECOND_PHASE, SRCB_FIRST_BITS, SRCB_ALL_BITS);
    }

    struct sum sum = {.rows = ISA_IS(GAPOOL, word) ? SHORT_ROWS : LONG_ROWS,
                      .wide = fpu_dst_is_wide(thread)};
    unsigned row = dst_physical_row((op.dst_row + dst_math_offset(thread)) & -sum.rows, sum.wide);
    sum.dst = &tensix->dst.bits[row];
    if (adds && !op.add_dst) {
        sum.undefined = UINT8_MAX;
        fpu_issue(thread, TIME_FPU);
    } else {
        sum.undefined = dst_block_of(tensix, row)->undefined >> row % DST_BLOCK_ROWS;
        fpu_issue_reading(thread, TIME_FPU, row);
    }
    dst_order_write(thread, TENSIX_FPU, row, sum.rows, thread->now, thread->now + 1);
    if (by_element)
        combine_elements(&sum, &a, &b, word);
    else
        multiply_matrices(&sum, &a, &b);
    src_flip(thread, op.flip_srca, op.flip_srcb);
    fpu_step_counters(thread, op.addr_mod);
    return NULL;
}
