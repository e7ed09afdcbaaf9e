/*
 * A packer's two conversions, and the filters between them. There a value has its sign in bit 31,
 * and a float its fields where fp32 has them, whichever width its exponent has.
 */
#include <string.h>

#include "host/base/float_bits.h"
#include "host/base/vectorize.h"
#include "host/model/tensix/convert.h"

enum {
    BF16_BITS = 7, /* of mantissa */
    BFP8_BITS = 6,
    FP8_BITS = 2,
    BYTE_SIGN = 0x80,
    BYTE_SIGN_SHIFT = 24, /* from fp32's */
    BYTE_LARGEST = 127,
};

static bool converts_early(const struct pack_conversion *conversion)
{
    bool wide = conversion->from_wide, raw = conversion->raw;
    switch (conversion->inner) {
    case DATA_BF16:
    case DATA_BFP8:
    case DATA_INT16:
    case DATA_FP32:
        return true;
    case DATA_TF32:
        return wide || !raw;
    case DATA_INT32:
        return wide;
    case DATA_INT8:
        return wide || (raw && !conversion->is_unsigned);
    case DATA_FP16:
    case DATA_BFP8A:
        return !wide || conversion->narrows_early;
    case DATA_FP8:
        return !wide && raw;
    default:
        return false;
    }
}

/* Of the mantissa, after the early conversion. */
static unsigned inner_bits(const struct pack_conversion *conversion)
{
    bool rounds_to_10 = conversion->rounds_to_10_bits && !conversion->raw;
    switch (conversion->inner) {
    case DATA_FP32:
        return rounds_to_10 ? FP16_MANTISSA_BITS : FLOAT_MANTISSA_BITS;
    case DATA_TF32:
        return conversion->raw ? FLOAT_MANTISSA_BITS : FP16_MANTISSA_BITS;
    case DATA_BF16:
        return rounds_to_10 ? FP16_MANTISSA_BITS : BF16_BITS;
    case DATA_FP16:
        return FP16_MANTISSA_BITS;
    case DATA_FP8:
        return FP8_BITS;
    default:
        return conversion->raw ? BF16_BITS : BFP8_BITS;
    }
}

/* The same after the late one, though BFP is then rounded further. */
static unsigned out_bits(const struct pack_conversion *conversion)
{
    switch (conversion->out) {
    case DATA_FP32:
    case DATA_TF32:
        return conversion->inner == DATA_BF16 ? BF16_BITS : FLOAT_MANTISSA_BITS;
    case DATA_FP16:
        return FP16_MANTISSA_BITS;
    case DATA_FP8:
        return FP8_BITS;
    default:
        return BF16_BITS;
    }
}

bool pack_converts(const struct pack_conversion *conversion)
{
    enum data_format inner = conversion->inner, out = conversion->out;
    if (!converts_early(conversion) || (out > DATA_BFP2A && out < DATA_INT8))
        return false;
    if (is_integer(inner) || is_integer(out))
        return out == inner;
    return out != DATA_TF32 || inner_bits(conversion) != FLOAT_MANTISSA_BITS;
}

LANEWISE uint32_t mantissa_mask(unsigned bits)
{
    return -(FLOAT_HIDDEN_BIT >> bits);
}

/* Nothing goes past `largest`, and -0 and subnormal results become +0. */
LANEWISE uint32_t round_early(uint32_t value, uint32_t dither, unsigned bits, uint32_t largest)
{
    uint32_t magnitude = (value & ~FLOAT_SIGN) + dither_addend(dither, FLOAT_MANTISSA_BITS - bits);
    magnitude = (magnitude < largest ? magnitude : largest) & mantissa_mask(bits);
    return ((value & FLOAT_SIGN) | magnitude) & lane_mask(magnitude & FLOAT_INFINITY);
}

LANEWISE uint32_t read_wide(const uint16_t *high, const uint16_t *low, size_t i)
{
    return (uint32_t)dst_decode_bf16(high[i]) << 16 | low[i];
}

