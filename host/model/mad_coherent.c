/*
 * In a sweep the lanes hold nearly equal values. The range of each operand then often proves that
 * the hardware's truncations cannot matter, and the host's own arithmetic gives the same bits.
 */
#include <math.h>

#include "host/model/float_bits.h"
#include "host/model/mad.h"
#include "host/model/vectorize.h"

enum {
    /* A term this many binades below the other is shifted out of the adder altogether. */
    OUT_OF_REACH = 28,
    /* Shifted by up to this, an addend keeps the adder's sticky bit clear. */
    EXACT_SHIFT = 2,
};

/* The magnitudes in an array. With both signs in it, `low` is taken as zero. */
struct range {
    uint32_t low, high;
    int low_exponent, high_exponent;
    bool negative, uniform;
};

LANEWISE struct range range_of(const uint32_t *values, size_t count)
{
    uint32_t least = UINT32_MAX, greatest = 0;
    int32_t greatest_positive = 0;

    for (size_t i = 0; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        greatest = values[i] > greatest ? values[i] : greatest;
        greatest_positive =
            (int32_t)values[i] > greatest_positive ? (int32_t)values[i] : greatest_positive;
    }
    uint32_t low = (least ^ greatest) & FLOAT_SIGN ? 0 : least & ~FLOAT_SIGN;
    uint32_t high = greatest & ~FLOAT_SIGN;
    high = high > (uint32_t)greatest_positive ? high : (uint32_t)greatest_positive;
    return (struct range){low,
                          high,
                          float_exponent(low),
                          float_exponent(high),
                          greatest & FLOAT_SIGN,
                          least == greatest};
}

LANEWISE uint32_t flush(uint32_t value)
{
    return value & lane_mask(value & FLOAT_INFINITY);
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

/* Fills `result` and returns true if the ranges allow. */
LANEWISE bool shortcut(uint32_t *result, const uint32_t *a, const uint32_t *b, const uint32_t *c,
                       size_t count)
{
    const struct range in_a = range_of(a, count), in_b = range_of(b, count);
    const struct range in_c = range_of(c, count);
    const int p_low = in_a.low_exponent + in_b.low_exponent - FLOAT_BIAS;
    const int p_high = in_a.high_exponent + in_b.high_exponent - FLOAT_BIAS;

    if (in_a.uniform && in_b.uniform && in_c.uniform) {
        const uint32_t sum = mad_bits(a[0], b[0], c[0]);
        FOR_LANES (i, count)
            result[i] = sum;
        return true;
    }
    if (larger(larger(in_a.high_exponent, in_b.high_exponent),
               larger(in_c.high_exponent, p_high)) >= FLOAT_MAX_EXPONENT)
        return false;

    if (!in_a.high_exponent || !in_b.high_exponent || p_high < 0 ||
        p_high + OUT_OF_REACH <= in_c.low_exponent) {
        FOR_LANES (i, count)
            result[i] = flush(c[i]);
    } else if (in_a.low_exponent && in_b.low_exponent && p_low > 0 &&
               (!in_c.high_exponent || in_c.high_exponent + OUT_OF_REACH <= p_low)) {
        FOR_LANES (i, count)
            result[i] = float_to_bits(float_from_bits(a[i]) * float_from_bits(b[i]));
    } else if (rounds_as_fused(in_a, in_b, in_c)) {
        FOR_LANES (i, count)
            result[i] = float_to_bits(
                fmaf(float_from_bits(a[i]), float_from_bits(b[i]), float_from_bits(c[i])));
    } else if (is_unit(in_a) || is_unit(in_b)) {
        const uint32_t *term = is_unit(in_a) ? b : a;
        const uint32_t sign = (is_unit(in_a) ? a : b)[0] & FLOAT_SIGN;
        FOR_LANES (i, count)
            result[i] = flush(float_to_bits(float_from_bits(flush(term[i]) ^ sign) +
                                            float_from_bits(flush(c[i]))));
    } else {
        return false;
    }
    return true;
}

VECTORIZED void mad_coherent(uint32_t *result, const uint32_t *a, const uint32_t *b,
                             const uint32_t *c)
{
    if (!shortcut(result, a, b, c, MAD_COHERENT_LANES))
        mad_array(result, a, b, c, MAD_COHERENT_LANES);
}
