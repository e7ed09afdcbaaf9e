/*
 * GMPOOL: the maximum of each column of a face of SrcA and a row of Dst. Row i of the face is first
 * scaled by the exponent in column i of a row of SrcB. Values compare by sign and magnitude alone.
 */
#include <string.h>

#include "host/base/float_bits.h"
#include "host/base/vectorize.h"
#include "host/model/tensix/fpu/fpu.h"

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

/* From sign and magnitude to bits that compare as signed integers, and back. */
LANEWISE uint16_t in_order(uint16_t bits)
{
    return bits ^ ((int16_t)bits >> 15 & INT16_MAX);
}

struct pooling {
    const struct src_bank *face, *scales;
    unsigned face_row, scale_row;
    uint16_t low_bits; /* of SrcA that count */
};

/* SrcA's zeros and subnormals are less than any positive value of Dst. */
LANEWISE void take_row(int32_t *restrict best, const uint16_t *high, const uint16_t *low,
                       uint16_t low_bits, uint32_t scale)
{
    FOR_LANES (i, DST_COLUMNS) {
        int32_t key = to_key(high[i], low[i] & low_bits, scale);
        key &= (int32_t)lane_mask((uint8_t)high[i]);
        best[i] = key > best[i] ? key : best[i];
    }
}

/* The usual case, BF16 under one scale, can be narrowed to one row on 16 bits. */
LANEWISE void largest_row(uint16_t *restrict largest, const row_bits *face)
{
    int16_t best[DST_COLUMNS];
    FOR_LANES (i, DST_COLUMNS)
        best[i] = INT16_MIN;
    for (unsigned row = 0; row < FACE_ROWS; row++) {
        FOR_LANES (i, DST_COLUMNS) {
            int16_t key = (int16_t)in_order(dst_decode_bf16(face[row][i]));
            best[i] = key > best[i] ? key : best[i];
        }
    }
    FOR_LANES (i, DST_COLUMNS)
        largest[i] = dst_encode_bf16(in_order(best[i]));
}

VECTORIZED static void pool(const struct pooling *pooling, uint16_t *restrict high,
                            uint16_t *restrict low)
{
    const row_bits *face = &pooling->face->high[pooling->face_row];
    const row_bits *face_low = &pooling->face->low[pooling->face_row];
    const uint16_t *scales = pooling->scales->high[pooling->scale_row];
    int32_t best[DST_COLUMNS];
    uint16_t differences = pooling->low_bits;
    FOR_LANES (i, DST_COLUMNS) {
        best[i] = to_key(high[i], low[i], FLOAT_BIAS);
        differences |= scales[i] ^ scales[0];
    }
    /* A zero scale makes its row less than anything. */
    if (!differences && (uint8_t)scales[0]) {
        row_bits largest;
        largest_row(largest, face);
        take_row(best, largest, largest, 0, (uint8_t)scales[0]);
    }
    for (unsigned row = 0; differences && row < FACE_ROWS; row++)
        if ((uint8_t)scales[row])
            take_row(best, face[row], face_low[row], pooling->low_bits, (uint8_t)scales[row]);
    FOR_LANES (i, DST_COLUMNS) {
        uint32_t stored = from_key(best[i]);
        high[i] = stored >> 16;
        low[i] = stored;
    }
}

/* ---- Every other format, and the maximum with its index, a value at a time */

enum {
    FP16_BIAS = FLOAT_BIAS - FP16_TO_FP32_BIAS,
    INTEGER_BITS_READ = (1 << 19) - 1,
    INTEGER_BITS_WRITTEN = (1 << 13) - 1,
    /* Beside an index, a low half counts the GMPOOLs so far, and the index starts with that count.
     */
    PHASE_BITS = 0xf00,
    PHASE_STEP = 0x100,
    PHASE_TO_INDEX = 4,
};

static enum data_format result_format(const struct fpu_setup *setup, bool with_index)
{
    if (setup->integers || (setup->tf32 && with_index))
        return DATA_INT32;
    return setup->wide && !with_index ? DATA_TF32 : setup->fp16 ? DATA_FP16 : DATA_BF16;
}

/* Integers take no scale unless it is zero. */
static int32_t source_key(const struct pooling *pooling, const struct fpu_setup *setup,
                          unsigned row, unsigned column)
{
    uint16_t high = pooling->face->high[pooling->face_row + row][column];
    uint16_t low = pooling->face->low[pooling->face_row + row][column] & pooling->low_bits;
    uint8_t scale = pooling->scales->high[pooling->scale_row][row];
    if (!scale || !(uint8_t)high)
        return scale ? 0 : -INTEGER_BITS_READ;
    if (setup->integers)
        return to_key(high & ~UINT8_MAX, low, 0);
    return to_key(high & setup->kept[SRCA].high, low,
                  setup->fp16 ? scale & FP16_MAX_EXPONENT : scale);
}