LANEWISE void read_floats(uint32_t *restrict values, const struct pack_input *input,
                          const struct pack_conversion *conversion)
{
    const uint16_t *high = input->high, *low = input->low;
    const size_t count = input->count;
    const unsigned bits = inner_bits(conversion);
    const uint32_t mask = mantissa_mask(bits), *dither = input->early_dither;
    const bool rounds = !conversion->raw && bits != FLOAT_MANTISSA_BITS;
    if (conversion->narrows_early) {
        FOR_LANES (i, count) {
            uint32_t value = read_wide(high, low, i);
            if (rounds && conversion->from_wide)
                value = round_early(value, dither[i], bits, FLOAT_INFINITY);
            values[i] = fp16_spread(fp16_narrow(value));
        }
    } else if (!has_8_bit_exponent(conversion->inner)) {
        FOR_LANES (i, count) {
            uint32_t value = fp16_spread(fp16_from_dst(high[i]));
            values[i] = rounds ? round_early(value, dither[i], bits, fp16_spread(FP16_LARGEST))
                               : value & mask;
        }
    } else if (rounds) {
        FOR_LANES (i, count)
            values[i] = round_early(read_wide(high, low, i), dither[i], bits, FLOAT_INFINITY);
    } else {
        bool loses_zero = conversion->inner == DATA_BFP8 && !conversion->from_wide;
        uint32_t minus_zero = loses_zero ? FLOAT_SIGN | FLOAT_INFINITY : FLOAT_SIGN;
        FOR_LANES (i, count) {
            uint32_t value = read_wide(high, low, i) & mask;
            values[i] = value == FLOAT_SIGN ? minus_zero : value;
        }
    }
}

LANEWISE uint32_t narrow_to_byte(uint32_t value, const struct pack_conversion *conversion)
{
    uint32_t sign = conversion->is_unsigned ? 0 : value & FLOAT_SIGN;
    uint32_t largest = conversion->is_unsigned ? UINT8_MAX : BYTE_LARGEST;
    if (conversion->raw)
        return sign | (value & largest);
    uint32_t magnitude =
        ((value & ~FLOAT_SIGN) + (1u << conversion->shift) / 2) >> conversion->shift;
    return magnitude ? sign | (magnitude < largest ? magnitude : largest) : 0;
}

LANEWISE void read_integers(uint32_t *restrict values, const struct pack_input *input,
                            const struct pack_conversion *conversion)
{
    const uint16_t *high = input->high, *low = input->low;
    const size_t count = input->count;
    bool opaque = conversion->inner == DATA_INT16;
    FOR_LANES (i, count)
        values[i] = opaque ? (uint32_t)high[i] << 16 : read_wide(high, low, i);
    if (conversion->inner == DATA_INT8)
        FOR_LANES (i, count)
            values[i] = narrow_to_byte(values[i], conversion);
}

LANEWISE void mask_edges(uint32_t *restrict values, const struct pack_input *input,
                         const struct pack_conversion *conversion)
{
    uint32_t filler = 0;
    if (conversion->masks_with_minus_infinity)
        filler = has_8_bit_exponent(conversion->inner) ? FLOAT_SIGN | FLOAT_INFINITY
                                                       : fp16_spread(FP16_SIGN | FP16_LARGEST);
    for (size_t i = 0; i < input->count; i++)
        values[i] = input->masked[i] ? filler : values[i];
}

LANEWISE void apply_relu(uint32_t *restrict values, const struct pack_input *input,
                         const struct pack_conversion *conversion)
{
    enum { COLUMN_GROUP = 4 };
    uint16_t bits = conversion->relu_threshold;
    uint32_t threshold =
        has_8_bit_exponent(conversion->inner) ? (uint32_t)bits << 16 : fp16_spread(bits);
    /* Two errata: FP32 is compared by its high half; in half the columns, FP16 is compared with a
     * threshold that lacks its last three bits when the two are equal. */
    uint32_t compared = conversion->inner == DATA_FP32 ? mantissa_mask(BF16_BITS) : UINT32_MAX;
    bool keeps_equal = conversion->inner == DATA_FP16 && !conversion->rounds_to_10_bits &&
                       threshold & ~mantissa_mask(BF16_BITS);
    for (size_t i = 0; i < input->count; i++) {
        uint32_t value = values[i] & FLOAT_SIGN ? 0 : values[i];
        bool kept = keeps_equal && value == threshold && !((input->column + i) & COLUMN_GROUP);
        if (conversion->relu == RELU_ABOVE_THRESHOLD && value <= threshold && !kept)
            value = 0;
        if (conversion->relu == RELU_UP_TO_THRESHOLD && (value & compared) > threshold)
            value = threshold;
        values[i] = value;
    }
}

/* Truncates, and flushes subnormals if that drops any bits. */
LANEWISE void convert_late(uint32_t *restrict values, size_t count,
                           const struct pack_conversion *conversion)
{
    bool from_8_bits = has_8_bit_exponent(conversion->inner);
    bool to_8_bits = has_8_bit_exponent(conversion->out);
    const uint32_t mask = mantissa_mask(out_bits(conversion));
    if (from_8_bits && !to_8_bits) {
        FOR_LANES (i, count)
            values[i] = fp16_spread(fp16_narrow(values[i])) & mask;
        return;
    }
    if (!from_8_bits && to_8_bits)
        FOR_LANES (i, count)
            values[i] +=
                lane_mask(values[i] & FLOAT_INFINITY) & FP16_TO_FP32_BIAS * FLOAT_HIDDEN_BIT;
    if (out_bits(conversion) < inner_bits(conversion))
        FOR_LANES (i, count)
            values[i] &= (lane_mask(values[i] & FLOAT_INFINITY) & mask) | FLOAT_SIGN;
}

