#include "llk/math/maximum.h"

#include "firmware/hw/sfpu.h"

enum { BEST, VALUE, SQUARES, INDEX, BEFORE, ADDED_INDEX, INFINITE, FP16_SCALE }; /* LRegs */
enum { NEXT_VECTOR = 1 };
enum { BF16_INFINITY = 0x7F80, BF16_MINUS_INFINITY = 0xFF80, BF16_NAN = 0x7FC0 };

enum { FP16_MINUS_INFINITY = 0xFC00, FP16_NAN = 0x7E00 };

/* The bits of an fp16 NaN, times this, overflow. Those of its infinity just do not. */
enum { BF16_127_5 = 0x42FF };

unsigned maximum_recorded;

INLINE void load(uint32_t reg, uint32_t row)
{
    TENSIX(SFPLOAD, .vd = reg, .mod0 = SFPU_FORMAT_INT32, .imm10 = row);
}

INLINE void store(uint32_t reg, uint32_t row, bool next)
{
    TENSIX(SFPSTORE, .vd = reg, .mod0 = SFPU_FORMAT_INT32, .addr_mod = next ? NEXT_VECTOR : 0,
           .imm10 = row);
}

INLINE void set_bf16(uint32_t reg, uint32_t bits)
{
    TENSIX(SFPLOADI, .vd = reg, .mod0 = SFPLOADI_BF16, .imm16 = bits);
}

INLINE void keep_larger(void)
{
    TENSIX(SFPSWAP, .vc = BEST, .vd = VALUE, .mod1 = SFPSWAP_MIN);
}

/* A NaN of either sign has a positive NaN as its square, and nothing else has. */
INLINE void add_square(uint32_t reg, bool first)
{
    TENSIX(SFPMAD, .va = reg, .vb = reg, .vc = first ? SFPU_REG_ZERO : SQUARES, .vd = SQUARES);
}

INLINE void where_nan(void)
{
    TENSIX(SFPIADD, .vc = INFINITE, .vd = SQUARES,
           .mod1 = SFPIADD_SUBTRACT | SFPIADD_FLAG_NEGATIVE);
}

INLINE void everywhere(void)
{
    TENSIX(SFPENCC, );
}

/* Arithmetic would flush subnormals too. As integers, x - 1 >= 0 for -0 and for positive x alone.
 */
INLINE void drop_sign_of_zero(uint32_t reg)
{
    TENSIX(SFPIADD, .imm12 = -1, .vc = reg, .vd = BEFORE,
           .mod1 = SFPIADD_IMMEDIATE | SFPIADD_FLAG_NOT_NEGATIVE);
    TENSIX(SFPSETSGN, .vc = reg, .vd = reg, .mod1 = SFPU_FROM_IMMEDIATE);
    everywhere();
}

INLINE void record(uint32_t words)
{
    mop_wait();
    mop_write(MOP0_FLAGS, 0);
    mop_write(MOP0_A0, ISA(REPLAY, .count = words));
    replay_record(0, words);
}

INLINE void store_best(uint32_t options)
{
    if (options & MAXIMUM_NARROWS)
        TENSIX(SFPSTORE, .vd = BEST, .mod0 = SFPU_FORMAT_HI16_ONLY, .addr_mod = NEXT_VECTOR,
               .imm10 = NARROWED_ROW);
    else
        store(BEST, BEST_ROW, true);
}

/* SFPSWAP orders by sign and magnitude, so a raw NaN is made a positive one. */
INLINE void record_values(uint32_t candidates, uint32_t options)
{
    bool continues = options & MAXIMUM_CONTINUES, raw = options & MAXIMUM_RAW;
    uint32_t others = candidates - !continues,
             words = 2 + 2 * others + (raw ? others + 4 + !others : 0);
    record(words);
    load(BEST, continues ? BEST_ROW : 0);
    if (raw)
        add_square(BEST, true);
    for (uint32_t tile = !continues; tile < candidates; tile++) {
        load(VALUE, tile * DST_TILE_ROWS);
        if (raw)
            add_square(VALUE, false);
        keep_larger();
    }
    if (raw) {
        if (!others)
            TENSIX(SFPNOP, );
        where_nan();
        set_bf16(BEST, BF16_NAN);
        everywhere();
    }
    store_best(options);
}

INLINE void scale_fp16(uint32_t reg)
{
    TENSIX(SFPMUL, .va = reg, .vb = FP16_SCALE, .vc = SFPU_REG_ZERO, .vd = BEFORE);
}

