/* An expression such as "g * i1(x)": an op's reference, its domain, or a term of its bound. */
#ifndef CRADLE_BASE_EXPRESSION_H
#define CRADLE_BASE_EXPRESSION_H

#include "host/base/error.h"

enum { EXPRESSION_STEPS = 128, EXPRESSION_DEPTH = 16, EXPRESSION_VARIABLES = 16 };

enum step_kind {
    STEP_NUMBER,
    STEP_PI,
    STEP_VARIABLE,
#define FUNCTION(name, operands, piece, plain, precise) STEP_##name,
#include "host/base/expression/functions.def"
#undef FUNCTION
    STEP_KINDS,
};

/* In postfix order. A zeroed one stands for none. */
struct expression {
    struct step {
        enum step_kind kind;
        int variable;
        double number;
    } steps[EXPRESSION_STEPS];
    unsigned count;
    bool uses[STEP_KINDS], uses_variable[EXPRESSION_VARIABLES];
};

/* Variable i is called names[i], or has no name if that is NULL. */
cradle_status expression_parse(struct expression *expression, const char *text,
                               const char *const *names, int count);

/* Whether the text has this name as a whole word. */
bool expression_mentions(const char *text, const char *name);

/* Whether the expression is that variable times something that does not depend on it. */
bool expression_is_multiple_of(const struct expression *expression, int variable);

/* In double. */
double expression_value(const struct expression *expression, const double *variables);

/*
 * The same, and in `piece` a number for the side taken of every jump and corner. The expression is
 * smooth as far as that number stays the same.
 */
double expression_value_and_piece(const struct expression *expression, const double *variables,
                                  uint64_t *piece);

/* Many values at once. Variable i runs through columns[i], or is variables[i] if that is NULL. */
void expression_values(const struct expression *expression, const double *variables,
                       const double *const *columns, double *values, size_t count);

#endif
