/* Two scalars, and expressions of them that the host works out. */
#include "ckernels/sfpu/functions.h"

static vec softplus(vec x)
{
    vec z = v_mul(x, v_scalar("beta"));
    vec y = v_add(sfpu_maximum(z, v_float(0)), sfpu_log1p(sfpu_exp(v_neg_abs(z))));
    vec room = v_mad(x, v_scalar("-beta"), v_scalar("threshold"));

    return v_select(v_is_negative(room), x, v_mul(y, v_scalar("1 / beta")));
}

SFPU_OP_OF(softplus, softplus, .summary = "log(1 + exp(beta * x)) / beta, or x past the threshold",
           .scalars = {{"beta", SFPU_FLOAT, .initial = 1},
                       {"threshold", SFPU_FLOAT, .initial = 20}},
           .reference = "beta * x > threshold ? x : log1p(exp(beta * x)) / beta",
           .domain = "beta * x > -80",
           .fp32 = {.max_ulp = 5, .absolute = "beta == 1 ? 0 : abs(beta * x) * ulp"});
