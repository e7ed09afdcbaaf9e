#include "host/eval/grid.h"

#include <float.h>
#include <math.h>

#include "host/base/float_bits.h"
#include "host/base/format.h"

enum {
    PATTERN_BITS = 16,
    ROUNDS = 64, /* of several operands */
    FP32_ROUNDS = 1024,
    MIXED_BFP8_ROUNDS = 2,
    MODERATE_BINADES = 8,
    SMALL_WHOLE = 16,
};

/* The other operands are 1 in the first round, and special in the second. */
enum { ROUND_OF_ONES, ROUND_OF_SPECIALS };

/* In any later round, each is drawn as one of these. */
enum partner {
    PARTNER_ANY,
    PARTNER_SCALED, /* the leading operand times a moderate factor */
    PARTNER_MODERATE,
    PARTNER_CLOSE,    /* to the leading operand or its negative, where sums cancel */
    PARTNER_NEAR_ONE, /* where a power is hardest */
    PARTNER_SIMPLE,   /* special, or a small multiple of a half */
    PARTNERS
};

static const float SPECIALS[] = {0, INFINITY, NAN, 1, FLT_MIN, FLT_MIN / 4, 0x1p-14f, 0x1p-20f};
enum { SIGNED_SPECIALS = 2 * sizeof SPECIALS / sizeof *SPECIALS, SPECIAL_BITS = 4 };
_Static_assert(SIGNED_SPECIALS == 1 << SPECIAL_BITS, "a round holds every mix of four");

uint64_t grid_rounds(const struct grid *grid)
{
    if (grid->arity > 1)
        return grid->format == CRADLE_FP32 ? FP32_ROUNDS : ROUNDS;
    if (grid->format == CRADLE_FP32)
        return GRID_ROUND;
    return grid->format == CRADLE_BFP8_B ? MIXED_BFP8_ROUNDS : 1;
}

static float special(uint64_t index)
{
    float value = SPECIALS[index % SIGNED_SPECIALS / 2];
    return index % 2 ? -value : value;
}

/* Of either sign, from 2^-4 to 2^4. */
static float moderate(uint32_t random)
{
    uint32_t binade = float_exponent(random) % MODERATE_BINADES;
    return float_from_bits(float_with_exponent(random, FLOAT_BIAS - MODERATE_BINADES / 2 + binade));
}

static float from_pattern(cradle_dtype format, uint16_t top, uint16_t rest)
{
    float value =
        float_from_bits((uint32_t)top << PATTERN_BITS | (format == CRADLE_FP32 ? rest : 0));

    if (format == CRADLE_FP16)
        format_widen(format, &top, &value, 1);
    return value;
}

/* Of either sign, from 2^-24 to 1. */
static float small_share(uint32_t random)
{
    return ldexpf(moderate(random), -MODERATE_BINADES / 2 - (int)(random % (FLT_MANT_DIG - 3)));
}

static float partner(cradle_dtype format, float lead, uint64_t random)
{
    const uint32_t bits = random >> 32, choice = (uint32_t)random / PARTNERS;

    switch ((uint32_t)random % PARTNERS) {
    case PARTNER_ANY:
        return from_pattern(format, bits >> PATTERN_BITS, bits);
    case PARTNER_SCALED:
        return lead * moderate(bits);
    case PARTNER_MODERATE:
        return moderate(bits);
    case PARTNER_CLOSE:
        return (choice % 2 ? lead : -lead) * (1 + small_share(bits));
    case PARTNER_NEAR_ONE:
        return (choice % 4 ? 1 : -1) * (1 + small_share(bits));
    default:
        return choice % 2 ? special(bits)
                          : ((int)(bits % (4 * SMALL_WHOLE)) - 2 * SMALL_WHOLE) / 2.0f;
    }
}

static void choose(const struct grid *grid, uint64_t index, float *const *operands, size_t i)
{
    const uint64_t round = index / GRID_ROUND, column = index % GRID_ROUND;
    const int last = grid->arity - 1;
    const int leading = round > ROUND_OF_SPECIALS ? last - (int)(round % grid->arity) : last;
    uint64_t random = grid_hash(grid_hash(grid->seed) + index);
    float lead = from_pattern(grid->format, column, round ? random : 0);

    if (grid->format == CRADLE_BFP8_B && round % MIXED_BFP8_ROUNDS)
        lead = moderate(random);
    /* The last columns are NaNs or huge, and other rounds have those: all mixes of specials go
     * there. */
    const uint64_t mixes = 1u << SPECIAL_BITS * grid->arity;
    if (last && round == ROUND_OF_SPECIALS && column >= GRID_ROUND - mixes)
        lead = special(column / (mixes / SIGNED_SPECIALS));
    for (uint64_t operand = 0, digits = column; (int)operand <= last;
         operand++, digits /= SIGNED_SPECIALS) {
        random = grid_hash(random);
        float value = (int)operand == leading      ? lead
                      : round == ROUND_OF_ONES     ? 1
                      : round == ROUND_OF_SPECIALS ? special(digits)
                                                   : partner(grid->format, lead, random);
        operands[operand][i] = grid->format != CRADLE_BFP8_B || isfinite(value) ? value : 0;
    }
}

void grid_fill(const struct grid *grid, uint64_t start, size_t count, float *const *operands)
{
    for (size_t i = 0; i < count; i++)
        choose(grid, start + i, operands, i);
    for (int operand = 0; operand < grid->arity; operand++)
        format_round(grid->format, operands[operand], count);
}
