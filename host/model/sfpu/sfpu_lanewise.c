/* What the vector unit computes inside a lane. */
#include "host/model/sfpu/mad.h"
#include "host/model/sfpu/sfpu_units.h"

enum {
    SHIFT_MASK = 31,
    SETMAN_SHIFT = FLOAT_MANTISSA_BITS - 12,
    FP16_SIGN = 0x8000,
    FP16_EXPONENT = 0x7c00,
    FP16_MANTISSA_BITS = 10,
    BF16_MANTISSA_BITS = 7,
    FP16_BIAS = 15,
    LUT8_BITS = 8,
    LUT8_ZERO = 0xff,
    LUT8_SIGN = 0x80,
    LUT8_EXPONENT = 0x70,
    LUT8_MANTISSA = 0x0f,
    LUT8_MANTISSA_BITS = 4,
};

LANEWISE void multiply_add(const struct sfpu *sfpu, struct lane_vector *result,
                           struct lane_vector *a, struct lane_vector *b, struct lane_vector *c)
{
    const size_t count = sfpu_lanes(sfpu);

    if (count == MAD_COHERENT_LANES)
        mad_coherent(sfpu->chip->mad, result, a, b, c);
    else if (count == MAD_ROW_LANES)
        mad_row(sfpu->chip->mad, result->lane, a->lane, b->lane, c->lane);
    else
        mad_array(sfpu->chip->mad, result->lane, a->lane, b->lane, c->lane, count);
}

/* `operand`, or if `negates` its negation, which is made in `room`. */
LANEWISE struct lane_vector *signed_operand(struct lane_vector *operand, bool negates,
                                            struct lane_vector *room, size_t count)
{
    if (!negates)
        return operand;
    FOR_LANES (i, count)
        room->lane[i] = operand->lane[i] ^ FLOAT_SIGN;
    room->range = operand->range;
    room->range.negative = room->lane[0] & FLOAT_SIGN;
    room->range.known &= room->range.low || room->range.uniform;
    return room;
}

LANEWISE void multiply_integers(struct lane_vector *result, const uint32_t *a, const uint32_t *b,
                                bool high, size_t count)
{
    FOR_LANES (i, count) {
        const uint64_t product = (uint64_t)(a[i] & FLOAT_MANTISSA) * (b[i] & FLOAT_MANTISSA);
        result->lane[i] = (high ? product >> FLOAT_MANTISSA_BITS : product) & FLOAT_MANTISSA;
    }
    result->range.known = false;
}

/* Only widens the fields: there is no zero, subnormal, infinity or NaN. */
LANEWISE uint32_t widen_fp16(uint32_t half)
{
    uint32_t fields = (half & (FP16_SIGN - 1)) << (FLOAT_MANTISSA_BITS - FP16_MANTISSA_BITS);
    return (half & FP16_SIGN) << HALF_BITS |
           (fields + ((FLOAT_BIAS - FP16_BIAS) << FLOAT_MANTISSA_BITS));
}

LANEWISE uint32_t lut16_value(uint32_t half)
{
    uint32_t value = widen_fp16(half);
    return (half & FP16_EXPONENT) == FP16_EXPONENT ? value & ~FLOAT_INFINITY : value;
}

LANEWISE uint32_t lut8_value(uint32_t byte)
{
    const unsigned shift = FLOAT_MANTISSA_BITS - LUT8_MANTISSA_BITS;
    uint32_t magnitude = (FLOAT_BIAS << FLOAT_MANTISSA_BITS) - ((byte & LUT8_EXPONENT) << shift) +
                         ((byte & LUT8_MANTISSA) << shift);
    return ((lane_mask(byte & LUT8_SIGN) & FLOAT_SIGN) | magnitude) &
           lane_mask((byte & LUT8_ZERO) != LUT8_ZERO);
}

LANEWISE uint32_t below(uint32_t magnitude, float limit)
{
    return lane_mask((int32_t)magnitude < (int32_t)float_to_bits(limit));
}

