/*
 * With 2x = n pi + r, tan(x) is tan(r / 2) for an even n, and -1 / tan(r / 2) for an odd one.
 * 2 tan(r / 2) = r + r^3 P(r^2). In fp32, neither r nor that sum is rounded before the reciprocal.
 */
#include "ckernels/sfpu/angle.h"
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/quotient.h"

static const float P_16[] = {0x1.57p-4f, 0x1.e3p-8f, 0x1.7acp-10f};
static const float P_FP32[] = {0x1.555562p-4f, 0x1.110d2p-7f, 0x1.baef2ap-11f, 0x1.5be816p-14f,
                               0x1.6725p-17f,  -0x1.24p-26f,  0x1.24p-22f};

/* The sum's slope against r is about 1 + STEEPENING * r^2. */
static const float STEEPENING = 0.375f;

enum { SIGN_BIT = 31 };

vec sfpu_tan(vec x)
{
    bool fp32 = sfpu_precision() == SFPU_FP32;
    struct quarter_turns angle = v_quarter_turns(x, !fp32 && sfpu_is_whole_op(sfpu_tan));
    vec r = angle.rest, square = v_mul(r, r), cube = v_mul(square, r), sum, inverse;

    if (fp32) {
        vec lost = v_mul(angle.low, v_mad(square, STEEPENING, 1));
        vec tail = v_mad(cube, v_poly(square, P_FP32), lost);
        sum = v_add(r, tail);
        vec rough = v_rough_minus_reciprocal(sum), low = v_add(v_sub(r, sum), tail);
        inverse = v_mad(rough, v_mad(rough, low, v_mad(rough, sum, 1)), rough);
    } else {
        sum = v_mad(cube, v_poly(square, P_16), r);
        inverse = v_rough_minus_reciprocal(sum);
    }
    /* Halving by the exponent gives back a zero or a subnormal x as it was. */
    return v_select(v_is_negative(v_shift(angle.count, SIGN_BIT)), v_mul(inverse, 2),
                    v_add_exponent(sum, -1));
}

SFPU_OP(tan, .summary = "tangent", .reference = "tan(x)", .keeps_subnormals = true,
        .bf16 = {.max_ulp = 1}, .fp32 = {.max_ulp = 2});
