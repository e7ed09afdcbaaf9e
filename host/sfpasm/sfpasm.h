/*
 * What SFPU kernels are written against. A kernel is a C function over `vec` values. It runs once
 * for each format at build time, and the assembler schedules the operations that it performed.
 * Each operation takes one slot unless it says otherwise; none is ever fused or reassociated.
 */
#ifndef CRADLE_SFPASM_H
#define CRADLE_SFPASM_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#include "host/base/float_bits.h"
#include "host/sfpasm/record.h"

/* ---- What is being built ---- */

/* The format whose accuracy is wanted: bf16, fp16 or fp32. For bfp8_b it is bf16. */
cradle_dtype sfpu_precision(void);

/* The format in which operands arrive and the result leaves. */
cradle_dtype sfpu_dtype(void);

/*
 * Whether `function` is the op itself, so that its operands are values of the format and its result
 * is rounded to it at once. Called from another op, it gets any fp32 value and is used unrounded.
 */
#define sfpu_is_whole_op(function) sfpasm_is_whole_op((sfpasm_function)(function))

enum sfpu_property {
    /*
     * The multiply-add gives zeros IEEE's signs, and every NaN is 0x7fc00000. Without this every
     * zero is +0, and a NaN's sign and mantissa depend on the operands. v_mul adds +0 either way.
     */
    SFPU_IEEE_SPECIALS,
    /* The operations under "Extensions" exist. */
    SFPU_EXTENSIONS,
    /* Values can wait in Dst. Under tt-metal they cannot, and must all fit the registers. */
    SFPU_SCRATCH,
};

/* Whether the chip, or the stack that runs the kernel, has it. Most kernels need not ask. */
bool sfpu_has(enum sfpu_property property);

/* ---- Constants and run-time scalars ---- */

/*
 * A C number will do wherever an operation takes a vec. The bit operations read an integer as bits.
 * A constant that gets no register is loaded in one slot if it is a bf16, fp16 or 16-bit integer,
 * and otherwise in two. 0, 1 and V_FREE_0_8373 have registers of their own.
 */
#define V_FREE_0_8373 0.8373f
vec v_float(float value);
vec v_bits(uint32_t bits);

/*
 * A scalar that is declared as SFPU_FLOAT, as v_scalar("beta"); v_scalar() is the first. Or any
 * expression of the scalars, as v_scalar("1 / beta"), which the host works out in double.
 */
#define v_scalar(...) sfpasm_scalar(V_SITE, "" __VA_ARGS__)

/*
 * A scalar that is declared as SFPU_INT, by its name or as the first. The function runs once for
 * each value, and values that differ only in their v_varying constants share their code.
 */
#define sfpu_scalar(...) sfpasm_integer(V_SITE, "" __VA_ARGS__)
vec v_varying(float value);

/* ---- Arithmetic: subnormals count as 0, and subnormal results become 0 ---- */

#define v_mad(a, b, c) V_OP3(MAD, V_FLOAT(a), V_FLOAT(b), V_FLOAT(c)) /* a * b + c */
#define v_mul(a, b)    V_OP2(MUL, V_FLOAT(a), V_FLOAT(b))
#define v_add(a, b)    V_OP2(ADD, V_FLOAT(a), V_FLOAT(b))
/* Of two vectors, it needs a constant -1. */
#define v_sub(a, b) V_OP2(SUB, V_FLOAT(a), V_FLOAT(b))

/* Two slots, for either or both. The order is -NaN < -inf < -0 < +0 < inf < NaN. */
#define v_min(a, b) V_OP2(MIN, V_FLOAT(a), V_FLOAT(b))
#define v_max(a, b) V_OP2(MAX, V_FLOAT(a), V_FLOAT(b))

/*
 * slope[i] * |x| + offset[i]. The table takes most of the registers for a whole pass.
 * v_lut3: pieces end at 1 and 2; entries are 0, or of 5 bits in [2^-7, 2); x's sign is restored.
 * v_lut6: pieces end at 0.5, 1, 1.5, 2 and 3; entries are 0 or normal fp16 values.
 */
#define v_lut3(x, slope, offset) sfpasm_lookup(V_SITE, V_LUT3, x, slope, offset)
#define v_lut6(x, slope, offset) sfpasm_lookup(V_SITE, V_LUT6, x, slope, offset)

/* ---- A float's fields. An operand marked ! is overwritten: if it lives on, a copy takes a slot */

