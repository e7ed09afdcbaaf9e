/* Three operands, and a bound with an absolute term, since the sum may cancel. */
#include "ckernels/sfpu/functions.h"

static vec interpolate(vec start, vec end, vec weight)
{
    return sfpu_add(start, sfpu_mul(weight, sfpu_sub(end, start)));
}

SFPU_OP_OF(lerp, interpolate, .summary = "from start toward end, by weight",
           .operands = {"start", "end", "weight"}, .reference = "start + weight * (end - start)",
           .domain = "max(abs(start), max(abs(end), abs(weight))) < 0x1p60",
           .absolute = "0x1p-22 * abs(weight * (end - start)) + 0x1p-125 * (1 + abs(weight))");
