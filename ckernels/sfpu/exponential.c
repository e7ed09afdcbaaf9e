#include "ckernels/sfpu/exponential.h"

#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/rounding.h"
#include "ckernels/sfpu/special.h"

static const float LOG2_E = 0x1.715476p0f;
static const float LN2 = 0x1.62e43p-1f;
/* The high part is short, so that its product with n is exact. */
static const float LN2_HIGH = 0x1.63p-1f;
static const float LN2_LOW = -0x1.bd0106p-13f;

/* exp(r) = P(r), and exp(r) = 1 + r + r^2 Q(r). */
static const float P_16[] = {0x1p0f, 0x1p0f, 0x1.02p-1f, 0x1.558p-3f};
static const float Q_16[] = {0x1p-1f, 0x1.57p-3f, 0x1.56p-5f};
static const float Q_FP32[] = {0x1.fffff4p-2f, 0x1.55543ap-3f, 0x1.555c26p-5f, 0x1.126b34p-7f,
                               0x1.69p-10f};

/* 2^(m - 1) / m for m from 1 to 2, as a polynomial in -m. */
static const float BEND_BF16[] = {0x1.cd64p0f, 0x1.6e4p0f, 0x1.7cp-1f, 0x1.d24p-4f};
static const float BEND_FP16[] = {0x1.40c2p1f, 0x1.dbcp1f,  0x1.cf4p1f,
                                  0x1.ddp0f,   0x1.068p-1f, 0x1.d88p-5f};

/* Adding this rounds to a multiple of 2^-8. */
static const float TO_256THS = 0x1.8p15f;

static struct nearest nearest_multiple(vec x, int shift)
{
    return v_nearest_biased(x, LOG2_E, V_EXPONENT_BIAS + shift);
}

struct exp_parts v_exp_reduce(vec x, int shift)
{
    struct nearest n = nearest_multiple(x, shift);
    vec rest = sfpu_precision() == SFPU_FP32
                   ? v_mad(n.negated, LN2_LOW, v_mad(n.negated, LN2_HIGH, x))
                   : v_mad(n.negated, LN2, x);
    return (struct exp_parts){v_shift(n.bits, V_MANTISSA_BITS), rest};
}

struct exp_parts v_exp_reduce_sum(vec high, vec low, int shift)
{
    struct nearest n = nearest_multiple(v_add(high, low), shift);
    vec rest = v_add(v_mad(n.negated, LN2_HIGH, high), v_mad(n.negated, LN2_LOW, low));
    return (struct exp_parts){v_shift(n.bits, V_MANTISSA_BITS), rest};
}

struct exp_parts v_gaussian_reduce(vec a, float rate, vec high, vec low, int shift)
{
    /* a^2 = head^2 + (a - head) * (a + head), and the head is short enough to square exactly. */
    vec head = v_sub(v_add(a, TO_256THS), TO_256THS);
    vec excess = v_mul(v_sub(a, head), v_add(a, head));
    return v_exp_reduce_sum(v_mad(v_mul(head, head), -rate, high), v_mad(excess, -rate, low),
                            shift);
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

vec v_exp_or_limit(vec span, vec value, float floor)
{
    vec finite = v_finite(span);
    vec limit = v_select(v_is_negative(finite), v_mad(finite, 0, floor), v_mul(span, INFINITY));
    return v_select(v_is_negative(v_exponent(span)), value, limit);
}

struct exp_parts v_exp2_reduce(vec x, float scale)
{
    struct nearest n = v_nearest_biased(x, scale, V_EXPONENT_BIAS);
    return (struct exp_parts){v_shift(n.bits, V_MANTISSA_BITS), v_mad(x, scale, n.negated)};
}

static vec scaled_poly(vec x, const float *c, int count, int shift)
{
    vec sum = v_float(ldexpf(c[count - 1], shift));
    for (int i = count - 2; i >= 0; i--) {
        sum = v_mad(sum, x, ldexpf(c[i], shift));
    }
    return sum;
}

struct exp2_factors v_exp2_factors(vec position, int shift)
{
    /* Between 256 and 512, a mantissa is a biased exponent and then a fraction. */
    vec line = v_shift(position, 8);
    vec minus_m = v_set_exponent(line, V_EXPONENT_BIAS);
    vec correction = sfpu_precision() == SFPU_BF16
                         ? scaled_poly(minus_m, BEND_BF16, V_COUNT(BEND_BF16), shift)
                         : scaled_poly(minus_m, BEND_FP16, V_COUNT(BEND_FP16), shift);
    return (struct exp2_factors){line, correction};
}
