/* sigmoid(x) = 1 / (1 + exp(-x)). In fp32, sigmoid(-|x|) = e / (1 + e) with e = exp(-|x|). */
#include "ckernels/sfpu/exponential.h"
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/quotient.h"
#include "ckernels/sfpu/special.h"

/* 16 bits: -x is clamped where the reciprocal underflows. P and the ladder give 2^rest. */
static const float GAIN = -0x1.76p121f;
static const float TO_OCTAVES = 0x1.f99b54p-122f;
static const float P[] = {0x1p0f, 0x1.63p-1f, 0x1.fp-3f, 0x1.bf8p-5f};
static const float LADDER_ROUNDED_UP[] = {0x1.f4018p-2f, 0x1.70de8cp-1f, 0x1.ef596cp-2f};
static const float ONE_ROUNDED_UP = 0x1.00d528p0f;

static const float LIMIT_FP32 = 88;

static vec sigmoid_16(vec x)
{
    struct exp_parts e = v_exp2_reduce(v_saturate(x, GAIN, 1), TO_OCTAVES);
    if (sfpu_is_bf16_op(sfpu_sigmoid)) {
        vec sum = v_mad(e.power, v_ladder_of(e.rest, LADDER_ROUNDED_UP), ONE_ROUNDED_UP);
        return v_rounded_up(v_rough_reciprocal(sum));
    }
    return v_rough_reciprocal(v_mad(e.power, v_poly(e.rest, P), 1));
}

static vec sigmoid_32(vec x)
{
    struct exp_parts parts = v_exp_reduce(v_neg(v_clamped_abs(x, LIMIT_FP32)), 0);
    vec e = v_mul(parts.power, v_exp_reduced(parts.rest));
    vec minus_lesser = v_minus_quotient(e, e);
    return v_abs(v_select(v_is_negative(x), minus_lesser, v_add(minus_lesser, 1)));
}

vec sfpu_sigmoid(vec x)
{
    return sfpu_precision() == SFPU_FP32 ? sigmoid_32(x) : sigmoid_16(x);
}

SFPU_OP(sigmoid, .summary = "1 / (1 + exp(-x))", .reference = "sigmoid(x)",
        .bf16 = {.max_ulp = 0.857, .slots = 22, .vendor_slots = 47, .vendor_ulp = 0.857},
        .fp32 = {.max_ulp = 2, .slots = 42, .vendor_slots = 61, .vendor_ulp = 2.64});
