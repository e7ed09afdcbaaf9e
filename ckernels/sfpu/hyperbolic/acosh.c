/*
 * acosh(1 + t) is sqrt(2t) (1 + t NEAR(t)) for t under 1. Beyond, acosh(x) is log(2x) + w FAR(w),
 * with w = -1 / x^2.
 */
#include "ckernels/sfpu/arcsine.h"
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/hyperbolic/area.h"

/* The 16-bit formats take sqrt(t) NEAR_16(t). */
static const float NEAR_16[] = {0x1.6a01p0f, -0x1.d78p-4f, 0x1.29p-6f};
static const float NEAR_FP32[] = {-0x1.555516p-4f, 0x1.331edcp-6f,   -0x1.6b8392p-8f,
                                  0x1.d50806p-10f, -0x1.0a2f84p-11f, 0x1.5c8p-14f};
static const float FAR_16[] = {0x1.fbcp-3f, -0x1.dfcp-4f};
static const float FAR_FP32[] = {0x1.000058p-2f, -0x1.7fbd7p-4f, 0x1.b31ebp-5f, -0x1.b84p-6f,
                                 0x1.808p-5f};

static vec near_one(vec t)
{
    if (sfpu_precision() != SFPU_FP32) {
        return v_mul(v_sqrt(t), v_poly(t, NEAR_16));
    }
    struct split_root root = v_split_root(v_mul(t, 2 * RADICAND_SCALE));
    vec bend = v_mul(t, v_poly(t, NEAR_FP32));
    vec correction = v_mad(v_mad(bend, EXCESS_SLOPE, EXCESS_SLOPE), root.excess, bend);
    return v_mad(root.rough, correction, root.rough);
}

vec sfpu_acosh(vec x)
{
    vec t = v_sub(x, 1), w = v_minus_inverse_square(x);
    vec p = sfpu_precision() == SFPU_FP32 ? v_poly(w, FAR_FP32) : v_poly(w, FAR_16);
    vec y = v_select(v_is_negative(v_exponent(t)), near_one(t), v_log_of_twice(x, v_mul(w, p)));

    return v_select(v_is_negative(t), NAN, y);
}

SFPU_OP(acosh, .summary = "inverse hyperbolic cosine", .reference = "acosh(x)",
        .keeps_subnormals = true, .monotonic = true, .bf16 = {.max_ulp = 1},
        .fp32 = {.max_ulp = 2});
