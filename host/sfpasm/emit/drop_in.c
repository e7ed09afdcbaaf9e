/*
 * A header for tt-metal: cradle::NAME_tile_init and cradle::NAME_tile in C++. Of tt-metal it needs
 * only TRISC_MATH, DST_ACCUM_MODE and get_dest_buffer_base.
 */
#include "firmware/hw/config.h"
#include "host/sfpasm/emit/output.h"
#include "host/sfpasm/fail.h"

static const char *rows_name(const struct kernel *kernel)
{
    return kernel->dtype == SFPU_FP32 ? "32_bit" : "16_bit";
}

/* No table: tt-metal keeps constant data in the little local RAM, and most scalars are known. */
static void write_case(FILE *file, const struct kernel *kernel, int index)
{
    const struct scalar_case *chosen = &kernel->cases[index];

    fprintf(file, kernel->case_count > 1 ? "    if (index == %d) {\n" : "    {\n", index);
    if (kernel->column_count) {
        fputs("        const uint32_t constants[] = {", file);
        for (int column = 0; column < kernel->column_count; column++)
            fprintf(file, "%s0x%08x", column ? ", " : "", chosen->columns[column]);
        fputs("};\n", file);
    }
    fprintf(file, "        return rows_%s_%d(%s%s);\n    }\n", rows_name(kernel), chosen->variant,
            kernel->column_count ? "constants" : "nullptr", word_arguments(kernel->op, false).text);
}

static void write_kernel(FILE *file, const struct kernel *kernel)
{
    if (kernel->out_of_registers)
        return;
    for (int variant = 0; variant < kernel->variant_count; variant++)
        write_function(file, &kernel->variants[variant],
                       "__attribute__((noinline)) inline void rows_%s_%d(const uint32_t *constants "
                       "[[maybe_unused]]%s)",
                       rows_name(kernel), variant, word_parameters(kernel->op, false).text);
    fprintf(file, "__attribute__((always_inline)) inline void rows_%s(%s)\n{\n", rows_name(kernel),
            word_parameters(kernel->op, true).text);
    if (kernel->case_count > 1)
        write_case_index(file, kernel->op);
    for (int index = 0; index < kernel->case_count; index++)
        write_case(file, kernel, index);
    fputs("}\n\n", file);
}

static void write_call(FILE *file, const struct kernel *kernel)
{
    const struct sfpu_op *op = kernel->op;

    if (kernel->out_of_registers)
        fprintf(file,
                "        static_assert(is_fp32_dest_acc_en != %d, \"%s needs too many registers "
                "for this Dst\");\n",
                kernel->dtype == SFPU_FP32, op->name);
    else
        fprintf(file, "        %s_math::rows_%s(%s);\n", op->name, rows_name(kernel),
                word_arguments(op, true).text);
}

static void write_api(FILE *file, struct kernel *const *kernels)
{
    const struct sfpu_op *op = kernels[0]->op;
    const char *name = op->name;

    fprintf(
        file,
        "inline void %s_tile_init()\n{\n#ifdef TRISC_MATH\n    %s_math::setup();\n#endif\n}\n\n",
        name, name);
    write_call_comment(file, op);
    fprintf(file,
            "template <bool is_fp32_dest_acc_en = DST_ACCUM_MODE>\n"
            "__attribute__((always_inline)) inline void %s_tile([[maybe_unused]] uint32_t idst%s)\n"
            "{\n#ifdef TRISC_MATH\n"
            "    %s_math::tensix_push(0x%08x + ckernel::get_dest_buffer_base() + %d * idst);\n"
            "    if constexpr (is_fp32_dest_acc_en)\n",
            name, word_parameters(op, false).text, name,
            ISA(SETC16, .cfg_index = CFG_WORD(THREAD_DEST_OFFSET)), TILE_ADDRESSES);
    write_call(file, kernels[1]);
    fputs("    else\n", file);
    write_call(file, kernels[0]);
    fputs("#endif\n}\n", file);
}

static void write_slots(FILE *file, const struct kernel *kernel)
{
    fprintf(file, " * %s in tt-metal's %d-bit Dst: ", kernel->op->name,
            kernel->dtype == SFPU_FP32 ? 32 : 16);
    if (kernel->out_of_registers)
        fputs("no count of slots a row, since the registers do not suffice\n", file);
    else
        fprintf(file, "%g slots a row\n", kernel->slots);
}

void write_drop_in(FILE *file, struct kernel *const *kernels)
{
    const struct kernel *narrow = kernels[0], *wide = kernels[1];
    const struct sfpu_op *op = narrow->op;

    fprintf(file, "/*\n * Made by sfpasm from %s.\n", op->site.file);
    write_slots(file, narrow);
    write_slots(file, wide);
    fprintf(
        file,
        " */\n#pragma once\n\n#include <stdint.h>\n\n#ifdef TRISC_MATH\n#include \"ckernel.h\"\n\n"
        "namespace cradle::%s_math {\n\n"
        "inline void tensix_push(uint32_t word)\n{\n"
        "    *reinterpret_cast<volatile uint32_t *>(0x%08x) = word;\n}\n\n",
        op->name, INSTRUCTION_BUFFER(0));
    write_function(file, &narrow->init, "inline void setup()");
    write_kernel(file, narrow);
    write_kernel(file, wide);
    fputs("}\n#endif\n\nnamespace cradle {\n\n", file);
    write_api(file, kernels);
    fputs("\n}\n", file);
}
