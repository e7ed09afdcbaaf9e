#include "host/model/sfpu/mad.h"

#include <stdlib.h>

#include "host/base/float_bits.h"
#include "host/base/vectorize.h"

/*
 * The adder works on integers with 26 fraction bits: a float's 23, then guard, round and sticky.
 * Everything here is free of branches, so that the compiler turns the loops into vector code.
 */
enum {
    EXTRA_BITS = 3,
    FRACTION_BITS = FLOAT_MANTISSA_BITS + EXTRA_BITS,
    PRODUCT_DROPPED_BITS = 2 * FLOAT_MANTISSA_BITS - FRACTION_BITS,
    LEAST_NAN = FLOAT_INFINITY | 1,
    QUIET_NAN = FLOAT_INFINITY | FLOAT_HIDDEN_BIT / 2,
};

/* The product of two significands, with its dropped bits gathered into the sticky bit. */
LANEWISE uint32_t significand_product(uint32_t a, uint32_t b)
{
    int32_t x = float_significand(a), y = float_significand(b);

    /* A float product gives the high bits nearly, and the wrapped integer one what they miss. */
    uint32_t high = (int32_t)((float)x * (float)y * (1.0f / (1 << PRODUCT_DROPPED_BITS)));
    int32_t rest = (uint32_t)x * (uint32_t)y - (high << PRODUCT_DROPPED_BITS);
    bool sticky = rest & ((1 << PRODUCT_DROPPED_BITS) - 1);
    return (high + (rest >> PRODUCT_DROPPED_BITS)) | sticky;
}

/* A term that is shifted out altogether leaves no sticky bit. */
LANEWISE uint32_t align(uint32_t term, uint32_t distance)
{
    uint32_t shift = distance < 31 ? distance : 31;
    uint32_t kept = term >> shift;
    uint32_t inexact = kept << shift != term;
    return kept | (inexact < kept ? inexact : kept);
}

/* The sum for finite operands. A product's exponent is clamped to `largest_exponent`. */
LANEWISE uint32_t finite_sum(enum mad_kind kind, uint32_t a, uint32_t b, uint32_t c,
                             int32_t largest_exponent)
{
    int32_t a_exponent = float_exponent(a), b_exponent = float_exponent(b);
    int32_t c_exponent = float_exponent(c);
    int32_t p_exponent = a_exponent + b_exponent - FLOAT_BIAS;
    bool p_is_zero = (a_exponent == 0) | (b_exponent == 0) | (p_exponent < 0);
    uint32_t p_term = significand_product(a, b) & lane_mask(!p_is_zero);
    uint32_t c_term = float_significand(c) << EXTRA_BITS & lane_mask(c_exponent != 0);
    p_exponent = p_exponent < largest_exponent ? p_exponent : largest_exponent;
    p_exponent &= lane_mask(!p_is_zero);

    bool p_leads = p_exponent > c_exponent;
    int32_t exponent = p_leads ? p_exponent : c_exponent;
    uint32_t leader = p_leads ? p_term : c_term;
    uint32_t trailer = align(p_leads ? c_term : p_term, abs(p_exponent - c_exponent));
    int32_t sum = (int32_t)(a ^ b ^ c) < 0 ? leader - trailer : leader + trailer;
    uint32_t sign = ((p_leads ? a ^ b : c) ^ sum) & FLOAT_SIGN;

    /* When the sum has carried twice, the older adder forgets bit 1 instead of making it sticky. */
    int32_t magnitude = abs(sum);
    if (kind == MAD_UNSIGNED_ZERO)
        magnitude &= ~(magnitude >> (FRACTION_BITS + 1) & 2);

    /* Converting to float normalises and rounds to even. */
    uint32_t rounded = float_to_bits((float)magnitude);
    int32_t scale = exponent - FRACTION_BITS - FLOAT_BIAS;
    int32_t result_exponent = (int32_t)(rounded >> FLOAT_MANTISSA_BITS) + scale;
    uint32_t result = rounded + ((uint32_t)scale << FLOAT_MANTISSA_BITS);
    result = result_exponent >= FLOAT_MAX_EXPONENT ? FLOAT_INFINITY : result;
    if (kind == MAD_UNSIGNED_ZERO)
        return (result | sign) & lane_mask((result_exponent > 0) & (sum != 0));

    /* Under 2^-126 it keeps one bit less, however far under: so 24 ones round up to 2^-126. */
    uint32_t truncated = rounded - ((int32_t)float_from_bits(rounded) > magnitude);
    bool underflows = (int32_t)(truncated >> FLOAT_MANTISSA_BITS) + scale <= 0;
    result = underflows ? ((truncated & FLOAT_MANTISSA) + 1) & FLOAT_HIDDEN_BIT : result;
    return sum != 0 ? result | sign : (a ^ b) & c & FLOAT_SIGN;
}

