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
    REQUIRE("sfpu_normalize_init", statistics.stages & STAGE_ENDED && statistics.op >= SFPU_SQUARES,
            "sfpu_reduce_end of SFPU_SQUARES or SFPU_MOMENTS");
    bool centred = statistics.op == SFPU_MOMENTS;
    statistics.stages = STAGE_STARTED | STAGE_NORMALIZE;
    seek_kept(0);
    load(FIRST, KEPT_RESULTS);
    load(VARIANCE, KEPT_RESULTS + SFPU_ADDRESS_STEP);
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
    copy(0, centred ? OFFSET : ZERO);
    if (centred) {
        statistics_spread(KEPT_OFFSET);
    } else {
        statistics_fill(KEPT_OFFSET);
        statistics_fill(KEPT_CENTRE);
    }
}

/* The weights and biases of a face's even and odd columns take half of the registers. */
enum { MINUS_CENTRE = 2, OFFSET = MINUS_CENTRE, SCALE, WEIGHTS, BIASES = WEIGHTS + 2 };
enum { RESTORER = SFPU_REG_PROGRAMMABLE, WIDENER };
enum { CENTRING_WORDS = 4, SCALING_WORDS = 4 };

static void set_up_normalize(void)
{
    set_constant(RESTORER, bits_of(NAN_RESTORER));
    set_constant(WIDENER, NAN_WIDENER);
    replay_record(0, CENTRING_WORDS + SCALING_WORDS + store_pair_words());
    load_pair();
    add(0, 0, MINUS_CENTRE);
    add(1, 1, MINUS_CENTRE);
    mad(0, 0, SCALE, OFFSET);
    mad(1, 1, SCALE, OFFSET);
    mad(0, 0, WEIGHTS, BIASES);
    mad(1, 1, WEIGHTS + 1, BIASES + 1);
    store_pair(RESTORER, WIDENER, OFFSET);
}

/* Writes two vectors at `to`, whose four rows each are the even or the odd columns of a face row.
 */
static __attribute__((noinline)) void repeat_row(uint32_t row, uint32_t to)
{
    math_set_offset(row - row % VECTOR_ROWS);
#pragma GCC unroll 8
    for (uint32_t reg = 0; reg < SFPU_WORKING_REGISTERS; reg++)
        load(reg, reg / VECTOR_ROWS * SFPU_ADDRESS_STEP);
    TENSIX(SFPTRANSP, );
    math_set_offset(to);
    store(0, row % VECTOR_ROWS * FIELD_UNIT(SFPSTORE, vd));
    store(VECTOR_ROWS, row % VECTOR_ROWS * FIELD_UNIT(SFPSTORE, vd) + SFPU_ADDRESS_STEP);
}

INLINE void load_columns(uint32_t reg, uint32_t address, bool present, uint32_t otherwise)
{
    if (present) {
        load(reg, address);
        load(reg + 1, address + SFPU_ADDRESS_STEP);
    } else {
        copy(reg, otherwise);
        copy(reg + 1, otherwise);
    }
}

void statistics_normalize(uint32_t tile, const struct sfpu_affine *affine)
{
    enum { KEPT_WEIGHTS = KEPT_FIRST, KEPT_BIASES = KEPT_SECOND };
    const struct sfpu_columns *weight = &affine->weight, *bias = &affine->bias;
    REQUIRE("sfpu_normalize_tile",
            statistics.stages & STAGE_NORMALIZE &&
                (weight->left | weight->right | bias->left | bias->right) < DST_TILE_ROWS,
            "sfpu_normalize_init, and face rows under 64");
    uint32_t columns = dst_row(affine->idst), kept = math.kept_row;
    uint32_t scaling =
        ISA(REPLAY, .index = CENTRING_WORDS, .count = SCALING_WORDS + store_pair_words());
    math_set_up(set_up_normalize);
    math.scratch_used = true;
    for (uint32_t right = 0; right < 2; right++) {
        if (weight->present)
            repeat_row(columns + (right ? weight->right : weight->left), kept + KEPT_WEIGHTS);
        if (bias->present)
            repeat_row(columns + (right ? bias->right : bias->left), kept + KEPT_BIASES);
        seek_kept(0);
        load_columns(WEIGHTS, KEPT_WEIGHTS, weight->present, ONE);
        load_columns(BIASES, KEPT_BIASES, bias->present, ZERO);
        for (uint32_t set = 0; set < SETS; set++) {
            uint32_t row = tile + right * FACE_SIDE + statistics.set_rows[set];
            uint32_t to_kept = kept + set * SFPU_ADDRESS_STEP + KEPT_CENTRE - row;
            math_set_offset(row);
            load(MINUS_CENTRE, to_kept);
            load(SCALE, to_kept + KEPT_SCALE - KEPT_CENTRE);
            TENSIX(REPLAY, .count = CENTRING_WORDS);
            load(OFFSET, to_kept + KEPT_OFFSET - KEPT_CENTRE);
            tensix_push(scaling);
        }
    }
}