/* Of three registers, the one for [0, 1), [1, 2) or the rest. */
LANEWISE uint32_t lut_entry(const struct lane_vector *table, size_t i, uint32_t x)
{
    return lane_select(below(x, 1), table[0].lane[i],
                       lane_select(below(x, 2), table[1].lane[i], table[2].lane[i]));
}

LANEWISE void look_up(const struct sfpu *sfpu, const struct sfpu_insn *insn,
                      struct lane_vector *result)
{
    const size_t count = sfpu_lanes(sfpu);
    const uint32_t *input = sfpu->reg[SFPU_LUT_INPUT].lane;
    struct lane_vector slope, x, offset;

    slope.range = x.range = offset.range = (struct lane_range){0};
    FOR_LANES (i, count)
        x.lane[i] = input[i] & ~FLOAT_SIGN;
    if (insn->opcode == OP_SFPLUT) {
        FOR_LANES (i, count) {
            uint32_t entry = lut_entry(sfpu->reg, i, x.lane[i]);
            slope.lane[i] = lut8_value(entry >> LUT8_BITS);
            offset.lane[i] = lut8_value(entry);
        }
    } else if (!(insn->mode & SFPLUTFP32_SIX_FP16_ENTRIES)) {
        FOR_LANES (i, count) {
            slope.lane[i] = lut_entry(sfpu->reg, i, x.lane[i]);
            offset.lane[i] = lut_entry(sfpu->reg + SFPU_LUT_OFFSETS, i, x.lane[i]);
        }
    } else if (!sfpu_table_has_offsets(insn)) {
        FOR_LANES (i, count) {
            uint32_t entry = lut_entry(sfpu->reg, i, x.lane[i]);
            slope.lane[i] = lut16_value(entry >> HALF_BITS);
            offset.lane[i] = lut16_value(entry);
        }
    } else {
        const float last = insn->mode & SFPLUTFP32_LAST_FROM_4 ? 4 : 3;
        FOR_LANES (i, count) {
            uint32_t size = x.lane[i];
            uint32_t lower = below(size, 0.5f) ^ below(size, 1) ^ below(size, 1.5f) ^
                             below(size, 2) ^ below(size, last);
            unsigned shift = ~lower & HALF_BITS;
            slope.lane[i] = lut16_value(lut_entry(sfpu->reg, i, size) >> shift);
            offset.lane[i] = lut16_value(lut_entry(sfpu->reg + SFPU_LUT_OFFSETS, i, size) >> shift);
        }
    }
    if (!(insn->mode & SFPLUT_KEEP_SIGN)) {
        multiply_add(sfpu, result, &slope, &x, &offset);
        return;
    }
    multiply_add(sfpu, &x, &slope, &x, &offset);
    FOR_LANES (i, count)
        result->lane[i] = lane_select(FLOAT_SIGN, input[i], x.lane[i]);
    result->range.known = false;
}

VECTORIZED void sfpu_multiply_add(struct sfpu *sfpu, const struct sfpu_insn *insn,
                                  struct lane_vector *result)
{
    const size_t count = sfpu_lanes(sfpu);
    struct lane_vector *reg = sfpu->reg;
    struct lane_vector immediate, gathered, negated, *factor = &reg[insn->a];

