/* What i0e and i1e share. Both tend to 1 / sqrt(2 pi |x|). Their constants are in their files. */
#ifndef CRADLE_CKERNELS_SFPU_BESSEL_SCALED_H
#define CRADLE_CKERNELS_SFPU_BESSEL_SCALED_H

#include "ckernels/sfpu/newton.h"
#include "ckernels/sfpu/polynomial.h"

/* fp32 has three pieces. The last begins here, and is (SCALED_LEADING + tail(1 / a)) / sqrt(a). */
#define SCALED_FAR     3.5f
#define SCALED_LEADING 0x1.98p-2f

/* That piece from SCALED_FAR on, and `nearer` below. The rough root r is off by sqrt(1 - e). */
static inline vec v_scaled_bessel_fp32(vec a, vec nearer, const float *tail, int count)
{
    vec r = v_rough_rsqrt(a), square = v_mul(r, r), e = v_mad(v_mul(v_neg(a), r), r, 1);
    vec p = v_horner(v_mad(square, e, square), tail, count - 1, v_float(tail[count - 1]));
    vec lesser = v_mad(v_mad(p, 0.5f, SCALED_LEADING / 2), e, p);

    return v_select(v_iless(a, SCALED_FAR), nearer, v_mad(r, SCALED_LEADING, v_mul(r, lesser)));
}

static inline vec v_zero_at_infinity(vec a, vec y)
{
    return v_select(v_is_zero(v_isub(a, INFINITY)), 0, y);
}

#endif
