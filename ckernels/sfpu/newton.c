#include "ckernels/sfpu/newton.h"

/* With t = x * seed^2, the parabola is 1 / sqrt(t). The seed puts t where that needs no factor. */
static const uint32_t SEED = 0x5f110eb4;
static const float PARABOLA[] = {-0x1.206c24p0f, 0x1.035f6ep0f};

struct root_factors {
    vec seed;
    vec root; /* x * seed */
    vec correction;
};

static struct root_factors root_factors(vec x, int n)
{
    const float parabola[] = {ldexpf(PARABOLA[0], n), ldexpf(PARABOLA[1], 2 * n)};
    vec seed = v_rsqrt_seed(x, SEED + n * (FLOAT_HIDDEN_BIT / 2));
    vec root = v_mul(x, seed);
    return (struct root_factors){seed, root, v_parabola(root, seed, parabola)};
}

vec v_rough_rsqrt_scaled(vec x, int n)
{
    struct root_factors factors = root_factors(x, n);
    return v_mul(factors.seed, factors.correction);
}

vec v_sqrt(vec x)
{
    if (sfpu_precision() != SFPU_FP32) {
        struct root_factors factors = root_factors(x, 0);
        return v_mul(factors.root, factors.correction);
    }
    vec inverse = v_rough_rsqrt(x);
    vec root = v_mul(x, inverse);
    vec e = v_mad(root, inverse, -1);
    /* The term in e^2 also keeps infinity from cancelling. */
    return v_mad(root, v_mul(v_mad(e, 3.0f / 8, -0.5f), e), root);
}