    if (insn->opcode == OP_SFPLUT || insn->opcode == OP_SFPLUTFP32) {
        look_up(sfpu, insn, result);
        return;
    }
    struct lane_vector *c =
        signed_operand(&reg[insn->c], insn->mode & SFPMAD_NEGATE_VC, &negated, count);
    switch (insn->opcode) {
    case OP_SFPMULI:
    case OP_SFPADDI:
        FOR_LANES (i, count)
            immediate.lane[i] = (uint32_t)insn->imm << HALF_BITS;
        immediate.range = lane_range_uniform((uint32_t)insn->imm << HALF_BITS);
        if (insn->opcode == OP_SFPMULI)
            multiply_add(sfpu, result, &immediate, c, &reg[SFPU_REG_ZERO]);
        else
            multiply_add(sfpu, result, &immediate, &reg[SFPU_REG_ONE], c);
        break;
    default:
        if (insn->mode & SFPU_INDIRECT_VA) {
            for (size_t i = 0; i < count; i++)
                gathered.lane[i] = reg[sfpu_named_register(sfpu, i)].lane[i];
            gathered.range = (struct lane_range){0};
            factor = &gathered;
        }
        if (insn->opcode == OP_SFPMUL24)
            multiply_integers(result, factor->lane, reg[insn->b].lane, insn->mode & SFPMUL24_HIGH,
                              count);
        else
            multiply_add(sfpu, result,
                         signed_operand(factor, insn->mode & SFPMAD_NEGATE_VA, &gathered, count),
                         &reg[insn->b], c);
    }
}

/* The bits that SFPLOADI writes, and in `mask` where. */
LANEWISE uint32_t immediate_value(const struct sfpu_insn *insn, uint32_t *mask)
{
    uint32_t half = insn->imm;

    *mask = insn->mode == SFPLOADI_UPPER   ? ~(uint32_t)LOW_HALF
            : insn->mode == SFPLOADI_LOWER ? LOW_HALF
                                           : UINT32_MAX;
    switch (insn->mode) {
    case SFPLOADI_BF16:
    case SFPLOADI_UPPER:
        return half << HALF_BITS;
    case SFPLOADI_FP16:
        return widen_fp16(half);
    case SFPLOADI_SHORT:
        return (int16_t)half;
    default:
        return half;
    }
}

LANEWISE uint32_t shift(uint32_t value, uint32_t distance)
{
    return (int32_t)distance < 0 ? value >> (-distance & SHIFT_MASK)
                                 : value << (distance & SHIFT_MASK);
}

LANEWISE uint32_t shift_with_sign(uint32_t value, uint32_t distance)
{
    const uint32_t fill = lane_mask((int32_t)(value & distance) < 0);
    return shift(value ^ fill, distance) ^ fill;
}

/* By a conversion to float, which cannot round up once the bit below the first is clear. */
LANEWISE uint32_t leading_zeros(uint32_t value)
{
    uint32_t exponent = float_exponent(float_to_bits((float)(int32_t)(value & ~(value >> 1))));
    uint32_t count = FLOAT_BIAS + 31 - exponent;
    return (count < 32 ? count : 32) & lane_mask((int32_t)value >= 0);
}

/*
 * The roundings go away from zero if the 23 bits of fraction reach `threshold`. So ties do, and
 * rounding to zero is wrong where the fraction is all ones.
 */
LANEWISE void find_thresholds(uint32_t *thresholds, const struct sfpu *sfpu,
                              const struct sfpu_insn *insn)
{
    fill_lanes(thresholds, sfpu_lanes(sfpu),
               insn->rounding == SFPU_ROUND_TO_ZERO ? FLOAT_MANTISSA : FLOAT_HIDDEN_BIT / 2);
    for (size_t i = 0; insn->rounding == SFPU_ROUND_STOCHASTIC && i < SFPU_LANES; i++)
        thresholds[i] = sfpu->random[i] & FLOAT_MANTISSA;
}

/* To `kept` bits of mantissa. */
LANEWISE uint32_t round_mantissa(uint32_t value, unsigned kept, uint32_t threshold)
{
    uint32_t exponent = value & FLOAT_INFINITY, unit = FLOAT_HIDDEN_BIT >> kept;
    uint32_t rounded = (value + unit - (threshold >> kept)) & -unit;
    return (exponent == FLOAT_INFINITY ? value & ~FLOAT_MANTISSA : rounded) & lane_mask(exponent);
}

/* To sign and magnitude, where a zero has no sign. */
LANEWISE uint32_t clamped(uint32_t magnitude, uint32_t largest, uint32_t sign)
{
    magnitude = magnitude < largest ? magnitude : largest;
    return magnitude | (sign & lane_mask(magnitude));
}

