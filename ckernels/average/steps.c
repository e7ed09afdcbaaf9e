/* The SFPU's part of avg_pool2d, all in fp32. */
#include "host/sfpasm/sfpasm.h"

vec sfpu_average_add(vec sum, vec tap), sfpu_average_scale(vec sum, vec factor);
vec_pair sfpu_average_carry(vec sum, vec rest, vec tap);

vec sfpu_average_add(vec sum, vec tap)
{
    return v_add(sum, tap);
}
SFPU_OP(average_add, .reference = "y + x");

/* Kahan's summation: `rest` is what the sum has yet to take in. An infinite sum leaves none. */
vec_pair sfpu_average_carry(vec sum, vec rest, vec tap)
{
    vec term = v_add(tap, rest), total = v_add(sum, term);

    return (vec_pair){total,
                      v_select(v_iless(v_abs(total), INFINITY), v_add(v_sub(sum, total), term), 0)};
}
SFPU_OP(average_carry, .results = {{"sum", "a + b + c"}, {"rest", "0"}});

vec sfpu_average_scale(vec sum, vec factor)
{
    return v_mul(sum, factor);
}
SFPU_OP(average_scale, .reference = "y * x");
