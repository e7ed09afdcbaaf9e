/*
 * erfinv(x) = x P(w), where w = log(1 - x^2) lies between -16 and 0 for any float under 1. In fp32,
 * P(w) is 1 + NEAR(w) down to -SPLIT, and 1 + FAR(w + SPLIT) beyond.
 */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/polynomial.h"

static const float P_BF16[] = {0x1.c5d368p-1f, -0x1.e15ac2p-3f, 0x1.2f13cp-7f,
                               0x1.3c8db4p-9f, 0x1.5321ep-13f,  0x1.f1433ep-19f};
static const float P_FP16[] = {0x1.c5c6f6p-1f,   -0x1.d9989cp-3f,  0x1.ae45d2p-7f,
                               0x1.c960e8p-9f,   0x1.eddafap-13f,  -0x1.8ea338p-18f,
                               -0x1.cda846p-20f, -0x1.852e4cp-24f, -0x1.bc9c88p-30f};
static const float SPLIT = 0x1p2f;
static const float NEAR[] = {-0x1.d203bap-4f,  -0x1.db2a46p-3f,  0x1.7a5278p-7f,
                             0x1.30c81ap-9f,   -0x1.256c5cp-13f, -0x1.c5ba18p-15f,
                             -0x1.1e7432p-22f, 0x1.d70864p-21f,  0x1.26p-24f};
static const float FAR[] = {0x1.b7b1e6p-1f,   -0x1.d3ab3cp-3f,  -0x1.d90422p-8f,  0x1.b8a534p-13f,
                            0x1.054b66p-13f,  0x1.38e544p-16f,  0x1.a5aeb2p-20f,  0x1.12283p-24f,
                            -0x1.2ec5e4p-30f, -0x1.2998f4p-32f, -0x1.bdc388p-37f, -0x1.ep-43f};

/* The logarithm also gives the infinity at 1, and NaN beyond. */
vec sfpu_erfinv(vec x)
{
    vec a = v_abs(x), gap = v_sub(1, a), w = sfpu_log(v_mad(gap, a, gap));

    if (sfpu_precision() != SFPU_FP32) {
        vec p = sfpu_precision() == SFPU_BF16 ? v_poly(w, P_BF16) : v_poly(w, P_FP16);
        return v_copysign(v_mul(a, p), x);
    }
    vec beyond = v_add(w, SPLIT);
    vec excess = v_select(v_is_negative(beyond), v_poly(beyond, FAR), v_poly(w, NEAR));
    vec scaled = v_mul(a, 16); /* or its product with the excess could underflow */
    return v_copysign(v_mul(v_mad(scaled, excess, scaled), 1.0f / 16), x);
}

SFPU_OP(erfinv, .summary = "inverse error function", .reference = "erfinv(x)",
        .keeps_subnormals = true, .monotonic = true, .bf16 = {.max_ulp = 1},
        .fp32 = {.max_ulp = 2});
