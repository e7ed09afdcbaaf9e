/*
 * Prints llk/conversions.h: the kernels that run before and after an op's fp32 kernel when its
 * operands and result differ in format. Widening works in place on a 32-bit tile with fp16 in its
 * high halves, and narrowing makes a 16-bit tile. The unpacker and the packers do the other
 * conversions.
 */
#include "host/sfpasm/chip.h"
#include "host/sfpasm/emit/output.h"
#include "host/sfpasm/graph/convert.h"

static vec sfpu_widen_fp16(vec word)
{
    return convert_high_fp16(word);
}

static vec sfpu_narrow_fp16(vec x)
{
    return convert_result(v_rounded_to_even(x), SFPU_FP16, ALL_SAFE);
}

static vec sfpu_narrow_bf16(vec x)
{
    return convert_result(v_rounded_to_even(x), SFPU_BF16, ALL_SAFE);
}

static SFPU_OP(widen_fp16, .exact = true);
static SFPU_OP(narrow_fp16, .exact = true);
static SFPU_OP(narrow_bf16, .exact = true);

/* A narrowed tile may go elsewhere: its stores add the routine's one constant to their address. */
static void let_stores_move(struct routine *routine)
{
    for (struct line *line = routine->lines; line < routine->lines + routine->count; line++)
        if (line->kind == LINE_WORD && ISA_IS(SFPSTORE, line->word))
            *line = (struct line){.kind = LINE_VARYING, .word = line->word};
}

static void print_conversion(const struct sfpu_op *op, bool narrows)
{
    enum sfpu_format store = narrows ? SFPU_FORMAT_HI16_ONLY : SFPU_FORMAT_INT32;
    struct kernel *kernel =
        kernel_assemble(op, SFPU_FP32, (struct dst_modes){SFPU_FORMAT_INT32, store});

    if (narrows)
        let_stores_move(&kernel->variants[0]);
    printf("/* %g slots a row. */\n", kernel->slots);
    write_function(stdout, &kernel->init, "static void %s_setup(void)", op->name);
    write_function(stdout, &kernel->variants[0], "static void %s_rows(%s)", op->name,
                   narrows ? "const uint32_t *constants" : "void");
    kernel_free(kernel);
}

int main(int argc, char **argv)
{
    sfpasm_take_chip(argc, argv);
    printf("/* Made by %s. */\n\n", __FILE__);
    print_conversion(&sfpu_op_widen_fp16, false);
    print_conversion(&sfpu_op_narrow_fp16, true);
    print_conversion(&sfpu_op_narrow_bf16, true);
    return fflush(stdout) != 0;
}
