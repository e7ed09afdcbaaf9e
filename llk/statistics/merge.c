/* From the folded results of several cores to those of all their tiles. */
#include "llk/statistics/sets.h"

/* Shares lie `pitch` Dst rows apart. Every routine starts with the offset at the first. */
struct shares {
    uint32_t row, count, pitch;
};

INLINE uint32_t share_rows(void)
{
    return statistics_share_rows(statistics.dim, statistics.op);
}

/* The packers read the whole tile, so all of it gets some value. */
void statistics_share(void)
{
    REQUIRE("sfpu_reduce_share",
            statistics.stages & (statistics.op == SFPU_MOMENTS ? STAGE_DIVIDED : STAGE_ENDED),
            "sfpu_reduce_end, and for SFPU_MOMENTS sfpu_reduce_divide");
    uint32_t kept = math.kept_row + KEPT_RESULTS - dst.half, end = share_rows();
    math_await_half();
    math_set_offset(dst.half);
#pragma GCC unroll 32
    for (uint32_t row = VECTOR_ROWS; row < DST_TILE_ROWS; row += SFPU_ADDRESS_STEP)
        store(ZERO, row);
    for (uint32_t row = 0; row < end; row += SFPU_ADDRESS_STEP) {
        load(0, kept + row);
        store(0, row);
    }
    math_hand_over_half();
    dst_flip();
}

/* Into register 0, by pairs. A share that is missing counts as zero, or as the first once more. */
INLINE void combine_shares(bool maximum, uint32_t row, const struct shares *shares)
{
    uint32_t count = shares->count, pitch = shares->pitch;
    math_set_offset(row);
#pragma GCC unroll 8
    for (uint32_t share = 0; share < SFPU_MOST_SHARES; share++) {
        if (__builtin_expect(share < count, true))
            load(share, share * pitch);
        else
            copy(share, maximum ? 0 : ZERO);
    }
    combine_halves(maximum);
    combine_four(maximum);
}

/* One vector of a field. It stays in register 0 too. */
static void merge_field(const struct shares *shares, uint32_t vector, enum field field,
                        bool maximum)
{
    uint32_t address = kept_field(field);
    uint32_t row = shares->row + address - KEPT_RESULTS + vector * SFPU_ADDRESS_STEP;
    if (maximum)
        combine_shares(true, row, shares);
    else
        combine_shares(false, row, shares);
    seek_kept(vector);
    store(0, address);
}

static void merge_indices(const struct shares *shares, uint32_t vector)
{
    enum { MAXIMUM, VALUE, INDEX, BEST };
    uint32_t to_centre = kept_field(FIELD_CENTRE) - KEPT_RESULTS;
    merge_field(shares, vector, FIELD_CENTRE, true);
    set_bits(BEST, LEAST_BITS);
    for (uint32_t share = 0; share < shares->count; share++) {
        math_set_offset(shares->row + share * shares->pitch + vector * SFPU_ADDRESS_STEP);
        load(INDEX, 0);
        load(VALUE, to_centre);
        give_up_unless_equal(INDEX, VALUE, MAXIMUM);
        order(BEST, INDEX);
    }
    seek_kept(vector);
    store(BEST, KEPT_RESULTS);
}

enum { SUM, FACTOR, TOTAL, WEIGHING_WORDS = 3 };

INLINE void record_weighing(void)
{
    replay_record(0, WEIGHING_WORDS);
    load(SUM, 0);
    load(FACTOR, kept_field(FIELD_CENTRE) - KEPT_RESULTS);
    mad(TOTAL, SUM, FACTOR, TOTAL);
}

/* Each sum is scaled by exp(its centre - the greatest). */
static void merge_exponentials(const struct shares *shares, uint32_t vector)
{
    uint32_t to_centre = kept_field(FIELD_CENTRE) - KEPT_RESULTS, pitch = shares->pitch;
    uint32_t row = shares->row + vector * SFPU_ADDRESS_STEP;
    merge_field(shares, vector, FIELD_CENTRE, true);
    negate(MINUS_CENTRE, 0);
    statistics_long_exp(row + to_centre, pitch, (shares->count + 1) / 2, 2 * pitch, 4 * pitch);
    copy(TOTAL, ZERO);
    for (uint32_t left = shares->count; left; left--, row += pitch) {
        math_set_offset(row);
        TENSIX(REPLAY, .count = WEIGHING_WORDS);
    }
    seek_kept(vector);
    store(TOTAL, KEPT_RESULTS);
}

/* Registers of the moments' merge. The first four are statistics_reciprocal's too. */
enum { COUNT, DISTANCE, OWN_MEAN, SQUARE, MEANS, SQUARES, COUNTS, CENTRE };

