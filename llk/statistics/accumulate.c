/* Taking tiles in, lane by lane. */
#include "llk/sfpu.h"
#include "llk/statistics/sets.h"

/* 1,024 roundings cost a sum 2^-14 of itself at most, which a bf16 softmax can spare. */
enum { PLAIN_CALLS_FOR_SHORT_EXP = 1024 };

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
    statistics_fill(KEPT_RESULTS);
    statistics_fill(KEPT_OFFSET);
}

void statistics_fill(enum kept kept)
{
    math_set_offset(math.kept_row + kept);
#pragma GCC unroll 8
    for (uint32_t set = 0; set < SETS; set++)
        store(0, SFPU_ADDRESS_STEP * set);
}

void statistics_begin(enum sfpu_reduce_op op)
{
    bool centred = op == SFPU_EXP_SUM || op == SFPU_MOMENTS, two_sums = op >= SFPU_SQUARES;
    REQUIRE("sfpu_reduce_begin",
            op <= SFPU_MOMENTS && (!centred || statistics.stages & STAGE_CENTRED) &&
                (!two_sums || statistics.dim == SFPU_EACH_ROW),
            "sfpu_reduce_centre for a reduction about a centre, and SFPU_EACH_ROW for squares");
    statistics.op = op;
    statistics.stages = STAGE_ADDING;
    statistics.index = 0;
    statistics.pitch = TILE_SIDE;
    statistics.plain_calls = op == SFPU_EXP_SUM && exp_is_short() ? PLAIN_CALLS_FOR_SHORT_EXP : 1;
    statistics.compensated = false;

    copy(0, ZERO);
    if (op != SFPU_MAX)
        statistics_fill(op == SFPU_ARGMAX ? KEPT_SECOND : KEPT_ERROR);
    if (two_sums) {
        statistics_fill(KEPT_SECOND);
        statistics_fill(KEPT_SECOND + KEPT_ERROR);
    }
    if (op == SFPU_SQUARES)
        statistics_fill(KEPT_CENTRE);
    if (op == SFPU_MAX || op == SFPU_ARGMAX)
        set_bits(0, LEAST_BITS);
    statistics_fill(KEPT_FIRST);
}

/* ---- Sums. A call's own are made apart, and then added to the kept ones. */

enum { FIRST = 4, SECOND, CENTRE };
enum { SUM_WORDS = 4, SQUARES_WORDS = 6, MOMENTS_WORDS = 8 };

static void set_up_sum(void)
{
    set_constant(MINUS_ONE, bits_of(-1));
    replay_record(0, SUM_WORDS);
    load_pair();
    add(FIRST, 0, FIRST);
    add(SECOND, 1, SECOND);
}

void statistics_sum(uint32_t source, uint32_t left)
{
    for (uint32_t count; left; left -= count) {
        uint32_t tile = open_half(source, count = min_u32(left, DST_32_BIT_TILES));
        bool compensated = must_compensate();
        use_setup(set_up_sum);
        for (uint32_t set = 0; set < SETS; set++) {
            copy(FIRST, ZERO);
            copy(SECOND, ZERO);
            replay_pairs(tile, count, set, ISA(REPLAY, .count = SUM_WORDS));
            seek_kept(set);
            add(FIRST, FIRST, SECOND);
            add_to_kept(KEPT_FIRST, FIRST, compensated);
        }
        close_half(source);
    }
}

/* The first sum cannot overflow, so it tells an infinite value from a square that is too large. */
static void set_up_squares(void)
{
    enum { TINY = MINUS_ONE + 1 };
    set_constant(MINUS_ONE, bits_of(-1));
    set_constant(TINY, bits_of(0x1p-40f));
    replay_record(0, SQUARES_WORDS);
    load_pair();
#pragma GCC unroll 2
    for (uint32_t reg = 0; reg < 2; reg++) {
        mad(FIRST, reg, TINY, FIRST);
        mad(SECOND, reg, reg, SECOND);
    }
}

static void set_up_moments(void)
{
    set_constant(MINUS_ONE, bits_of(-1));
    replay_record(0, MOMENTS_WORDS);
    load_pair();
    add(0, 0, CENTRE);
    add(1, 1, CENTRE);
#pragma GCC unroll 2
    for (uint32_t reg = 0; reg < 2; reg++) {
        add(FIRST, reg, FIRST);
        mad(SECOND, reg, reg, SECOND);
    }
}

