/*
 * Small angles lose n * pi in three parts (Cody and Waite). A large one is multiplied by only those
 * bits of 1 / pi that bear on x / pi modulo 2 (Payne and Hanek). The SFPU has neither an integer
 * product nor a table, so selections find those bits, and the product is one of 12-bit floats.
 */
#include "ckernels/sfpu/angle.h"

#include "ckernels/sfpu/after.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/rounding.h"

/* Parts of pi. The last alone has an inexact product with what it is to multiply. */
static const float PI_FOR_SMALL[] = {0x1.921fcp1f, -0x1.57778p-20f, -0x1.2e7b96p-39f};
static const float PI_FOR_SMALL_WITH_PHASE[] = {0x1.921f8p1f, 0x1.aa22p-18f, 0x1.68c234p-38f};
static const float PI_FOR_FP16[] = {0x1.922p1f, -0x1.2aeef4p-17f};
static const float PI_FOR_LARGE[] = {0x1.9p1f, 0x1.0fdaa2p-6f};

/* Their product is nearer to pi than any float, and a multiply-add does not round it to one. */
static const float PI_FACTORS[] = {0x1.34p0f, 0x1.4e3b9ap1f};

/* 2^-23 / pi in fixed point. Bit e from the top, times the last place of 2^(e + 1), weighs 1. */
static const uint32_t INVERSE_PI[] = {0xa2,       0xf9836e4e, 0x441529fc, 0x2757d1f5,
                                      0x34ddc0db, 0x6295993c, 0x439041fe};

enum { WORD_BITS = 32, DIGIT_BITS = 12, LAST_DIGIT = 5, BF16_DIGIT_BITS = 16 };

static struct half_turns by_parts(vec x, float phase, int scale, const float *pi, int parts)
{
    struct nearest n = v_nearest(phase ? v_mad(x, M_1_PI, phase) : x, phase ? 1 : M_1_PI);
    vec multiple = phase ? v_sub(n.value, phase) : n.value;
    vec rest = scale ? v_add_exponent(x, scale) : x;

    for (int i = 0; i < parts; i++) {
        rest = v_mad(multiple, ldexpf(-pi[i], scale), rest);
    }
    return (struct half_turns){rest, n.bits};
}

/* Word i of the table, counted from the one that x's exponent points into. */
static vec table_word(vec x, int i)
{
    vcond two_on = v_is_negative(v_shift(x, 2)), one_on = v_is_negative(v_shift(x, 3));
    vec word[2];

    for (int j = 0; j < 2; j++) {
        word[j] = v_select(two_on, v_bits(INVERSE_PI[i + j + 2]), v_bits(INVERSE_PI[i + j]));
    }
    return v_select(one_on, word[1], word[0]);
}

/* Word i of the window: of 1 / pi times x's last place, modulo 2, with 31 bits of fraction. */
static vec window_word(vec x, int i)
{
    vec left = v_biased_exponent(x), right = v_iadd(v_or(left, -WORD_BITS), 1);

    return v_or(v_shift(table_word(x, i), left), v_shift(v_shift(table_word(x, i + 1), -1), right));
}

/* What the top `count` of `bits` are worth, if they are the window's from bit `first` on. */
static vec worth(vec bits, int first, int count)
{
    return v_mul(v_from_int(v_shift(bits, count - WORD_BITS)), ldexpf(1, 1 - first - count));
}

static vec digit(vec x, int first, int count)
{
    int word = first / WORD_BITS, skipped = first % WORD_BITS;
    vec bits = skipped ? v_shift(window_word(x, word), skipped) : window_word(x, word);

    if (skipped + count > WORD_BITS) {
        bits = v_or(bits, v_shift(window_word(x, word + 1), skipped - WORD_BITS));
    }
    return worth(bits, first, count);
}

static vec table_bits(int first)
{
    int word = first / WORD_BITS, skipped = first % WORD_BITS;
    uint64_t next = skipped ? INVERSE_PI[word + 1] : 0;

    return v_bits(INVERSE_PI[word] << skipped | next >> (WORD_BITS - skipped));
}

