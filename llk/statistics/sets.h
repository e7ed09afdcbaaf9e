/*
 * TRISC1: how the SFPU goes through a tile, and what it keeps between tiles.
 *
 * A tile is 32 vectors. They fall into eight sets of four, such that in each lane a set's values
 * all go into the same result. So a reduction keeps one vector for each set, and works lane by
 * lane until its end. Then a fold leaves each result in one lane, and a spread takes it back to all
 * the lanes that it came from.
 *
 * The multiply-add takes two cycles, so a routine works on two members of a set at once: a pair.
 * It lies in the replay buffer for as long as math.setup is the function that put it there.
 */
#ifndef CRADLE_LLK_STATISTICS_SETS_H
#define CRADLE_LLK_STATISTICS_SETS_H

#include "firmware/hw/sfpu.h"
#include "llk/math/tiles.h"
#include "llk/statistics/state.h"

enum { SETS = 8, VECTOR_ROWS = SFPU_LANES / SFPU_LANE_COLUMNS };

/* What is kept: a face of vectors each, in one tile of each half's scratch, from math.kept_row. */
enum kept {
    KEPT_FIRST = 0,
    KEPT_SECOND = FACE_SIDE,
    KEPT_ERROR = 2 * FACE_SIDE,    /* what those two, if they are sums, have lost to rounding */
    KEPT_AFFINE = 0,               /* later, a tile of weights and biases takes the place of all */
    KEPT_CENTRE = DST_SECOND_HALF, /* negated */
    KEPT_SCALE = KEPT_CENTRE + FACE_SIDE,
    KEPT_OWN_CENTRE = KEPT_SCALE,           /* until there is a scale: folded, and never merged */
    KEPT_RESULTS = KEPT_SCALE + FACE_SIDE,  /* folded, as in a share */
    KEPT_OFFSET = KEPT_RESULTS + FACE_SIDE, /* only SFPU_ACROSS_FACES has results this far on */
};

/* The fields of folded results. Each is a vector, or a face of them with SFPU_ACROSS_FACES. */
enum field {
    FIELD_FIRST,
    FIELD_CENTRE, /* for SFPU_ARGMAX the maximum, and for SFPU_SQUARES their sum */
    FIELD_SQUARES,
    FIELD_COUNT,
    FIELDS
};

/* What the calls so far have made ready. */
enum stage {
    STAGE_ADDING = 1,
    STAGE_ENDED = 2,
    STAGE_DIVIDED = 4,
    STAGE_MERGED = 8, /* the folded centre has moved, and KEPT_CENTRE has not */
    STAGE_CENTRED = 16,
    STAGE_SOFTMAX = 32,
    STAGE_NORMALIZE = 64,
    STAGE_AFFINE = 128,
};

extern struct statistics {
    unsigned dim, op, stages;
    unsigned set_rows[SETS]; /* from a tile's first Dst row to each set's first member ... */
    unsigned near, far;      /* ... from there to the other of its pair, and to the second pair */
    unsigned vectors;        /* of a field */
    unsigned index, pitch;   /* SFPU_ARGMAX's, of the next tile */
} statistics;

/* `call` is the API's name for what is running, and `needs` for what has to come before it. */
#define REQUIRE(call, condition, needs)                                                            \
    do {                                                                                           \
        if (UNLIKELY(!math.kept_row || dst.format != FORMAT_FP32))                                 \
            kernel_fail(call " needs fp32 in Dst and an sfpu_reduce_init, and no other use of "    \
                             "Dst's scratch since that");                                          \
        if (UNLIKELY(!(condition)))                                                                \
            kernel_fail(call " needs " needs);                                                     \
    } while (0)

/* ---- Words */

#define INFINITY_BITS 0x7F800000u
#define NAN_BITS      0x7FC00000u
#define SIGN_BIT      0x80000000u
#define LEAST_BITS    0xFFFFFFFFu /* in SFPSWAP's order */

enum { ZERO = SFPU_REG_ZERO, ONE = SFPU_REG_ONE, MINUS_ONE = SFPU_REG_PROGRAMMABLE };

/* An address counts from the Dst offset. One that is known only at run time is added, not masked.
 */
INLINE void load(uint32_t reg, uint32_t address)
{
    tensix_push(ISA(SFPLOAD, .vd = reg, .mod0 = SFPU_FORMAT_INT32) + address);
}

INLINE void store(uint32_t reg, uint32_t address)
{
    tensix_push(ISA(SFPSTORE, .vd = reg, .mod0 = SFPU_FORMAT_INT32) + address);
}

