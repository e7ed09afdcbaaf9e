/* softcap(x) = cap * tanh(x / cap), which keeps attention's logits within +-cap. */
#include "ckernels/sfpu/functions.h"

vec sfpu_softcap(vec x)
{
    vec ratio = v_mul(x, v_scalar("1 / cap")); /* the host divides, once */
    vec capped = v_mul(sfpu_tanh(ratio), v_scalar("cap"));

    /* A tiny ratio may have underflowed, and its tanh is itself. */
    return v_select(v_iless(v_abs(ratio), 0x1p-13f), x, capped);
}

SFPU_OP(softcap, .summary = "x, bent to stay within +-cap", .reference = "cap * tanh(x / cap)",
        .scalars = {{"cap", SFPU_FLOAT, .initial = 30}}, .fp32 = {.max_ulp = 6});
