/*
 * Where a sum that cancels can go wrong, it starts from an offset larger than all its products
 * together, and so never comes near zero. That costs precision in proportion to the offset.
 *
 * An offset of its own always suits a sum, but takes twice the time. One offset for the whole block
 * takes almost none, and may be far too large for some sums. But the error allowed grows with a
 * sum's magnitudes. So the least sum of magnitudes in a block's first chunk earns credit, which
 * chunks spend on one offset. When it runs out, another chunk earns more.
 */
#include "ckernels/matmul/compute/ways.h"

#include "ckernels/matmul/compute/measure.h"

enum { EXPONENT_SHIFT = 23, BIAS = 127, FRACTION_BITS = 24 };
#define SIGN_BIT 0x80000000u

/* In 2^-11 of the magnitudes, 16 are allowed. The matrix unit's own errors may take 10. */
enum { SHARE = 6, SHARE_BITS = 11 };

/* A square under 2^-126 is lost, and a chunk has at most 2^9 tiles. */
enum { LEAST_SQUARE_SUM = BIAS - 112 };

/* Above these exponents a value may be NaN or infinite, or an offset may overflow. */
enum { GREATEST_SQUARE_SUM = BIAS + 112, GREATEST_FP16_SQUARE_SUM = BIAS + 31 };

static uint32_t power_of_two(uint32_t exponent)
{
    return exponent << EXPONENT_SHIFT;
}

/*
 * By Cauchy and Schwarz, the products' magnitudes add up to at most 8 times the geometric mean of
 * the two sums of squares. A float's bits are its logarithm, low by at most 0.09. The sums are low
 * by at most 0.12 in the same measure, and the rest of the quarter is a margin.
 */
static uint32_t least_offset(const uint32_t *bounds)
{
    enum { LOG2_OF_8 = 3, QUARTER = 1 << (EXPONENT_SHIFT - 2) };
    uint32_t least = power_of_two(LEAST_SQUARE_SUM), mean = 0;
    for (uint32_t which = 0; which < OPERANDS; which++)
        mean += (bounds[which] > least ? bounds[which] : least) / 2;
    return mean + QUARTER + power_of_two(LOG2_OF_8);
}

static uint32_t exponent_above(uint32_t bits)
{
    return (bits >> EXPONENT_SHIFT) + 1;
}

static void earn(struct account *account, const struct chunk *chunk)
{
    uint32_t least = least_sum_of_magnitudes(chunk), one = power_of_two(1);
    account->unit = least >> EXPONENT_SHIFT;
    account->credit = account->unit ? SHARE * (one + least % one) : 0;
}

/*
 * Pays for a chunk at that offset, if it can. Each word of the matrix unit rounds by up to 2.5
 * times 2^-24 of the offset, and a tile has two for each phase. Adding in L1 takes up to 8 more.
 */
static bool spend(struct account *account, uint32_t exponent, uint32_t depth)
{
    enum { LONGEST_SHIFT = 20, SCALE = SHARE_BITS + EXPONENT_SHIFT - FRACTION_BITS };
    uint32_t roundings = 5 * work.phases * depth + 8;
    int32_t shift = (int32_t)(exponent - account->unit) + SCALE;
    if (shift > LONGEST_SHIFT)
        return false;
    uint32_t cost = roundings << (shift > 0 ? shift : 0);
    if (cost > account->credit)
        return false;
    account->credit -= cost;
    return true;
}

/* Returns what must be added to the sums. */
static uint32_t settle(struct account *account)
{
    uint32_t owed = account->owed;
    account->owed = 0;
    return owed ? SIGN_BIT | power_of_two(account->exponent + owed - 1) : 0;
}

/*
 * Offsets alternate in sign, and so cancel in L1; three chunks take 2, -1 and -1. A new offset has
 * room for chunks of the full depth, with somewhat larger values. This fails for lack of credit.
 */
static bool try_one_offset(struct account *account, const struct chunk *chunk, uint32_t least,
                           struct choice *choice)
{
    enum { HEADROOM = 1 << (EXPONENT_SHIFT - 2), GROWTH = 1 << (EXPONENT_SHIFT - 1) };
    uint32_t depth = chunk->depth.count, left = work.parts - chunk->part;
    if (account->owed && exponent_above(least) <= account->exponent &&
        spend(account, account->exponent, depth)) {
        account->owed--;
        *choice = (struct choice){WAY_ONE_OFFSET, SIGN_BIT | power_of_two(account->exponent), 0};
        return true;
    }
    for (uint32_t tiles = depth; left > 1 && tiles < work.most_depth; tiles += tiles / 2 + 1)
        least += GROWTH;
    uint32_t exponent = exponent_above(least + HEADROOM), times = left % 2 && left > 1 ? 2 : 1;
    if ((account->owed && left == 1) || !spend(account, exponent + times - 1, depth))
        return false;
    *choice = (struct choice){WAY_ONE_OFFSET, power_of_two(exponent + times - 1), settle(account)};
    account->exponent = exponent;
    account->owed = times;
    if (left == 1)
        choice->addend = settle(account);
    return true;
}

static struct choice choose_offset(struct account *account, const struct chunk *chunk,
                                   uint32_t least)
{
    struct choice choice;
    bool has_magnitudes = !chunk->part;
    if (!try_one_offset(account, chunk, least, &choice)) {
        bool earns = chunk->part && chunk->part + 1 < work.parts && !account->is_closed;
        if (!has_magnitudes)
            take_magnitudes(chunk);
        has_magnitudes = true;
        if (earns)
            earn(account, chunk);
        if (!earns || !try_one_offset(account, chunk, least, &choice)) {
            account->is_closed |= earns;
            return (struct choice){WAY_OWN_OFFSETS, 0, settle(account)};
        }
    }
    if (has_magnitudes)
        pop_chunk(CB_MAGNITUDES);
    return choice;
}

/* A block's first chunk earns its credit while the bounds are on their way. */
struct choice choose_way(struct account *account, const struct chunk *chunk)
{
    bool has_magnitudes = MATMUL_NEEDS_OFFSET && !chunk->part;
    if (!work.shares_bounds)
        measure_chunk(chunk);
    if (has_magnitudes)
        take_magnitudes(chunk);
    if (has_magnitudes && work.parts > 1)
        earn(account, chunk);

    uint32_t bounds[OPERANDS];
    await_bounds(bounds);
    uint32_t limit = power_of_two(
        1 + (work.in_format == FORMAT_FP16 ? GREATEST_FP16_SQUARE_SUM : GREATEST_SQUARE_SUM));
    if (bounds[LEFT] >= limit || bounds[RIGHT] >= limit) {
        if (has_magnitudes)
            pop_chunk(CB_MAGNITUDES);
        return (struct choice){WAY_SFPU, 0, settle(account)};
    }
    return MATMUL_NEEDS_OFFSET ? choose_offset(account, chunk, least_offset(bounds))
                               : (struct choice){WAY_PLAIN, 0, 0};
}