INLINE void set_bits(uint32_t reg, uint32_t bits)
{
    tensix_push(ISA(SFPLOADI, .vd = reg, .mod0 = SFPLOADI_BF16) + (bits >> 16));
    if (!__builtin_constant_p(bits) || (uint16_t)bits)
        tensix_push(ISA(SFPLOADI, .vd = reg, .mod0 = SFPLOADI_LOWER) + (uint16_t)bits);
}

INLINE uint32_t bits_of(float value)
{
    uint32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
}

INLINE void set_float(uint32_t reg, float value)
{
    set_bits(reg, bits_of(value));
}

/* A programmable register, by way of register 0. */
INLINE void set_constant(uint32_t reg, uint32_t bits)
{
    set_bits(0, bits);
    TENSIX(SFPCONFIG, .vd = reg);
}

INLINE void copy(uint32_t to, uint32_t from)
{
    TENSIX(SFPMOV, .vc = from, .vd = to);
}

INLINE void negate(uint32_t to, uint32_t from)
{
    TENSIX(SFPMOV, .vc = from, .vd = to, .mod1 = SFPMOV_NEGATE);
}

/* The next word must not read `to`. */
INLINE void mad(uint32_t to, uint32_t a, uint32_t b, uint32_t c)
{
    TENSIX(SFPMAD, .va = a, .vb = b, .vc = c, .vd = to);
}

INLINE void add(uint32_t to, uint32_t a, uint32_t b)
{
    mad(to, a, ONE, b);
}

INLINE void multiply(uint32_t to, uint32_t a, uint32_t b)
{
    mad(to, a, b, ZERO);
}

INLINE void pause(void)
{
    TENSIX(SFPNOP, );
}

INLINE void mad_and_wait(uint32_t to, uint32_t a, uint32_t b, uint32_t c)
{
    mad(to, a, b, c);
    pause();
}

/* By sign and magnitude. `lesser` may be a constant, which is then not written. */
INLINE void order(uint32_t greater, uint32_t lesser)
{
    TENSIX(SFPSWAP, .vc = lesser, .vd = greater, .mod1 = SFPSWAP_MAX);
}

/* The next word may read `to`. */
INLINE void combine(bool maximum, uint32_t to, uint32_t other)
{
    if (maximum)
        order(to, other);
    else
        add(to, to, other);
    pause();
}

/* Registers 0 to 3 into 0. */
INLINE void combine_four(bool maximum)
{
    combine(maximum, 0, 1);
    combine(maximum, 2, 3);
    combine(maximum, 0, 2);
}

/* Registers 4 to 7 into 0 to 3. */
INLINE void combine_halves(bool maximum)
{
#pragma GCC unroll 4
    for (uint32_t reg = 0; reg < 4; reg++)
        combine(maximum, reg, reg + 4);
}

INLINE void add_integer(uint32_t to, uint32_t from)
{
    TENSIX(SFPIADD, .vc = from, .vd = to, .mod1 = SFPIADD_KEEP_FLAGS);
}

INLINE void shift(uint32_t reg, int32_t left)
{
    TENSIX(SFPSHFT, .imm12 = left, .vd = reg, .mod1 = SFPU_FROM_IMMEDIATE);
}

/* Each `where` narrows the lanes that later words reach, until `everywhere`. */
INLINE void where(uint32_t reg, enum sfpsetcc_mode is)
{
    TENSIX(SFPSETCC, .vc = reg, .mod1 = is);
}

INLINE void where_finite(uint32_t reg, bool finite, uint32_t spare)
{
    TENSIX(SFPEXEXP, .vc = reg, .vd = spare, .mod1 = SFPEXEXP_BIASED);
    TENSIX(SFPIADD, .imm12 = -UINT8_MAX, .vc = spare, .vd = spare,
           .mod1 =
               SFPIADD_IMMEDIATE | (finite ? SFPIADD_FLAG_NEGATIVE : SFPIADD_FLAG_NOT_NEGATIVE));
}

INLINE void everywhere(void)
{
    TENSIX(SFPENCC, );
}

/* A negated index then loses to all others. It overwrites `value`. */
INLINE void give_up_unless_equal(uint32_t index, uint32_t value, uint32_t maximum)
{
    TENSIX(SFPXOR, .vc = maximum, .vd = value);
    where(value, SFPSETCC_NONZERO);
    set_bits(index, LEAST_BITS);
    everywhere();
}

