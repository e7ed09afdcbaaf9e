/* Expressions in Arb's ball arithmetic, whose error bounds are proven. */
#ifndef CRADLE_EVAL_PRECISE_H
#define CRADLE_EVAL_PRECISE_H

#include "host/base/expression/expression.h"

/*
 * The true value less `anchor`, to about a double's precision; zero if thousands of bits do not
 * part them, and NaN where Arb has no finite value.
 */
double precise_excess(const struct expression *expression, const double *variables, double anchor);

#endif
