/*
 * The matrix unit's floating-point arithmetic. Products, or a pair to add, are first summed with
 * ten bits of fraction below their largest exponent; those sums and Dst are then added the same
 * way, with 23 bits for a 32-bit Dst. Exponent 255 is an ordinary one, and exponent 0 means zero.
 * MatrixUnitArithmetic.md gives the roundings.
 */
#include <stdlib.h>
#include <string.h>

#include "host/base/float_bits.h"
#include "host/base/vectorize.h"
#include "host/model/tensix/fpu/fpu_math.h"

enum {
    SUM_BITS = 10,
    BF16_BITS = 7,
    SUM_SHIFT = FLOAT_MANTISSA_BITS - SUM_BITS,
    GROUP = 8, /* products in a sum */
    FP16_BIAS = FLOAT_BIAS - FP16_TO_FP32_BIAS,
    LONGEST_SHIFT = 31,
    MISNORMALIZED = -(1 << 27), /* what a sum of -1 unit turns into in a 32-bit Dst: an erratum */
};

/* The bits of a significand that an instruction takes: `width` from the `skipped`th on. */
struct slice {
    unsigned skipped, width;
};

/* The multiplier has 5 by 7 bits, so a product has SUM_BITS of fraction. By fidelity phase: */
static const struct slice SRCA_SLICES[PHASES] = {{0, 5}, {5, 5}, {0, 5}, {5, 5}};
static const struct slice SRCB_SLICES[PHASES] = {{0, 7}, {0, 7}, {7, 7}, {7, 7}};
static const struct slice WHOLE = {0, SUM_BITS + 1};

struct target {
    row_bits *dst;
    unsigned undefined;
    const uint32_t *dither;
    bool wide, fp16; /* or else Dst holds BF16 */
    /* Added to the sum of two operands' exponents, `bias` gives the product's in Dst. */
    int32_t bias, exponent_of_one, exponent_of_nothing;
    bool misnormalized; /* set if some result is */
};

/* Fixed-point numbers, each with a biased exponent. One of zero or less means zero. */
struct terms {
    int32_t value[DST_COLUMNS], exponent[DST_COLUMNS];
};

enum { NO_EXPONENT = -1024 };

LANEWISE int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

LANEWISE int32_t with_sign_of(int32_t sign, int32_t magnitude)
{
    int32_t negative = sign >> 31;
    return (magnitude ^ negative) - negative;
}

LANEWISE int32_t shift_ties_up(int32_t value, int32_t shift)
{
    shift = shift < LONGEST_SHIFT ? shift : LONGEST_SHIFT;
    return ((value * 2 >> shift) + 1) >> 1;
}

LANEWISE int32_t shift_ties_away(int32_t value, int32_t shift)
{
    return with_sign_of(value, shift_ties_up(abs(value), shift));
}

/* Too small becomes +0, and too large the pattern of infinity. `value` has 23 bits of fraction. */
LANEWISE uint32_t to_float(int32_t value, int32_t exponent, int32_t bits, uint32_t dither)
{
    int32_t magnitude = abs(value);
    /* Without its second bit, the conversion cannot round up into the next exponent. */
    int32_t top =
        (int32_t)float_exponent(float_to_bits((float)(magnitude & ~(magnitude >> 1)))) - FLOAT_BIAS;
    top = larger(top, 0);
    int32_t dropped = larger(top - bits, 0);
    int32_t kept =
        (magnitude + (int32_t)dither_addend(dither, dropped)) >> dropped << larger(bits - top, 0);
    exponent += top - FLOAT_MANTISSA_BITS + (kept >> (bits + 1));
    uint32_t mantissa = kept << (FLOAT_MANTISSA_BITS - bits) & FLOAT_MANTISSA;
    uint32_t ieee =
        exponent < FLOAT_MAX_EXPONENT ? float_with_exponent(mantissa, exponent) : FLOAT_INFINITY;
    return (ieee | (value & FLOAT_SIGN)) & lane_mask(exponent > 0) & lane_mask(magnitude);
}

LANEWISE void read_rows(struct terms *restrict to, const struct operand *operand, unsigned rows,
                        struct slice slice)
{
    const struct operand from = *operand;
    for (unsigned row = 0; row < rows; row++) {
        FOR_LANES (i, DST_COLUMNS) {
            uint32_t ieee = operand_value(&from, row, i);
            uint32_t bits = float_significand(ieee) << (31 - FLOAT_MANTISSA_BITS + slice.skipped);
            int32_t exponent = (int32_t)float_exponent(ieee);
            to[row].value[i] = with_sign_of((int32_t)ieee, (int32_t)(bits >> (32 - slice.width)));
            to[row].exponent[i] = exponent ? exponent - (int32_t)slice.skipped : NO_EXPONENT;
        }
    }
}

