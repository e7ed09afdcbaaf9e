#include "ckernels/sfpu/quotient.h"

/* Subtracting a float's bits from these gives its reciprocal within 5%. */
static const uint32_t SEED = 0x7ef40000;
/* 1 / w = (w + c[0])^2 + c[1], near w = 1. */
static const float NEAR_ONE[] = {-0x1.804a6cp0f, 0x1.7f6b36p-1f};

vec v_rough_reciprocal(vec x)
{
    vec seed = v_isub(SEED, x);
    vec centred = v_mad(x, seed, NEAR_ONE[0]);
    return v_mul(seed, v_mad(centred, centred, NEAR_ONE[1]));
}

static vec minus_reciprocal(vec tail)
{
    return v_rough_reciprocal(v_sub(-1, tail));
}

/* `shortfall` is the numerator plus the rough quotient, which all but cancel unless tail is large.
 */
static vec corrected(vec rough, vec shortfall, vec tail)
{
    if (sfpu_precision() != SFPU_FP32) {
        return rough;
    }
    return v_mad(v_mad(rough, tail, shortfall), minus_reciprocal(tail), rough);
}

vec v_minus_quotient(vec top, vec tail)
{
    vec rough = v_mul(top, minus_reciprocal(tail));
    return corrected(rough, v_add(top, rough), tail);
}

vec v_minus_quotient_of_sum(vec top, vec a, vec b, vec tail)
{
    vec rough = v_mul(v_mad(a, b, top), minus_reciprocal(tail));
    return corrected(rough, v_mad(a, b, v_add(top, rough)), tail);
}
