/* Between a format's bits and the fp32 values that kernels compute with, as part of the graph. */
#ifndef CRADLE_SFPASM_CONVERT_H
#define CRADLE_SFPASM_CONVERT_H

#include "host/sfpasm/sfpasm.h"

/* The steps of a conversion. Most kernels give the same bits without some of them. */
enum conversion_step {
    BF16_NEAREST = 1 << 0,  /* SFPSTOCHRND, which loses NaN and -0 */
    BF16_KEEP_NAN = 1 << 1, /* brings the NaN back, with only its lowest bit set */
    BF16_ADD_HALF = 1 << 2,
    BF16_ROUND_UP = 1 << 3,
    BF16_KEEP_SIGN = 1 << 4,
    BF16_SAFE = BF16_NEAREST | BF16_KEEP_NAN | BF16_ROUND_UP | BF16_KEEP_SIGN,

    FP16_SUBNORMAL_IN = 1 << 5,
    FP16_SIGN_IN = 1 << 6,
    FP16_OVERFLOW_OUT = 1 << 7,
    FP16_SUBNORMAL_OUT = 1 << 8,
    FP16_ROUND_OUT = 1 << 9,
    FP16_ABS_OUT = 1 << 10,
    FP16_SIGN_OUT = 1 << 11,
    FP16_SAFE = 2 * FP16_SIGN_OUT - FP16_SUBNORMAL_IN,
    /* In place of both steps in: it saves loading the sign, if subnormals need no decoding. */
    FP16_CARRIED_SIGN = 1 << 12,
    /* In place of the other steps of bf16, which flush: an exact op may not. */
    BF16_KEEP_SUBNORMAL = 1 << 13,

    ALL_SAFE = BF16_SAFE | FP16_SAFE,
};

/* Operand `index` of the op, in the format that is being built. */
vec convert_operand(int index, unsigned steps);

/* The result, rounded as its mark says. A 16-bit one is in the high half. */
vec convert_result(vec result, cradle_dtype dtype, unsigned steps);

/* The value of the fp16 in the high half of a word whose low half is zero. */
vec convert_high_fp16(vec word);

#endif
