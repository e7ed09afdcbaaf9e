/*
 * Prints ckernels/sfpu/functions.h, through which ops call one another. It is linked with every
 * built-in op, and BUILT_IN_OPS is OP(name) for each.
 */
#include <stdio.h>

#include "host/sfpasm/record.h"

#define OP(name) extern const struct sfpu_op sfpu_op_##name;
BUILT_IN_OPS
#undef OP

static void declare(const struct sfpu_op *op)
{
    static const char *const OPERANDS[] = {"void", "vec x", "vec first, vec x",
                                           "vec a, vec b, vec c", "vec a, vec b, vec c, vec d"};

    if (!op->raw && op->arity)
        printf("%s sfpu_%s(%s); /* %s */\n", op->returns_pair ? "vec_pair" : "vec", op->name,
               OPERANDS[op->arity], op->summary ? op->summary : op->name);
}

int main(void)
{
    puts("/* The built-in ops, as functions that other kernels can call. */\n"
         "#include \"host/sfpasm/sfpasm.h\"\n");
#define OP(name) declare(&sfpu_op_##name);
    BUILT_IN_OPS
    return fflush(stdout) != 0;
}
