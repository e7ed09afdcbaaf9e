/* gelu(x) = x * Phi(x) = max(x, 0) - a * Phi(-a), with a = |x| and Phi the normal distribution. */
#include "ckernels/sfpu/exponential.h"
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/quotient.h"
#include "ckernels/sfpu/special.h"

/* Here a * Phi(-a) underflows. Phi(-a) does so earlier, so it is kept 2^SHIFT times higher. */
static const float LIMIT = 0x1.a8p3f;
enum { SHIFT = 8 };

/* 16 bits: log2(Phi(-a)) = a * P(a) - 1. */
static const float P_BF16[] = {-0x1.22ace4p0f, -0x1.f2bb1ep-2f,  -0x1.2b6eap-5f,
                               0x1.cdb044p-9f, -0x1.7f7bcep-13f, 0x1.045d96p-18f};
static const float P_FP16[] = {-0x1.26693ap0f,   -0x1.d8d7e4p-2f, -0x1.a1457cp-5f, 0x1.da1cap-8f,
                               -0x1.5a726cp-11f, 0x1.1ad936p-15f, -0x1.819984p-21f};

/* fp32: Phi(-a) = exp(v * G(v) - v - a^2 / 2) / (2 + a), with v = a / (2 + a). */
static const float G[] = {-0x1.9def34p-2f, -0x1.79f0ep-2f, 0x1.9444a2p-4f, 0x1.1ddb4ep-5f,
                          -0x1.2e0072p-4f, 0x1.0bb4ccp-3f, 0x1.25442ep-2f, 0x1.281c5ep-1f,
                          0x1.2ad108p-1f,  0x1.937748p-3f};

/* Adding this rounds to a multiple of 2^-17. */
static const float TO_17_BITS = 0x1.8p6f;

static vec gelu_16(vec a, vec ramp)
{
    vec slope = sfpu_precision() == SFPU_BF16 ? v_poly(a, P_BF16) : v_poly(a, P_FP16);
    struct exp2_factors tail = v_exp2_factors(v_mad(a, slope, EXP2_ORIGIN - 1 + SHIFT), -SHIFT);
    return v_mad(v_mul(a, tail.line), tail.correction, ramp);
}

static vec gelu_32(vec a, vec ramp)
{
    /* t is a short 1 / (2 + a), so that sums with it are exact. Its error joins the exponent. */
    vec t = v_sub(v_add(v_rough_reciprocal(v_add(a, 2)), TO_17_BITS), TO_17_BITS);
    vec minus_v_high = v_mad(t, 2, -1);
    vec t_error = v_mad(a, t, minus_v_high);
    vec minus_v_low = v_mul(v_mul(t, t_error), -2);
    vec minus_v = v_add(minus_v_high, minus_v_low);
    vec low = v_mad(minus_v, v_poly(minus_v, G), v_sub(minus_v_low, t_error));
    struct exp_parts e = v_gaussian_reduce(a, 0.5f, minus_v_high, low, SHIFT);

    vec weight = v_mul(a, 0x1p32f);
    vec tail = v_mad(weight, t, v_mul(v_mul(weight, t), v_expm1_reduced(e.rest)));
    return v_mad(v_mul(tail, e.power), ldexpf(-1, -32 - SHIFT), ramp);
}

vec sfpu_gelu(vec x)
{
    /* A negative NaN comes through a, and a positive one through the ramp. */
    vec a = v_min(v_abs_or_nan(x), LIMIT);
    vec ramp = v_ramp(x);
    return v_copysign(sfpu_precision() == SFPU_FP32 ? gelu_32(a, ramp) : gelu_16(a, ramp), ramp);
}

SFPU_OP(gelu, .summary = "x times the normal distribution function (the erf form)",
        .reference = "x * erfc(-x / sqrt(2)) / 2",
        .bf16 = {.max_ulp = 1, .slots = 26, .vendor_slots = 87, .vendor_ulp = 165},
        .fp32 = {.max_ulp = 2, .slots = 60, .vendor_slots = 86, .vendor_ulp = 1.51e8});
