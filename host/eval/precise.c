#include "host/eval/precise.h"

#include <flint/flint.h>
#include <math.h>

#if __FLINT_VERSION >= 3 /* which took Arb in */
#include <flint/arb.h>
#include <flint/arb_hypgeom.h>
#else
#include <arb.h>
#include <arb_hypgeom.h>
#endif

enum { FIRST_PRECISION = 128, LAST_PRECISION = 2048, WANTED_BITS = 54 };

static void precise_cbrt(arb_t r, const arb_t a, slong p)
{
    bool negative = arb_is_negative(a);

    arb_abs(r, a);
    arb_root_ui(r, r, 3, p);
    if (negative)
        arb_neg(r, r);
}

static void precise_sigmoid(arb_t r, const arb_t a, slong p)
{
    arb_neg(r, a);
    arb_exp(r, r, p);
    arb_add_ui(r, r, 1, p);
    arb_inv(r, r, p);
}

static void precise_bessel_i(arb_t r, ulong order, const arb_t a, slong p)
{
    arb_set_ui(r, order);
    arb_hypgeom_bessel_i(r, r, a, p);
}

static void precise_bessel_ie(arb_t r, ulong order, const arb_t a, slong p)
{
    arb_t size;

    arb_init(size);
    arb_abs(size, a);
    arb_set_ui(r, order);
    arb_hypgeom_bessel_i_scaled(r, r, size, p);
    if (order && arb_is_negative(a))
        arb_neg(r, r);
    arb_clear(size);
}

static void precise_exp2(arb_t r, const arb_t a, slong p)
{
    arb_set_ui(r, 2);
    arb_pow(r, r, a, p);
}

/* A ball has no signed zero. */
static void precise_copysign(arb_t r, const arb_t a, const arb_t b)
{
    arb_abs(r, a);
    if (arb_is_negative(b))
        arb_neg(r, r);
    else if (!arb_is_positive(b))
        arb_indeterminate(r);
}

/* a - b * whole(a / b) */
static void precise_rest(arb_t r, const arb_t a, const arb_t b,
                         void (*whole)(arb_t, const arb_t, slong), slong p)
{
    arb_div(r, a, b, p);
    whole(r, r, p);
    arb_mul(r, r, b, p);
    arb_sub(r, a, r, p);
}

/* Balls that overlap may leave a comparison open, until they are made narrower. */
static void precise_truth(arb_t r, bool holds, bool fails)
{
    if (holds || fails)
        arb_set_ui(r, holds);
    else
        arb_indeterminate(r);
}

static void precise_where(arb_t r, const arb_t condition, const arb_t yes, const arb_t no)
{
    if (arb_is_nonzero(condition) || arb_is_zero(condition))
        arb_set(r, arb_is_zero(condition) ? no : yes);
    else
        arb_indeterminate(r);
}

static void precise_trunc(arb_t r, const arb_t a, slong p)
{
    (arb_is_negative(a) ? arb_ceil : arb_floor)(r, a, p);
}

/* Rounding is monotonic, so the rounded ends of the ball enclose it. */
static void precise_round(arb_t r, const arb_t a, slong p)
{
    arf_t ends[2];
    fmpz_t whole;

    if (!arb_is_finite(a)) {
        arb_indeterminate(r);
        return;
    }
    fmpz_init(whole);
    arf_init(ends[0]);
    arf_init(ends[1]);
    arb_get_interval_arf(ends[0], ends[1], a, p);
    for (int i = 0; i < 2; i++)
        if (!arf_is_int(ends[i])) {
            arf_get_fmpz(whole, ends[i], ARF_RND_NEAR);
            arf_set_fmpz(ends[i], whole);
        }
    arb_set_interval_arf(r, ends[0], ends[1], p);
    arf_clear(ends[0]);
    arf_clear(ends[1]);
    fmpz_clear(whole);
}

/* Leaves the value in stack[1]; stack[0] receives each step's result. */
static void evaluate(const struct expression *expression, const double *variables, arb_ptr stack,
                     slong p)
{
    arb_ptr r = stack, top = stack;

    for (unsigned s = 0; s < expression->count; s++) {
        const struct step *step = &expression->steps[s];
        switch (step->kind) {
#define FUNCTION(name, operands, piece, plain, precise)                                            \
    case STEP_##name: {                                                                            \
        arb_srcptr a = top + 1 - (operands), b = a + (operands) / 2, c = top;                      \
        (void)a, (void)b, (void)c;                                                                 \
        precise;                                                                                   \
        top -= (operands);                                                                         \
        break;                                                                                     \
    }
#include "host/base/expression/functions.def"
#undef FUNCTION
        case STEP_PI:
            arb_const_pi(r, p);
            break;
        default:
            arb_set_d(r, step->kind == STEP_NUMBER ? step->number : variables[step->variable]);
        }
        arb_swap(++top, r);
    }
}

double precise_excess(const struct expression *expression, const double *variables, double anchor)
{
    arb_ptr stack = _arb_vec_init(EXPRESSION_DEPTH + 1), excess = stack + 1;

    for (slong p = FIRST_PRECISION; p <= LAST_PRECISION; p *= 2) {
        evaluate(expression, variables, stack, p);
        arb_set_d(stack, anchor);
        arb_sub(excess, excess, stack, p);
        if (arb_is_finite(excess) && arb_rel_accuracy_bits(excess) >= WANTED_BITS)
            break;
    }
    double result = !arb_is_finite(excess)      ? NAN
                    : arb_contains_zero(excess) ? 0
                                                : arf_get_d(arb_midref(excess), ARF_RND_NEAR);
    _arb_vec_clear(stack, EXPRESSION_DEPTH + 1);
    return result;
}