/* A word of the window from any bit on, in four registers: a pair slides along the table. */
static vec slid_word(vec x, int first)
{
    enum { STEPS = 3 };
    vec e = v_biased_exponent(x), high = table_bits(first), low = table_bits(first + WORD_BITS);

    for (int step = 1; step <= STEPS; step++) {
        e = v_iadd(e, step == 1 ? -(FLOAT_BIAS + 1 + WORD_BITS) : -WORD_BITS);
        high = v_select(v_is_negative(e), high, low);
        low = v_select(v_is_negative(e), low, table_bits(first + (step + 1) * WORD_BITS));
    }
    vec left = v_iadd(e, STEPS * WORD_BITS), right = v_iadd(left, 1 - (STEPS + 1) * WORD_BITS);
    return v_or(v_shift(high, left), v_shift(v_shift(low, -1), right));
}

/* Digit i of six, of which the last is twice as long. With no scratch, it is taken from the word
 * that digit `start` begins. */
static vec large_digit(vec x, int i, int start)
{
    int first = i * DIGIT_BITS, count = i < LAST_DIGIT ? DIGIT_BITS : 2 * DIGIT_BITS;

    if (sfpu_has(SFPU_SCRATCH)) {
        return digit(x, first, count);
    }
    vec bits = slid_word(x, start * DIGIT_BITS);
    return worth(i == start ? bits : v_shift(bits, DIGIT_BITS), first, count);
}

static vec in_last_places(vec x)
{
    return v_set_exponent(x, FLOAT_BIAS + FLOAT_MANTISSA_BITS);
}

/* y, but NaN if x is not finite. */
static vec nan_unless_finite(vec x, vec y)
{
    return v_mad(x, 0, y);
}

/*
 * With the significand as high + low, the product has columns high * d[i + 1] + low * d[i]. Each
 * term is exact. So is a sum of two columns, once an estimate of it has been taken off in advance.
 */
static vec add_columns(vec sum, vec high, vec low, const vec *d)
{
    return v_mad(low, d[1], v_mad(high, d[2], v_mad(low, d[0], v_mad(high, d[1], sum))));
}

static vec estimate_columns(vec m, vec low, const vec *d)
{
    return v_mad(low, d[0], v_mul(m, v_add(d[1], d[2])));
}

/* x / pi + phase = n / steps + head + tail, modulo 2. The head is a multiple of 2^-23. */
struct fraction {
    vec head, tail;
    vec count;
};

struct significand {
    vec whole, high, low;
};

/* With no scratch, no register holds a mask, and `high` takes over that of `whole`. */
static struct significand split(vec x)
{
    vec m = in_last_places(x), raised = v_iadd(m, 1 << (DIGIT_BITS - 1));
    vec high = sfpu_has(SFPU_SCRATCH) ? v_and(raised, -(1 << DIGIT_BITS))
                                      : v_shift(v_shift(raised, -DIGIT_BITS), DIGIT_BITS);
    vec low = v_sub(m, high);

    return (struct significand){m, sfpu_has(SFPU_SCRATCH) ? high : v_sub(m, low), low};
}

static struct fraction fraction_of_large(vec x, float phase, float steps)
{
    vec d[LAST_DIGIT + 1] = {large_digit(x, 0, 0), large_digit(x, 1, 0)};
    d[2] = large_digit(after(x, d[1]), 2, 2);
    struct significand m = split(after(x, d[2]));
    vec estimate = estimate_columns(m.whole, m.low, d);
    struct nearest n = v_nearest(phase ? v_add(estimate, phase) : estimate, steps);
    vec head = add_columns(v_mad(n.value, -1 / steps, phase), m.high, m.low, d);

    d[3] = large_digit(after(x, head), 3, 3);
    d[4] = large_digit(after(x, head), 4, 3);
    m = split(after(x, d[4]));
    vec carry = v_nearest_multiple(estimate_columns(m.whole, m.low, d + 2), 0x1p-23f);
    vec tail = add_columns(v_neg(carry), m.high, m.low, d + 2);

    vec last = large_digit(after(x, tail), LAST_DIGIT, LAST_DIGIT);
    m = split(after(x, last));
    tail = v_add(tail, v_mad(m.low, d[4], v_mul(m.whole, last)));
    return (struct fraction){v_add(head, carry), tail, n.bits};
}

