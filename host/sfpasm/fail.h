/* The assembler stops at its first error, which it reports as a compiler would. */
#ifndef CRADLE_SFPASM_FAIL_H
#define CRADLE_SFPASM_FAIL_H

#include <stddef.h>

#include "host/base/error.h"
#include "host/sfpasm/record.h"

/* The library's returns a status. The assembler has its own, below. */
#undef fail

/* Later errors end by saying that they arose in this kernel. */
void fail_within(const struct sfpu_op *op, cradle_dtype dtype);

__attribute__((format(printf, 2, 3))) _Noreturn void fail(struct sfpasm_site site,
                                                          const char *format, ...);

/* The line of the op that is being built. */
struct sfpasm_site op_site(void);

const char *dtype_name(cradle_dtype dtype);

/* Zeroed. */
void *allocate(size_t size);

#endif