/* NaN counts as large, and what is under a half as zero. */
LANEWISE uint32_t round_to_integer(uint32_t value, uint32_t threshold)
{
    int32_t size = value & ~FLOAT_SIGN, limit = float_to_bits(0x1p16f);
    float x = float_from_bits(size < limit ? size : limit);
    int32_t whole = (int32_t)x, fraction = (int32_t)((x - (float)whole) * FLOAT_HIDDEN_BIT);
    return (whole + (fraction >= (int32_t)threshold)) & ~below(size, 0.5f);
}

/* The same from sign and magnitude, after a shift to the right. */
LANEWISE uint32_t narrow_integer(uint32_t value, uint32_t distance, uint32_t threshold)
{
    uint32_t size = value & ~FLOAT_SIGN, places = distance & SHIFT_MASK;
    uint32_t fraction = size << 1 << (SHIFT_MASK - places) >> (32 - FLOAT_MANTISSA_BITS);
    return (size >> places) + (fraction >= threshold);
}

/* From sign and magnitude. Seven of the bits that do not fit are compared with seven random ones.
 */
LANEWISE uint32_t cast_at_random(uint32_t value, uint32_t random)
{
    enum { DROPPED_BITS = 8, COMPARED = 0xfe, RANDOM_SHIFT = 9 };
    uint32_t size = value & ~FLOAT_SIGN, zeros = leading_zeros(size) & SHIFT_MASK;
    uint32_t normal = size << zeros, kept = normal >> DROPPED_BITS << DROPPED_BITS >> zeros;
    return (value & FLOAT_SIGN) | (float_to_bits((float)(int32_t)kept) +
                                   ((normal & COMPARED) > (random >> RANDOM_SHIFT & COMPARED)));
}

/* `b` and `c` are the lane's VB and VC. Most instructions have their VD as VB. */
#define EACH(expression)                                                                           \
    FOR_LANES (i, count) {                                                                         \
        const uint32_t b = vb[i], c = vc[i];                                                       \
        (void)b, (void)c;                                                                          \
        result[i] = (expression);                                                                  \
    }                                                                                              \
    return

