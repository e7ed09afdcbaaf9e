#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/logistic.h"
#include "ckernels/sfpu/special.h"

vec sfpu_sigmoid_bw(vec grad, vec x)
{
    return v_gradient(grad, v_logistic_slope(v_clamped_abs(x, DECAY_LIMIT), 1));
}

SFPU_OP(sigmoid_bw, .summary = "gradient of sigmoid",
        .reference = "g * (sigmoid(x) * sigmoid(-x))");