enum { MEAN_WORDS = 7, MOMENTS_WORDS = 12 };

/* The routines add a share's count times its mean, or both its moments, as measured from -CENTRE.
 */
INLINE void record_moments(bool with_squares)
{
    replay_record(with_squares ? MEAN_WORDS : 0, with_squares ? MOMENTS_WORDS : MEAN_WORDS);
    load(DISTANCE, FIELD_CENTRE * SFPU_ADDRESS_STEP);
    add(DISTANCE, DISTANCE, CENTRE);
    load(OWN_MEAN, FIELD_FIRST * SFPU_ADDRESS_STEP);
    add(DISTANCE, DISTANCE, OWN_MEAN);
    if (with_squares) {
        load(SQUARE, FIELD_SQUARES * SFPU_ADDRESS_STEP);
        negate(COUNT, OWN_MEAN);
        mad(SQUARE, COUNT, OWN_MEAN, SQUARE);
    }
    load(COUNT, FIELD_COUNT * SFPU_ADDRESS_STEP);
    if (with_squares)
        mad(SQUARE, DISTANCE, DISTANCE, SQUARE);
    mad(MEANS, COUNT, DISTANCE, MEANS);
    add(COUNTS, COUNT, COUNTS);
    if (with_squares)
        mad(SQUARES, COUNT, SQUARE, SQUARES);
}

INLINE void sum_moments(const struct shares *shares, bool with_squares)
{
    copy(MEANS, ZERO);
    copy(SQUARES, ZERO);
    copy(COUNTS, ZERO);
    for (uint32_t left = shares->count, row = shares->row; left; left--, row += shares->pitch) {
        math_set_offset(row);
        TENSIX(REPLAY, .index = with_squares ? MEAN_WORDS : 0,
               .count = with_squares ? MOMENTS_WORDS : MEAN_WORDS);
    }
    seek_kept(0);
}

/* First the mean, from the first share's centre. That is the new centre, for both moments. */
static void merge_moments(const struct shares *shares)
{
    enum { RECIPROCAL = 1 };
    math_set_offset(shares->row);
    load(CENTRE, FIELD_CENTRE * SFPU_ADDRESS_STEP);
    negate(CENTRE, CENTRE);
    sum_moments(shares, false);
    store(COUNTS, KEPT_FIELD(FIELD_COUNT));
    copy(0, COUNTS);
    statistics_reciprocal();
    store(RECIPROCAL, KEPT_FIELD(FIELD_FIRST));
    negate(CENTRE, CENTRE);
    mad_and_wait(CENTRE, MEANS, RECIPROCAL, CENTRE);
    store(CENTRE, KEPT_FIELD(FIELD_CENTRE));
    negate(CENTRE, CENTRE);
    sum_moments(shares, true);
    load(RECIPROCAL, KEPT_FIELD(FIELD_FIRST));
    multiply(MEANS, MEANS, RECIPROCAL);
    multiply(SQUARES, SQUARES, RECIPROCAL);
    store(MEANS, KEPT_FIELD(FIELD_FIRST));
    store(SQUARES, KEPT_FIELD(FIELD_SQUARES));
}

void statistics_merge(uint32_t count)
{
    unsigned op = statistics.op;
    const struct shares shares = {dst.half, count, share_rows()};
    REQUIRE("sfpu_reduce_merge",
            statistics.stages & STAGE_ENDED && count - 1 < SFPU_MOST_SHARES &&
                count * shares.pitch <= DST_TILE_ROWS,
            "sfpu_reduce_end, and from 1 to 8 shares that fit a tile");
    statistics.stages |= STAGE_MERGED;
    math.setup = NULL;
    admit_unpacker();
    /* While the shares are on their way. */
    if (op == SFPU_MOMENTS) {
        record_moments(false);
        record_moments(true);
    } else if (op == SFPU_EXP_SUM) {
        use_setup(statistics_set_up_long_exp);
        record_weighing();
    }
    open_fp32_half();
    for (uint32_t vector = 0; vector < statistics.vectors; vector++) {
        if (op == SFPU_ARGMAX)
            merge_indices(&shares, vector);
        else if (op == SFPU_EXP_SUM)
            merge_exponentials(&shares, vector);
        else if (op == SFPU_MOMENTS)
            merge_moments(&shares);
        else
            merge_field(&shares, vector, FIELD_FIRST, op == SFPU_MAX);
    }
    if (op == SFPU_SQUARES)
        merge_field(&shares, 0, squares_field(), false);
    math_hand_over_half();
    dst_flip();
}
