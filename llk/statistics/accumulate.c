/* Taking tiles in, lane by lane. */
#include "llk/sfpu.h"
#include "llk/statistics/sets.h"

struct statistics statistics;

void statistics_init(enum sfpu_reduce_dim dim)
{
    if (dst.format != FORMAT_FP32 || dst_lacks_scratch() || dim > SFPU_WHOLE_PAGE)
        kernel_fail("sfpu_reduce_init needs fp32 in Dst, which dst_set_format can choose, and a "
                    "member of enum sfpu_reduce_dim");
    /* pack_tile rounds to bf16 in the first tile of scratch, and to fp16 in the second. */
    math.kept_row = DST_SCRATCH_ROW + (statistics_format == FORMAT_FP16 ? 0 : DST_TILE_ROWS);
    math.setup = NULL;
    sfpu_borrow_scratch();
    statistics.dim = dim;
    statistics.stages = 0;
    bool columns = dim == SFPU_EACH_COLUMN, faces = dim == SFPU_ACROSS_FACES;
    statistics.near = columns ? VECTOR_ROWS : faces ? FACE_SIDE : SFPU_ADDRESS_STEP;
    statistics.vectors = faces ? SETS : 1;
    statistics.far = columns || faces ? 2 * statistics.near : FACE_SIDE;
    for (uint32_t set = 0; set < SETS; set++)
        statistics.set_rows[set] = columns ? set / 2 * FACE_SIDE + set % 2 * SFPU_ADDRESS_STEP
                                   : faces ? set * SFPU_ADDRESS_STEP
                                           : set / 4 * 2 * FACE_SIDE + set % 4 * VECTOR_ROWS;
        /* SFPTRANSP reads them all. */
#pragma GCC unroll 8
    for (uint32_t reg = 0; reg < SFPU_WORKING_REGISTERS; reg++)
        copy(reg, ZERO);
    seek_kept(0);
    fill(KEPT_RESULTS, 0);
    fill(KEPT_OFFSET, 0);
}

void statistics_begin(enum sfpu_reduce_op op)
{
    bool centred = op == SFPU_EXP_SUM || op == SFPU_MOMENTS, two_sums = op >= SFPU_SQUARES;
    REQUIRE("sfpu_reduce_begin",
            op <= SFPU_MOMENTS && (!centred || statistics.stages & STAGE_CENTRED) &&
                (!two_sums || statistics.dim == SFPU_EACH_ROW),
            "sfpu_reduce_centre for a reduction about a centre, and SFPU_EACH_ROW for squares");
    math.setup = NULL;
    statistics.op = op;
    statistics.stages = STAGE_ADDING;
    statistics.index = 0;
    statistics.pitch = TILE_SIDE;

    seek_kept(0);
    if (op == SFPU_MAX || op == SFPU_ARGMAX) {
        set_bits(0, LEAST_BITS);
    } else {
        copy(0, ZERO);
        fill(KEPT_FIRST + KEPT_ERROR, 0);
    }
    fill(KEPT_FIRST, 0);
    if (two_sums || op == SFPU_ARGMAX) {
        fill(KEPT_SECOND, ZERO);
        fill(KEPT_SECOND + KEPT_ERROR, ZERO);
    }
}

/* ---- Sums. Those of a half's tiles are made apart, and then added to the kept ones. */

enum { CENTRE = SECOND_SUM + 1 };
enum { FIRST_TILE_WORDS = 6, TILES_WORDS = FIRST_TILE_WORDS + 8 };
enum { KEEPING_WORDS = 4 + ADD_TO_KEPT_WORDS(1) };

/* By pairs. After either tile, the two sums together are the set's. */
static void set_up_sum(void)
{
    set_constant(MINUS_ONE, bits_of(-1));
    replay_record(0, TILES_WORDS + KEEPING_WORDS);
    load_pair(0, 0);
    load_pair(2, 1);
    add(FIRST_SUM, 0, 1);
    add(SECOND_SUM, 2, 3);

    load_pair(0, 2);
    load_pair(2, 3);
    add(0, 0, 1);
    add(2, 2, 3);
    add(FIRST_SUM, FIRST_SUM, SECOND_SUM);
    add(SECOND_SUM, 0, 2);

    load(0, KEPT_ERROR);
    mad_and_wait(FIRST_SUM, FIRST_SUM, ONE, SECOND_SUM);
    add(FIRST_SUM, FIRST_SUM, 0);
    add_to_kept(1, false);
}

