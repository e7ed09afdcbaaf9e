/* SFPARECIP: a reciprocal or an exponential of a float's high 16 bits, to seven bits. */
#include <math.h>

#include "host/model/sfpu/sfpu_units.h"

enum { TABLE_ENTRIES = 128 };

/* The specification's table is the reciprocal of each entry's middle, to the nearest. */
LANEWISE uint32_t reciprocal(uint32_t size)
{
    const float middle =
        (float)(int32_t)(size >> HALF_BITS & (TABLE_ENTRIES - 1)) + TABLE_ENTRIES + 0.5f;
    const uint32_t entry =
        (int32_t)(2 * TABLE_ENTRIES * TABLE_ENTRIES / middle + 0.5f) - TABLE_ENTRIES;
    const uint32_t value =
        float_with_exponent(entry << HALF_BITS, 2 * FLOAT_BIAS - 1 - float_exponent(size));

    return size < FLOAT_HIDDEN_BIT ? FLOAT_INFINITY : size < float_to_bits(0x1p126f) ? value : 0;
}

/* This one's is the exponential of each entry's start, truncated. The low bits pass through. */
static uint32_t exponential(uint32_t size)
{
    const float start = float_from_bits(size & ~LOW_HALF);
    const float value = start < 0x1p-6f ? 1 + 0x1p-7f : start < 2 ? expf(start) : 4;

    return size < FLOAT_HIDDEN_BIT ? float_to_bits(1)
                                   : lane_select(LOW_HALF, size, float_to_bits(value));
}

VECTORIZED void sfpu_approximate(const struct sfpu *sfpu, const struct sfpu_insn *insn,
                                 uint32_t *result)
{
    const size_t count = sfpu_lanes(sfpu);
    const uint32_t *b = sfpu->reg[insn->b].lane, *c = sfpu->reg[insn->c].lane;

    if (insn->mode == SFPARECIP_RECIPROCAL) {
        FOR_LANES (i, count)
            result[i] = (c[i] & FLOAT_SIGN) | reciprocal(c[i] & ~FLOAT_SIGN);
        return;
    }
    for (size_t i = 0; i < count; i++)
        if (insn->mode == SFPARECIP_EXPONENTIAL)
            result[i] = (c[i] & FLOAT_SIGN) | exponential(c[i] & ~FLOAT_SIGN);
        else
            result[i] = b[i] & FLOAT_SIGN ? reciprocal(c[i] & ~FLOAT_SIGN) : c[i];
}
