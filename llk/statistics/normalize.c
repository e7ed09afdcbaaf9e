/* (x - mean) / sqrt(variance + eps) * weight + bias, for each row. */
#include "llk/statistics/sets.h"

/* The seed is within 3.5%, and each of Newton's steps squares that. */
static void reciprocal_root(uint32_t y, uint32_t x)
{
    enum { MINUS_HALF_X = 5, HALF, ERROR, SEED = 0x5F3759DF, STEPS = 3 };
    copy(y, x);
    shift(y, -1);
    set_bits(ERROR, SEED);
    TENSIX(SFPIADD, .vc = ERROR, .vd = y, .mod1 = SFPIADD_SUBTRACT | SFPIADD_KEEP_FLAGS);
    set_float(HALF, -0.5f);
    multiply(MINUS_HALF_X, x, HALF);
    set_float(HALF, 0.5f);
#pragma GCC unroll 3
    for (uint32_t step = 0; step < STEPS; step++) {
        mad_and_wait(ERROR, MINUS_HALF_X, y, ZERO);
        mad_and_wait(ERROR, ERROR, y, HALF);
        mad_and_wait(y, y, ERROR, y);
    }
    mad_and_wait(y, x, ZERO, y);
    where(x, SFPSETCC_NEGATIVE);
    set_float(y, __builtin_nanf(""));
    everywhere();
    where(x, SFPSETCC_ZERO);
    set_float(y, __builtin_inff());
    everywhere();
}

/*
 * No value lies nearer to the mean than the centre does. So the mean's distance from the centre is
 * at most the deviation, and taking its square away loses a bit at most.
 */
void statistics_prepare_normalize(uint32_t eps)
{
    enum { SCALE, FIRST, VARIANCE, SPARE, OFFSET }; /* a spread leaves the last alone */
    REQUIRE("sfpu_normalize_init",
            statistics.stages & STAGE_DIVIDED && statistics.op >= SFPU_SQUARES,
            "sfpu_reduce_divide of SFPU_SQUARES or SFPU_MOMENTS");
    bool centred = statistics.op == SFPU_MOMENTS;
    if (centred && statistics.stages & STAGE_MERGED)
        for_vectors(spread_centre, 0);
    statistics.stages = STAGE_NORMALIZE | (statistics.stages & STAGE_AFFINE);
    seek_kept(0);
    load(FIRST, KEPT_RESULTS);
    load(VARIANCE, KEPT_FIELD(squares_field()));
    negate(OFFSET, FIRST);
    if (centred)
        mad(VARIANCE, OFFSET, FIRST, VARIANCE);
    set_bits(SPARE, eps);
    mad_and_wait(VARIANCE, VARIANCE, ONE, SPARE);
    reciprocal_root(SCALE, VARIANCE);
    if (centred) {
        multiply(OFFSET, OFFSET, SCALE);
    } else {
        /* An infinite value makes the others 0. Squares that only overflow leave the scale NaN. */
        set_float(SPARE, __builtin_inff());
        TENSIX(SFPXOR, .vc = VARIANCE, .vd = SPARE);
        where(SPARE, SFPSETCC_ZERO);
        where_finite(FIRST, false, SPARE);
        copy(SCALE, ZERO);
        everywhere();
    }
    statistics_spread(KEPT_SCALE);
    if (centred) {
        copy(0, OFFSET);
        statistics_spread(KEPT_OFFSET);
    }
}

void statistics_keep_affine(uint32_t cb, uint32_t present)
{
    enum { HALF_ROWS = DST_TILE_ROWS / 2 };
    REQUIRE("sfpu_normalize_affine",
            statistics.stages & (STAGE_ENDED | STAGE_NORMALIZE) && statistics.op >= SFPU_SQUARES,
            "sfpu_reduce_end of SFPU_SQUARES or SFPU_MOMENTS");
    uint32_t tile = present ? open_half(cb, 1) : 0, kept = math.kept_row + KEPT_AFFINE;
    statistics.stages |= STAGE_AFFINE;
    math.setup = NULL;
    math_set_offset(0);
    for (uint32_t half = 0; half < 2; half++) {
        uint32_t row = half * HALF_ROWS;
        if (present >> half & 1) {
#pragma GCC unroll 4
            for (uint32_t done = 0; done < HALF_ROWS; done += SFPU_ADDRESS_STEP) {
                load(0, tile + row + done);
                store(0, kept + row + done);
            }
        } else {
            set_bits(0, half ? 0 : bits_of(1));
#pragma GCC unroll 4
            for (uint32_t done = 0; done < HALF_ROWS; done += SFPU_ADDRESS_STEP)
                store(0, kept + row + done);
        }
    }
    if (present)
        close_half(cb);
}

/* The weights and biases of a face's even and odd columns take half of the registers. */
enum { CENTRE = 2, OFFSET = CENTRE, SCALE, WEIGHTS, BIASES = WEIGHTS + 2 };
enum { RESTORER = SFPU_REG_PROGRAMMABLE, WIDENER };
/* A routine has two parts, between which the offset takes the centre's register. */
enum { CENTRING_WORDS = 4, SCALING_WORDS = 6, ROUNDING_WORDS = 6 };

