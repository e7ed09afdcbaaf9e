/* Two results. The assembler shares what they have in common, as far as the registers allow. */
#include "ckernels/sfpu/functions.h"

vec_pair sfpu_sincos(vec x)
{
    return (vec_pair){sfpu_sin(x), sfpu_cos(x)};
}

SFPU_OP(sincos, .summary = "the sine and the cosine",
        .results = {{"sin", "sin(x)"}, {"cos", "cos(x)"}});
