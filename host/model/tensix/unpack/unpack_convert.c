#include <string.h>

#include "host/base/float_bits.h"
#include "host/base/vectorize.h"
#include "host/model/tensix/convert.h"

enum { BFP8_SIGN = 0x80, BFP8_FRACTION_BITS = 6, INT8_EXPONENT = 16 };

bool unpack_converts(const struct unpack_conversion *conversion)
{
    enum data_format in = conversion->in, out = conversion->out;
    if (in == DATA_FP32 && (out == DATA_TF32 || out == DATA_BF16 || out == DATA_FP16))
        return true;
    bool has_name = in <= DATA_BFP2A || in >= DATA_INT8;
    return has_name && out == in && (conversion->to_dst || format_bytes(in) < sizeof(uint32_t));
}

/* The exponent wraps below zero, and a negative zero is minus infinity. */
LANEWISE uint32_t widen_bfp8(uint32_t byte, uint32_t shared)
{
    uint32_t sign = byte & BFP8_SIGN ? FLOAT_SIGN : 0, magnitude = byte & (BFP8_SIGN - 1);
    uint32_t normal = float_to_bits((float)(int32_t)magnitude);
    normal = float_with_exponent(normal,
                                 float_exponent(normal) - FLOAT_BIAS - BFP8_FRACTION_BITS + shared);
    return sign | lane_select(lane_mask(magnitude), normal, lane_mask(sign) & FLOAT_INFINITY);
}

LANEWISE void split_row(uint16_t *restrict high, uint16_t *restrict low,
                        const uint8_t *restrict bytes, uint16_t low_bits, uint32_t subnormal_bits)
{
    FOR_LANES (i, DST_COLUMNS) {
        uint32_t value;
        memcpy(&value, bytes + i * sizeof value, sizeof value);
        value &= lane_mask(value & FLOAT_INFINITY) | subnormal_bits;
        high[i] = dst_encode_bf16(value >> 16);
        low[i] = value & low_bits;
    }
}

LANEWISE void widen_row(uint16_t *restrict high, const uint8_t *restrict bytes, uint32_t shared)
{
    FOR_LANES (i, DST_COLUMNS)
        high[i] = dst_encode_bf16(widen_bfp8(bytes[i], shared) >> 16);
}

LANEWISE void copy_row(uint16_t *restrict high, const uint8_t *restrict bytes, bool is_float)
{
    FOR_LANES (i, DST_COLUMNS) {
        uint16_t value;
        memcpy(&value, bytes + i * sizeof value, sizeof value);
        high[i] = is_float ? dst_encode_bf16(value) : value;
    }
}

/* BFP4 and BFP2 as the BFP8 that they are the leading bits of. */
LANEWISE const uint8_t *as_bytes(uint8_t *restrict room, const uint8_t *bytes, unsigned bits)
{
    if (bits == 8)
        return bytes;
    for (unsigned i = 0; i < DST_COLUMNS; i++)
        room[i] = bytes[i * bits / 8] >> i * bits % 8 << (8 - bits);
    return room;
}

/* Returns the bits by which an exponent has left its range. */
LANEWISE uint32_t widen_row_to_fp16(uint16_t *restrict fp16, const uint8_t *restrict bytes,
                                    uint32_t shared, const struct unpack_conversion *conversion)
{
    const uint8_t most = BFP8_SIGN - (1u << (8 - format_bits(conversion->in)));
    const uint16_t largest = conversion->largest;
    uint32_t excess = 0;
    FOR_LANES (i, DST_COLUMNS) {
        uint32_t value = widen_bfp8(bytes[i], shared);
        excess |= float_exponent(value) & ~FP16_MAX_EXPONENT & lane_mask(bytes[i] != BFP8_SIGN);
        bool saturates = bytes[i] == BFP8_SIGN ||
                         (shared == FP16_MAX_EXPONENT && (bytes[i] & ~BFP8_SIGN) == most);
        fp16[i] = largest && saturates ? (bytes[i] & BFP8_SIGN) << 8 | largest : fp16_gather(value);
    }
    return excess;
}

