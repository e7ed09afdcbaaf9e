/*
 * cbrt(a) = g * t^(-2/3) for a = |x|, where r is a seed for a^(-1/3), g = a r^2 and t = a r^3.
 * The seed puts t within 10% of 1, where a short polynomial gives its power.
 */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/newton.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/subnormal.h"

/* The seed's bits are a constant less a third of a's. The division is done in floating point, on
 * all but the lowest bits: the constant includes 2^23, which leaves the quotient in the mantissa.
 */
enum { SEED_DROPPED_BITS = 8 };
#define MINUS_THIRD (-1.0f / (3 << SEED_DROPPED_BITS))

/* 16 bits: t^(-2/3) = V_FREE_0_8373 * parabola(t). These round every bf16 correctly. */
static const float SEED_16 = 0x1.a92fc4p23f;
static const float PARABOLA[] = {-0x1.5f9d3ap0f, 0x1.0e9816p0f};

/* fp32: t^(-2/3) = 1 + P(e) + e^6, where e = t - CENTRE. */
static const float SEED_FP32 = 0x1.a93f92p23f;
static const float CENTRE = 0x1.0ep0f;
static const float P[] = {-0x1.1daf8ep-5f, -0x1.38592p-1f, 0x1.edb4e6p-2f, -0x1.9bcc16p-2f,
                          0x1.a0cp-2f};

static vec seed(vec a, float constant)
{
    return v_shift(v_mad(v_from_int(a), MINUS_THIRD, constant), SEED_DROPPED_BITS);
}

static vec to_13_bits(vec x)
{
    struct normalised a = v_normalise(v_abs(x), 3, float_to_bits(PARABOLA[1]));
    vec r = seed(a.value, SEED_16), g = v_mul(v_mul(a.value, r), r);

    return v_mul(v_mul(g, v_parabola(g, r, PARABOLA)), v_isub(V_FREE_0_8373, a.step));
}

/* The step scales g back at once, and r the other way, so that t stays as it is. */
static vec to_24_bits(vec x)
{
    struct normalised a = v_normalise(v_abs(x), 3, float_to_bits(P[3]));
    vec r = seed(a.value, SEED_FP32), g = v_mul(a.value, v_isub(v_mul(r, r), a.step));
    vec e = v_mad(g, v_iadd(r, a.step), -CENTRE);

    return v_mad(g, v_horner(e, P, V_COUNT(P), e), g);
}

vec sfpu_cbrt(vec x)
{
    return v_copysign(sfpu_precision() == SFPU_FP32 ? to_24_bits(x) : to_13_bits(x), x);
}

SFPU_OP(cbrt, .summary = "cube root", .reference = "cbrt(x)", .keeps_subnormals = true,
        .monotonic = true, .bf16 = {.max_ulp = 0.5}, .fp32 = {.max_ulp = 2});