#define v_neg(x)                    V_OP1(NEG, V_FLOAT(x))
#define v_abs(x)                    V_OP1(ABS, V_FLOAT(x))
#define v_abs_or_nan(x)             V_OP1(ABS_OR_NAN, V_FLOAT(x)) /* a NaN keeps its sign */
#define v_neg_abs(x)                V_OP1(NEG_ABS, V_FLOAT(x))
#define v_copysign(x, sign /* ! */) V_OP2(COPYSIGN, V_FLOAT(x), V_FLOAT(sign))
#define v_exponent(x)               V_OP1(EXPONENT, V_FLOAT(x)) /* -127 to 128 */
#define v_biased_exponent(x)        V_OP1(BIASED_EXPONENT, V_FLOAT(x))
#define v_mantissa(x)               V_OP1(MANTISSA, V_FLOAT(x))    /* 23 bits */
#define v_significand(x)            V_OP1(SIGNIFICAND, V_FLOAT(x)) /* the same, and bit 23 set */
/* `e` is biased: 8 bits. */
#define v_set_exponent(x, e /* ! */)     V_OP2(SET_EXPONENT, V_FLOAT(x), V_BITS(e))
#define v_copy_exponent(x, from /* ! */) V_OP2(COPY_EXPONENT, V_FLOAT(x), V_FLOAT(from))
#define v_set_mantissa(x, m /* ! */)     V_OP2(SET_MANTISSA, V_FLOAT(x), V_BITS(m))
/* Adds the C integer n to the exponent, modulo 256, unless x is infinite or NaN. */
#define v_add_exponent(x, n) V_OP2(ADD_EXPONENT, V_FLOAT(x), v_bits(n))

/* ---- Conversions. Ties go away from zero, and these integers are sign and magnitude ---- */

#define v_round_bf16(x)                                                                            \
    V_OP1(ROUND_BF16, V_FLOAT(x))                   /* NaN becomes infinite; -0 and subnormals +0 */
#define v_to_int8(x)   V_OP1(TO_INT8, V_FLOAT(x))   /* clamped to +-127, NaN too */
#define v_to_int16(x)  V_OP1(TO_INT16, V_FLOAT(x))  /* to +-32767 */
#define v_to_uint8(x)  V_OP1(TO_UINT8, V_FLOAT(x))  /* of |x|, to 255 */
#define v_to_uint16(x) V_OP1(TO_UINT16, V_FLOAT(x)) /* of |x|, to 65535 */
#define v_from_int(i)  V_OP1(FROM_INT, V_BITS(i))   /* ties to even */

/* ---- Bits and two's complement. Of two operands, either is overwritten ---- */

#define v_iadd(a, b)         V_OP2(IADD, V_BITS(a), V_BITS(b)) /* neither, if one is a 12-bit number */
#define v_isub(a, b /* ! */) V_OP2(ISUB, V_BITS(a), V_BITS(b))
#define v_iabs(x)            V_OP1(IABS, V_BITS(x))
#define v_and(a, b)          V_OP2(AND, V_BITS(a), V_BITS(b))
#define v_or(a, b)           V_OP2(OR, V_BITS(a), V_BITS(b))
#define v_xor(a, b)          V_OP2(XOR, V_BITS(a), V_BITS(b))
#define v_not(x)             V_OP1(NOT, V_BITS(x))
#define v_leading_zeros(x)   V_OP1(LEADING_ZEROS, V_BITS(x))
/* Logical, and overwrites neither: left by n modulo 32, or right by -n if n is negative. */
#define v_shift(x, n) V_OP2(SHIFT, V_BITS(x), V_BITS(n))

/* ---- Extensions: only where sfpu_has(SFPU_EXTENSIONS) ---- */

/* 1 / x within 0.56%. It is infinite for a subnormal x, and zero from 2^126 on and for NaN. */
#define v_reciprocal_seed(x) V_OP1(RECIPROCAL_SEED, V_FLOAT(x))
/* All ones where a < b, or where a >= b, in v_min's order; otherwise 0. */
#define v_below_mask(a, b /* ! */)    V_OP2(BELOW_MASK, V_FLOAT(a), V_FLOAT(b))
#define v_at_least_mask(a, b /* ! */) V_OP2(AT_LEAST_MASK, V_FLOAT(a), V_FLOAT(b))
/* The low and the high 23 bits of the product of two mantissa fields. */
#define v_imul_low(a, b)  V_OP2(IMUL_LOW, V_BITS(a), V_BITS(b))
#define v_imul_high(a, b) V_OP2(IMUL_HIGH, V_BITS(a), V_BITS(b))

