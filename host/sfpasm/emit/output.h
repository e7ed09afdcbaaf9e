/* The files of an op's package. `kernels` has one for each of KERNEL_FORMATS. */
#ifndef CRADLE_SFPASM_OUTPUT_H
#define CRADLE_SFPASM_OUTPUT_H

#include <stdio.h>

#include "host/sfpasm/kernel.h"

void write_header(FILE *file, struct kernel *const *kernels);
void write_listing(FILE *file, struct kernel *const *kernels);
void write_manifest(FILE *file, struct kernel *const *kernels);

/* From the two kernels that kernel_assemble_drop_in makes for bf16 and for fp32. */
void write_drop_in(FILE *file, struct kernel *const *kernels);

/* The words of a call, to end a list of parameters or of arguments; `first` if they start it. */
struct c_text {
    char text[512];
};
struct c_text word_parameters(const struct sfpu_op *op, bool first);
struct c_text word_arguments(const struct sfpu_op *op, bool first);

/* A comment that says what NAME_tile's words and tiles are, if there is anything to say. */
void write_call_comment(FILE *file, const struct sfpu_op *op);

/* Declares `index`, the case that the words of the integer scalars choose. */
void write_case_index(FILE *file, const struct sfpu_op *op);

/* The routine as a C function with this heading. */
void write_function(FILE *file, const struct routine *routine, const char *heading, ...)
    __attribute__((format(printf, 3, 4)));

#endif
