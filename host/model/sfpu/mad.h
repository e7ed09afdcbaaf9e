/*
 * The SFPU's multiply-add, bit for bit. It is only partly fused: the product keeps 26 fraction bits
 * and a sticky bit. Subnormal operands count as zero, and subnormal results become zero.
 */
#ifndef CRADLE_MODEL_MAD_H
#define CRADLE_MODEL_MAD_H

#include <stddef.h>
#include <stdint.h>

enum mad_kind {
    /* Every zero is +0. A NaN has a sign, and mantissa bits, that depend on the operands. */
    MAD_UNSIGNED_ZERO,
    /* Zeros have IEEE's signs, and every NaN is 0x7fc00000. */
    MAD_IEEE_SPECIALS,
};

/* a * b + c, on the bits of floats. */
uint32_t mad_bits(enum mad_kind kind, uint32_t a, uint32_t b, uint32_t c);

/* The same on arrays, vectorised. `result` may be one of the operands. */
void mad_array(enum mad_kind kind, uint32_t *result, const uint32_t *a, const uint32_t *b,
               const uint32_t *c, size_t count);

/* The same on one unit's lanes, and faster while they are all finite. */
enum { MAD_ROW_LANES = 32 };
void mad_row(enum mad_kind kind, uint32_t *result, const uint32_t *a, const uint32_t *b,
             const uint32_t *c);

/* Where no operand is infinite or NaN, and no product's exponent is past the largest. */
void mad_finite_array(enum mad_kind kind, uint32_t *result, const uint32_t *a, const uint32_t *b,
                      const uint32_t *c, size_t count);

#endif