/* ---- Lane conditions ---- */

/* These test bits, so -0 is negative and nonzero. */
#define v_is_negative(x) sfpasm_test(V_SIGN_SET, x)
#define v_is_zero(x)     sfpasm_test(V_ALL_CLEAR, x)
#define v_is_nonzero(x)  v_unless(v_is_zero(x))
/*
 * The sign of the MAD's b * -1 + a. With SFPU_IEEE_SPECIALS, -0 is less than +0 and a NaN is never
 * less. Without, a difference that is NaN has the sign of -b, or of a if a is NaN.
 */
#define v_less(a, b) v_is_negative(v_sub(a, b))
/* The sign of the integer a - b: it orders floats whose signs are clear, NaN above infinity. */
#define v_iless(a, b) v_is_negative(v_isub(a, b))

/* One condition joins up to four tests, all by v_both or all by v_either. */
vcond v_unless(vcond condition);
#define v_both(a, b)   sfpasm_both(V_SITE, V_COND(a), V_COND(b))
#define v_either(a, b) v_unless(v_both(v_unless(a), v_unless(b)))

/*
 * A slot for each test, one to end predication, and one to overwrite one arm with the other.
 * Testing the sign of v_iadd, v_isub or v_exponent is free, and so is the overwriting where an
 * arm's last operation can do it. Selections on one condition share their tests.
 */
#define v_select(condition, if_true, if_false)                                                     \
    sfpasm_select(V_SITE, V_COND(condition), V_FLOAT(if_true), V_FLOAT(if_false))

/*
 * A branch for a whole tile: true if every |x| is under limit / 6, and false if any is over limit
 * or NaN. The function runs once for each answer, and both must give a small x the same bits,
 * which `cradle ulp` checks. The test takes just over two slots. In an op with an integer scalar,
 * or with more than two operands, the answer is always false.
 */
#define sfpu_tile_is_small(x, limit) sfpasm_guard(V_SITE, x, limit)

/* ---- Results ---- */

/*
 * A function returns an fp32 value, and the assembler rounds the op's result to the format: to
 * nearest with ties away from zero, keeping NaN and -0. In bf16 that takes up to four slots. For an
 * op of one operand the assembler tries every input, and keeps only the steps that matter.
 *
 * These choose another rounding for the op's result. Anywhere else they do nothing.
 */

/* As IEEE has it; it takes more slots. */
#define v_rounded_to_even(x) V_OP1(ROUNDED_TO_EVEN, V_FLOAT(x))
/* bf16, no slot: a NaN needs a high mantissa bit. */
#define v_truncated(x) V_OP1(TRUNCATED, V_FLOAT(x))
/* bf16, one slot: adds 0xFFFF and truncates, so a NaN needs a clear bit in its high mantissa. */
#define v_rounded_up(x) V_OP1(ROUNDED_UP, V_FLOAT(x))

/*
 * An op that is whole (sfpu_is_whole_op) may do without the conversions of fp16. These are an
 * operand's 16 bits as an integer, and a result whose 16 bits are in the high half of `word`.
 */
vec v_fp16_operand(int index);
#define v_fp16_result(word) V_OP1(ENCODED, V_BITS(word))

/* ---- Declaring an op ---- */

/*
 * Declares the op `op`, which is the function sfpu_op: it takes one to four vecs, and returns a vec
 * or a vec_pair. See struct sfpu_op.
 *
 *     SFPU_OP(square, .summary = "x squared", .reference = "x * x",
 *             .bf16 = {.max_ulp = 0.5}, .fp32 = {.max_ulp = 0.5});
 */
#define SFPU_OP(op, ...) SFPU_OP_OF(op, sfpu_##op, __VA_ARGS__)

/* The same for a function of another name, where sfpu_op is a simpler one for others to call. */
#define SFPU_OP_OF(op, of, ...)                                                                    \
    const struct sfpu_op sfpu_op_##op = {.name = #op,                                              \
                                         .site = {__FILE__, __LINE__},                             \
                                         .function = (sfpasm_function)(of),                        \
                                         .arity = V_ARITY(of, vec) + V_ARITY(of, vec_pair),        \
                                         .returns_pair = V_ARITY(of, vec_pair) != 0,               \
                                         __VA_ARGS__}

#endif
