/*
 * 1 / sqrt(x) = seed * Q(t), where t = x * seed^2 and Q is a quadratic. Subtracting a float's bits
 * from infinity's maps p in [1, 2) to 3 - p, and exchanges zero and infinity. With Q = 3 - t P(t)
 * computed so, those two come out right. fp32 takes one Newton step more.
 */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/newton.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/subnormal.h"

/* These round every bf16 correctly. */
static const uint32_t SEED_16 = 0x5edfd50b;
static const float P_16[] = {0x1.473a7p2f, -0x1.f508f4p1f};

/* These never give too much, so that Newton's step needs no sign. */
static const uint32_t SEED_FP32 = 0x5ede460b;
static const float P_FP32[] = {0x1.477ca4p2f, -0x1.f649cap1f};

/* A mask that leaves the magnitude of a number under 2, and makes a NaN finite. */
enum { FINITE_MAGNITUDE = 0x3fffffff };

static vec quadratic(vec x, vec seed, const float *p)
{
    vec t = v_mul(v_mul(x, seed), seed);
    return v_isub(FLOAT_INFINITY, v_mul(t, v_mad(t, p[1], p[0])));
}

/* With IEEE's specials a product near the end adds this. Without, sfpu_rsqrt has a selection. */
static vec nan_addend(struct normalised x)
{
    return sfpu_has(SFPU_IEEE_SPECIALS) ? v_nan_if_negative(x.value) : v_float(0);
}

static vec to_14_bits(vec x)
{
    struct normalised normal = v_normalise(x, 2, SEED_16);
    vec seed = v_rsqrt_seed(normal.value, SEED_16);

    return v_mad(v_iadd(seed, normal.step), quadratic(normal.value, seed, P_16),
                 nan_addend(normal));
}

static vec to_24_bits(vec x)
{
    struct normalised normal = v_normalise(x, 2, SEED_FP32);
    vec seed = v_rsqrt_seed(normal.value, SEED_FP32);
    vec y = v_mul(seed, quadratic(normal.value, seed, P_FP32));
    vec shortfall = v_and(v_mad(v_mul(normal.value, y), y, -1), FINITE_MAGNITUDE);
    vec unscaled = v_mul(y, v_iadd(normal.step, 1.0f));

    return v_mad(unscaled, v_mad(shortfall, 0.5f, nan_addend(normal)), unscaled);
}

vec sfpu_rsqrt(vec x)
{
    vec y = sfpu_precision() == SFPU_FP32 ? to_24_bits(x) : to_14_bits(x);
    if (sfpu_has(SFPU_IEEE_SPECIALS)) {
        return v_copysign(y, x);
    }
    /* Infinity for zero and otherwise NaN, with the sign of x. As an integer, no x is subnormal. */
    vec special = v_isub(FLOAT_INFINITY + CLASS_ZERO, v_classify(v_from_int(x)));

    return v_select(v_is_negative(special), special, y);
}

SFPU_OP(rsqrt, .summary = "reciprocal square root", .reference = "1 / sqrt(x)",
        .keeps_subnormals = true, .monotonic = true, .bf16 = {.max_ulp = 0.5},
        .fp32 = {.max_ulp = 1.12});
