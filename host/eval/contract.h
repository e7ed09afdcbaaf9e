/* The numerical contract (docs/accuracy.md): whether one result of an op is right. */
#ifndef CRADLE_EVAL_CONTRACT_H
#define CRADLE_EVAL_CONTRACT_H

#include "firmware/tensor.h"
#include "host/eval/expression.h"

/* A sweep's references are good to this many ULP of fp32. Anything closer is settled by Arb. */
#define CONTRACT_MARGIN 0x1p-18

struct contract {
    struct expression reference;
    enum tensor_format format; /* bfp8_b's kernels are held to bf16's precision */
    double bound;              /* in ULP; 0 for an exact op */
    double epsilon, least_normal, largest;
};

enum finding {
    FINDING_WITHIN_BOUND, /* a finite result, or any result of an exact op: `error` counts */
    FINDING_SPECIAL,      /* the right NaN, infinity or exact zero */
    FINDING_EXCUSED,      /* a flush or an overflow that the contract allows */
    FINDING_PAST_BOUND,   /* this and the rest are wrong */
    FINDING_WRONG_SPECIAL,
    FINDING_WRONG_OVERFLOW,
    FINDING_WRONG_ZERO_SIGN,
    FINDINGS,
};

struct verdict {
    struct operands at;
    float result;
    double reference;
    double error; /* result less reference, in ULP; 0 where either is not finite */
    enum finding finding;
    bool correctly_rounded;
};

cradle_status contract_init(struct contract *contract, const char *reference,
                            enum tensor_format format, double bound, double scalar);

/* `at` and `result` are values of the format. */
struct verdict contract_judge(const struct contract *contract, struct operands at, float result);

/* Takes the reference and the error from Arb. False if double had them materially wrong. */
bool contract_refine(const struct contract *contract, struct verdict *verdict);

/* The true value, and the least and greatest magnitudes that the contract allows for it. */
struct allowance {
    double reference, low, high;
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
