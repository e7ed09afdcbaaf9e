#include <string.h>

#include "host/model/convert.h"
#include "host/model/coprocessor.h"
#include "host/model/float_bits.h"
#include "host/model/vectorize.h"

enum { BFP8_SIGN = 0x80, BFP8_FRACTION_BITS = 6 };

bool unpack_converts(enum data_format in, enum data_format out, bool to_dst)
{
    switch (in) {
    case DATA_FP32:
        return out == DATA_TF32 || out == DATA_BF16 || (out == DATA_FP32 && to_dst);
    case DATA_TF32:
    case DATA_INT32:
        return out == in && to_dst;
    case DATA_BF16:
    case DATA_INT16:
    case DATA_BFP8:
        return out == in;
    default:
        return false;
    }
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

VECTORIZED void unpack_convert(struct halves *restrict to, const uint8_t *restrict bytes,
                               const uint8_t *restrict exponents, unsigned count,
                               enum data_format in, enum data_format out, bool to_dst)
{
    if (format_bytes(in) == sizeof(uint32_t)) {
        uint16_t low_bits = out == DATA_BF16 ? 0 : to_dst ? UINT16_MAX : SRC_LOW_BITS;
        uint32_t subnormal_bits = out == DATA_BF16 ? FLOAT_SIGN : UINT32_MAX;
        for (size_t i = 0; i < count; i++) {
            uint32_t value;
            memcpy(&value, bytes + i * sizeof value, sizeof value);
            value &= lane_mask(value & FLOAT_INFINITY) | subnormal_bits;
            to->high[i] = dst_encode_fp32(value) >> 16;
            to->low[i] = value & low_bits;
        }
        return;
    }
    memset(to->low, 0, count * sizeof *to->low);
    if (in == DATA_BFP8) {
        for (size_t i = 0; i < count; i++)
            to->high[i] = dst_encode_fp32(widen_bfp8(bytes[i], exponents[i])) >> 16;
        return;
    }
    memcpy(to->high, bytes, count * sizeof *to->high);
    if (in == DATA_BF16)
        for (size_t i = 0; i < count; i++)
            to->high[i] = dst_encode_bf16(to->high[i]);
}
