/* An elementwise op's scalars, as both the assembler and the library prepare them for a kernel. */
#ifndef CRADLE_BASE_SCALARS_H
#define CRADLE_BASE_SCALARS_H

#include "host/base/error.h"

struct scalars {
    int count;
    const char *names[CRADLE_MAX_SCALARS];
    double values[CRADLE_MAX_SCALARS];
};

/* Rounded once, to even. For bfp8_b it is a bf16, as its kernels' values are. */
double scalar_rounded(double value, cradle_dtype dtype);

/* The bits of the float that is nearest to an expression of the scalars. */
cradle_status scalars_prepare(const struct scalars *scalars, const char *expression,
                              uint32_t *bits);

#endif
