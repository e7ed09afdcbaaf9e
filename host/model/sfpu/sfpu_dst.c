/* SFPLOAD and SFPSTORE: four rows of Dst, their even or their odd columns. */
#include "host/model/sfpu/sfpu_units.h"

enum {
    ROWS_A_VECTOR = SFPU_LANES / SFPU_LANE_COLUMNS,
};

/* Where an address lies in dst.pairs. */
struct place {
    size_t first;
    unsigned shift;
};

LANEWISE struct place locate(const struct sfpu_insn *insn, bool wide)
{
    unsigned row = insn->imm & (DST_ROWS - ROWS_A_VECTOR);
    return (struct place){(wide ? dst_high_row(row) : row) * SFPU_LANE_COLUMNS,
                          insn->imm & SFPU_ADDRESS_STEP ? HALF_BITS : 0};
}

/* Dst keeps fp16, and its small integers, as a sign, ten bits, and five of exponent. */
enum {
    FP16_EXPONENT_BITS = 5,
    FP16_MAX_EXPONENT = 31,
    FP16_MANTISSA = 0x3ff,
    FP16_SHIFT = FLOAT_MANTISSA_BITS - 10,
    FP16_REBIAS = FLOAT_BIAS - 15,
    INT8_EXPONENT = 16,
};

LANEWISE uint32_t join_fp16(uint32_t sign, uint32_t mantissa, uint32_t exponent)
{
    return (sign & FLOAT_SIGN) | ((mantissa & FP16_MANTISSA) << FP16_EXPONENT_BITS | exponent)
                                     << HALF_BITS;
}

LANEWISE uint32_t mantissa_of_fp16(uint32_t stored)
{
    return stored >> (HALF_BITS + FP16_EXPONENT_BITS) & FP16_MANTISSA;
}

/* There is no NaN, and the largest value is infinity only if the lane configuration says so. */
LANEWISE uint32_t load_fp16(uint32_t stored, bool has_infinity)
{
    const uint32_t exponent = stored >> HALF_BITS & FP16_MAX_EXPONENT,
                   mantissa = mantissa_of_fp16(stored);

    if (has_infinity && exponent == FP16_MAX_EXPONENT && mantissa == FP16_MANTISSA)
        return (stored & FLOAT_SIGN) | FLOAT_INFINITY;
    return float_with_exponent((stored & FLOAT_SIGN) | mantissa << FP16_SHIFT,
                               exponent ? exponent + FP16_REBIAS : 0);
}

/* It truncates, flushes and saturates. */
LANEWISE uint32_t store_fp16(uint32_t value)
{
    const int exponent = (int)float_exponent(value) - FP16_REBIAS;

    if (exponent > FP16_MAX_EXPONENT)
        return join_fp16(value, FP16_MANTISSA, FP16_MAX_EXPONENT);
    return exponent > 0 ? join_fp16(value, value >> FP16_SHIFT, exponent) : value & FLOAT_SIGN;
}

LANEWISE uint32_t flush(uint32_t value)
{
    return value & FLOAT_INFINITY ? value : value & FLOAT_SIGN;
}

/* A 16-bit format's bits are in the high half of `stored`, and of what to_dst returns. */
LANEWISE uint32_t from_dst(const struct sfpu *sfpu, enum sfpu_format format, uint32_t stored,
                           uint32_t old)
{
    const bool converts = sfpu->chip->converts_integers;
    uint32_t decoded = dst_decode_fp32(stored);

    switch (format) {
    case SFPU_FORMAT_INT32_SM:
        return converts ? negate_if_signed(decoded, decoded & ~FLOAT_SIGN) : decoded;
    case SFPU_FORMAT_FP16:
        return load_fp16(stored, sfpu_lane_config(sfpu) & SFPU_FP16_HAS_INFINITY);
    case SFPU_FORMAT_INT8:
        return (stored & FLOAT_SIGN) |
               (mantissa_of_fp16(stored) & (converts ? INT8_MAX : UINT8_MAX));
    case SFPU_FORMAT_INT8_SM:
        return converts ? negate_if_signed(stored, mantissa_of_fp16(stored))
                        : (stored & FLOAT_SIGN) | mantissa_of_fp16(stored);
    case SFPU_FORMAT_INT16:
        return (stored & FLOAT_SIGN) | (stored >> HALF_BITS & INT16_MAX);
    case SFPU_FORMAT_ZERO:
        return 0;
    case SFPU_FORMAT_RAW32:
        return stored;
    case SFPU_FORMAT_UINT16:
    case SFPU_FORMAT_RAW32_SWAPPED:
        return stored >> HALF_BITS;
    case SFPU_FORMAT_LO16_ONLY:
        return (old & ~LOW_HALF) | stored >> HALF_BITS;
    case SFPU_FORMAT_HI16_ONLY:
        return stored | (old & LOW_HALF);
    default:
        return decoded;
    }
}