/* (head + tail) * pi * 2^scale, and what its rounding lost. */
static struct quarter_turns in_radians(vec x, struct fraction f, int scale)
{
    float pi[] = {ldexpf(PI_FOR_LARGE[0], scale), ldexpf(PI_FOR_LARGE[1], scale)};
    vec lesser = v_mad(f.tail, pi[0], v_mul(v_add(f.head, f.tail), pi[1]));
    vec rest = v_mad(f.head, pi[0], lesser);

    return (struct quarter_turns){nan_unless_finite(x, rest),
                                  v_add(v_mad(f.head, pi[0], v_neg(rest)), lesser), f.count};
}

struct half_turns v_half_turns(vec x, float phase, int scale)
{
    const float *pi = phase ? PI_FOR_SMALL_WITH_PHASE : PI_FOR_SMALL;

    if (sfpu_tile_is_small(x, SMALL_ANGLE)) {
        return by_parts(x, phase, scale, pi, V_COUNT(PI_FOR_SMALL));
    }
    struct quarter_turns large = in_radians(x, fraction_of_large(x, phase, 1), scale);
    x = after(x, large.rest);
    struct half_turns small = by_parts(x, phase, scale, pi, V_COUNT(PI_FOR_SMALL));
    vcond is_small = v_is_small_angle(x);
    return (struct half_turns){v_select(is_small, small.rest, large.rest),
                               v_select(is_small, small.count, large.count)};
}

struct half_turns v_half_turns_of_fp16(vec x, float phase, int scale)
{
    return by_parts(x, phase, scale, PI_FOR_FP16, V_COUNT(PI_FOR_FP16));
}

/* The significand is a multiple of 2^16, so the window's first 16 bits add whole turns. */
static struct half_turns of_large_bf16(vec x, float phase, float steps)
{
    vec m = in_last_places(x), head = digit(x, BF16_DIGIT_BITS, BF16_DIGIT_BITS);
    vec tail = digit(x, 2 * BF16_DIGIT_BITS, 2 * DIGIT_BITS);
    vec product = phase ? v_mad(m, head, phase) : v_mul(m, head);
    struct nearest n = v_nearest(v_mad(m, tail, product), steps);
    vec fraction = v_mad(m, tail, v_mad(n.value, -1 / steps, product));

    return (struct half_turns){nan_unless_finite(x, v_mul(fraction, M_PI * steps)), n.bits};
}

struct half_turns v_half_turns_of_large_bf16(vec x, float phase)
{
    return of_large_bf16(x, phase, 1);
}

/* Under this, n times the second part of pi has at most 24 bits, so that `low` is exact. */
static const float SMALL_FOR_QUARTERS = 480;

static struct quarter_turns quarters_of_small(vec twice)
{
    const float *pi = PI_FOR_SMALL_WITH_PHASE;
    struct nearest n = v_nearest(twice, M_1_PI);
    vec first = v_mad(n.value, -pi[0], twice), second = v_mad(n.value, -pi[1], first);
    vec lost = v_mad(n.value, -pi[2], v_mad(n.value, -pi[1], v_sub(first, second)));
    vec rest = v_add(second, lost);

    return (struct quarter_turns){rest, v_add(v_sub(second, rest), lost), n.bits};
}

static struct quarter_turns without_low(struct half_turns of_twice)
{
    return (struct quarter_turns){of_twice.rest, v_float(0), of_twice.count};
}

struct quarter_turns v_quarter_turns(vec x, bool is_16_bit)
{
    vec twice = v_add_exponent(x, 1);
    struct quarter_turns small =
        is_16_bit ? without_low(v_half_turns_of_fp16(twice, 0, 0)) : quarters_of_small(twice);

    if ((is_16_bit && sfpu_precision() == SFPU_FP16) || sfpu_tile_is_small(x, SMALL_FOR_QUARTERS)) {
        return small;
    }
    struct quarter_turns large = is_16_bit ? without_low(of_large_bf16(x, 0, 2))
                                           : in_radians(x, fraction_of_large(x, 0, 2), 1);
    vcond is_small = v_iless(v_abs(x), SMALL_FOR_QUARTERS);
    return (struct quarter_turns){v_select(is_small, small.rest, large.rest),
                                  v_select(is_small, small.low, large.low),
                                  v_select(is_small, small.count, large.count)};
}

vec v_add_pi(vec y)
{
    return v_mad(PI_FACTORS[0], PI_FACTORS[1], y);
}