VECTORIZED void sfpu_lanewise(const struct sfpu *sfpu, const struct sfpu_insn *insn,
                              uint32_t *result)
{
    const size_t count = sfpu_lanes(sfpu);
    const uint32_t *vb = sfpu->reg[insn->b].lane, *vc = sfpu->reg[insn->c].lane;
    const uint32_t imm = insn->imm, mode = insn->mode;
    const uint32_t immediate = lane_mask(mode & SFPU_FROM_IMMEDIATE);

    switch (insn->opcode) {
    case OP_SFPLOADI: {
        uint32_t mask, value = immediate_value(insn, &mask);
        const uint32_t *old = sfpu->reg[insn->d].lane;
        EACH(lane_select(mask, value, old[i]));
    }
    case OP_SFPMOV:
        if (mode & SFPMOV_SETTING && insn->c == SFPMOV_RANDOM) {
            EACH(sfpu->random[i % SFPU_LANES]);
        }
        if (mode & SFPMOV_SETTING) {
            EACH(sfpu->settings[insn->c]);
        }
        EACH(c ^ (mode & SFPMOV_NEGATE ? FLOAT_SIGN : 0));
    case OP_SFPAND:
        EACH(c & b);
    case OP_SFPOR:
        EACH(c | b);
    case OP_SFPXOR:
        EACH(c ^ b);
    case OP_SFPNOT:
        EACH(~c);
    case OP_SFPIADD:
        if (mode & SFPIADD_SUBTRACT && !immediate) {
            EACH(c - b);
        }
        EACH(c + lane_select(immediate, imm, b));
    case OP_SFPSHFT:
        vb = mode & SFPSHFT_FROM_VC ? vc : vb;
        if (mode & SFPSHFT_ARITHMETIC) {
            EACH(shift_with_sign(b, lane_select(immediate, imm, c)));
        }
        EACH(shift(b, lane_select(immediate, imm, c)));
    case OP_SFPARECIP:
        sfpu_approximate(sfpu, insn, result);
        return;
    case OP_SFPSHFT2:
        EACH(shift(b, mode == SFPSHFT2_SHIFT_BY_IMMEDIATE ? imm : c));
    case OP_SFPLZ:
        EACH(leading_zeros(c & (mode & SFPLZ_IGNORE_SIGN ? ~FLOAT_SIGN : UINT32_MAX)));
    case OP_SFPABS:
        if (mode == SFPABS_INTEGER) {
            EACH(negate_if_signed(c, c));
        }
        EACH(c > (FLOAT_SIGN | FLOAT_INFINITY) ? c : c & ~FLOAT_SIGN);
    case OP_SFPEXEXP:
        EACH(float_exponent(c) - (mode & SFPEXEXP_BIASED ? 0 : FLOAT_BIAS));
    case OP_SFPEXMAN:
        EACH((c & FLOAT_MANTISSA) | (mode == SFPEXMAN_BARE ? 0 : FLOAT_HIDDEN_BIT));
    case OP_SFPDIVP2:
        if (mode == SFPDIVP2_SET) {
            EACH(float_with_exponent(c, imm));
        }
        EACH(float_exponent(c) == FLOAT_MAX_EXPONENT
                 ? c
                 : float_with_exponent(c, float_exponent(c) + imm));
    case OP_SFPSETEXP:
        if (mode == SFPSETEXP_FROM_EXPONENT) {
            EACH(lane_select(FLOAT_INFINITY, b, c));
        }
        EACH(float_with_exponent(c, lane_select(immediate, imm, b)));
    case OP_SFPSETMAN:
        EACH(lane_select(FLOAT_MANTISSA, lane_select(immediate, imm << SETMAN_SHIFT, b), c));
    case OP_SFPSETSGN:
        EACH(lane_select(FLOAT_SIGN, lane_select(immediate, lane_mask(imm & 1), b), c));
    case OP_SFPCAST:
        if (mode >= SFPCAST_ABS) {
            EACH(negate_if_signed(c, c) | (mode == SFPCAST_ABS ? 0 : c & FLOAT_SIGN));
        }
        if (mode == SFPCAST_STOCHASTIC) {
            EACH(cast_at_random(c, sfpu->random[i % SFPU_LANES]));
        }
        EACH((c & FLOAT_SIGN) | float_to_bits((float)(int32_t)(c & ~FLOAT_SIGN)));
    default: { /* SFPSTOCHRND */
        static const int32_t largest[] = {
            [SFPSTOCHRND_TO_UINT8] = UINT8_MAX,         [SFPSTOCHRND_TO_INT8] = INT8_MAX,
            [SFPSTOCHRND_INTEGER_TO_UINT8] = UINT8_MAX, [SFPSTOCHRND_INTEGER_TO_INT8] = INT8_MAX,
            [SFPSTOCHRND_TO_UINT16] = UINT16_MAX,       [SFPSTOCHRND_TO_INT16] = INT16_MAX};
        const uint32_t sign = mode % 2 ? FLOAT_SIGN : 0;
        uint32_t thresholds[MAD_COHERENT_LANES];
        find_thresholds(thresholds, sfpu, insn);
        if (mode <= SFPSTOCHRND_TO_BF16) {
            const unsigned kept =
                mode == SFPSTOCHRND_TO_BF16 ? BF16_MANTISSA_BITS : FP16_MANTISSA_BITS;
            EACH(round_mantissa(c, kept, thresholds[i]));
        }
        if (sfpu_narrows_integer(insn)) {
            EACH(clamped(narrow_integer(c, insn->imm == SFPSTOCHRND_SHIFT_BY_REGISTER ? b : imm,
                                        thresholds[i]),
                         largest[mode], c & sign));
        }
        EACH(clamped(round_to_integer(c, thresholds[i]), largest[mode], c & sign));
    }
    }
}
