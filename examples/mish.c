/* A fused op: mish(x) = x tanh(log(1 + e^x)), from the built-in functions. */
#include "ckernels/sfpu/functions.h"

vec sfpu_mish(vec x)
{
    return v_mul(x, sfpu_tanh(sfpu_log1p(sfpu_exp(x))));
}

SFPU_OP(mish, .summary = "the mish activation", .reference = "x * tanh(log1p(exp(x)))");
