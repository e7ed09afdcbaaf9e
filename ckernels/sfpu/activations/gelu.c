/* gelu(x) = x * Phi(x) = max(x, 0) - a * Phi(-a), with a = |x| and Phi the normal distribution. */
#include "ckernels/sfpu/exponential.h"
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/quotient.h"
#include "ckernels/sfpu/special.h"

/* Here a * Phi(-a) underflows. Phi(-a) does so earlier, so it is kept 2^SHIFT times higher. */
static const float LIMIT = 0x1.a8p3f;
enum { SHIFT = 8, SHIFT_FP32 = 64 };

/* 16 bits: log2(Phi(-a)) = a * P(a) - 1. */
static const float P_BF16[] = {-0x1.22ace4p0f, -0x1.f2bb1ep-2f,  -0x1.2b6eap-5f,
                               0x1.cdb044p-9f, -0x1.7f7bcep-13f, 0x1.045d96p-18f};
static const float P_FP16[] = {-0x1.26693ap0f,   -0x1.d8d7e4p-2f, -0x1.a1457cp-5f, 0x1.da1cap-8f,
                               -0x1.5a726cp-11f, 0x1.1ad936p-15f, -0x1.819984p-21f};

/* fp32: a * Phi(-a) = u / 2 * exp(-u * G(-u) - u / 2 - a^2 / 2), with u = a / (1 + a / 4). */
static const float G[] = {0x1.884522p-5f,  0x1.b948b8p-7f,   -0x1.43393ep-7f,  0x1.209e1ap-14f,
                          0x1.4fc46cp-12f, -0x1.589eaap-14f, -0x1.9f5506p-16f, 0x1.5585cap-18f,
                          0x1.18p-19f,     0x1.8p-23f};

static vec gelu_16(vec a, vec ramp)
{
    vec slope = sfpu_precision() == SFPU_BF16 ? v_poly(a, P_BF16) : v_poly(a, P_FP16);
    struct exp2_factors tail = v_exp2_factors(v_mad(a, slope, EXP2_ORIGIN - 1 + SHIFT), -SHIFT);
    return v_mad(v_mul(a, tail.line), tail.correction, ramp);
}

static vec gelu_32(vec a, vec ramp)
{
    vec minus_u = v_minus_quotient(a, v_mul(a, 0.25f));
    vec low = v_mul(minus_u, v_poly(minus_u, G));
    struct exp_parts e = v_gaussian_reduce(a, 0.5f, v_mul(minus_u, 0.5f), low, SHIFT_FP32);
    vec scale = v_mul(minus_u, e.power);
    return v_mad(v_mad(scale, v_expm1_reduced(e.rest), scale), ldexpf(0.5f, -SHIFT_FP32), ramp);
}

vec sfpu_gelu(vec x)
{
    /* A negative NaN comes through a, and a positive one through the ramp. */
    vec a = v_min(v_abs_or_nan(x), LIMIT);
    vec ramp = v_ramp(x);
    return v_copysign(sfpu_precision() == SFPU_FP32 ? gelu_32(a, ramp) : gelu_16(a, ramp), ramp);
}

SFPU_OP(gelu, .summary = "x times the normal distribution function (the erf form)",
        .choice = {"approximate", {"none", "tanh"}}, .reference = "x * erfc(-x / sqrt(2)) / 2",
        .keeps_subnormals = true, .bf16 = {.max_ulp = 1}, .fp32 = {.max_ulp = 2});
