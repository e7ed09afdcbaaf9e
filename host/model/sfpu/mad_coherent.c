/*
 * In a sweep the lanes hold nearly equal values. The range of each operand then often proves that
 * the hardware's truncations cannot matter, and the host's own arithmetic gives the same bits.
 */
#include "host/model/sfpu/mad_coherent.h"

#include <math.h>

#include "host/base/float_bits.h"
#include "host/base/vectorize.h"

enum {
    /* A term this many binades below the other is shifted out of the adder altogether. */
    OUT_OF_REACH = 28,
    /* Shifted by up to this, an addend keeps the adder's sticky bit clear. */
    EXACT_SHIFT = 2,
};

struct range {
    uint32_t low, high;
    int low_exponent, high_exponent;
    bool negative, uniform;
};

LANEWISE struct lane_range survey(const uint32_t *values)
{
    uint32_t least = UINT32_MAX, greatest = 0;
    int32_t greatest_positive = 0;

    for (size_t i = 0; i < MAD_COHERENT_LANES; i++) {
        least = values[i] < least ? values[i] : least;
        greatest = values[i] > greatest ? values[i] : greatest;
    }
    if (!((least ^ greatest) & FLOAT_SIGN))
        return (struct lane_range){least & ~FLOAT_SIGN, greatest & ~FLOAT_SIGN, least & FLOAT_SIGN,
                                   least == greatest, .known = true};
    for (size_t i = 0; i < MAD_COHERENT_LANES; i++)
        greatest_positive =
            (int32_t)values[i] > greatest_positive ? (int32_t)values[i] : greatest_positive;
    greatest &= ~FLOAT_SIGN;
    return (struct lane_range){
        .high = greatest > (uint32_t)greatest_positive ? greatest : (uint32_t)greatest_positive,
        .known = true};
}

LANEWISE struct range range_of(struct lane_vector *vector)
{
    const struct lane_range *range = &vector->range;

    if (!range->known)
        vector->range = survey(vector->lane);
    return (struct range){
        range->low,      range->high,   float_exponent(range->low), float_exponent(range->high),
        range->negative, range->uniform};
}

/* `sign` is the sign bit if a zero is to keep it. */
LANEWISE uint32_t flush(uint32_t value, uint32_t sign)
{
    return value & (lane_mask(value & FLOAT_INFINITY) | sign);
}

LANEWISE bool is_unit(struct range range)
{
    return range.uniform && range.high == float_to_bits(1);
}

LANEWISE int larger(int a, int b)
{
    return a > b ? a : b;
}

LANEWISE double power_of_two(int biased_exponent)
{
    return float_from_bits(float_with_exponent(0, biased_exponent));
}

/*
 * If only the product is cut short, its sticky bit stands for what was lost, and the sum rounds as
 * a fused one does. That needs two spare bits, so little may cancel, and no second carry.
 */
LANEWISE bool rounds_as_fused(struct range a, struct range b, struct range c)
{
    const int p_low = a.low_exponent + b.low_exponent - FLOAT_BIAS;
    const int p_high = a.high_exponent + b.high_exponent - FLOAT_BIAS;
    const bool normal = a.low_exponent && b.low_exponent;

    /* What the hardware flushes, the host does not: it must be too small to matter. */
    int flushed =
        larger(a.low_exponent ? 0 : b.high_exponent, b.low_exponent ? 0 : a.high_exponent);
    if (larger(flushed - FLOAT_BIAS, 0) + OUT_OF_REACH > c.low_exponent ||
        p_high > c.low_exponent + EXACT_SHIFT)
        return false;

    double p_least = (double)float_from_bits(a.low) * float_from_bits(b.low);
    double p_most = (double)float_from_bits(a.high) * float_from_bits(b.high);
    double c_least = float_from_bits(c.low), c_most = float_from_bits(c.high);
    bool adds = normal && (a.negative != b.negative) == c.negative;
    bool subtracts = normal && !adds;
    double least = adds ? p_least + c_least : c_least - p_most;
    double most = subtracts ? (c_most > p_most ? c_most : p_most) : p_most + c_most;
    least = subtracts && p_least - c_most > least ? p_least - c_most : least;
    return least > power_of_two(larger(p_high, c.high_exponent)) / 2 &&
           most < 4 * power_of_two(larger(normal ? p_low : 0, c.low_exponent));
}

