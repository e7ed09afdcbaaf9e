#include "ckernels/sfpu/comparisons/compare.h"

vec sfpu_ne(vec input, vec other)
{
    return v_unless_apart(input, other, v_xor(input, other), 0);
}

COMPARISON(ne, "!=");
