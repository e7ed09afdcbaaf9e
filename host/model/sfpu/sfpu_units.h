/* The parts of the vector unit, for sfpu.c and the runner. Those with a `result` fill it in every
 * lane. */
#ifndef CRADLE_MODEL_SFPU_UNITS_H
#define CRADLE_MODEL_SFPU_UNITS_H

#include "host/base/float_bits.h"
#include "host/base/vectorize.h"
#include "host/model/sfpu/sfpu.h"

enum {
    HALF_BITS = 16,
    LOW_HALF = 0xffff,
    LOW_HALF_PAIRS = DST_LOW_HALF_ROWS * SFPU_LANE_COLUMNS, /* in dst.pairs, from the high halves */
};

LANEWISE size_t sfpu_lanes(const struct sfpu *sfpu)
{
    if (sfpu->units == 0)
        __builtin_unreachable();
    return (size_t)sfpu->units * SFPU_LANES;
}

LANEWISE void fill_lanes(uint32_t *lanes, size_t count, uint32_t value)
{
    FOR_LANES (i, count)
        lanes[i] = value;
}

/* All ones in a lane that instructions may write. */
LANEWISE uint32_t sfpu_enabled(const struct sfpu *sfpu, size_t lane)
{
    return sfpu->flags.lane[lane] | lane_mask(!sfpu->predicated);
}

/* Orders sign and magnitude as two's complement: -NaN < -inf < -0 < +0 < +inf < +NaN. */
LANEWISE int32_t sfpu_rank(uint32_t value)
{
    return value ^ (lane_mask((int32_t)value < 0) & ~FLOAT_SIGN);
}

/* Between sign and magnitude and two's complement. */
LANEWISE uint32_t negate_if_signed(uint32_t value, uint32_t magnitude)
{
    return (int32_t)value < 0 ? -magnitude : magnitude;
}

/* The register that an indirect instruction uses in this lane. */
LANEWISE unsigned sfpu_named_register(const struct sfpu *sfpu, size_t lane)
{
    return sfpu->reg[SFPU_REG_INDIRECT].lane[lane] % SFPU_REGISTERS;
}

/* sfpu_control.c. The first two return NULL, or why they cannot. */
const char *sfpu_control_flags(struct sfpu *sfpu, const struct sfpu_insn *insn);
const char *sfpu_configure(struct sfpu *sfpu, const struct sfpu_insn *insn);
void sfpu_compare(struct sfpu *sfpu, const struct sfpu_insn *insn);
void sfpu_flag_result(struct sfpu *sfpu, const struct sfpu_insn *insn, const uint32_t *result);

/* sfpu_dst.c */
void sfpu_load(const struct sfpu *sfpu, const struct dst *dst, const struct sfpu_insn *insn,
               uint32_t *result);
void sfpu_store(const struct sfpu *sfpu, struct dst *dst, const struct sfpu_insn *insn);

/* sfpu_lanewise.c: the multiply-add, and all other work inside a lane */
void sfpu_multiply_add(struct sfpu *sfpu, const struct sfpu_insn *insn, struct lane_vector *result);
void sfpu_lanewise(const struct sfpu *sfpu, const struct sfpu_insn *insn, uint32_t *result);

/* sfpu_approximate.c */
void sfpu_approximate(const struct sfpu *sfpu, const struct sfpu_insn *insn, uint32_t *result);

/* sfpu_shuffle.c */
void sfpu_move_sideways(struct sfpu *sfpu, const struct sfpu_insn *insn, uint32_t *result);
void sfpu_move_down(struct sfpu *sfpu, const struct sfpu_insn *insn);
void sfpu_swap(struct sfpu *sfpu, const struct sfpu_insn *insn);
void sfpu_transpose(struct sfpu *sfpu);

#endif
