#include "host/sfpasm/fail.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const struct sfpu_op *current_op;
static cradle_dtype current_dtype;

void fail_within(const struct sfpu_op *op, cradle_dtype dtype)
{
    current_op = op;
    current_dtype = dtype;
}

struct sfpasm_site op_site(void)
{
    return current_op->site;
}

const char *dtype_name(cradle_dtype dtype)
{
    static const char *const NAMES[] = {
        [SFPU_BF16] = "bf16", [SFPU_FP16] = "fp16", [SFPU_FP32] = "fp32", [SFPU_BFP8_B] = "bfp8_b"};
    return NAMES[dtype];
}

void fail(struct sfpasm_site site, const char *format, ...)
{
    va_list arguments;

    fprintf(stderr, "%s:%d: error: ", site.file, site.line);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    if (current_op)
        fprintf(stderr, " (%s in %s)", current_op->name, dtype_name(current_dtype));
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    if (!memory)
        fail(op_site(), "out of memory");
    return memory;
}
