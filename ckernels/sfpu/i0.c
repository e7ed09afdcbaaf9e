/* I0(x), the modified Bessel function of the first kind and order 0. It is finite to |x| = 91.9. */
#include "ckernels/sfpu/bessel.h"
#include "ckernels/sfpu/functions.h"

static const float LADDER_BF16[] = {0x1.07cd36p14f, 0x1.48p-14f,    0x1.baaaccp-2f,
                                    -0x1.740fe4p1f, -0x1.905722p0f, -0x1.846eb8p0f,
                                    -0x1.3035a8p0f, -0x1.a314p-1f,  -0x1.bcd15ap-2f};
static const float QUARTIC_FP16[] = {0x1.dcfc32p0f, 0x1.ceb986p-11f, 0x1.36dafcp-24f,
                                     0x1.302368p-39f, 0x1.eca95cp-55f};
static const float LADDER_FP16[] = {-0x1.b74478p0f, -0x1.786cfp0f, -0x1.2ed88cp0f, -0x1.a3590cp-1f,
                                    -0x1.9fde2ep-2f};

/* I0(x) = 1 + x^2 SERIES(x^2), scaled. */
static const float SERIES[] = {0x1.fffffep97f, 0x1.000026p94f, 0x1.c71596p88f,
                               0x1.c7a6d8p82f, 0x1.1df3bcp76f, 0x1.34a1fap69f};
static const float TAIL[] = {0x1.eeb9b6p-4f,   0x1.ffca34p-9f,  0x1.0a5d62p-14f,  0x1.1b42f2p-21f,
                             0x1.7e3432p-23f,  0x1.450be8p-22f, -0x1.3ca788p-23f, 0x1.17a8aap-25f,
                             -0x1.f34c0ap-29f, 0x1.b7d836p-33f, -0x1.32c266p-38f};

vec sfpu_i0(vec x)
{
    if (sfpu_precision() == SFPU_BF16) {
        bool truncated = sfpu_is_whole_op(sfpu_i0);
        vec y = v_mul(v_bessel_bf16(x, LADDER_BF16), bessel_bf16_gain(truncated));
        return truncated ? v_truncated(y) : y;
    }
    if (sfpu_precision() == SFPU_FP16) {
        return v_bessel_fp16(x, QUARTIC_FP16, LADDER_FP16);
    }
    vec square = v_mul(x, x);
    vec series = v_mad(v_poly(square, SERIES), square, BESSEL_SERIES_SCALE);
    return v_bessel_fp32(x, series, TAIL, V_COUNT(TAIL));
}

SFPU_OP(i0, .summary = "modified Bessel function of the first kind, order 0", .reference = "i0(x)",
        .bf16 = {.max_ulp = 1, .slots = 13, .vendor_slots = 63, .vendor_ulp = 255},
        .fp32 = {.max_ulp = 2, .slots = 72, .vendor_slots = 106, .vendor_ulp = 1.68e7});
