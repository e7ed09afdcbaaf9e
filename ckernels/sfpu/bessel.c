#include "ckernels/sfpu/bessel.h"

#include "ckernels/sfpu/exponential.h"
#include "ckernels/sfpu/newton.h"

static const float TRUNCATED_GAIN = 0x1.fp-1f;
static const float UNBIASED_GAIN = 0x1.eed718p-1f;

/* The asymptotic form serves from here, for this far. */
static const float SERIES_END = 0x1.ap1f;
#define ASYMPTOTE_WIDTH 128.0f

/* exp(x) overflows before the result does, so it is computed this many binades too small. */
enum { HEADROOM = 64 };

float bessel_bf16_gain(bool truncated)
{
    return truncated ? TRUNCATED_GAIN : UNBIASED_GAIN;
}

/* The rough root r is off by a factor of 1 - e / 2, which goes into the exponential's argument. */
static vec asymptote(vec x, const float *tail, int count)
{
    vec r = v_rough_rsqrt_scaled(x, 1); /* 16 / sqrt(8 x) */
    vec square = v_mul(r, r);
    vec e = v_mad(v_mul(x, -1.0f / 32), square, 1);
    vec w = v_mad(square, e, square);
    vec higher_terms = v_horner(w, tail + 1, count - 2, v_float(tail[count - 1]));
    vec low = v_mad(higher_terms, w, v_mad(e, 0.5f, tail[0]));
    struct exp_parts parts = v_exp_reduce_sum(x, low, -HEADROOM);
    vec scaled = v_mul(v_mad(r, v_expm1_reduced(parts.rest), r), parts.power);
    return v_mul(scaled, ldexpf(1.0f / 16, HEADROOM));
}

vec v_bessel_fp32(vec x, vec series, const float *tail, int count)
{
    const float scale = 2 / ASYMPTOTE_WIDTH;
    vec size = v_abs(x);
    vec position = v_mad(size, scale, -1 - SERIES_END * scale);
    vcond within_one = v_is_negative(v_exponent(position));
    return v_select(within_one, asymptote(size, tail, count),
                    v_mul(series, 1 / BESSEL_SERIES_SCALE));
}
