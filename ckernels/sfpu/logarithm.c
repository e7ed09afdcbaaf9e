#include "ckernels/sfpu/logarithm.h"

#include "ckernels/sfpu/polynomial.h"

/* The least 1 + f: sqrt(1/2), as a bf16. */
static const float LEAST = 0x1.6ap-1f;

/* The quartic's variable is the mantissa in this binade, so its leading coefficient is tiny. */
static const uint32_t QUARTIC_BINADE = 0x1e;

/* A float times this is under 4, unless it is infinite or NaN. */
#define TINY 0x1p-126f

struct log_parts v_log_reduce(vec x)
{
    const uint32_t least = float_to_bits(LEAST);
    vec shifted = v_iadd(x, -(least & FLOAT_MANTISSA));
    vec bias = v_mad(x, TINY, -(float)(least & FLOAT_INFINITY));
    return (struct log_parts){
        .exponent = v_add(v_from_int(v_set_mantissa(shifted, 0)), bias),
        .fraction = v_add(v_iadd(v_mantissa(shifted), least), -1),
    };
}

/* The sign becomes the exponent, 0 or 1, and one less than that is 255 or 0. */
vec v_log_pole(vec minus_x, float infinity)
{
    enum { EXPONENT_BITS = 8 };
    vec shifted = v_shift(minus_x, -EXPONENT_BITS);
    return infinity > 0 ? v_add_exponent(shifted, -1) : v_iadd(shifted, float_to_bits(infinity));
}

vec v_log_bits(vec x, vec opposite, const float *c)
{
    return v_mad(opposite, c[4], v_from_int(x));
}

/* A NaN in the bits comes out with the mantissa of c[5], which must be one that bf16 keeps. */
vec v_log_from_bits(vec x, vec bits, const float *c)
{
    vec mantissa = v_set_exponent(x, FLOAT_BIAS + QUARTIC_BINADE);
    return v_mad(bits, c[5], v_horner(mantissa, c, 4, v_float(c[4])));
}