LANEWISE bool product_overflows(uint32_t a, uint32_t b)
{
    int32_t a_exponent = float_exponent(a), b_exponent = float_exponent(b);
    return (a_exponent == FLOAT_MAX_EXPONENT) | (b_exponent == FLOAT_MAX_EXPONENT) |
           (a_exponent + b_exponent - FLOAT_BIAS >= FLOAT_MAX_EXPONENT);
}

LANEWISE uint32_t any_sum(enum mad_kind kind, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t sum = finite_sum(kind, a, b, c, FLOAT_MAX_EXPONENT);
    int32_t a_size = a & ~FLOAT_SIGN, b_size = b & ~FLOAT_SIGN, c_size = c & ~FLOAT_SIGN;
    int32_t larger = a_size > b_size ? a_size : b_size, smaller = a_size > b_size ? b_size : a_size;
    uint32_t p_infinite = lane_mask(product_overflows(a, b));
    uint32_t c_infinite = lane_mask(c_size == FLOAT_INFINITY);
    uint32_t c_nan = lane_mask(c_size > FLOAT_INFINITY);
    /* In the newer adder, an infinite addend outweighs a product that merely overflows. */
    uint32_t cancels = kind == MAD_UNSIGNED_ZERO ? p_infinite : lane_mask(larger == FLOAT_INFINITY);
    uint32_t p_nan = lane_mask(larger > FLOAT_INFINITY) |
                     (lane_mask(larger == FLOAT_INFINITY) & lane_mask(smaller < FLOAT_HIDDEN_BIT)) |
                     (cancels & c_infinite & lane_mask((int32_t)(a ^ b ^ c) < 0));
    uint32_t infinity =
        (lane_select(p_nan | ~(c_nan | c_infinite), a ^ b, c) & FLOAT_SIGN) | FLOAT_INFINITY;

    /* The older adder runs on regardless, and its mantissa leaks into a NaN. */
    uint32_t nan =
        kind == MAD_UNSIGNED_ZERO ? infinity | ((LEAST_NAN | sum) & ~FLOAT_SIGN) : QUIET_NAN;
    return lane_select(p_infinite | c_infinite | c_nan, lane_select(p_nan | c_nan, nan, infinity),
                       sum);
}

/* A loop of its own for each kind, in which `fixed` is that kind as a constant. */
#define EACH(count, expression)                                                                    \
    if (kind == MAD_UNSIGNED_ZERO) {                                                               \
        const enum mad_kind fixed = MAD_UNSIGNED_ZERO;                                             \
        FOR_LANES (i, count)                                                                       \
            result[i] = (expression);                                                              \
    } else {                                                                                       \
        const enum mad_kind fixed = MAD_IEEE_SPECIALS;                                             \
        FOR_LANES (i, count)                                                                       \
            result[i] = (expression);                                                              \
    }

uint32_t mad_bits(enum mad_kind kind, uint32_t a, uint32_t b, uint32_t c)
{
    return any_sum(kind, a, b, c);
}

VECTORIZED void mad_array(enum mad_kind kind, uint32_t *result, const uint32_t *a,
                          const uint32_t *b, const uint32_t *c,
                          size_t count){EACH(count, any_sum(fixed, a[i], b[i], c[i]))}

VECTORIZED void mad_row(enum mad_kind kind, uint32_t *result, const uint32_t *a, const uint32_t *b,
                        const uint32_t *c)
{
    uint32_t special = 0;
    FOR_LANES (i, MAD_ROW_LANES)
        special |= lane_mask(product_overflows(a[i], b[i])) |
                   lane_mask(float_exponent(c[i]) == FLOAT_MAX_EXPONENT);
    if (special) {
        mad_array(kind, result, a, b, c, MAD_ROW_LANES);
        return;
    }
    EACH(MAD_ROW_LANES, finite_sum(fixed, a[i], b[i], c[i], INT32_MAX))
}

VECTORIZED void mad_finite_array(enum mad_kind kind, uint32_t *result, const uint32_t *a,
                                 const uint32_t *b, const uint32_t *c, size_t count)
{
    EACH(count, finite_sum(fixed, a[i], b[i], c[i], INT32_MAX))
}
