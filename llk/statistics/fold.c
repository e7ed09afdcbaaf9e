/* From the kept vectors to their results, and back. */
#include "llk/statistics/sets.h"

/* Register i gets row i of register 0, in all four of its rows. */
INLINE void separate_rows(void)
{
#pragma GCC unroll 3
    for (uint32_t reg = 1; reg < 4; reg++)
        copy(reg, 0);
    TENSIX(SFPTRANSP, );
}

/* Along each row of lanes, to the right. */
INLINE void rotate(uint32_t to, uint32_t from, uint32_t lanes)
{
#pragma GCC unroll 4
    for (uint32_t done = 0; done < lanes; done++) {
        TENSIX(SFPSHFT2, .vc = done ? to : from, .vd = to, .mod1 = SFPSHFT2_ROTATE_LANES);
        pause();
    }
}

/*
 * ---- SFPU_EACH_ROW. Set c ends up in column c of the lanes, by a butterfly of three levels.
 *
 * Register FIRST_MASK + level has that bit of the lane's column as its sign.
 */

enum { FIRST_MASK = 5, LEVELS = 3 };

INLINE void make_masks(void)
{
#pragma GCC unroll 3
    for (uint32_t level = 0; level < LEVELS; level++) {
        copy(FIRST_MASK + level, SFPU_REG_LANE_TIMES_2);
        shift(FIRST_MASK + level, (int32_t)(30 - level));
    }
}

/* Registers `reg` and `reg` + 1, in the lanes that have the level's bit. */
INLINE void exchange(uint32_t reg, uint32_t level)
{
    where(FIRST_MASK + level, SFPSETCC_NEGATIVE);
    TENSIX(SFPSWAP, .vc = reg + 1, .vd = reg, .mod1 = SFPSWAP_EXCHANGE);
    everywhere();
}

INLINE void join(bool maximum, uint32_t reg, uint32_t level)
{
    exchange(reg, level);
    rotate(reg + 1, reg + 1, 1 << level);
    combine(maximum, reg, reg + 1);
}

INLINE void part(uint32_t reg, uint32_t level)
{
    rotate(reg + 1, reg, 1 << level);
    exchange(reg, level);
}

INLINE void fold_rows(bool maximum)
{
    make_masks();
#pragma GCC unroll 4
    for (uint32_t pair = 0; pair < SETS / 2; pair++) {
        uint32_t reg = pair / 2 + pair % 2;
        load(reg, 2 * pair * SFPU_ADDRESS_STEP);
        load(reg + 1, (2 * pair + 1) * SFPU_ADDRESS_STEP);
        join(maximum, reg, 0);
        if (pair % 2)
            join(maximum, reg - 1, 1);
    }
    join(maximum, 0, 2);
}

static void spread_rows(void)
{
    make_masks();
    part(0, 2);
#pragma GCC unroll 4
    for (int32_t pair = SETS / 2 - 1; pair >= 0; pair--) {
        uint32_t reg = pair / 2 + pair % 2;
        if (pair % 2)
            part(reg - 1, 1);
        part(reg, 0);
        store(reg, 2 * pair * SFPU_ADDRESS_STEP);
        store(reg + 1, (2 * pair + 1) * SFPU_ADDRESS_STEP);
    }
}

/* ---- The others. For SFPU_EACH_COLUMN, sets r and r + 4 end up in row r of the lanes. */

INLINE void fold_columns(bool maximum)
{
#pragma GCC unroll 8
    for (uint32_t set = 0; set < SETS; set++)
        load(set, set * SFPU_ADDRESS_STEP);
    combine_halves(maximum);
    TENSIX(SFPTRANSP, );
    combine_four(maximum);
    if (statistics.dim == SFPU_EACH_COLUMN)
        return;
    separate_rows();
    combine_four(maximum);
#pragma GCC unroll 3
    for (uint32_t level = 0; level < LEVELS; level++) {
        rotate(1, 0, SFPU_LANE_COLUMNS / 2 >> level);
        combine(maximum, 0, 1);
    }
}