/* One of FP32, FP16, FP8 and INT8, which the FPU keeps in FP16's fields. */
LANEWISE uint16_t read_as_fp16(const uint8_t *bytes, size_t i,
                               const struct unpack_conversion *conversion)
{
    uint32_t fp32;
    uint16_t fp16;
    switch (conversion->in) {
    case DATA_FP32:
        memcpy(&fp32, bytes + i * sizeof fp32, sizeof fp32);
        return fp16_narrow(fp32);
    case DATA_FP16:
        memcpy(&fp16, bytes + i * sizeof fp16, sizeof fp16);
        return fp16;
    case DATA_FP8:
        return bytes[i] << 8 | ((bytes[i] | BFP8_SIGN) == UINT8_MAX ? conversion->largest : 0);
    default:
        fp16 = conversion->is_unsigned ? bytes[i] : bytes[i] & ~BFP8_SIGN;
        return (bytes[i] - fp16) << 8 | (fp16 ? INT8_EXPONENT << FP16_MANTISSA_BITS : 0) | fp16;
    }
}

LANEWISE bool convert_to_fp16(row_bits *high, row_bits *low, const struct l1_rows *from,
                              size_t rows, const struct unpack_conversion *conversion)
{
    uint32_t excess = 0;
    for (size_t row = 0; row < rows; row++) {
        const uint8_t *bytes = from->bytes + row * from->stride;
        uint8_t room[DST_COLUMNS];
        row_bits fp16;
        if (is_bfp(conversion->in))
            excess |= widen_row_to_fp16(fp16, as_bytes(room, bytes, format_bits(conversion->in)),
                                        from->exponents[row * from->exponent_stride], conversion);
        else
            for (size_t i = 0; i < DST_COLUMNS; i++)
                fp16[i] = read_as_fp16(bytes, i, conversion);
        FOR_LANES (i, DST_COLUMNS) {
            high[row][i] = conversion->to_dst ? fp16_to_dst(fp16[i]) : fp16_src_high(fp16[i]);
            low[row][i] = fp16_src_low(fp16[i]);
        }
    }
    return !excess;
}

VECTORIZED bool unpack_convert(row_bits *high, row_bits *low, const struct l1_rows *from,
                               size_t rows, const struct unpack_conversion *conversion)
{
    const struct l1_rows input = *from;
    const enum data_format in = conversion->in;
    if (!has_8_bit_exponent(conversion->out))
        return convert_to_fp16(high, low, &input, rows, conversion);
    if (format_bytes(in) == sizeof(uint32_t)) {
        /* Only the cut to BF16 flushes subnormals. */
        bool to_bf16 = conversion->out == DATA_BF16;
        uint16_t low_bits = to_bf16 ? 0 : conversion->to_dst ? UINT16_MAX : SRC_LOW_BITS;
        for (size_t row = 0; row < rows; row++)
            split_row(high[row], low[row], input.bytes + row * input.stride, low_bits,
                      to_bf16 ? FLOAT_SIGN : UINT32_MAX);
        return true;
    }
    uint8_t room[DST_COLUMNS];
    if (in == DATA_BF16)
        for (size_t row = 0; row < rows; row++)
            copy_row(high[row], input.bytes + row * input.stride, true);
    else if (in == DATA_INT16)
        for (size_t row = 0; row < rows; row++)
            copy_row(high[row], input.bytes + row * input.stride, false);
    else
        for (size_t row = 0; row < rows; row++)
            widen_row(high[row], as_bytes(room, input.bytes + row * input.stride, format_bits(in)),
                      input.exponents[row * input.exponent_stride]);
    for (size_t row = 0; row < rows; row++)
        FOR_LANES (i, DST_COLUMNS)
            low[row][i] = 0;
    return true;
}
