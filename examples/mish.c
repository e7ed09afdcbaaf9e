/* mish(x) = x tanh(log(1 + e^x)) = x n / (n + 2), where n = e^x (e^x + 2). */
#include "ckernels/sfpu/functions.h"

vec sfpu_mish(vec x)
{
    /* e^x underflows before x e^x does, so n is kept as root * rest. From 20 on, mish(x) is x. */
    vec root = sfpu_exp(v_mul(v_min(x, 20), 0.5f));
    vec rest = v_mul(root, v_mad(root, root, 2));
    vec share = v_mul(rest, sfpu_reciprocal(v_mad(root, rest, 2)));

    /* -inf * 0 would be NaN, and no product is -0. */
    return v_copysign(v_mul(v_mul(v_max(x, -200), share), root), x);
}

SFPU_OP(mish, .summary = "the mish activation", .reference = "x * tanh(log1p(exp(x)))",
        .fp32 = {.max_ulp = 8});
