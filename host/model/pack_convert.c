#include <string.h>

#include "host/model/convert.h"
#include "host/model/dst.h"
#include "host/model/float_bits.h"
#include "host/model/vectorize.h"

enum {
    TF32_BITS = 10, /* of mantissa */
    BF16_BITS = 7,
    BFP8_BITS = 6,
    BFP8_LARGEST = 127,
    BFP8_SIGN_SHIFT = 24, /* from fp32's */
};

static bool is_float(enum data_format format)
{
    return format == DATA_FP32 || format == DATA_TF32 || format == DATA_BF16 || format == DATA_BFP8;
}

bool pack_converts(const struct pack_conversion *conversion)
{
    enum data_format inner = conversion->inner, out = conversion->out;
    if (inner == DATA_INT16 || inner == DATA_INT32)
        return out == inner && conversion->from_wide == (inner == DATA_INT32);
    if (!is_float(inner) || !is_float(out) || (inner == DATA_FP32 && out == DATA_TF32))
        return false;
    if (format_bytes(inner) != sizeof(uint32_t))
        return !conversion->to_10_bits;
    return conversion->from_wide ||
           (!conversion->raw && (inner == DATA_TF32 || conversion->to_10_bits));
}

/* How many bits of mantissa the early conversion leaves. */
static unsigned inner_bits(const struct pack_conversion *conversion)
{
    switch (conversion->inner) {
    case DATA_FP32:
        return conversion->to_10_bits && !conversion->raw ? TF32_BITS : FLOAT_MANTISSA_BITS;
    case DATA_TF32:
        return conversion->raw ? FLOAT_MANTISSA_BITS : TF32_BITS;
    case DATA_BFP8:
        return conversion->raw ? BF16_BITS : BFP8_BITS;
    case DATA_BF16:
        return BF16_BITS;
    default:
        return FLOAT_MANTISSA_BITS;
    }
}

/* Ties go away from zero, NaN becomes infinity, and -0 and subnormals become +0. */
LANEWISE uint32_t round_early(uint32_t value, uint32_t unit)
{
    uint32_t magnitude = value & ~FLOAT_SIGN;
    magnitude = magnitude < FLOAT_INFINITY ? magnitude : FLOAT_INFINITY;
    uint32_t rounded = (value & FLOAT_SIGN) | ((magnitude + unit / 2) & -unit);
    return rounded & lane_mask(value & FLOAT_INFINITY);
}

LANEWISE void convert_early(uint32_t *restrict values, const struct halves *restrict from,
                            size_t count, const struct pack_conversion *conversion)
{
    uint32_t unit = FLOAT_HIDDEN_BIT >> inner_bits(conversion);
    if (unit > 1 && !conversion->raw) {
        for (size_t i = 0; i < count; i++)
            values[i] =
                round_early(dst_decode_fp32((uint32_t)from->high[i] << 16 | from->low[i]), unit);
    } else if (conversion->inner == DATA_INT16) {
        for (size_t i = 0; i < count; i++)
            values[i] = (uint32_t)from->high[i] << 16;
    } else {
        for (size_t i = 0; i < count; i++)
            values[i] = dst_decode_fp32((uint32_t)from->high[i] << 16 | from->low[i]) & -unit;
    }
}

/* Ties go away from zero, and nothing carries into the shared exponent. */
LANEWISE uint8_t round_group(uint8_t *restrict bytes, const uint32_t *restrict values)
{
    uint32_t shared = 0;
    for (unsigned i = 0; i < BFP_GROUP; i++)
        shared = float_exponent(values[i]) > shared ? float_exponent(values[i]) : shared;
    for (unsigned i = 0; i < BFP_GROUP; i++) {
        uint32_t shift = shared - float_exponent(values[i]) + FLOAT_MANTISSA_BITS - BF16_BITS;
        uint32_t magnitude = ((float_significand(values[i]) >> (shift < 31 ? shift : 31)) + 1) / 2;
        magnitude = magnitude < BFP8_LARGEST ? magnitude : BFP8_LARGEST;
        magnitude &= lane_mask(values[i] & FLOAT_INFINITY);
        bytes[i] = (magnitude | (values[i] & FLOAT_SIGN) >> BFP8_SIGN_SHIFT) & lane_mask(magnitude);
    }
    return shared;
}

VECTORIZED void pack_convert(uint8_t *restrict bytes, uint8_t *restrict exponents,
                             const struct halves *restrict from, unsigned count,
                             unsigned first_column, const struct pack_conversion *conversion)
{
    uint32_t values[CONVERT_RUN];
    convert_early(values, from, count, conversion);
    for (size_t i = 0; conversion->columns != UINT16_MAX && i < count; i++)
        if (!(conversion->columns >> (first_column + i) % DST_COLUMNS & 1))
            values[i] = conversion->masked_to_infinity ? FLOAT_SIGN | FLOAT_INFINITY : 0;

    if (conversion->out == DATA_BFP8) {
        for (size_t group = 0; group < count / BFP_GROUP; group++)
            exponents[group] = round_group(bytes + group * BFP_GROUP, values + group * BFP_GROUP);
    } else if (format_bytes(conversion->out) == sizeof(uint32_t)) {
        memcpy(bytes, values, count * sizeof *values);
    } else {
        /* The late conversion truncates, and flushes subnormals if that drops any bits. */
        bool narrows = format_bytes(conversion->inner) == sizeof(uint32_t);
        uint32_t subnormal_bits = narrows ? FLOAT_SIGN : UINT32_MAX;
        for (size_t i = 0; i < count; i++) {
            uint32_t kept = lane_mask(values[i] & FLOAT_INFINITY) | subnormal_bits;
            uint16_t half = (values[i] & kept) >> 16;
            memcpy(bytes + i * sizeof half, &half, sizeof half);
        }
    }
}