/* These two take a row of FP16 to the halves that fp32 would have, and back. */
LANEWISE void spread_row(uint16_t *restrict high, uint16_t *restrict low)
{
    FOR_LANES (i, DST_COLUMNS) {
        low[i] = fp16_src_low(fp16_from_dst(high[i]));
        high[i] = fp16_src_high(fp16_from_dst(high[i]));
    }
}

LANEWISE void gather_row(uint16_t *restrict high, const uint16_t *restrict low)
{
    FOR_LANES (i, DST_COLUMNS) {
        uint16_t saturated = (uint8_t)high[i] > FP16_MAX_EXPONENT ? FP16_LARGEST : 0;
        high[i] = fp16_to_dst(fp16_from_src(high[i], low[i]) | saturated);
    }
}

/* Adds two sums to a row of Dst. */
LANEWISE void accumulate(struct target *target, unsigned row, const struct terms *first,
                         const struct terms *second)
{
    const int32_t dropped = target->wide ? 0 : SUM_SHIFT;
    const int32_t bits = target->wide   ? FLOAT_MANTISSA_BITS
                         : target->fp16 ? FP16_MANTISSA_BITS
                                        : BF16_BITS;
    const uint32_t defined = lane_mask(!(target->undefined >> row & 1));
    const uint32_t *dither = target->dither + (size_t)row * DST_COLUMNS;
    row_bits high, low = {0};
    uint32_t misnormalized = 0;
    memcpy(high, target->dst[row], sizeof high);
    if (target->wide)
        memcpy(low, target->dst[row + DST_LOW_HALF_ROWS], sizeof low);
    else if (target->fp16)
        spread_row(high, low);
    FOR_LANES (i, DST_COLUMNS) {
        uint32_t old = ((uint32_t)dst_decode_bf16(high[i]) << 16 | low[i]) & defined;
        int32_t own = (int32_t)float_exponent(old), a = first->exponent[i], b = second->exponent[i];
        int32_t exponent = larger(own, larger(a, b)), unit = exponent + dropped;
        int32_t sum =
            with_sign_of((int32_t)old, (int32_t)(float_significand(old) & lane_mask(own)));
        sum = shift_ties_away(sum, unit - own);
        sum +=
            shift_ties_up(first->value[i] * (1 << SUM_SHIFT), unit - a) & (int32_t)lane_mask(a > 0);
        sum += shift_ties_up(second->value[i] * (1 << SUM_SHIFT), unit - b) &
               (int32_t)lane_mask(b > 0);
        sum = (int32_t)((uint32_t)sum << dropped);
        bool goes_wrong = FPU_MISNORMALIZES && sum == -1;
        misnormalized |= goes_wrong;
        uint32_t ieee = to_float(goes_wrong ? MISNORMALIZED : sum, exponent, bits, dither[i]);
        high[i] = dst_encode_bf16(ieee >> 16);
        low[i] = ieee;
    }
    target->misnormalized |= misnormalized;
    if (target->fp16)
        gather_row(high, low);
    memcpy(target->dst[row], high, sizeof high);
    if (target->wide)
        memcpy(target->dst[row + DST_LOW_HALF_ROWS], low, sizeof low);
}

/* Eight rows of `a`, each times one value of `b` from the `first` on. */
LANEWISE void sum_products(struct terms *restrict sum, const struct terms *a, const struct terms *b,
                           unsigned first, const struct target *target)
{
    int32_t value[DST_COLUMNS] = {0}, exponent[DST_COLUMNS];
    FOR_LANES (i, DST_COLUMNS)
        exponent[i] = target->exponent_of_nothing;
    int32_t largest = NO_EXPONENT;
    for (unsigned k = first; k < first + GROUP; k++)
        largest = larger(largest, b->exponent[k]);
    for (unsigned k = first; largest != NO_EXPONENT && k < first + GROUP; k++)
        FOR_LANES (i, DST_COLUMNS)
            exponent[i] = larger(exponent[i], a[k].exponent[i] + b->exponent[k]);
    for (unsigned k = first; largest != NO_EXPONENT && k < first + GROUP; k++)
        FOR_LANES (i, DST_COLUMNS)
            value[i] += shift_ties_away(a[k].value[i] * b->value[k],
                                        exponent[i] - a[k].exponent[i] - b->exponent[k]);
    FOR_LANES (i, DST_COLUMNS) {
        sum->value[i] = value[i];
        sum->exponent[i] = exponent[i] + target->bias;
    }
}