/* ---- Sets */

/* Addresses are then those of enum kept. */
INLINE void seek_kept(uint32_t set)
{
    math_set_offset(math.kept_row + SFPU_ADDRESS_STEP * set);
}

/* After seek_kept of one of its vectors. */
INLINE uint32_t kept_field(enum field field)
{
    return KEPT_RESULTS + field * statistics.vectors * SFPU_ADDRESS_STEP;
}

/* The same, where a field is one vector. */
#define KEPT_FIELD(field) (KEPT_RESULTS + (field)*SFPU_ADDRESS_STEP)

/* Without a centre, two fields are enough, and a share is half as long. */
INLINE enum field squares_field(void)
{
    return statistics.op == SFPU_SQUARES ? FIELD_CENTRE : FIELD_SQUARES;
}

/*
 * Calls `step` after seek_kept of each vector of a field. Mostly there is one, and these calls lie
 * between two passes, where a loop's set-up would take longer than the work.
 */
typedef void vector_step(uint32_t vector, uint32_t argument);
void statistics_for_faces(vector_step *step, uint32_t argument);

INLINE void for_vectors(vector_step *step, uint32_t argument)
{
    if (UNLIKELY(statistics.vectors > 1)) {
        statistics_for_faces(step, argument);
        return;
    }
    seek_kept(0);
    step(0, argument);
}

/* ---- Halves. Their loop lies in each routine, so that all of it fits the instruction cache. */

INLINE void use_setup(sfpu_setup *setup)
{
    if (UNLIKELY(math.setup != setup)) {
        math.setup = setup;
        setup();
    }
}

/* Returns the first Dst row of the next `count` tiles. */
INLINE uint32_t open_half(uint32_t source, uint32_t count)
{
    uint32_t half = dst.half;
    if (UNLIKELY(source >= STATISTICS_IN_DST))
        return dst_row(source - STATISTICS_IN_DST);
    math_await_half();
    if (UNLIKELY(!has_buffer(dst.quick_sources, source))) {
        dst.marks = 0;
        math_copy_any(source, 0, count);
        return half;
    }
    math_set_offset(half);
    TENSIX(MOP, .nested = 1);
    if (count > 1 && !dst.direct) {
        math_set_offset(half + DST_TILE_ROWS);
        TENSIX(MOP, .nested = 1);
    }
    return half;
}

/*
 * Before halves of fp32 that the unpacker writes by itself. This thread's set-up for copies stays:
 * see statistics_pass_fp32. Each such half then takes open_fp32_half.
 */
INLINE void admit_unpacker(void)
{
    if (!dst.direct)
        math_signal_unpacker();
}

INLINE void open_fp32_half(void)
{
    math_await_half();
    math_await_unpacked();
}

INLINE void close_half(uint32_t source)
{
    if (UNLIKELY(source >= STATISTICS_IN_DST))
        return;
    math_hand_over_half();
    dst_flip();
}

/* A half with results. Those in fp16 are yet to be rounded, one by one as they are packed. */
INLINE void close_results(uint32_t count)
{
    math_hand_over_half();
    if (UNLIKELY(statistics_format == FORMAT_FP16)) {
        dst.marks = 0;
        for (uint32_t tile = 0; tile < count; tile++)
            math_narrow_for(statistics_cb, tile, 1);
    }
    math.scratch_used = true;
    dst_flip();
}

/* Runs the routine in the replay buffer on each pair of a set, in one tile or two. */
INLINE void replay_pairs(uint32_t tile, uint32_t count, uint32_t set, uint32_t replay)
{
    uint32_t row = tile + statistics.set_rows[set], far = statistics.far;
    math_set_offset(row);
    tensix_push(replay);
    math_set_offset(row + far);
    tensix_push(replay);
    if (count > 1) {
        math_set_offset(row + DST_TILE_ROWS);
        tensix_push(replay);
        math_set_offset(row + DST_TILE_ROWS + far);
        tensix_push(replay);
    }
}

/* From a set's first member to its pair of this number. A second tile has pairs 2 and 3. */
INLINE uint32_t pair_row(uint32_t pair)
{
    return pair % 2 * statistics.far + pair / 2 * DST_TILE_ROWS;
}

/* Registers `reg` and `reg` + 1. */
INLINE void load_pair(uint32_t reg, uint32_t pair)
{
    load(reg, pair_row(pair));
    load(reg + 1, pair_row(pair) + statistics.near);
}