static void spread_columns(void)
{
    separate_rows();
#pragma GCC unroll 8
    for (uint32_t set = 0; set < SETS; set++)
        store(set % 4, set * SFPU_ADDRESS_STEP);
}

INLINE void fold(bool maximum)
{
    if (statistics.dim == SFPU_EACH_ROW)
        fold_rows(maximum);
    else
        fold_columns(maximum);
}

void statistics_fold(enum kept kept, enum field field, bool maximum)
{
    math.setup = NULL;
    math_set_offset(math.kept_row + kept);
    if (statistics.dim == SFPU_ACROSS_FACES) {
#pragma GCC unroll 8
        for (uint32_t set = 0; set < SETS; set++) {
            load(0, set * SFPU_ADDRESS_STEP);
            store(0, KEPT_RESULTS + field * FACE_SIDE + set * SFPU_ADDRESS_STEP);
        }
        return;
    }
    if (maximum)
        fold(true);
    else
        fold(false);
    seek_kept(0);
    store(0, KEPT_FIELD(field));
}

void statistics_spread(enum kept kept)
{
    math.setup = NULL;
    if (statistics.dim == SFPU_ACROSS_FACES) {
        store(0, kept);
        return;
    }
    math_set_offset(math.kept_row + kept);
    if (statistics.dim == SFPU_EACH_ROW)
        spread_rows();
    else
        spread_columns();
}

void statistics_for_faces(vector_step *step, uint32_t argument)
{
    for (uint32_t vector = 0; vector < SETS; vector++) {
        seek_kept(vector);
        step(vector, argument);
    }
}

/* ---- Indices */

/* Register `reg` gets the part of an index that depends on the lane. */
static void index_lanes(uint32_t reg, uint32_t row_step, bool by_columns)
{
    set_bits(reg, by_columns ? FACE_SIDE - 1 : 0);
    TENSIX(SFPAND, .vc = SFPU_REG_LANE_TIMES_2, .vd = reg);
    set_bits(0, row_step);
#pragma GCC unroll 3
    for (int32_t row = 1; row < VECTOR_ROWS; row++) {
        TENSIX(SFPIADD, .imm12 = -row * FACE_SIDE, .vc = SFPU_REG_LANE_TIMES_2, .vd = 1,
               .mod1 = SFPIADD_IMMEDIATE | SFPIADD_FLAG_NOT_NEGATIVE);
        add_integer(reg, 0);
    }
    everywhere();
}

/* With its sign set, the least index is the greatest value. So it is found as a maximum is. */
void statistics_locate(void)
{
    enum { INDEX, BEST, OTHER, LANE_INDEX };
    unsigned dim = statistics.dim;
    bool by_columns = dim != SFPU_EACH_COLUMN && dim != SFPU_ACROSS_FACES;
    uint32_t row_step = dim == SFPU_WHOLE_TILE   ? statistics.pitch
                        : dim == SFPU_WHOLE_PAGE ? FACE_SIDE
                                                 : dim == SFPU_EACH_COLUMN;
    for_vectors(spread_centre, 0);
    index_lanes(LANE_INDEX, row_step, by_columns);
    for (uint32_t set = 0; set < SETS; set++) {
        uint32_t row = dim == SFPU_EACH_COLUMN  ? set / 4 * FACE_SIDE
                       : dim == SFPU_WHOLE_PAGE ? statistics.set_rows[set]
                                                : set * VECTOR_ROWS;
        seek_kept(set);
        load(INDEX, KEPT_SECOND);
        add_integer(INDEX, LANE_INDEX);
        set_bits(OTHER, row * row_step | SIGN_BIT);
        add_integer(INDEX, OTHER);
        load(BEST, KEPT_FIRST);
        load(OTHER, KEPT_CENTRE);
        negate(OTHER, OTHER);
        give_up_unless_equal(INDEX, OTHER, BEST);
        store(INDEX, KEPT_FIRST);
    }
}
