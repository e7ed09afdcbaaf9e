/*
 * Where a sum that cancels can go wrong, it starts from an offset larger than all its products
 * together, and so never comes near zero. That costs precision in proportion to the offset.
 *
 * An offset of its own always suits a sum, but takes twice the time. One offset for the whole block
 * takes almost none, and may be far too large for some sums. So a block's first chunk has its own
 * offsets, which show the least sum of magnitudes. The error allowed grows with that sum, and a
 * share of it is credit that later chunks spend on one offset. When it runs out, a chunk earns
 * more.
 */
#include "ckernels/matmul/compute/ways.h"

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

static void measure(uint32_t *bounds, bool has_credit, uint32_t left_tiles, uint32_t right_tiles)
{
    uint32_t first = has_credit ? BOUND_CREDIT : BOUND_LEFT;
    pack_reconfig_l1_acc(false);
    cb_reserve_back(CB_BOUNDS, BOUNDS);
    tile_regs_acquire();
    if (has_credit)
        offset_least_tile(BOUND_CREDIT);
    bound_squares(CB_LEFT, left_tiles, false, BOUND_LEFT);
    bound_squares(CB_RIGHT, right_tiles, true, BOUND_RIGHT);
    tile_regs_commit();
    tile_regs_wait();
    pack_block_at(first, CB_BOUNDS, first, BOUNDS - first);
    tile_regs_release();
    cb_push_back(CB_BOUNDS, BOUNDS);
    cb_wait_front(CB_BOUNDS, BOUNDS);
    for (uint32_t tile = first; tile < BOUNDS; tile++)
        bounds[tile] = read_tile_value(CB_BOUNDS, tile, 0);
    cb_pop_front(CB_BOUNDS, BOUNDS);
}

/*
 * By Cauchy and Schwarz, the products' magnitudes add up to at most 8 times the geometric mean of
 * the two sums of squares. A float's bits are its logarithm, low by at most 0.09. The sums are low
 * by at most 0.12 in the same measure, and the rest of the quarter is a margin.
 */
static uint32_t offset_exponent(const uint32_t *bounds)
{
    enum { LOG2_OF_8 = 3, QUARTER = 1 << (EXPONENT_SHIFT - 2) };
    uint32_t least = power_of_two(LEAST_SQUARE_SUM), mean = 0;
    for (uint32_t tile = BOUND_LEFT; tile <= BOUND_RIGHT; tile++)
        mean += (bounds[tile] > least ? bounds[tile] : least) / 2;
    return ((mean + QUARTER) >> EXPONENT_SHIFT) + 1 + LOG2_OF_8;
}

/*
 * Pays for a chunk at that offset, if it can. Each word of the matrix unit rounds by up to 2.5
 * times 2^-24 of the offset, and a tile has two for each phase. Adding in L1 takes up to 8 more.
 */
static bool spend(struct account *account, uint32_t exponent, uint32_t depth)
{
    enum { LONGEST_SHIFT = 20 };
    uint32_t roundings = 5 * work.phases * depth + 8;
    int32_t shift = (int32_t)(exponent - account->unit) + SHARE_BITS + EXPONENT_SHIFT - FRACTION_BITS;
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

/* Offsets alternate in sign, and so cancel in L1. Three chunks take 2, -1 and -1. */
static struct choice choose_offset(struct account *account, uint32_t exponent, uint32_t depth,
                                   uint32_t left)
{
    if (account->owed && exponent <= account->exponent &&
        spend(account, account->exponent, depth)) {
        account->owed--;
        return (struct choice){WAY_ONE_OFFSET, SIGN_BIT | power_of_two(account->exponent), 0};
    }
    uint32_t addend = settle(account), times = left % 2 && left > 1 ? 2 : 1;
    if ((addend && left == 1) || !spend(account, exponent + times - 1, depth))
        return (struct choice){WAY_OWN_OFFSETS, 0, addend};
    uint32_t offset = power_of_two(exponent + times - 1);
    account->exponent = exponent;
    account->owed = times;
    return (struct choice){WAY_ONE_OFFSET, offset, left > 1 ? addend : settle(account)};
}

struct choice choose_way(struct account *account, const struct block *block, uint32_t depth,
                         uint32_t left)
{
    uint32_t bounds[BOUNDS];
    measure(bounds, account->has_new_credit, block->rows.count * depth,
            depth * block->columns.count);
    if (account->has_new_credit) {
        uint32_t least = bounds[BOUND_CREDIT], one = power_of_two(1);
        account->unit = least >> EXPONENT_SHIFT;
        account->credit = account->unit ? SHARE * (one + least % one) : 0;
    }

    uint32_t limit =
        power_of_two(1 + (work.in_format == FORMAT_FP16 ? GREATEST_FP16_SQUARE_SUM
                                                                 : GREATEST_SQUARE_SUM));
    struct choice choice = {WAY_PLAIN, 0, 0};
    if (bounds[BOUND_LEFT] >= limit || bounds[BOUND_RIGHT] >= limit)
        choice = (struct choice){WAY_SFPU, 0, settle(account)};
    else if (MATMUL_NEEDS_OFFSET)
        choice = choose_offset(account, offset_exponent(bounds), depth, left);
    account->has_new_credit = choice.way == WAY_OWN_OFFSETS;
    return choice;
}