/* Nothing carries into the shared exponent. */
LANEWISE uint8_t round_row(uint8_t *restrict bytes, const uint32_t *restrict values,
                           const uint32_t *restrict dither)
{
    uint32_t shared = 0;
    FOR_LANES (i, DST_COLUMNS)
        shared = float_exponent(values[i]) > shared ? float_exponent(values[i]) : shared;
    FOR_LANES (i, DST_COLUMNS) {
        uint32_t shift = shared - float_exponent(values[i]) + FLOAT_MANTISSA_BITS - BFP8_BITS;
        shift = shift < DITHER_BITS ? shift : DITHER_BITS;
        uint32_t magnitude =
            (float_significand(values[i]) + dither_addend(dither[i], shift)) >> shift;
        magnitude = magnitude < BYTE_LARGEST ? magnitude : BYTE_LARGEST;
        magnitude &= lane_mask(values[i] & FLOAT_INFINITY);
        bytes[i] = (magnitude | (values[i] & FLOAT_SIGN) >> BYTE_SIGN_SHIFT) & lane_mask(magnitude);
    }
    return shared;
}

/* BFP4 and BFP2 are the leading bits of BFP8, with no negative zero. */
LANEWISE void truncate_row(uint8_t *restrict bytes, const uint8_t *restrict bfp8, unsigned bits)
{
    memset(bytes, 0, DST_COLUMNS * bits / 8);
    for (unsigned i = 0; i < DST_COLUMNS; i++)
        if ((bfp8[i] & ~BYTE_SIGN) >> (8 - bits))
            bytes[i * bits / 8] |= bfp8[i] >> (8 - bits) << i * bits % 8;
}

LANEWISE void write_bfp(uint8_t *restrict bytes, uint8_t *restrict exponents,
                        const uint32_t *values, const struct pack_input *input, unsigned bits)
{
    for (size_t row = 0; row < input->count / DST_COLUMNS; row++, bytes += DST_COLUMNS * bits / 8) {
        uint8_t bfp8[DST_COLUMNS];
        exponents[row] =
            round_row(bfp8, values + row * DST_COLUMNS, input->bfp_dither + row * DST_COLUMNS);
        if (bits == 8)
            memcpy(bytes, bfp8, sizeof bfp8);
        else
            truncate_row(bytes, bfp8, bits);
    }
}

LANEWISE void write_values(uint8_t *restrict bytes, const uint32_t *values, size_t count,
                           enum data_format out)
{
    if (format_bytes(out) == sizeof(uint32_t)) {
        memcpy(bytes, values, count * sizeof *values);
    } else if (format_bytes(out) == sizeof(uint16_t)) {
        FOR_LANES (i, count) {
            uint16_t half = out == DATA_FP16 ? fp16_gather(values[i]) : values[i] >> 16;
            memcpy(bytes + i * sizeof half, &half, sizeof half);
        }
    } else {
        FOR_LANES (i, count)
            bytes[i] = out == DATA_FP8 ? fp16_gather(values[i]) >> 8
                                       : values[i] | values[i] >> BYTE_SIGN_SHIFT;
    }
}

VECTORIZED void pack_convert(uint8_t *restrict bytes, uint8_t *restrict exponents,
                             const struct pack_input *input,
                             const struct pack_conversion *conversion)
{
    const size_t count = input->count;
    if (conversion->inner == DATA_INT16 && !input->masked && conversion->relu == RELU_NONE) {
        memcpy(bytes, input->high, count * sizeof *input->high);
        return;
    }
    uint32_t values[PACK_RUN];
    bool is_float = !is_integer(conversion->inner);
    if (is_float)
        read_floats(values, input, conversion);
    else
        read_integers(values, input, conversion);
    if (input->masked)
        mask_edges(values, input, conversion);
    if (conversion->relu != RELU_NONE)
        apply_relu(values, input, conversion);
    for (size_t i = 0; is_float && conversion->least_exponent && i < count; i++)
        values[i] = float_exponent(values[i]) < conversion->least_exponent ? 0 : values[i];
    if (is_float)
        convert_late(values, count, conversion);
    if (is_bfp(conversion->out))
        write_bfp(bytes, exponents, values, input, format_bits(conversion->out));
    else
        write_values(bytes, values, count, conversion->out);
}
