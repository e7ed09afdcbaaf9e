/*
 * softplus(x) = (max(z, 0) + log(1 + e)) / beta, with z = beta x and e = exp(-|z|); but x itself
 * where z is above the threshold. log(1 + e) is kept 2^SHIFT times higher, since a small beta makes
 * a normal result of it after it has underflowed.
 */
#include "ckernels/sfpu/exponential.h"
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/polynomial.h"

enum { SHIFT = 64 };
#define UNSHIFT ldexpf(1, -SHIFT)

/* 16 bits: log(1 + e) = e P(e). */
static const float P_BF16[] = {0x1.ffcec4p-1f, -0x1.f24p-2f, 0x1.048p-2f, -0x1.318p-4f};
static const float P_FP16[] = {0x1.fff91ap-1f, -0x1.fdp-2f, 0x1.3ap-2f, -0x1.434p-3f, 0x1.54p-5f};

/* fp32: it is ln(2) - |z| / 2 + z^2 NEAR(z^2) for |z| under 1, and e + e^2 FAR(e) beyond. */
static const float NEAR[] = {0x1.ffffep-4f, -0x1.55418cp-8f, 0x1.6841bap-12f, -0x1.6d986cp-16f};
static const float FAR[] = {-0x1.ffffc4p-2f, 0x1.554884p-2f,  -0x1.fe286cp-3f,
                            0x1.89abc4p-3f,  -0x1.0c6bd6p-3f, 0x1.b5p-5f};

static vec logarithm_16(vec size, vec rate)
{
    vec shifted = v_decay(v_mul(size, rate), SHIFT), e = v_mul(shifted, UNSHIFT);
    return v_mul(shifted, sfpu_precision() == SFPU_BF16 ? v_poly(e, P_BF16) : v_poly(e, P_FP16));
}

static vec logarithm_32(vec size, vec rate)
{
    vec a = v_mul(size, rate), square = v_mul(a, a);
    vec fall = v_mad(a, -0.5f, v_mul(square, v_poly(square, NEAR)));
    vec near = v_mad(fall, 1 / UNSHIFT, M_LN2 / UNSHIFT);

    struct exp_parts parts = v_exp_reduce_sum(v_neg(a), v_mad(v_neg(size), rate, a), SHIFT);
    vec excess = v_expm1_reduced(parts.rest);
    vec shifted = v_mad(parts.power, excess, parts.power), e = v_mul(shifted, UNSHIFT);
    vec bend = v_mul(shifted, v_mul(e, v_poly(e, FAR)));
    vec far = v_add(v_mad(parts.power, excess, bend), parts.power);

    return v_select(v_is_negative(v_exponent(a)), near, far);
}

/*
 * Whether beta x > threshold, by the sign of an unrounded difference. Against a threshold of 0 the
 * product could underflow, so there x's bits, as a number, are added to it.
 */
static vcond is_linear(vec x, vec minus_beta)
{
    vec enlarged = v_mad(v_from_int(x), v_scalar("threshold == 0"), x);
    return v_is_negative(v_mad(enlarged, minus_beta, v_scalar("threshold == 0 ? 0 : threshold")));
}

vec sfpu_softplus(vec x)
{
    vec minus_beta = v_scalar("-beta"), inverse = v_scalar("1 / beta"), rate = v_abs(minus_beta);
    /* At |z| = (127 + SHIFT) ln(2), e has become 0. A NaN stays, as in v_clamped_abs. */
    vec size = v_min(v_abs_or_nan(v_neg_abs(x)), v_scalar("132.4 / abs(beta)")), quotient;

    if (sfpu_precision() == SFPU_FP32) {
        vec top = logarithm_32(size, rate), rough = v_mul(top, inverse);
        quotient = v_mad(v_mad(rough, minus_beta, top), inverse, rough);
    } else {
        quotient = v_mul(logarithm_16(size, rate), inverse);
    }
    vec ramp = v_select(v_is_negative(v_mul(x, minus_beta)), x, 0);
    vec y = v_copysign(v_mad(quotient, UNSHIFT, ramp), inverse);
    return v_select(is_linear(x, minus_beta), x, y);
}

SFPU_OP(softplus, .summary = "log(1 + exp(beta * x)) / beta, or x where beta * x > threshold",
        .scalars = {{"beta", SFPU_FLOAT, .initial = 1}, {"threshold", SFPU_FLOAT, .initial = 20}},
        .reference = "beta * x > threshold ? x : "
                     "(max(beta * x, 0) + log1p(exp(-abs(beta * x)))) / beta",
        .domain = "abs(log2(abs(beta))) <= 60", .keeps_subnormals = true, .monotonic = true,
        .bf16 = {.max_ulp = 0.775},
        .fp32 = {.max_ulp = 2, .absolute = "beta == 1 ? 0 : abs(beta * x) * ulp"});
