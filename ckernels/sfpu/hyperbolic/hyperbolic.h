/*
 * What sinh and cosh share. With |x| = n ln(2) + r, and u and v for 1 + sign / 4^n and
 * 1 - sign / 4^n, (exp(|x|) + sign * exp(-|x|)) / 2 = 2^(n - 1) * (u cosh(r) + v sinh(r)).
 * Near x = 0, n is 0 and one of the two terms vanishes, so nothing cancels.
 */
#ifndef CRADLE_CKERNELS_SFPU_HYPERBOLIC_HYPERBOLIC_H
#define CRADLE_CKERNELS_SFPU_HYPERBOLIC_HYPERBOLIC_H

#include "ckernels/sfpu/exponential.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/special.h"

/* cosh(r) = 1 + r^2 EVEN(r^2), and sinh(r) = r + r^3 ODD(r^2). Every bf16 is rounded correctly. */
static const float EVEN_16[] = {0x1p-1f, 0x1.578p-5f};
static const float ODD_16[] = {0x1.54cp-3f, 0x1.034p-6f};
static const float EVEN_FP32[] = {0x1p-1f, 0x1.5554f2p-5f, 0x1.6d4p-10f};
static const float ODD_FP32[] = {0x1.55556p-3f, 0x1.11p-7f, 0x1.b98p-13f};

/* cosh(x) for a sign of 1, and sinh(|x|) for -1. */
static inline vec v_hyperbolic(vec x, float sign)
{
    /* Both overflow from 89.42 on. Up to there n reaches 129, so u and v are 64 times as large. */
    const float limit = 89.5f, unit = 64;
    bool fp32 = sfpu_precision() == SFPU_FP32;
    struct exp_parts e = v_exp_reduce(v_clamped_abs(x, limit), -7);
    vec root = v_isub(0x1p123f, e.power), decay = v_mul(root, root); /* unit / 4^n */
    vec u = v_mad(decay, sign, unit), v = v_mad(decay, -sign, unit);

    vec square = v_mul(e.rest, e.rest);
    vec even = fp32 ? v_poly(square, EVEN_FP32) : v_poly(square, EVEN_16);
    vec odd = fp32 ? v_poly(square, ODD_FP32) : v_poly(square, ODD_16);
    vec higher = v_mad(v_mul(v, e.rest), odd, v_mul(u, even));
    if (fp32 && sign > 0) { /* at n = 12, u has lost half an ULP */
        return v_mul(v_add(v_mad(v, e.rest, v_mad(square, higher, decay)), unit), e.power);
    }
    return v_mul(v_add(v_mad(v, e.rest, v_mul(square, higher)), u), e.power);
}

#endif
