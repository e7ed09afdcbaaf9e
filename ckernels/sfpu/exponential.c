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
static const float P_FP32[] = {0x1p0f,         0x1p0f,         0x1.fffff6p-2f, 0x1.55544ep-3f,
                               0x1.555b5ap-5f, 0x1.125ffcp-7f, 0x1.694p-10f};
static const float Q_16[] = {0x1p-1f, 0x1.57p-3f, 0x1.56p-5f};
static const float Q_FP32[] = {0x1p-1f, 0x1.55548ap-3f, 0x1.555516p-5f, 0x1.124p-7f, 0x1.6d4p-10f};

/* 2^(m - 1) / m for m from 1 to 2, as a polynomial in -m: it bends a line into 2^t. */
static const float CORRECTION_BF16[] = {0x1.cd64p0f, 0x1.6e4p0f, 0x1.7cp-1f, 0x1.d24p-4f};
static const float CORRECTION_FP16[] = {0x1.40c2p1f, 0x1.dbcp1f,  0x1.cf4p1f,
                                        0x1.ddp0f,   0x1.068p-1f, 0x1.d88p-5f};

/* sign * x = n * ln(2) + sign * rest */
static struct exp_parts reduce(vec x, float sign, int shift)
{
    struct nearest n = v_nearest_biased(x, sign * LOG2_E, FLOAT_BIAS + shift);
    vec rest = sfpu_precision() == SFPU_FP32
                   ? v_mad(n.negated, sign * LN2_LOW, v_mad(n.negated, sign * LN2_HIGH, x))
                   : v_mad(n.negated, sign * LN2, x);
    return (struct exp_parts){v_shift(n.bits, FLOAT_MANTISSA_BITS), rest};
}

struct exp_parts v_exp_reduce(vec x, int shift)
{
    return reduce(x, 1, shift);
}

struct exp_parts v_exp_reduce_inverse(vec x, int shift)
{
    return reduce(x, -1, shift);
}

struct exp_parts v_exp_reduce_sum(vec high, vec low, int shift)
{
    struct nearest n = v_nearest_biased(v_add(high, low), LOG2_E, FLOAT_BIAS + shift);
    return (struct exp_parts){
        v_shift(n.bits, FLOAT_MANTISSA_BITS),
        v_add(v_mad(n.negated, LN2_HIGH, high), v_mad(n.negated, LN2_LOW, low))};
}

struct exp_parts v_gaussian_reduce(vec a, float rate, vec middle, vec low, int shift)
{
    /* a^2 = head^2 + (a - head) * (a + head), and the head is short enough to square exactly. */
    vec head = v_and(a, HALF_THE_BITS);
    vec scaled_head = v_mul(head, -rate);
    vec high = v_mul(head, scaled_head);
    low = v_mad(v_sub(a, head), v_mad(a, -rate, scaled_head), low);

    struct nearest n =
        v_nearest_biased(v_add(v_add(high, middle), low), LOG2_E, FLOAT_BIAS + shift);
    vec exact = v_add(v_mad(n.negated, LN2_HIGH, high), middle);
    return (struct exp_parts){v_shift(n.bits, FLOAT_MANTISSA_BITS),
                              v_add(exact, v_mad(n.negated, LN2_LOW, low))};
}

static vec exp_poly(vec x, float sign)
{
    const float *c = sfpu_precision() == SFPU_FP32 ? P_FP32 : P_16;
    return v_stretched_poly(x, c, sfpu_precision() == SFPU_FP32 ? V_COUNT(P_FP32) : V_COUNT(P_16),
                            sign, 1);
}

vec v_exp_reduced(vec rest)
{
    return exp_poly(rest, 1);
}

vec v_decay(vec a, int shift)
{
    struct exp_parts e = v_exp_reduce_inverse(a, shift);
    return v_mul(e.power, exp_poly(e.rest, -1));
}

vec v_expm1_curvature(vec rest)
{
    return v_mul(sfpu_precision() == SFPU_FP32 ? v_poly(rest, Q_FP32) : v_poly(rest, Q_16), rest);
}

vec v_expm1_reduced(vec rest)
{
    return v_mad(v_expm1_curvature(rest), rest, rest);
}

struct exp_parts v_exp2_reduce(vec x, float scale)
{
    struct nearest n = v_nearest_biased(x, scale, FLOAT_BIAS);
    return (struct exp_parts){v_shift(n.bits, FLOAT_MANTISSA_BITS), v_mad(x, scale, n.negated)};
}

/* Between 256 and 512, a mantissa is a biased exponent and then a fraction. */
static vec line_through_powers(vec position)
{
    return v_shift(position, 8);
}

struct exp2_factors v_exp2_factors(vec position, int shift)
{
    vec line = line_through_powers(position);
    vec minus_m = v_set_exponent(line, FLOAT_BIAS);
    bool bf16 = sfpu_precision() == SFPU_BF16;
    vec correction = v_stretched_poly(minus_m, bf16 ? CORRECTION_BF16 : CORRECTION_FP16,
                                      bf16 ? V_COUNT(CORRECTION_BF16) : V_COUNT(CORRECTION_FP16), 1,
                                      ldexpf(1, shift));
    return (struct exp2_factors){line, correction};
}

vec v_minus_exp2_by_parabola(vec position, const float c[3])
{
    vec line = line_through_powers(position);
    vec centred = v_mad(v_set_exponent(line, FLOAT_BIAS), c[0], c[1]);
    return v_set_mantissa(line, v_mad(centred, centred, c[2]));
}
