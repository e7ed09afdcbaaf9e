/* leaky_relu(x) is x above 0, and negative_slope * x elsewhere: one product, rounded. */
#include "ckernels/sfpu/activations/leaky.h"
#include "ckernels/sfpu/functions.h"

vec sfpu_leaky_relu(vec x)
{
    return v_leaky(x, v_scalar("negative_slope"), x, v_float(0));
}

SFPU_OP(leaky_relu, .summary = "x, or negative_slope * x below 0",
        .scalars = {{"negative_slope", SFPU_FLOAT, .initial = 0.01}},
        .reference = "x > 0 ? x : x * negative_slope", .keeps_subnormals = true, .monotonic = true,
        .bf16 = {.max_ulp = 0.51}, .fp16 = {.max_ulp = 0.51}, .fp32 = {.max_ulp = 0.51});
