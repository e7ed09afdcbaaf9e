/* The multiply-add against IEEE arithmetic, and its shortcuts against its definition. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "host/base/float_bits.h"
#include "host/eval/grid.h"
#include "host/model/sfpu/mad.h"
#include "host/model/sfpu/mad_coherent.h"

enum { BATCHES = 200000, KINDS = 2 };

static uint32_t next_random(void)
{
    static uint64_t counter;
    return grid_hash(counter++);
}

static float moderate(void)
{
    return float_from_bits(
        float_with_exponent(next_random(), FLOAT_BIAS - 20 + next_random() % 40));
}

static float mad_float(enum mad_kind kind, float a, float b, float c)
{
    return float_from_bits(mad_bits(kind, float_to_bits(a), float_to_bits(b), float_to_bits(c)));
}

static void a_sum_or_a_product_alone_is_ieee(void **state)
{
    (void)state;
    for (int i = 0; i < BATCHES; i++) {
        float a = moderate(), b = moderate();
        assert_int_equal(float_to_bits(mad_float(i % KINDS, a, 1, b)), float_to_bits(a + b));
        assert_int_equal(float_to_bits(mad_float(i % KINDS, a, b, 0)), float_to_bits(a * b));
    }
}

static void it_is_only_partly_fused(void **state)
{
    (void)state;
    /* The product's 2^-46 survives only as the sticky bit, which is worth 2^-26. */
    const float a = 1 + 0x1p-23f;
    for (int kind = 0; kind < KINDS; kind++) {
        assert_true(mad_float(kind, a, a, -(1 + 0x1p-22f)) == 0x1p-26f);
        assert_int_equal(float_to_bits(mad_float(kind, 0x1p-127f, 0x1p100f, 0)), 0);
    }
}

static void the_kinds_differ_at_the_edges(void **state)
{
    static const struct {
        float a, b, c;
        uint32_t results[KINDS];
    } CASES[] = {
        {-0.0f, 1, -0.0f, {0, 0x80000000}},
        {-0x1p-126f, 0.5f, 0, {0, 0x80000000}},
        {-INFINITY, 0, 1, {0xff800001, 0x7fc00000}},
        {0x1p100f, 0x1p100f, -INFINITY, {0x7f800001, 0xff800000}},
        {0x1.fffffep-64f, 0x1p-63f, 0, {0, 0x00800000}},
    };

    (void)state;
    for (size_t i = 0; i < sizeof CASES / sizeof *CASES; i++)
        for (int kind = 0; kind < KINDS; kind++)
            assert_int_equal(float_to_bits(mad_float(kind, CASES[i].a, CASES[i].b, CASES[i].c)),
                             CASES[i].results[kind]);
}

/* Lanes that differ from `centre` in some low bits, and now and then in sign or altogether. */
static void scatter(uint32_t *lanes, uint32_t centre)
{
    const uint32_t kind = next_random() % 16, stride = next_random() | 1;
    uint32_t varying = kind < 4 ? 0 : (1u << next_random() % 26) - 1;

    varying |= kind == 4 ? FLOAT_SIGN : 0;
    centre &= kind == 5 ? ~0xffffu : UINT32_MAX;
    for (uint32_t i = 0; i < MAD_COHERENT_LANES; i++)
        lanes[i] = centre ^ (i * stride & varying);
    if (kind == 6)
        lanes[next_random() % MAD_COHERENT_LANES] &= ~FLOAT_INFINITY;
}

static uint32_t factor(void)
{
    static const uint32_t EXPONENTS[] = {0, 1, 2, 63, 64, 126, 127, 128, 190, 191, 254, 255};
    const uint32_t bits = next_random(), kind = next_random() % 8;

    if (kind == 0)
        return (bits & FLOAT_SIGN) | float_to_bits(1);
    return kind < 3 ? bits : float_with_exponent(bits, EXPONENTS[next_random() % 12]);
}

static void shortcuts_give_the_same_bits(void **state)
{
    struct lane_vector in[3], out;
    uint32_t *a = in[0].lane, *b = in[1].lane, *c = in[2].lane, *results = out.lane;
    uint32_t expected[MAD_COHERENT_LANES];

    (void)state;
    for (int batch = 0; batch < BATCHES; batch++) {
        const enum mad_kind kind = next_random() % KINDS;
        scatter(a, factor());
        scatter(b, factor());
        int reach = batch % 2 ? 4 : 32;
        int exponent = (int)(float_exponent(a[0]) + float_exponent(b[0])) - FLOAT_BIAS - reach +
                       (int)(next_random() % (2 * reach));
        scatter(c, batch % 7 ? float_with_exponent(next_random(), exponent) : factor());
        mad_array(kind, expected, a, b, c, MAD_COHERENT_LANES);
        in[0].range = in[1].range = in[2].range = (struct lane_range){0};
        mad_row(kind, results, a, b, c);
        assert_memory_equal(results, expected, MAD_ROW_LANES * sizeof *results);
        mad_coherent(kind, &out, &in[0], &in[1], &in[2]);
        for (int i = 0; i < MAD_COHERENT_LANES; i++)
            if (results[i] != expected[i])
                fail_msg("%08x * %08x + %08x is %08x, not %08x", a[i], b[i], c[i], expected[i],
                         results[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sum_or_a_product_alone_is_ieee),
        cmocka_unit_test(it_is_only_partly_fused),
        cmocka_unit_test(the_kinds_differ_at_the_edges),
        cmocka_unit_test(shortcuts_give_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
