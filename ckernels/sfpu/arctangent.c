/* atan(t) = t + t^3 * P(t^2). */
#include "ckernels/sfpu/arctangent.h"

#include "ckernels/sfpu/polynomial.h"

static const float P[] = {-0x1.5554eap-2f, 0x1.997ac6p-3f, -0x1.231914p-3f, 0x1.b55584p-4f,
                          -0x1.3655ecp-4f, 0x1.645d4p-5f,  -0x1.0f110cp-6f, 0x1.848p-9f};

vec v_atan_reduced(vec t)
{
    vec square = v_mul(t, t);
    return v_mad(v_mul(v_poly(square, P), square), t, t);
}
