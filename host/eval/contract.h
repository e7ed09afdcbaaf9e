/* The numerical contract (docs/accuracy.md): whether one result of an op is right. */
#ifndef CRADLE_EVAL_CONTRACT_H
#define CRADLE_EVAL_CONTRACT_H

#include "firmware/tensor.h"
#include "host/base/expression/expression.h"
#include "host/base/float_bits.h"

/* A sweep's references are good to this many ULP of fp32. Anything closer is settled by Arb. */
#define CONTRACT_MARGIN 0x1p-18

/* The variables of an op's expressions. The operands come first. */
enum {
    VARIABLE_SCALARS = CRADLE_MAX_INPUTS,
    VARIABLE_N = VARIABLE_SCALARS + CRADLE_MAX_SCALARS, /* the first scalar again */
    VARIABLE_ULP, /* of the true value, in the absolute term */
    VARIABLES
};

/* What an op declares of one result. */
struct declaration {
    int arity;
    const char *operand_names[CRADLE_MAX_INPUTS], *scalar_names[CRADLE_MAX_SCALARS];
    double scalars[CRADLE_MAX_SCALARS];
    const char *reference, *domain, *absolute; /* the last two may be NULL */
};

/* One input of an op. Operands that it lacks are 0. */
struct operands {
    float of[CRADLE_MAX_INPUTS];
};

/* An order among inputs, for breaking ties. */
int operands_compare(const struct operands *a, const struct operands *b);

struct contract {
    struct expression reference, domain, absolute;
    double variables[VARIABLES]; /* the scalars' values */
    int arity;
    int x;         /* the operand that a full sweep runs through: the last, but never a gradient */
    bool backward; /* the reference is a multiple of the other of two operands, the gradient g */
    cradle_dtype format;   /* bfp8_b's kernels are held to bf16's precision */
    double bound;          /* in ULP; 0 for an exact op */
    bool monotonic;        /* the op promises to be, in the 16-bit formats */
    bool keeps_subnormals; /* and never to take a subnormal operand for zero */
    double epsilon, least_normal, largest;
};

enum finding {
    FINDING_WITHIN_BOUND, /* a finite result, or any result of an exact op: `error` counts */
    FINDING_SPECIAL,      /* the right NaN, infinity or exact zero */
    FINDING_EXCUSED,      /* a flush or an overflow that the contract allows */
    FINDING_OUTSIDE,      /* of the domain, so that any result will do */
    FINDING_PAST_BOUND,   /* this and the rest are wrong */
    FINDING_WRONG_SPECIAL,
    FINDING_WRONG_OVERFLOW,
    FINDING_WRONG_ZERO_SIGN,
    FINDING_DEPENDS_ON_TILE, /* its `reference` is the result of the kernel's other path */
    FINDING_REVERSAL,        /* its `reference` is the result at the next input toward zero */
    FINDINGS,
};

struct verdict {
    struct operands at;
    float result;
    double reference;
    double error; /* result less reference, in ULP; 0 where either is not finite. An absolute
 term makes the unit larger, so that the bound still applies. */
    enum finding finding;
    bool correctly_rounded;
};

cradle_status contract_init(struct contract *contract, const struct declaration *declaration,
                            cradle_dtype format, double bound);

/* The input with this x, whose other operands are 1. */
struct operands contract_operands(const struct contract *contract, float x);

void contract_variables(const struct contract *contract, struct operands at,
                        double variables[VARIABLES]);

/* The reference in double, and NaN outside the domain. */
double contract_value(const struct contract *contract, struct operands at);

/* `at` and `result` are values of the format. */
struct verdict contract_check(const struct contract *contract, struct operands at, float result);

/* The format's spacing at `value`. */
double contract_ulp(const struct contract *contract, double value);

/* Of a backward op. Errors are in ULP of the gradient times `scale`. */
struct derivative {
    double value, scale;
};

/* False where it is not a normal value of the format, so that a kernel may lose it. */
bool contract_derivative(const struct contract *contract, float x, struct derivative *derivative);

/* Takes the reference and the error from Arb. False if double had them materially wrong. */
bool contract_refine(const struct contract *contract, struct verdict *verdict);

/* The true value, and the least and greatest magnitudes that the contract allows for it. */
struct allowance {
    double reference, low, high; /* `low` is negative if the other sign is allowed too */
    bool outside;
};
struct allowance contract_allowance(const struct contract *contract, struct operands at);

static inline bool finding_is_wrong(enum finding finding)
{
    return finding >= FINDING_PAST_BOUND;
}

static inline bool finding_is_measured(enum finding finding)
{
    return finding == FINDING_WITHIN_BOUND || finding == FINDING_PAST_BOUND;
}

const char *finding_name(enum finding finding);

#endif
