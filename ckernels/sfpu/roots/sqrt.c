/* sqrt(x) = x * r, where r is 1 / sqrt(x) from a seed and a quadratic step. */
#include "ckernels/sfpu/functions.h"
#include "ckernels/sfpu/newton.h"
#include "ckernels/sfpu/polynomial.h"
#include "ckernels/sfpu/subnormal.h"

/* These round every bf16 correctly. The parabola is to be multiplied by V_FREE_0_8373. */
static const uint32_t SEED_BF16 = 0x5f1c2a0b;
static const float PARABOLA_BF16[] = {-0x1.3616a8p0f, 0x1.2a8db4p0f};

enum { HALF_BF16_ULP = 0x8000 };

/* sqrt(x) + addend, for x >= 0. */
static vec bf16_root(struct normalised x, vec addend)
{
    vec seed = v_rsqrt_seed(x.value, SEED_BF16), root = v_mul(x.value, seed);

    return v_mad(v_mul(root, v_parabola(root, seed, PARABOLA_BF16)), v_isub(V_FREE_0_8373, x.step),
                 addend);
}

/*
 * `special` is a zero for a zero, and NaN for any other x: as an integer, no x is subnormal. It
 * lacks the half that rounding adds, so its sign is the opposite of x's, and tests that for free.
 * The last product, by a number under 1, gives a NaN a mantissa that bf16 keeps.
 */
static vec sqrt_of_bf16(vec x)
{
    vec special = v_iadd(v_classify(v_from_int(x)), -(CLASS_ZERO + HALF_BF16_ULP));
    vec y = bf16_root(v_normalise(x, 2, SEED_BF16), v_float(0));

    return v_truncated(v_iadd(v_select(v_is_negative(special), y, special), HALF_BF16_ULP));
}

vec sfpu_sqrt(vec x)
{
    if (sfpu_is_bf16_op(sfpu_sqrt) && !sfpu_has(SFPU_IEEE_SPECIALS)) {
        return sqrt_of_bf16(x);
    }
    bool bf16 = sfpu_precision() == SFPU_BF16;
    struct normalised normal = v_normalise(x, 2, bf16 ? SEED_BF16 : 0);
    vec nan = v_nan_if_negative(normal.value);

    return v_copysign(bf16 ? bf16_root(normal, nan)
                           : v_mad(v_sqrt(normal.value), v_isub(1.0f, normal.step), nan),
                      x);
}

SFPU_OP(sqrt, .summary = "square root", .reference = "sqrt(x)", .keeps_subnormals = true,
        .monotonic = true, .bf16 = {.max_ulp = 0.5}, .fp32 = {.max_ulp = 0.867});