#define EACH(expression)                                                                           \
    FOR_LANES (i, MAD_COHERENT_LANES)                                                              \
    result[i] = (expression)

/* Some operand is infinite or NaN, or some product may overflow. */
LANEWISE void beyond_range(enum mad_kind kind, uint32_t *result, const uint32_t *a,
                           const uint32_t *b, const uint32_t *c, struct range in_a,
                           struct range in_b, struct range in_c)
{
    const int p_low = in_a.low_exponent + in_b.low_exponent - FLOAT_BIAS;
    const bool overflows =
        in_a.low_exponent && in_b.low_exponent &&
        larger(larger(in_a.low_exponent, in_b.low_exponent), p_low) >= FLOAT_MAX_EXPONENT;

    if (overflows && in_a.high <= FLOAT_INFINITY && in_b.high <= FLOAT_INFINITY &&
        in_c.high < FLOAT_INFINITY) {
        EACH(((a[i] ^ b[i]) & FLOAT_SIGN) | FLOAT_INFINITY);
    } else {
        mad_array(kind, result, a, b, c, MAD_COHERENT_LANES);
    }
}

VECTORIZED void mad_coherent(enum mad_kind kind, struct lane_vector *target, struct lane_vector *va,
                             struct lane_vector *vb, struct lane_vector *vc)
{
    const struct range in_a = range_of(va), in_b = range_of(vb), in_c = range_of(vc);
    const uint32_t *a = va->lane, *b = vb->lane, *c = vc->lane;
    const int p_low = in_a.low_exponent + in_b.low_exponent - FLOAT_BIAS;
    const int p_high = in_a.high_exponent + in_b.high_exponent - FLOAT_BIAS;
    const bool uniform = in_a.uniform && in_b.uniform && in_c.uniform;
    const bool finite = larger(larger(in_a.high_exponent, in_b.high_exponent),
                               larger(in_c.high_exponent, p_high)) < FLOAT_MAX_EXPONENT;
    const uint32_t zero_sign = kind == MAD_IEEE_SPECIALS ? FLOAT_SIGN : 0;
    struct lane_range known = {0};
    uint32_t *result = target->lane;

    if (finite && (!in_a.high_exponent || !in_b.high_exponent || p_high < 0 ||
                   p_high + OUT_OF_REACH <= in_c.low_exponent)) {
        known = in_c.low_exponent ? vc->range : known;
        EACH(flush(c[i], (a[i] ^ b[i]) & zero_sign));
    } else if (finite && in_a.low_exponent && in_b.low_exponent && p_low > 0 &&
               (!in_c.high_exponent || in_c.high_exponent + OUT_OF_REACH <= p_low)) {
        EACH(float_to_bits(float_from_bits(a[i]) * float_from_bits(b[i])));
    } else if (finite && rounds_as_fused(in_a, in_b, in_c)) {
        EACH(float_to_bits(
            fmaf(float_from_bits(a[i]), float_from_bits(b[i]), float_from_bits(c[i]))));
    } else if (finite && !uniform && (is_unit(in_a) || is_unit(in_b))) {
        const uint32_t *term = is_unit(in_a) ? b : a;
        const uint32_t sign = (is_unit(in_a) ? a : b)[0] & FLOAT_SIGN;
        EACH(flush(float_to_bits(float_from_bits(flush(term[i], zero_sign) ^ sign) +
                                 float_from_bits(flush(c[i], zero_sign))),
                   zero_sign));
    } else if (uniform) {
        const uint32_t sum = mad_bits(kind, a[0], b[0], c[0]);
        EACH(sum);
    } else if (finite) {
        mad_finite_array(kind, result, a, b, c, MAD_COHERENT_LANES);
    } else {
        beyond_range(kind, result, a, b, c, in_a, in_b, in_c);
    }
    target->range = uniform ? lane_range_uniform(result[0]) : known;
}