static __attribute__((noinline)) void sum_twice(uint32_t source, uint32_t left)
{
    bool centred = statistics.op == SFPU_MOMENTS;
    uint32_t replay = ISA(REPLAY, .count = centred ? MOMENTS_WORDS : SQUARES_WORDS);
    sfpu_setup *setup = centred ? set_up_moments : set_up_squares;
    for (uint32_t count; left; left -= count) {
        uint32_t tile = open_half(source, count = min_u32(left, DST_32_BIT_TILES));
        bool compensated = must_compensate();
        use_setup(setup);
        for (uint32_t set = 0; set < SETS; set++) {
            seek_kept(set);
            load(CENTRE, KEPT_CENTRE);
            copy(FIRST, ZERO);
            copy(SECOND, ZERO);
            replay_pairs(tile, count, set, replay);
            seek_kept(set);
            add_to_kept(KEPT_FIRST, FIRST, compensated);
            add_to_kept(KEPT_SECOND, SECOND, compensated);
        }
        close_half(source);
    }
}

/* ---- Maxima. SFPSWAP orders by sign and magnitude, so a NaN must be made a positive one. */

enum { BEST = 4, SQUARES, INDEX = SQUARES, FIRST_INDEX, INFINITE = SFPU_REG_PROGRAMMABLE };
enum { MAX_WORDS = 6, ARGMAX_WORDS = 11 };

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
    replay_record(0, MAX_WORDS);
    load_pair();
#pragma GCC unroll 2
    for (uint32_t reg = 0; reg < 2; reg++) {
        mad(SQUARES, reg, reg, SQUARES);
        order(BEST, reg);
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
            replay_pairs(tile, count, set, ISA(REPLAY, .count = MAX_WORDS));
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
                   [SFPU_WHOLE_PAGE] = {PAGE_VALUES, 1, FACE_SIDE * FACE_SIDE}};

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

/* ---- Padding. It uses registers 0 to 2, in which no setup keeps anything. */

enum { NEUTRAL, LANES, TO_SIGN };

/* A bit for each lane. */
INLINE void where_lanes(uint32_t lanes)
{
    everywhere();
    set_bits(LANES, lanes);
    TENSIX(SFPSHFT, .vc = TO_SIGN, .vd = LANES);
    where(LANES, SFPSETCC_NEGATIVE);
}

static void prepare_to_ignore(void)
{
    unsigned op = statistics.op;
    REQUIRE("sfpu_reduce_ignore", statistics.stages & STAGE_ADDING, "sfpu_reduce_begin");
    set_bits(NEUTRAL, op == SFPU_SUM || op == SFPU_SQUARES ? 0 : SIGN_BIT | INFINITY_BITS);
    copy(LANES, SFPU_REG_LANE_TIMES_2);
    shift(LANES, -1);
    TENSIX(SFPLOADI, .vd = TO_SIGN, .mod0 = SFPLOADI_USHORT, .imm16 = SFPU_LANES - 1);
    TENSIX(SFPXOR, .vc = LANES, .vd = TO_SIGN);
}

static void ignore(uint32_t tile, uint32_t face, uint32_t rows, uint32_t column)
{
    enum { TO_LOW_BITS_OF_BYTES = 0x00204081, LOW_BITS_OF_BYTES = 0x01010101 };
    bool centred = statistics.op == SFPU_MOMENTS;
    math_set_offset(0);
    for (uint32_t odd = 0; odd < 2 && column < FACE_SIDE - 1 + odd; odd++) {
        uint32_t columns = (uint8_t)(UINT8_MAX << (column + 1 - odd) / 2), enabled = UINT32_MAX;
        uint32_t row = tile + face * FACE_SIDE + odd * SFPU_ADDRESS_STEP;
        uint32_t centre = math.kept_row + KEPT_CENTRE + face / 2 * SETS;
        for (uint32_t left = (uint16_t)rows; left; left >>= VECTOR_ROWS) {
            uint32_t lanes = ((left & 0xF) * TO_LOW_BITS_OF_BYTES & LOW_BITS_OF_BYTES) * columns;
            if (lanes != enabled)
                where_lanes(enabled = lanes);
            if (centred) {
                load(NEUTRAL, centre);
                negate(NEUTRAL, NEUTRAL);
            }
            store(NEUTRAL, row);
            row += VECTOR_ROWS;
            centre += SFPU_ADDRESS_STEP;
        }
        everywhere();
    }
}

void statistics_ignore(uint32_t tile, uint32_t face, uint32_t rows, uint32_t column)
{
    if (UNLIKELY(face >= DST_TILE_ROWS / FACE_SIDE))
        kernel_fail_on("face", face, "a tile has four");
    prepare_to_ignore();
    ignore(tile, face, rows, column);
}

void statistics_ignore_corner(uint32_t tile, uint32_t row, uint32_t column)
{
    uint32_t rows = row < TILE_SIDE ? UINT32_MAX << row : 0;
    prepare_to_ignore();
    for (uint32_t face = 0; rows; face += 2, rows >>= FACE_SIDE) {
        ignore(tile, face, rows, column);
        ignore(tile, face + 1, rows, column - min_u32(column, FACE_SIDE));
    }
}