/* Rounding takes a NaN for infinity. This part of the value brings it back, and changes no other.
 */
#define NAN_RESTORER 0x1p-64f

/* That NaN may have only low bits, so this is added before those are cut off. */
#define NAN_WIDENER 0xFFFF

INLINE uint32_t scaling_words(void)
{
    return SCALING_WORDS + (statistics_format == FORMAT_BF16 ? ROUNDING_WORDS : 0);
}

INLINE void round_pair(void)
{
    enum { ROUNDED = OFFSET };
#pragma GCC unroll 2
    for (uint32_t reg = 0; reg < 2; reg++) {
        TENSIX(SFPSTOCHRND, .vc = reg, .vd = ROUNDED, .mod1 = SFPSTOCHRND_TO_BF16);
        mad(reg, reg, RESTORER, ROUNDED);
    }
    add_integer(0, WIDENER);
    add_integer(1, WIDENER);
}

static void set_up_normalize(void)
{
    bool bf16 = statistics_format == FORMAT_BF16;
    set_constant(RESTORER, bits_of(NAN_RESTORER));
    set_constant(WIDENER, NAN_WIDENER);
    if (statistics.op == SFPU_MOMENTS) {
        replay_record(0, CENTRING_WORDS + scaling_words());
        load_pair(0, 0);
        add(0, 0, CENTRE);
        add(1, 1, CENTRE);
        mad(0, 0, SCALE, OFFSET);
        mad(1, 1, SCALE, OFFSET);
    } else {
        replay_record(0, 2 + scaling_words());
        load_pair(0, 0);
        multiply(0, 0, SCALE);
        multiply(1, 1, SCALE);
    }
    mad(0, 0, WEIGHTS, BIASES);
    mad(1, 1, WEIGHTS + 1, BIASES + 1);
    if (bf16)
        round_pair();
    store_pair(0, bf16);
}

/* Two transpositions take a face row of the kept tile to all four rows of the lanes. */
INLINE void load_affine(uint32_t row)
{
    enum { TO_BIASES = DST_TILE_ROWS / 2 };
    math_set_offset(math.kept_row + KEPT_AFFINE + row - row % VECTOR_ROWS);
#pragma GCC unroll 4
    for (uint32_t reg = 0; reg < 4; reg++)
        load(reg, reg % 2 * SFPU_ADDRESS_STEP + reg / 2 * TO_BIASES);
    TENSIX(SFPTRANSP, );
#pragma GCC unroll 4
    for (uint32_t reg = WEIGHTS; reg < WEIGHTS + 4; reg++)
        tensix_push(ISA(SFPMOV, .vd = reg) + row % VECTOR_ROWS * FIELD_UNIT(SFPMOV, vc));
    TENSIX(SFPTRANSP, );
}

/* The left or the right faces of a tile. */
INLINE void normalize_side(uint32_t faces, bool centred, uint32_t replay)
{
    uint32_t kept = math.kept_row - faces;
#pragma GCC unroll 1
    for (uint32_t half = 0; half < 2; half++) {
#pragma GCC unroll 4
        for (uint32_t set = 0; set < SETS / 2; set++) {
            uint32_t to_kept = kept + set * (SFPU_ADDRESS_STEP - VECTOR_ROWS);
            math_set_offset(faces + set * VECTOR_ROWS);
            load(SCALE, to_kept + KEPT_SCALE);
            if (centred) {
                load(CENTRE, to_kept + KEPT_CENTRE);
                TENSIX(REPLAY, .count = CENTRING_WORDS);
                load(OFFSET, to_kept + KEPT_OFFSET);
            }
            tensix_push(replay);
        }
        faces += 2 * FACE_SIDE;
        kept += SETS / 2 * SFPU_ADDRESS_STEP - 2 * FACE_SIDE;
    }
}

INLINE void normalize(uint32_t cb, uint32_t left, uint32_t first, bool tiled, bool centred)
{
    uint32_t replay = centred ? ISA(REPLAY, .index = CENTRING_WORDS, .count = scaling_words())
                              : ISA(REPLAY, .count = 2 + scaling_words());
    for (uint32_t count, side = 2 * first; left; left -= count) {
        uint32_t faces = open_half(cb, count = min_u32(left, DST_32_BIT_TILES));
        use_setup(set_up_normalize);
        for (uint32_t end = side + 2 * count; side < end; side++) {
            load_affine(tiled ? side / 2 + side % 2 * FACE_SIDE : side);
            normalize_side(faces, centred, replay);
            faces += side % 2 ? DST_TILE_ROWS - FACE_SIDE : FACE_SIDE;
        }
        close_results(count);
    }
}

void statistics_normalize(uint32_t cb, uint32_t count, uint32_t first, bool tiled)
{
    REQUIRE("sfpu_normalize_block",
            statistics.stages == (STAGE_NORMALIZE | STAGE_AFFINE) &&
                first + count <= SFPU_AFFINE_TILES,
            "sfpu_normalize_init, and sfpu_normalize_affine, which serves for 16 tiles");
    if (statistics.op == SFPU_MOMENTS)
        normalize(cb, count, first, tiled, true);
    else
        normalize(cb, count, first, tiled, false);
}
