#include "ckernels/sfpu/exponential.h"

#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/rounding.h"

static const float LOG2_E = 0x1.715476p0f;
static const float LN2 = 0x1.62e43p-1f;
/* The high part is short, so that its product with n is exact. */
static const float LN2_HIGH = 0x1.63p-1f;
static const float LN2_LOW = -0x1.bd0106p-13f;

/* exp(r) = P(r), and exp(r) = 1 + r + r^2 Q(r). */
static const float P_16[] = {0x1p0f, 0x1p0f, 0x1.02p-1f, 0x1.558p-3f};
static const float Q_16[] = {0x1p-1f, 0x1.57p-3f, 0x1.56p-5f};
static const float Q_FP32[] = {0x1.fffffap-2f, 0x1.555492p-3f, 0x1.555a26p-5f, 0x1.123988p-7f,
                               0x1.694cd4p-10f};

enum { EXPONENT_BIAS = 127, MANTISSA_BITS = 23 };

static struct nearest nearest_multiple(vec x, int shift)
{
    return v_nearest_biased(x, LOG2_E, EXPONENT_BIAS + shift);
}

struct exp_parts v_exp_reduce(vec x, int shift)
{
    struct nearest n = nearest_multiple(x, shift);
    vec rest = sfpu_precision() == SFPU_FP32
                   ? v_mad(n.negated, LN2_LOW, v_mad(n.negated, LN2_HIGH, x))
                   : v_mad(n.negated, LN2, x);
    return (struct exp_parts){v_shift(n.bits, MANTISSA_BITS), rest};
}

struct exp_parts v_exp_reduce_sum(vec high, vec low, int shift)
{
    struct nearest n = nearest_multiple(v_add(high, low), shift);
    vec rest = v_add(v_mad(n.negated, LN2_HIGH, high), v_mad(n.negated, LN2_LOW, low));
    return (struct exp_parts){v_shift(n.bits, MANTISSA_BITS), rest};
}

vec v_exp_reduced(vec rest)
{
    if (sfpu_precision() != SFPU_FP32) {
        return v_poly(rest, P_16);
    }
    return v_mad(v_mad(v_poly(rest, Q_FP32), rest, 1), rest, 1);
}

vec v_expm1_reduced(vec rest)
{
    vec q = sfpu_precision() == SFPU_FP32 ? v_poly(rest, Q_FP32) : v_poly(rest, Q_16);
    return v_mad(v_mul(q, rest), rest, rest);
}
