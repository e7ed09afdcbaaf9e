/* The last step is a product with g, as in a backward op, so the sweep of silu bounds every pair.
 */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/special.h"

vec sfpu_swiglu(vec x, vec g)
{
    return v_signed_gradient(g, sfpu_silu(x));
}

SFPU_OP(swiglu, .summary = "silu(x) * g", .operands = {"x", "g"},
        .reference = "g * (x * sigmoid(x))");
