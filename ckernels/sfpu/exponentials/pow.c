/*
 * |x|^y = 2^z, with z = y log2|x|. As z reaches 128, the logarithm needs seven bits more than the
 * result: in fp32 it has 33, in two floats. The sign and the special values are those of C's pow.
 */
#include "ckernels/sfpu/after.h"
#include "ckernels/sfpu/exponential.h"
#include "ckernels/sfpu/exponentials/exp2.h"
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/logarithm.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/quotient.h"
#include "ckernels/sfpu/special.h"

/* |x| = 2^n (1 + f), where 1 + f is at least this. In the 16-bit formats, log2(1 + f) = -f P(f). */
static const float LEAST = 0x1.6ap-1f;
static const float P_16[] = {-0x1.715474p0f,  0x1.715526p-1f, -0x1.ec7884p-2f, 0x1.70e436p-2f,
                             -0x1.25decep-2f, 0x1.fd5344p-3f, -0x1.e0d66ep-3f, 0x1.2d905ep-3f};

/* fp32: log2(1 + f) = -s W, with s = -f / (2 + f) and W = W_AT_ZERO + s^2 + s^2 R(s^2). */
static const float W_AT_ZERO[] = {0x1.715476p1f, 0x1.4af394p-25f};
static const float R[] = {-0x1.38f62ep-5f, 0x1.27777ap-1f, 0x1.a58f7ep-2f, 0x1.5cccaap-2f};

/* The head has 12 bits, so the product of two heads is exact. */
struct split {
    vec head, tail;
    vec whole; /* their sum, rounded */
};

static vec head_of(vec x)
{
    return v_and(x, HALF_THE_BITS);
}

static struct split split(vec x)
{
    return (struct split){head_of(x), v_sub(x, head_of(x)), x};
}

/* Adding y's bits, scaled far down, makes a subnormal y normal and changes no result. */
static vec minus(vec y)
{
    return v_neg(v_mad(v_from_int(y), 0x1p-126f, y));
}

static vec minus_exponent(vec x)
{
    return v_mul(v_log_reduce(v_abs(x), LEAST, 0).minus_exponent, 1 / LOG_EXPONENT_UNIT);
}

/* -f / (2 + f). The tail comes from the head's residual. */
static struct split quotient(vec f)
{
    vec minus_inverse = v_minus_reciprocal(v_add(f, 2)), head = head_of(v_mul(f, minus_inverse));
    vec residual = v_mad(head, split(f).tail, v_mad(head, split(f).head, v_mad(head, 2, f)));
    vec tail = v_mul(residual, minus_inverse);
    return (struct split){head, tail, v_add(head, tail)};
}

/* -log2|x|. Where that is not finite, only the whole is right. */
static struct split minus_logarithm(vec x, vec f)
{
    struct split s = quotient(f);
    vec square = v_mul(s.head, s.head), cross = v_mul(s.tail, v_add(s.head, s.whole));
    vec t = v_add(square, cross), lesser = v_mad(t, v_poly(t, R), v_add(cross, W_AT_ZERO[1]));
    struct split w = {.head = head_of(v_add(v_add(square, lesser), W_AT_ZERO[0]))};
    w.tail = v_add(v_add(v_sub(W_AT_ZERO[0], w.head), square), lesser);

    vec low = v_mad(s.whole, w.tail, v_mul(s.tail, w.head));
    vec minus_n = minus_exponent(after(x, low));
    vec whole = v_add(v_mad(s.head, w.head, low), minus_n), head = head_of(whole);
    return (struct split){head, v_add(v_mad(s.head, w.head, v_sub(minus_n, head)), low), whole};
}

/* 2^(z - n) times the first factor of 2^n, where `rest` is a better z - n unless z was clamped. */
static vec before_last_factor(vec z, struct exp2_parts e, vec rest)
{
    return v_mul(v_exp2_reduced(v_select(v_iless(v_abs(z), EXP2_LIMIT), rest, e.rest)), e.first);
}

static vec power_32(vec x, vec f, vec exponent)
{
    struct split t = minus_logarithm(x, f), y = split(minus(after(exponent, t.tail)));
    vec minus_y = y.whole, z = v_mul(minus_y, t.whole);
    struct exp2_parts e = v_exp2_split(z);
    vec low = v_mad(y.tail, t.head, v_mul(minus_y, t.tail));
    vec part = before_last_factor(z, e, v_add(v_mad(y.head, t.head, e.minus_n), low));

    /* The least normal results may come out a little low, so the subnormals below them are kept. */
    vec product = v_mul(part, e.second), twice = v_mul(v_add(part, part), e.second);
    return v_select(v_is_zero(product), v_shift(twice, -1), product);
}

/*
 * The rest is more exact than the bound asks, so that no pair overflows or underflows wrongly. In
 * fp16, 15.6171875 ^ 4.03515625 passes the threshold by less than fp32 shows, and needs a nudge.
 */
static vec power_16(vec minus_n, vec f, vec minus_y)
{
    vec fraction = v_mul(f, v_poly(f, P_16)), z = v_mul(minus_y, v_add(minus_n, fraction));
    struct exp2_parts e = v_exp2_split(z);
    vec rest = v_mad(minus_y, fraction, v_mad(minus_y, minus_n, e.minus_n));

    rest = sfpu_precision() == SFPU_FP16 ? v_add(rest, 0x1p-22f) : rest;
    return v_mul(before_last_factor(z, e, rest), e.second);
}

/* 0 for an even integer, infinity too; 1 for an odd one; and between them, or NaN, for the rest. */
static vec oddness(vec y)
{
    const float all_even = 0x1p24f;
    vec size = v_clamped_abs(y, all_even);
    return v_abs(v_sub(size, v_sub(v_add(size, all_even), all_even)));
}

vec sfpu_pow(vec x, vec y)
{
    vec a = v_abs(x), minus_y = minus(y), minus_n = minus_exponent(x);
    vec f = v_sub(-1, v_log_reduce(a, LEAST, 0).minus_mantissa);
    vec power = sfpu_precision() == SFPU_FP32 ? power_32(x, f, y) : power_16(minus_n, f, minus_y);

    if (sfpu_precision() == SFPU_FP32) {
        x = after(x, power);
        y = after(y, power);
        a = v_abs(x);
        minus_y = minus(y);
    }
    vec odd = oddness(minus_y);
    vcond fractional = v_is_nonzero(v_mad(odd, odd, v_neg(odd)));
    vcond below_zero = v_both(v_is_negative(x), v_both(v_is_nonzero(a), v_iless(a, INFINITY)));
    power = v_select(v_either(v_is_zero(v_isub(a, 1.0f)), v_is_zero(v_abs(y))), 1, power);
    power = v_select(v_both(fractional, below_zero), NAN, power);
    /* The sum carries into the sign if odd is 1. */
    return v_copysign(power, v_and(x, v_iadd(odd, FLOAT_SIGN - float_to_bits(1))));
}

SFPU_OP(pow, .summary = "input to the power exponent", .operands = {"input", "exponent"},
        .reference = "pow(input, exponent)", .keeps_subnormals = true, .bf16 = {.max_ulp = 1},
        .fp32 = {.max_ulp = 2});