void statistics_sum(uint32_t source, uint32_t left)
{
    for (uint32_t count; left; left -= count) {
        uint32_t tile = open_half(source, count = min_u32(left, DST_32_BIT_TILES));
        uint32_t replay = ISA(REPLAY, .count = count > 1 ? TILES_WORDS : FIRST_TILE_WORDS);
        use_setup(set_up_sum);
        for (uint32_t set = 0; set < SETS; set++) {
            math_set_offset(tile + statistics.set_rows[set]);
            tensix_push(replay);
            seek_kept(set);
            TENSIX(REPLAY, .index = TILES_WORDS, .count = KEEPING_WORDS);
        }
        close_half(source);
    }
}

enum { BOTH_SUMS_WORDS = ADD_TO_KEPT_WORDS(2), SQUARES_WORDS = 6, MOMENTS_WORDS = 8 };

/* Without a centre the first sum cannot overflow, so it tells an infinite value from a large one.
 */
static void set_up_two_sums(void)
{
    enum { TINY = MINUS_ONE + 1 };
    bool centred = statistics.op == SFPU_MOMENTS;
    set_constant(MINUS_ONE, bits_of(-1));
    set_constant(TINY, centred ? bits_of(1) : bits_of(0x1p-40f));
    replay_record(0, BOTH_SUMS_WORDS + (centred ? MOMENTS_WORDS : SQUARES_WORDS));
    add_to_kept(2, false);
    load_pair(0, 0);
    if (centred) {
        add(0, 0, CENTRE);
        add(1, 1, CENTRE);
    }
#pragma GCC unroll 2
    for (uint32_t reg = 0; reg < 2; reg++) {
        mad(FIRST_SUM, reg, TINY, FIRST_SUM);
        mad(SECOND_SUM, reg, reg, SECOND_SUM);
    }
}

static __attribute__((noinline)) void sum_twice(uint32_t source, uint32_t left)
{
    bool centred = statistics.op == SFPU_MOMENTS;
    uint32_t replay =
        ISA(REPLAY, .index = BOTH_SUMS_WORDS, .count = centred ? MOMENTS_WORDS : SQUARES_WORDS);
    for (uint32_t count; left; left -= count) {
        uint32_t tile = open_half(source, count = min_u32(left, DST_32_BIT_TILES));
        use_setup(set_up_two_sums);
        for (uint32_t set = 0; set < SETS; set++) {
            seek_kept(set);
            if (centred)
                load(CENTRE, KEPT_CENTRE);
            load(FIRST_SUM, KEPT_FIRST + KEPT_ERROR);
            load(SECOND_SUM, KEPT_SECOND + KEPT_ERROR);
            replay_pairs(tile, count, set, replay);
            seek_kept(set);
            TENSIX(REPLAY, .count = BOTH_SUMS_WORDS);
        }
        close_half(source);
    }
}

/* ---- Maxima. SFPSWAP orders by sign and magnitude, so a NaN must be made a positive one. */

enum { BEST = 4, SQUARES, INDEX = SQUARES, FIRST_INDEX, INFINITE = SFPU_REG_PROGRAMMABLE };
enum { MAX_WORDS = 12 /* a tile */, ARGMAX_WORDS = 11 };

/* Overwrites `size`, whose sign must be clear. */
INLINE void set_nan_where_nan(uint32_t reg, uint32_t size)
{
    TENSIX(SFPIADD, .vc = INFINITE, .vd = size, .mod1 = SFPIADD_SUBTRACT | SFPIADD_FLAG_NEGATIVE);
    set_bits(reg, NAN_BITS);
    everywhere();
}

/* A sum of squares is NaN only if a value is. */
static void set_up_max(void)
{
    set_constant(INFINITE, INFINITY_BITS);
    replay_record(0, DST_32_BIT_TILES * MAX_WORDS);
#pragma GCC unroll 8
    for (uint32_t member = 0; member < 4 * DST_32_BIT_TILES; member++) {
        if (member % 2 == 0)
            load_pair(0, member / 2);
        mad(SQUARES, member % 2, member % 2, SQUARES);
        order(BEST, member % 2);
    }
}

static __attribute__((noinline)) void maximize(uint32_t source, uint32_t left)
{
    for (uint32_t count; left; left -= count) {
        uint32_t tile = open_half(source, count = min_u32(left, DST_32_BIT_TILES));
        use_setup(set_up_max);
        for (uint32_t set = 0; set < SETS; set++) {
            seek_kept(set);
            load(BEST, KEPT_FIRST);
            copy(SQUARES, ZERO);
            math_set_offset(tile + statistics.set_rows[set]);
            tensix_push(ISA(REPLAY, .count = count * MAX_WORDS));
            seek_kept(set);
            set_nan_where_nan(BEST, SQUARES);
            store(BEST, KEPT_FIRST);
        }
        close_half(source);
    }
}