LANEWISE uint32_t to_dst(const struct sfpu *sfpu, enum sfpu_format format, uint32_t value)
{
    const uint32_t size = sfpu->chip->converts_integers ? negate_if_signed(value, value) : value;

    switch (format) {
    case SFPU_FORMAT_BF16:
    case SFPU_FORMAT_FP32:
        return dst_encode_fp32(flush(value));
    case SFPU_FORMAT_INT32:
    case SFPU_FORMAT_INT32_ALL:
        return dst_encode_fp32(value);
    case SFPU_FORMAT_FP16:
        return store_fp16(value);
    case SFPU_FORMAT_INT8:
        return join_fp16(value, value, INT8_EXPONENT);
    case SFPU_FORMAT_INT8_SM:
        return join_fp16(value, size, INT8_EXPONENT);
    case SFPU_FORMAT_INT16:
        return (value & FLOAT_SIGN) | (value & INT16_MAX) << HALF_BITS;
    case SFPU_FORMAT_ZERO:
        return 0;
    case SFPU_FORMAT_INT32_SM:
        return dst_encode_fp32((value & FLOAT_SIGN) | size);
    case SFPU_FORMAT_RAW32:
    case SFPU_FORMAT_HI16_ONLY:
        return value;
    default:
        return value << HALF_BITS | value >> HALF_BITS;
    }
}

LANEWISE void load(const struct sfpu *sfpu, const struct dst *dst, const struct sfpu_insn *insn,
                   uint32_t *result, enum sfpu_format format)
{
    const struct place at = locate(insn, sfpu_format_is_wide(format, false));
    const uint32_t *old = sfpu->reg[insn->d].lane;

    for (unsigned unit = 0; unit < sfpu->units; unit++, old += SFPU_LANES, result += SFPU_LANES) {
        const uint32_t *pairs = dst[unit].pairs + at.first;
        FOR_LANES (i, SFPU_LANES) {
            uint32_t stored = pairs[i] >> at.shift << HALF_BITS;
            if (sfpu_format_is_wide(format, false))
                stored |= pairs[i + LOW_HALF_PAIRS] >> at.shift & LOW_HALF;
            result[i] = from_dst(sfpu, format, stored, old[i]);
        }
    }
}

LANEWISE void store(const struct sfpu *sfpu, struct dst *dst, const struct sfpu_insn *insn,
                    enum sfpu_format format)
{
    const struct place at = locate(insn, sfpu_format_is_wide(format, true));
    const uint32_t *value = sfpu->reg[insn->d].lane, *flags = sfpu->flags.lane;
    const uint32_t column = (uint32_t)LOW_HALF << at.shift,
                   always = lane_mask(!sfpu->predicated || format == SFPU_FORMAT_INT32_ALL);

    for (unsigned unit = 0; unit < sfpu->units; unit++, value += SFPU_LANES, flags += SFPU_LANES) {
        uint32_t *high = dst[unit].pairs + at.first;
        FOR_LANES (i, SFPU_LANES) {
            uint32_t stored = to_dst(sfpu, format, value[i]), mask = (flags[i] | always) & column;
            high[i] = lane_select(mask, stored >> HALF_BITS << at.shift, high[i]);
            if (sfpu_format_is_wide(format, true))
                high[i + LOW_HALF_PAIRS] =
                    lane_select(mask, stored << at.shift, high[i + LOW_HALF_PAIRS]);
        }
    }
}

/* Each common format gets a loop of its own. */
#define LOAD_CASE(format)                                                                          \
    case format:                                                                                   \
        load(sfpu, dst, insn, result, format);                                                     \
        break
#define STORE_CASE(format)                                                                         \
    case format:                                                                                   \
        store(sfpu, dst, insn, format);                                                            \
        break

VECTORIZED void sfpu_load(const struct sfpu *sfpu, const struct dst *dst,
                          const struct sfpu_insn *insn, uint32_t *result)
{
    switch (insn->mode) {
        LOAD_CASE(SFPU_FORMAT_BF16);
        LOAD_CASE(SFPU_FORMAT_UINT16);
        LOAD_CASE(SFPU_FORMAT_FP32);
        LOAD_CASE(SFPU_FORMAT_INT32);
        LOAD_CASE(SFPU_FORMAT_LO16_ONLY);
        LOAD_CASE(SFPU_FORMAT_HI16_ONLY);
    default:
        load(sfpu, dst, insn, result, insn->mode);
    }
}

VECTORIZED void sfpu_store(const struct sfpu *sfpu, struct dst *dst, const struct sfpu_insn *insn)
{
    switch (insn->mode) {
        STORE_CASE(SFPU_FORMAT_BF16);
        STORE_CASE(SFPU_FORMAT_FP32);
        STORE_CASE(SFPU_FORMAT_INT32);
        STORE_CASE(SFPU_FORMAT_UINT16);
        STORE_CASE(SFPU_FORMAT_LO16_ONLY);
        STORE_CASE(SFPU_FORMAT_RAW32);
        STORE_CASE(SFPU_FORMAT_HI16_ONLY);
    default:
        store(sfpu, dst, insn, insn->mode);
    }
}