static int32_t result_key(uint16_t high, uint16_t low, enum data_format format)
{
    uint32_t integer = dst_decode_fp32((uint32_t)high << 16 | low);
    uint16_t fp16 = fp16_from_dst(high);
    if (format == DATA_INT32)
        return (int32_t)(integer & INTEGER_BITS_READ) * (integer & FLOAT_SIGN ? -1 : 1);
    if (format == DATA_FP16)
        return to_key(fp16_src_high(fp16), fp16_src_low(fp16), FP16_BIAS);
    return to_key(high, format == DATA_TF32 ? low : 0, FLOAT_BIAS);
}

static uint32_t stored_result(int32_t key, enum data_format format)
{
    uint32_t magnitude = key < 0 ? -key : key, sign = (uint32_t)key & FLOAT_SIGN;
    uint16_t fp16 = (magnitude - FP16_BIAS * UNIT_EXPONENT) & FP16_LARGEST;
    if (format == DATA_INT32)
        return sign | (magnitude & INTEGER_BITS_WRITTEN);
    if (format == DATA_FP16)
        return magnitude < UNIT_EXPONENT ? 0 : sign | (uint32_t)fp16_to_dst(fp16) << 16;
    return from_key(key) & (format == DATA_TF32 ? UINT32_MAX : ~(uint32_t)UINT16_MAX);
}

/* Only the first eight rows have an index. Of equal values, the last that is visited wins. */
static void pool_any(const struct pooling *pooling, const struct fpu_setup *setup, bool with_index,
                     uint16_t *high, uint16_t *low)
{
    static const uint8_t VISITS[FACE_ROWS] = {4, 5, 6, 7, 0, 1, 2, 3, 8, 9, 10, 11, 12, 13, 14, 15};
    static const uint8_t INDICES[] = {0, 3, 6, 1, 4, 7, 2, 5};
    enum data_format format = result_format(setup, with_index);
    for (unsigned i = 0; i < DST_COLUMNS; i++) {
        int32_t best = result_key(high[i], low[i], format);
        unsigned phase = (low[i] + PHASE_STEP) & PHASE_BITS, index = (uint8_t)low[i];
        for (const uint8_t *row = VISITS; row < VISITS + FACE_ROWS; row++) {
            int32_t key = source_key(pooling, setup, *row, i);
            if (key >= best && *row < sizeof INDICES)
                index = (phase >> PHASE_TO_INDEX) + INDICES[*row];
            best = key > best ? key : best;
        }
        uint32_t stored = stored_result(best, format);
        high[i] = with_index && format == DATA_INT32 ? 0 : stored >> 16;
        low[i] = with_index ? phase | index : stored;
    }
}

const char *fpu_max_pool(struct thread *thread)
{
    struct tensix *tensix = thread->tensix;
    struct isa_GMPOOL op = ISA_DECODE(GMPOOL, thread->word);
    if (!op.whole_face)
        return thread_fail(thread, TENSIX_UNSUPPORTED, "only a whole face is modelled");
    const char *waits_for = fpu_await_banks(thread, true, true);
    if (waits_for)
        return waits_for;
    const struct fpu_setup *setup = fpu_setup(thread);
    bool wide = setup->wide;
    unsigned row =
        dst_physical_row(tensix, (op.dst_row + dst_math_offset(thread)) & -RESULT_ROWS, wide);
    /* An undefined row counts as all ones. */
    unsigned undefined = dst_block_of(tensix, row)->undefined >> row % DST_BLOCK_ROWS;
    fpu_issue_on_dst(thread, TIME_FPU, row, RESULT_ROWS, FPU_READS_DST | FPU_WRITES_DST);

    row_bits *dst = &tensix->dst.bits[row];
    row_bits high, low = {0};
    memset(high, UINT8_MAX, sizeof high);
    if (!(undefined & 1))
        memcpy(high, dst, sizeof high);
    if (wide)
        memcpy(low, undefined & 1 ? high : dst[DST_LOW_HALF_ROWS], sizeof low);
    const struct pooling pooling = {
        src_fpu_bank(tensix, SRCA), src_fpu_bank(tensix, SRCB), thread->rwc.srca.value & -FACE_ROWS,
        thread->rwc.srcb.value & -SCALE_ROW_ALIGNMENT, setup->kept[SRCA].low};
    if (setup->fp16 || setup->integers || op.arg_max)
        pool_any(&pooling, setup, op.arg_max, high, low);
    else
        pool(&pooling, high, low);

    memset(dst, 0, RESULT_ROWS * sizeof *dst);
    memcpy(dst, high, sizeof high);
    if (wide) {
        dst += DST_LOW_HALF_ROWS;
        memcpy(dst, low, sizeof low);
        for (unsigned other = 1; other < RESULT_ROWS; other++)
            FOR_LANES (i, DST_COLUMNS)
                dst[other][i] =
                    ((undefined >> other & 1 ? UINT16_MAX : dst[other][i]) + PHASE_STEP) &
                    (op.arg_max ? PHASE_BITS : 0);
    }
    src_flip(thread, op.flip_srca, op.flip_srcb);
    fpu_step_counters(thread, op.addr_mod);
    return NULL;
}