/* Whether a row of Dst is all zeros and gets nothing but zeros, as unused rows of SrcB give. */
LANEWISE bool stays_zero(const struct target *target, unsigned row, const struct terms *b)
{
    const uint16_t *high = target->dst[row];
    const uint16_t *low = target->dst[row + (target->wide ? DST_LOW_HALF_ROWS : 0)];
    uint32_t bits = 0;
    FOR_LANES (i, DST_COLUMNS)
        bits |= high[i] | low[i] | (b->exponent[i] ^ NO_EXPONENT);
    return !bits;
}

VECTORIZED static void multiply_matrices(struct target *target, const struct calculation *job)
{
    struct terms a[FACE_ROWS], b[BLOCK_ROWS], first, second;
    read_rows(a, &job->a, FACE_ROWS, SRCA_SLICES[job->phase]);
    read_rows(b, &job->b, job->rows, SRCB_SLICES[job->phase]);
    for (unsigned row = 1; job->broadcasts_row && row < job->rows; row++) {
        b[row] = b[0];
        for (unsigned i = 0; row % 2 && i < DST_COLUMNS; i++)
            b[row].exponent[i] = NO_EXPONENT;
    }
    for (unsigned row = 0; row < job->rows; row++) {
        if (stays_zero(target, row, &b[row]))
            continue;
        sum_products(&first, a, &b[row], 0, target);
        sum_products(&second, a, &b[row], GROUP, target);
        accumulate(target, row, &first, &second);
    }
}

/* Each counts as a product with one, so a fidelity phase scales it as it would that. */
LANEWISE void add(struct terms *restrict a, const struct terms *b, int32_t sign,
                  const struct target *target)
{
    const int32_t one = target->exponent_of_one;
    const int32_t bias = target->bias + one + target->exponent_of_nothing;
    FOR_LANES (i, DST_COLUMNS) {
        int32_t exponent = larger(larger(a->exponent[i], b->exponent[i]), -one);
        a->value[i] = shift_ties_away(a->value[i], exponent - a->exponent[i]) +
                      shift_ties_away(sign * b->value[i], exponent - b->exponent[i]);
        a->exponent[i] = exponent + bias;
    }
}

LANEWISE void multiply(struct terms *restrict a, const struct terms *b, const struct target *target)
{
    const int32_t nothing = target->exponent_of_nothing, bias = target->bias;
    FOR_LANES (i, DST_COLUMNS) {
        int32_t exponent = a->exponent[i] + b->exponent[i];
        a->value[i] *= b->value[i] & (int32_t)lane_mask(exponent > nothing);
        a->exponent[i] = larger(exponent, nothing) + bias;
    }
}

VECTORIZED static void combine_elements(struct target *target, const struct calculation *job)
{
    static const struct terms nothing;
    bool multiplies = job->operation == FPU_MULTIPLY;
    struct terms a[BLOCK_ROWS], b[BLOCK_ROWS];
    read_rows(a, &job->a, BLOCK_ROWS, multiplies ? SRCA_SLICES[job->phase] : WHOLE);
    read_rows(b, &job->b, BLOCK_ROWS, multiplies ? SRCB_SLICES[job->phase] : WHOLE);
    for (unsigned row = 0; row < BLOCK_ROWS; row++) {
        struct terms *other = &b[job->broadcasts_row ? 0 : row];
        for (unsigned i = 1; job->broadcasts_column && i < DST_COLUMNS; i++) {
            other->value[i] = other->value[0];
            other->exponent[i] = other->exponent[0];
        }
        if (multiplies)
            multiply(&a[row], other, target);
        else
            add(&a[row], other, job->operation == FPU_SUBTRACT ? -1 : 1, target);
        accumulate(target, row, &a[row], &nothing);
    }
}

bool fpu_calculate_floats(const struct calculation *job)
{
    const struct fpu_setup *setup = job->setup;
    int32_t one = setup->fp16 ? FP16_BIAS : FLOAT_BIAS;
    struct target target = {
        .dst = job->dst,
        .undefined = job->undefined,
        .dither = job->dither,
        .wide = setup->wide,
        .fp16 = setup->fp16 && !setup->wide,
        .bias = (setup->wide ? FLOAT_BIAS : one) - 2 * one,
        .exponent_of_one = one,
        .exponent_of_nothing =
            -(int32_t)(SRCA_SLICES[job->phase].skipped + SRCB_SLICES[job->phase].skipped),
    };
    if (job->operation == FPU_MULTIPLY_MATRICES)
        multiply_matrices(&target, job);
    else
        combine_elements(&target, job);
    return !target.misnormalized;
}
