/* asinh(a) is a + a^3 NEAR(a^2) under 1, and log(2a) + w FAR(w) beyond, with w = -1 / a^2. */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/hyperbolic/area.h"

static const float NEAR_16[] = {-0x1.51cp-3f, 0x1.01p-4f, -0x1.0ecp-6f};
static const float NEAR_FP32[] = {-0x1.555524p-3f, 0x1.3325b8p-4f, -0x1.6c7186p-5f, 0x1.e29a1p-6f,
                                  -0x1.3a422ap-6f, 0x1.55c058p-7f, -0x1.f7p-9f,     0x1.614p-11f};
static const float FAR_16[] = {-0x1.fb4p-3f, -0x1.42cp-4f, -0x1.3ep-6f};
static const float FAR_FP32[] = {-0x1.ffffbp-3f, -0x1.7fece6p-4f, -0x1.a90554p-5f, -0x1.0eca98p-5f,
                                 -0x1.56c5cp-6f, -0x1.6b54bap-7f, -0x1.05p-8f,     -0x1.668p-11f};

vec sfpu_asinh(vec x)
{
    bool fp32 = sfpu_precision() == SFPU_FP32;
    vec a = v_abs(x), square = v_mul(a, a), w = v_minus_inverse_square(a);
    vec near =
        v_mad(v_mul(square, a), fp32 ? v_poly(square, NEAR_FP32) : v_poly(square, NEAR_16), a);
    vec far = v_log_of_twice(a, v_mul(w, fp32 ? v_poly(w, FAR_FP32) : v_poly(w, FAR_16)));

    return v_copysign(v_select(v_is_negative(v_exponent(x)), near, far), x);
}

SFPU_OP(asinh, .summary = "inverse hyperbolic sine", .reference = "asinh(x)",
        .keeps_subnormals = true, .monotonic = true, .bf16 = {.max_ulp = 1},
        .fp32 = {.max_ulp = 1.72});
