/* The format conversions of the unpackers and the packers. Values are halves, as in Dst. */
#ifndef CRADLE_MODEL_CONVERT_H
#define CRADLE_MODEL_CONVERT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "firmware/hw/config.h"
#include "host/model/tensix/dither.h"
#include "host/model/tensix/dst.h"

enum {
    SRC_LOW_BITS = 0xe000, /* of a low half: what SrcA and SrcB have room for */
    PACK_RUN = DITHER_RUN,
};

/* The coprocessor's FP16. Its exponent 31 is an ordinary one. */
enum {
    FP16_SIGN = 0x8000,
    FP16_LARGEST = 0x7fff,
    FP16_MANTISSA_BITS = 10,
    FP16_MAX_EXPONENT = 31,
    FP16_TO_FP32_BIAS = 112,
};

typedef uint16_t row_bits[DST_COLUMNS];

/* What a value counts for in an address. The formats of less than a byte count as one. */
static inline unsigned format_bytes(enum data_format format)
{
    return format % 4 == DATA_FP32 ? 4 : format % 4 == DATA_FP16 ? 2 : 1;
}

/* Of a value in L1. */
static inline unsigned format_bits(enum data_format format)
{
    if (format == DATA_BFP2 || format == DATA_BFP2A)
        return 2;
    return format == DATA_BFP4 || format == DATA_BFP4A ? 4 : 8 * format_bytes(format);
}

/* Block floating point: the 16 values of a row share a byte of exponent. */
static inline bool is_bfp(enum data_format format)
{
    return format_bytes(format) == 1 && format != DATA_FP8 && format != DATA_INT8;
}

static inline bool is_integer(enum data_format format)
{
    return format == DATA_INT32 || format == DATA_INT16 || format == DATA_INT8;
}

/* The others have 5 bits; INT8 counts among them, as the FPU keeps it in FP16's fields. */
static inline bool has_8_bit_exponent(enum data_format format)
{
    return format == DATA_FP32 || (format >= DATA_TF32 && format <= DATA_INT16) ||
           format == DATA_BFP2;
}

/* FP16's fields moved to where fp32 has its own, with the exponent as it was; and back. */
static inline uint32_t fp16_spread(uint16_t ieee)
{
    return (uint32_t)(ieee & FP16_SIGN) << 16 | (uint32_t)(ieee & FP16_LARGEST) << 13;
}

static inline uint16_t fp16_gather(uint32_t spread)
{
    return (spread >> 16 & FP16_SIGN) | (spread >> 13 & FP16_LARGEST);
}

/* Truncates and saturates. Values just below the normal range lose their leading one. */
static inline uint16_t fp16_narrow(uint32_t fp32)
{
    int32_t bits = (int32_t)((fp32 & INT32_MAX) >> 13) - (FP16_TO_FP32_BIAS << FP16_MANTISSA_BITS);
    bits = bits < 0 ? 0 : bits > FP16_LARGEST ? FP16_LARGEST : bits;
    return (fp32 >> 16 & FP16_SIGN) | bits;
}

/* Dst keeps FP16 as sign, mantissa, exponent. */
static inline uint16_t fp16_to_dst(uint16_t ieee)
{
    return (ieee & FP16_SIGN) | (ieee << 5 & 0x7fe0) | (ieee >> 10 & FP16_MAX_EXPONENT);
}

static inline uint16_t fp16_from_dst(uint16_t stored)
{
    return (stored & FP16_SIGN) | (stored >> 5 & 0x03ff) | (stored << 10 & 0x7c00);
}

/* SrcA and SrcB keep FP16 as they keep TF32, with a small exponent. */
static inline uint16_t fp16_src_high(uint16_t ieee)
{
    return dst_encode_bf16(fp16_spread(ieee) >> 16);
}

static inline uint16_t fp16_src_low(uint16_t ieee)
{
    return fp16_spread(ieee);
}

static inline uint16_t fp16_from_src(uint16_t high, uint16_t low)
{
    return fp16_gather((uint32_t)dst_decode_bf16(high) << 16 | low);
}

struct unpack_conversion {
    enum data_format in, out;
    bool to_dst;
    bool is_unsigned; /* INT8 */
    uint16_t largest; /* unless 0, the FP16 for FP8's and BFPnA's largest value and BFPnA's -0 */
};

struct l1_rows {
    const uint8_t *bytes, *exponents;
    size_t stride, exponent_stride;
};

bool unpack_converts(const struct unpack_conversion *conversion);

/* False if a value's 5-bit exponent falls outside its range, which is undefined. */
bool unpack_convert(row_bits *high, row_bits *low, const struct l1_rows *from, size_t rows,
                    const struct unpack_conversion *conversion);

/* An early conversion to the packer's own format, filters, and a late conversion to `out`. */
struct pack_conversion {
    enum data_format inner, out;
    bool from_wide, raw, rounds_to_10_bits;
    bool narrows_early; /* Dst holds FP32 or BF16, though `inner` is FP16 */
    bool is_unsigned;   /* INT8, which is ... */
    unsigned shift;     /* ... INT32 shifted right by this */
    bool masks_with_minus_infinity;
    enum relu_mode relu;
    uint16_t relu_threshold;
    unsigned least_exponent; /* values with a smaller one become zero */
};

/* Up to PACK_RUN values from `column` of a row of Dst on. For BFP they are whole rows. */
struct pack_input {
    const uint16_t *high, *low;
    const bool *masked; /* for each, or NULL if none is */
    size_t count;
    unsigned column;
    const uint32_t *early_dither, *bfp_dither; /* for each */
};

bool pack_converts(const struct pack_conversion *conversion);

/* For BFP, `exponents` gets a byte for each row. */
void pack_convert(uint8_t *bytes, uint8_t *exponents, const struct pack_input *input,
                  const struct pack_conversion *conversion);

/* L1's own addition of `size` bytes of a packer's output: FP32, FP16, BF16 or INT32. */
void pack_accumulate(uint8_t *l1, const uint8_t *bytes, size_t size, enum data_format format);

#endif
