/*
 * GMPOOL: the maximum of each column of a face of SrcA and a row of Dst. Row i of the face is first
 * scaled by the exponent in column i of a row of SrcB. Values compare by sign and magnitude alone.
 */
#include <string.h>

#include "host/model/float_bits.h"
#include "host/model/fpu.h"
#include "host/model/vectorize.h"

enum {
    RESULT_ROWS = 4,
    SCALE_ROW_ALIGNMENT = 8,
    DROPPED_BITS = 13,       /* from fp32's mantissa to the unit's ten bits */
    UNIT_EXPONENT = 1 << 10, /* in a key, which has a 9-bit exponent with twice the bias */
};

LANEWISE int32_t to_key(uint16_t high, uint16_t low, uint32_t scale)
{
    uint32_t value = dst_decode_fp32((uint32_t)high << 16 | low);
    int32_t magnitude = (int32_t)(((value & ~FLOAT_SIGN) >> DROPPED_BITS) + scale * UNIT_EXPONENT);
    return value & FLOAT_SIGN ? -magnitude : magnitude;
}

LANEWISE uint32_t from_key(int32_t key)
{
    uint32_t magnitude = key < 0 ? -key : key;
    uint32_t value = (magnitude - FLOAT_BIAS * UNIT_EXPONENT) << DROPPED_BITS & ~FLOAT_SIGN;
    value |= (uint32_t)key & FLOAT_SIGN;
    return magnitude < UNIT_EXPONENT ? 0 : dst_encode_fp32(value);
}

struct pooling {
    const struct src_bank *face, *scales;
    unsigned face_row, scale_row;
    uint16_t low_bits; /* of SrcA that count */
};

VECTORIZED static void pool(const struct pooling *pooling, uint16_t *restrict high,
                            uint16_t *restrict low)
{
    int32_t best[DST_COLUMNS];
    for (unsigned column = 0; column < DST_COLUMNS; column++)
        best[column] = to_key(high[column], low[column], FLOAT_BIAS);
    for (unsigned i = 0; i < FACE_ROWS; i++) {
        /* A zero scale makes the row less than anything. */
        uint32_t scale = (uint8_t)pooling->scales->high[pooling->scale_row][i];
        if (!scale)
            continue;
        const uint16_t *row_high = pooling->face->high[pooling->face_row + i];
        const uint16_t *row_low = pooling->face->low[pooling->face_row + i];
        for (unsigned column = 0; column < DST_COLUMNS; column++) {
            int32_t key = to_key(row_high[column], row_low[column] & pooling->low_bits, scale);
            key &= (int32_t)lane_mask((uint8_t)row_high[column]);
            best[column] = key > best[column] ? key : best[column];
        }
    }
    for (unsigned column = 0; column < DST_COLUMNS; column++) {
        uint32_t stored = from_key(best[column]);
        high[column] = stored >> 16;
        low[column] = stored;
    }
}

const char *fpu_max_pool(struct thread *thread)
{
    struct tensix *tensix = thread->tensix;
    struct isa_GMPOOL op = ISA_DECODE(GMPOOL, thread->word);
    if (op.arg_max || !op.whole_face)
        return thread_fail(thread, TENSIX_UNSUPPORTED, "only a face's plain maximum is modelled");
    const char *waits_for = fpu_await_banks(thread, true, true);
    if (waits_for)
        return waits_for;
    bool wide = fpu_dst_is_wide(thread);
    unsigned row = dst_physical_row((op.dst_row + dst_math_offset(thread)) & -RESULT_ROWS, wide);
    fpu_issue_reading(thread, TIME_FPU, row);

    /* An undefined row counts as all ones. */
    bool undefined = dst_is_undefined(tensix, row);
    row_bits *dst = &tensix->dst.bits[row];
    uint16_t high[DST_COLUMNS], low[DST_COLUMNS] = {0};
    for (unsigned column = 0; column < DST_COLUMNS; column++)
        high[column] = undefined ? UINT16_MAX : dst[0][column];
    for (unsigned column = 0; wide && column < DST_COLUMNS; column++)
        low[column] = undefined ? UINT16_MAX : dst[DST_LOW_HALF_ROWS][column];
    pool(&(struct pooling){src_fpu_bank(tensix, SRCA), src_fpu_bank(tensix, SRCB),
                           thread->rwc.srca.value & -FACE_ROWS,
                           thread->rwc.srcb.value & -SCALE_ROW_ALIGNMENT,
                           fpu_uses_tf32(thread) ? SRC_LOW_BITS : 0},
         high, low);

    dst_order_write(thread, TENSIX_FPU, row, RESULT_ROWS, thread->now, thread->now + 1);
    memset(dst, 0, RESULT_ROWS * sizeof *dst);
    memcpy(dst, high, sizeof high);
    if (wide) {
        memset(dst + DST_LOW_HALF_ROWS, 0, RESULT_ROWS * sizeof *dst);
        memcpy(dst + DST_LOW_HALF_ROWS, low, sizeof low);
    }
    src_flip(thread, op.flip_srca, op.flip_srcb);
    fpu_step_counters(thread, op.addr_mod);
    return NULL;
}