/* For one vector, in register 0. It ends in the lanes where that is greater than all before it. */
static void set_up_argmax(void)
{
    enum { VALUE, SIZE, BEFORE = SIZE };
    set_constant(INFINITE, INFINITY_BITS);
    replay_record(0, ARGMAX_WORDS);
    TENSIX(SFPSETSGN, .vc = VALUE, .vd = SIZE, .mod1 = SFPU_FROM_IMMEDIATE);
    where(SIZE, SFPSETCC_ZERO);
    copy(VALUE, ZERO);
    everywhere();
    set_nan_where_nan(VALUE, SIZE);
    copy(BEFORE, BEST);
    order(BEST, VALUE);
    TENSIX(SFPXOR, .vc = BEST, .vd = BEFORE);
    where(BEFORE, SFPSETCC_NONZERO);
}

/* From one tile to the next, and within a set to the other of a pair and to the second pair. */
static const struct {
    uint16_t tile, near, far;
} INDEX_STEPS[] = {[SFPU_EACH_ROW] = {TILE_SIDE, 1, FACE_SIDE},
                   [SFPU_EACH_COLUMN] = {TILE_SIDE, VECTOR_ROWS, 2 * VECTOR_ROWS},
                   [SFPU_ACROSS_FACES] = {4, 1, 2},
                   [SFPU_WHOLE_TILE] = {TILE_SIDE, 1, FACE_SIDE},
                   [SFPU_WHOLE_PAGE] = {PAGE_VALUES, 1, FACE_SIDE *FACE_SIDE}};

/* An index lacks what depends on its lane and its set, until statistics_locate. */
static __attribute__((noinline)) void maximize_with_indices(uint32_t source, uint32_t left)
{
    const uint32_t unit = FIELD_UNIT(SFPIADD, imm12);
    unsigned dim = statistics.dim, near = statistics.near, far = statistics.far;
    uint32_t to_tile = INDEX_STEPS[dim].tile, to_near = INDEX_STEPS[dim].near * unit;
    uint32_t to_far = INDEX_STEPS[dim].far * unit;
    for (uint32_t count; left; left -= count) {
        uint32_t tile = open_half(source, count = min_u32(left, DST_32_BIT_TILES));
        use_setup(set_up_argmax);
        set_bits(FIRST_INDEX, statistics.index);
        statistics.index += count * to_tile;
        for (uint32_t set = 0; set < SETS; set++) {
            uint32_t note = ISA(SFPIADD, .vc = FIRST_INDEX, .vd = INDEX,
                                .mod1 = SFPIADD_IMMEDIATE | SFPIADD_KEEP_FLAGS);
            seek_kept(set);
            load(BEST, KEPT_FIRST);
            load(INDEX, KEPT_SECOND);
            for (uint32_t done = 0; done < count; done++, note += to_tile * unit) {
                math_set_offset(tile + done * DST_TILE_ROWS + statistics.set_rows[set]);
#pragma GCC unroll 4
                for (uint32_t member = 0; member < 4; member++) {
                    load(0, member % 2 * near + member / 2 * far);
                    TENSIX(REPLAY, .count = ARGMAX_WORDS);
                    tensix_push(note + member % 2 * to_near + member / 2 * to_far);
                    everywhere();
                }
            }
            seek_kept(set);
            store(BEST, KEPT_FIRST);
            store(INDEX, KEPT_SECOND);
        }
        close_half(source);
    }
}

void statistics_seek(uint32_t index, uint32_t pitch)
{
    REQUIRE("sfpu_argmax_seek", statistics.stages & STAGE_ADDING && statistics.op == SFPU_ARGMAX,
            "sfpu_reduce_begin(SFPU_ARGMAX)");
    statistics.index = index;
    statistics.pitch = pitch;
}

void statistics_add(uint32_t source, uint32_t count)
{
    unsigned op = statistics.op;
    REQUIRE("sfpu_reduce_tiles or sfpu_reduce_block", statistics.stages & STAGE_ADDING,
            "sfpu_reduce_begin");
    if (op == SFPU_SUM)
        statistics_sum(source, count);
    else if (op == SFPU_MAX)
        maximize(source, count);
    else if (op == SFPU_ARGMAX)
        maximize_with_indices(source, count);
    else if (op == SFPU_EXP_SUM)
        statistics_sum_exponentials(source, count);
    else
        sum_twice(source, count);
}
