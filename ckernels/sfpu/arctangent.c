/* atan(t) = t + t^3 * P(t^2). */
#include "ckernels/sfpu/arctangent.h"

#include "ckernels/sfpu/polynomial.h"

static const float P[] = {-0x1.55550cp-2f, 0x1.9981bep-3f, -0x1.23522ep-3f, 0x1.b707fap-4f,
                          -0x1.39c178p-4f, 0x1.6be98ap-5f, -0x1.17b21p-6f,  0x1.948p-9f};

vec v_atan_reduced(vec t)
{
    vec square = v_mul(t, t);
    return v_mad(v_mul(v_poly(square, P), square), t, t);
}
