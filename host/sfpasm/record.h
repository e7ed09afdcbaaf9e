/* The types and calls behind the macros of sfpasm.h. */
#ifndef CRADLE_SFPASM_RECORD_H
#define CRADLE_SFPASM_RECORD_H

#include <stdbool.h>
#include <stdint.h>

#include "firmware/dtype.h"

/* 32 lanes of 32 bits. */
typedef struct {
    int node;
} vec;

/* What the function of an op with two results returns. */
typedef struct {
    vec first, second;
} vec_pair;

/* In opposite pairs. */
enum vtest { V_SIGN_SET, V_SIGN_CLEAR, V_ALL_CLEAR, V_ANY_SET };
enum { V_MAX_TESTS = 4 };

/* True in the lanes that pass every test; if `inverted`, in the others. */
typedef struct {
    int count;
    bool inverted;
    struct {
        enum vtest test;
        vec of;
    } tests[V_MAX_TESTS];
} vcond;

#define SFPU_BF16   CRADLE_BF16
#define SFPU_FP16   CRADLE_FP16
#define SFPU_FP32   CRADLE_FP32
#define SFPU_BFP8_B CRADLE_BFP8_B

struct sfpasm_site {
    const char *file;
    int line;
};

/* A field that is left out is not known, or has its default. */
struct sfpu_figures {
    double max_ulp; /* by default 1 in the 16-bit formats; in fp32, 2, and 3 with more operands */
    double slots;   /* the target */
    double vendor_slots, vendor_ulp;
    const char *absolute; /* in place of the op's */
};

struct sfpu_scalar {
    const char *name;
    enum sfpu_scalar_type { SFPU_INT, SFPU_FLOAT } type;
    int min, max;   /* SFPU_INT: on the device, an argument beyond these counts as the nearer one */
    bool saturates; /* and that is its meaning, so the host need not refuse it */
    double initial; /* where the caller gives none; its code is the fastest */
    bool in_format; /* SFPU_FLOAT: the host rounds it to the kernel's format, and not to fp32 */
};

typedef void (*sfpasm_function)(void);

/* More than any list may have, so that it is the assembler that reports one that is too long. */
enum { SFPU_LIST_ROOM = 8 };

struct sfpu_op {
    const char *name;
    struct sfpasm_site site;
    sfpasm_function function;
    int arity; /* 0 if the function has the wrong type */
    bool returns_pair, raw;

    const char *summary;
    const char *operands[SFPU_LIST_ROOM]; /* their names; by default x; y or g, x; or a, b, c, d */
    const char *reference;                /* the true value, as an expression */
    struct {
        const char *name, *reference;
    } results[SFPU_LIST_ROOM]; /* in its place, for two results */
    const char *domain;        /* an expression that is not 0 where the op keeps its promises */
    const char *absolute;      /* one that is added to the bound; it may use `ulp` */
    bool exact;                /* the bound is 0 ULP in every format */
    bool monotonic;            /* in bf16 and fp16, its results keep the order of the true values */
    bool keeps_subnormals;     /* it never takes a subnormal operand for zero; implied by `exact` */
    union {
        struct sfpu_scalar scalars[SFPU_LIST_ROOM];
        struct sfpu_scalar scalar; /* the first */
    };
    struct {
        const char *name, *words[SFPU_LIST_ROOM];
    } choice;                             /* any word but the first picks the op NAME_WORD */
    struct sfpu_figures bf16, fp16, fp32; /* bfp8_b has bf16's bound */
};

enum vop {
#define V_OPERATION(name, ...) V_##name,
#include "host/sfpasm/operations.def"
#undef V_OPERATION
};

vec sfpasm_operation(struct sfpasm_site site, enum vop op, const vec *operands);
vec sfpasm_lookup(struct sfpasm_site site, enum vop op, vec x, const float *slope,
                  const float *offset);
vcond sfpasm_test(enum vtest test, vec x);
vcond sfpasm_both(struct sfpasm_site site, vcond a, vcond b);
vec sfpasm_select(struct sfpasm_site site, vcond condition, vec if_true, vec if_false);
bool sfpasm_guard(struct sfpasm_site site, vec x, float limit);
vec sfpasm_scalar(struct sfpasm_site site, const char *expression);
int sfpasm_integer(struct sfpasm_site site, const char *name);
bool sfpasm_is_whole_op(sfpasm_function function);

static inline vec sfpasm_same(vec x)
{
    return x;
}

static inline vcond sfpasm_same_condition(vcond condition)
{
    return condition;
}

/* These are never defined: a call of one is the compiler's cue for a plain message. */
__attribute__((error("a condition is no value: use v_select(condition, 1, 0)"))) vec
sfpasm_mistaken_condition(vcond condition);
__attribute__((error("a value is no condition: use a test such as v_is_nonzero"))) vcond
sfpasm_mistaken_value(vec x);

/* clang-format off */
#define V_COND(c)  _Generic((c), vec: sfpasm_mistaken_value, default: sfpasm_same_condition)(c)
#define V_FLOAT(x) _Generic((x), vec: sfpasm_same, vcond: sfpasm_mistaken_condition, default: v_float)(x)
#define V_BITS(x)  _Generic((x), vec: sfpasm_same, vcond: sfpasm_mistaken_condition, \
    float: v_float, double: v_float, default: v_bits)(x)
#define V_ARITY(function, type) _Generic(&(function), type(*)(vec): 1, type(*)(vec, vec): 2,       \
    type(*)(vec, vec, vec): 3, type(*)(vec, vec, vec, vec): 4, default: 0)
/* clang-format on */

#define V_SITE             ((struct sfpasm_site){__FILE__, __LINE__})
#define V_OP1(op, a)       sfpasm_operation(V_SITE, V_##op, (const vec[]){a})
#define V_OP2(op, a, b)    sfpasm_operation(V_SITE, V_##op, (const vec[]){a, b})
#define V_OP3(op, a, b, c) sfpasm_operation(V_SITE, V_##op, (const vec[]){a, b, c})

#endif