/* ---- A pair's results, from registers 0 and 1 */

/* From a tile to where pack_tile would round it to bf16: see dst_narrowed_tile. */
enum { ROUNDED_ROW = DST_16_BIT_TILES * DST_TILE_ROWS };

/* As `bf16` they lose their low halves, and go where the packers expect them. */
INLINE uint32_t store_word(bool bf16)
{
    return bf16 ? ISA(SFPSTORE, .mod0 = SFPU_FORMAT_HI16_ONLY, .imm10 = ROUNDED_ROW)
                : ISA(SFPSTORE, .mod0 = SFPU_FORMAT_INT32);
}

INLINE void store_pair(uint32_t pair, bool bf16)
{
    uint32_t word = store_word(bf16);
    tensix_push(word + pair_row(pair));
    tensix_push(word + pair_row(pair) + FIELD_UNIT(SFPSTORE, vd) + statistics.near);
}

/* ---- Shared by the files of this folder */

/* Each statement is for every sum. */
#define FOR_SUMS(statement) _Pragma("GCC unroll 2") for (uint32_t i = 0; i < sums; i++) statement

enum { FIRST_SUM = 4, SECOND_SUM };

/*
 * Kahan's way, for one sum or two, in registers from FIRST_SUM on. Each must include its
 * KEPT_ERROR. Unless it is known to be `finite`, a sum must not become NaN through its error when
 * it overflows. It needs MINUS_ONE, and registers 0 to 3 are spare.
 */
INLINE void add_to_kept(uint32_t sums, bool finite)
{
    enum { OLD, LOST = OLD, NEW = 2 };
    FOR_SUMS(load(OLD + i, i * KEPT_SECOND));
    FOR_SUMS(add(NEW + i, OLD + i, FIRST_SUM + i));
    if (sums == 1)
        pause();
    FOR_SUMS(mad(OLD + i, OLD + i, MINUS_ONE, NEW + i));
    FOR_SUMS(store(NEW + i, i * KEPT_SECOND));
    FOR_SUMS(mad(LOST + i, OLD + i, MINUS_ONE, FIRST_SUM + i));
    if (finite) {
        pause();
        FOR_SUMS(store(LOST + i, i * KEPT_SECOND + KEPT_ERROR));
        return;
    }
    FOR_SUMS((where_finite(NEW + i, true, NEW + i), store(LOST + i, i * KEPT_SECOND + KEPT_ERROR),
              everywhere()));
}

/* How many words that is, if the sums may overflow. */
#define ADD_TO_KEPT_WORDS(sums) (9 * (sums) + ((sums) == 1))

/* Adds tiles to the first kept sum. */
void statistics_sum(uint32_t source, uint32_t count);
void statistics_sum_exponentials(uint32_t source, uint32_t count);

/* exp(x - centre) in place, for `pairs` of vectors. Register MINUS_CENTRE is the caller's to set.
 */
enum { MINUS_CENTRE = 6 };
void statistics_set_up_long_exp(void);
void statistics_long_exp(uint32_t row, uint32_t near, uint32_t pairs, uint32_t step,
                         uint32_t two_steps);

/* Whether exp need only serve for bf16. */
INLINE bool exp_is_short(void)
{
    return statistics_format == FORMAT_BF16 || statistics_format == FORMAT_BFP8_B;
}

/* Gives every set's vector at `kept` the value of a register; after seek_kept(0). */
INLINE void fill(enum kept kept, uint32_t reg)
{
#pragma GCC unroll 8
    for (uint32_t set = 0; set < SETS; set++)
        store(reg, kept + SFPU_ADDRESS_STEP * set);
}

/* Folds the vectors at `kept` into a field of the results. */
void statistics_fold(enum kept kept, enum field field, bool maximum);

/* From register 0, which holds folded results, to `kept`; after seek_kept of their vector. */
void statistics_spread(enum kept kept);

/* A vector_step, from the folded centre to KEPT_CENTRE. */
INLINE void spread_centre(uint32_t vector, uint32_t unused)
{
    (void)vector, (void)unused;
    load(0, kept_field(FIELD_CENTRE));
    negate(0, 0);
    statistics_spread(KEPT_CENTRE);
}

/* SFPU_ARGMAX: leaves the negated indices of the folded maxima at KEPT_FIRST. */
void statistics_locate(void);

/* Register 1 gets 1 over register 0. It uses registers 2 and 3, and leaves -register 0 in 2. */
void statistics_reciprocal(void);

#endif