/* Zero times what has overflowed is a NaN. */
INLINE void add_scaled_fp16(void)
{
    TENSIX(SFPMAD, .va = BEFORE, .vb = SFPU_REG_ZERO, .vc = SQUARES, .vd = SQUARES);
}

/* The same for raw fp16. */
static void record_fp16(uint32_t candidates, uint32_t options)
{
    bool continues = options & MAXIMUM_CONTINUES;
    uint32_t others = candidates - !continues;
    record(10 + 4 * others);
    load(BEST, continues ? BEST_ROW : 0);
    scale_fp16(BEST);
    TENSIX(SFPMOV, .vc = SFPU_REG_ZERO, .vd = SQUARES);
    for (uint32_t tile = !continues; tile < candidates; tile++) {
        load(VALUE, tile * DST_TILE_ROWS);
        add_scaled_fp16();
        scale_fp16(VALUE);
        keep_larger();
    }
    add_scaled_fp16();
    TENSIX(SFPNOP, );
    TENSIX(SFPSETSGN, .vc = SQUARES, .vd = SQUARES, .mod1 = SFPU_FROM_IMMEDIATE);
    where_nan();
    set_bf16(BEST, FP16_NAN);
    everywhere();
    store_best(options);
}

CODE_GROUP(maximum) void math_maximum_set_index(uint32_t index)
{
    TENSIX(SFPLOADI, .vd = ADDED_INDEX, .mod0 = SFPLOADI_USHORT, .imm16 = index & UINT16_MAX);
    TENSIX(SFPLOADI, .vd = ADDED_INDEX, .mod0 = SFPLOADI_UPPER, .imm16 = index >> 16);
}

/*
 * As in torch, a candidate wins if it is larger or a NaN, and zeros are equal. So a raw -0 becomes
 * +0 and a raw NaN a positive one, and the best so far gives way to a NaN even if it is one itself.
 */
INLINE void record_with_index(bool continues, bool raw)
{
    bool seeks_nan = raw || continues;
    uint32_t words = 5 + 3 * raw + (seeks_nan ? 3 : 0) + (continues ? 8 : 0),
             value = continues ? VALUE : BEST;
    record(words);
    load(value, 0);
    if (seeks_nan)
        add_square(value, true);
    if (raw)
        drop_sign_of_zero(value);
    if (continues) {
        load(BEST, BEST_ROW);
        load(INDEX, BEST_INDICES_ROW);
    }
    if (seeks_nan) {
        where_nan();
        if (raw)
            set_bf16(value, BF16_NAN);
        if (continues)
            set_bf16(BEST, BF16_MINUS_INFINITY);
        everywhere();
    }
    if (continues) {
        TENSIX(SFPMOV, .vc = BEST, .vd = BEFORE);
        keep_larger();
        TENSIX(SFPXOR, .vc = BEST, .vd = BEFORE);
        TENSIX(SFPSETCC, .vc = BEFORE, .mod1 = SFPSETCC_NONZERO);
    }
    if (raw) {
        TENSIX(SFPMOV, .vc = ADDED_INDEX, .vd = INDEX);
    } else {
        load(INDEX, CANDIDATE_INDICES_ROW);
        TENSIX(SFPIADD, .vc = ADDED_INDEX, .vd = INDEX, .mod1 = SFPIADD_KEEP_FLAGS);
    }
    if (continues)
        everywhere();
    store(INDEX, BEST_INDICES_ROW, false);
    store(BEST, BEST_ROW, true);
}

INLINE void record_nothing(uint32_t options)
{
    record(3);
    set_bf16(BEST, options & MAXIMUM_FP16 ? FP16_MINUS_INFINITY : BF16_MINUS_INFINITY);
    store(ADDED_INDEX, BEST_INDICES_ROW, false);
    store_best(options);
}

CODE_GROUP(maximum) void math_maximum_record(uint32_t candidates, uint32_t options)
{
    maximum_recorded = candidates * MAXIMUM_OPTIONS + options;
    if (!candidates)
        record_nothing(options);
    else if (options & MAXIMUM_INDICES)
        record_with_index(options & MAXIMUM_CONTINUES, options & MAXIMUM_RAW);
    else if (options & MAXIMUM_FP16 && options & MAXIMUM_RAW)
        record_fp16(candidates, options);
    else
        record_values(candidates, options);
}

void math_maximum_init(cradle_dtype format)
{
    math_change_source(format, true);
    math.setup = NULL;
    maximum_recorded = UINT32_MAX;
    math_set_modifier(NEXT_VECTOR, 0, SFPU_ADDRESS_STEP);
    set_bf16(INFINITE, BF16_INFINITY);
    set_bf16(FP16_SCALE, BF16_127_5);
}
