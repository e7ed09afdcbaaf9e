/* NAME.h: NAME_tile_init and NAME_tile, on llk/sfpu.h. */
#include <stdarg.h>
#include <string.h>

#include "host/sfpasm/chip.h"
#include "host/sfpasm/emit/encode.h"
#include "host/sfpasm/emit/output.h"
#include "host/sfpasm/fail.h"

enum { INDENT = 4 };

enum { FIRST_IN_HALF = 2 * TILE_ADDRESSES, IN_EACH_HALF = 2 * TILE_ADDRESSES, OTHER_HALF = 512 };

static const char TILE_ROW[] = "    const uint32_t tile_row = sfpu_tile_row();\n";

static const char *const FORMATS[] = {[SFPU_BF16] = "CRADLE_BF16",
                                      [SFPU_FP16] = "CRADLE_FP16",
                                      [SFPU_FP32] = "CRADLE_FP32",
                                      [SFPU_BFP8_B] = "CRADLE_BFP8_B"};

static bool accesses_from(const struct line *line, uint32_t address)
{
    return accesses_dst(line) && ISA_DECODE(SFPLOAD, line->word).imm10 >= address;
}

static bool accesses_scratch(const struct line *line)
{
    return accesses_from(line, SCRATCH_ADDRESS);
}

static bool reaches(const struct routine *routine, uint32_t address)
{
    for (int i = 0; i < routine->count; i++)
        if (accesses_from(&routine->lines[i], address))
            return true;
    return false;
}

/*
 * A routine's words count from its tile, and have their scratch in one run. On the device, scratch
 * has a fixed place in each half of Dst (llk/dst.h): two tiles of the op's own half, and then two
 * of the other. So a routine that uses it counts from the start of the half. It is written twice:
 * as it is for the half's first tile, and as NAME_moved, which adds any tile's row at run time.
 */
static uint32_t relocate_scratch(uint32_t word)
{
    uint32_t address = ISA_DECODE(SFPLOAD, word).imm10, offset = address - SCRATCH_ADDRESS;

    return word - address + FIRST_IN_HALF + offset % IN_EACH_HALF +
           offset / IN_EACH_HALF * OTHER_HALF;
}

static void write_word(FILE *file, const struct line *line, bool moved)
{
    uint32_t word = accesses_scratch(line) ? relocate_scratch(line->word) : line->word;

    if (moved && accesses_dst(line) && !accesses_scratch(line))
        fprintf(file, "tensix_push(0x%08x + tile_row);", word);
    else
        fprintf(file, "__asm__ volatile(\".word 0x%08x\");", isa_to_ttinsn(word));
    fprintf(file, " /* %s */\n", sfpasm_disasm(word).text);
}

static void write_line(FILE *file, const struct line *line, bool moved, int *indent)
{
    *indent -= INDENT * (line->kind == LINE_END);
    fprintf(file, "%*s", *indent, "");
    switch (line->kind) {
    case LINE_WORD:
        write_word(file, line, moved);
        break;
    case LINE_VARYING:
        if (line->column >= FIRST_WORD) {
            fprintf(file, "tensix_push(0x%08x + (uint16_t)(word%d >> %d)); /* %s */\n", line->word,
                    line->column - FIRST_WORD, line->shift, sfpasm_disasm(line->word).text);
            break;
        }
        /* Volatile, or half of a word that has just been stored is loaded alone, and is stale. */
        fprintf(
            file,
            "tensix_push(0x%08x + (uint16_t)(((const volatile uint32_t *)constants)[%d] >> %d));"
            " /* %s */\n",
            line->word, line->column, line->shift, sfpasm_disasm(line->word).text);
        break;
    case LINE_REPEAT:
        /* Hiding the count keeps the compiler from unrolling the loop. */
        fprintf(file, "for (uint32_t left = %u; left; left--) {\n", line->word);
        fprintf(file, "%*s__asm__ volatile(\"\" : \"+r\"(left));\n", *indent += INDENT, "");
        break;
    case LINE_END:
        fputs("}\n", file);
    }
}

static void write_lines(FILE *file, const struct routine *routine, int from, int end, bool moved)
{
    int indent = INDENT;

    for (int i = from; i < end; i++)
        write_line(file, &routine->lines[i], moved, &indent);
}

static void write_body(FILE *file, const struct routine *routine, bool moved)
{
    fprintf(file, "\n{\n%s", moved ? TILE_ROW : "");
    write_lines(file, routine, 0, routine->count, moved);
    fputs("}\n\n", file);
}

void write_function(FILE *file, const struct routine *routine, const char *heading, ...)
{
    va_list arguments;

    va_start(arguments, heading);
    vfprintf(file, heading, arguments);
    va_end(arguments);
    write_body(file, routine, false);
}

/* How many of the first lines only load constants. */
static int harmless_start(const struct routine *routine)
{
    int count = 0;

    for (; count < routine->count; count++) {
        const struct line *line = &routine->lines[count];
        const bool configures = ISA_IS(SFPCONFIG, line->word) &&
                                ISA_DECODE(SFPCONFIG, line->word).vd != SFPCONFIG_MACRO_OPTIONS;
        if (line->kind != LINE_WORD || !(ISA_IS(SFPLOADI, line->word) || configures))
            break;
    }
    return count;
}

static bool kernel_reaches(const struct kernel *kernel, uint32_t address)
{
    bool found = reaches(&kernel->guard, address) || reaches(&kernel->slow, address);

    for (int variant = 0; variant < kernel->variant_count; variant++)
        found |= reaches(&kernel->variants[variant], address);
    return found;
}

static bool needs_moving(const struct kernel *kernel, int variant)
{
    return kernel->guard.count || reaches(&kernel->variants[variant], SCRATCH_ADDRESS);
}

/* The SFPU idles while the guard's sums travel, so the fast path loads its constants meanwhile. */
static void write_guarded_body(FILE *file, const struct kernel *kernel, bool moved)
{
    const struct routine *fast = &kernel->variants[0];
    int early = harmless_start(fast);

    fprintf(file, "\n{\n%s    guard_begin();\n", moved ? TILE_ROW : "");
    write_lines(file, &kernel->guard, 0, kernel->guard.count, moved);
    fputs("    guard_pack_sums();\n", file);
    write_lines(file, fast, 0, early, moved);
    fprintf(file,
            "    if (UNLIKELY(!guard_sums_have_exponent(%u))) {\n"
            "        %s_slow_%s(%s);\n        return;\n    }\n",
            kernel->guard_exponent, kernel->op->name, dtype_name(kernel->dtype),
            word_arguments(kernel->op, true).text);
    write_lines(file, fast, early, fast->count, moved);
    fputs("}\n\n", file);
}

static void write_variant(FILE *file, const struct kernel *kernel, int variant, bool moved)
{
    fprintf(file, "SFPU_TEXT static void %s_rows_%s_%d%s(%s%s)", kernel->op->name,
            dtype_name(kernel->dtype), variant, moved ? "_moved" : "",
            kernel->column_count ? "__attribute__((unused)) const uint32_t *constants" : "",
            word_parameters(kernel->op, !kernel->column_count).text);
    if (kernel->guard.count)
        write_guarded_body(file, kernel, moved);
    else
        write_body(file, &kernel->variants[variant], moved);
}

static bool same_table(const struct kernel *a, const struct kernel *b)
{
    for (int index = 0; index < a->case_count; index++)
        if (memcmp(a->cases[index].columns, b->cases[index].columns,
                   a->column_count * sizeof *a->cases->columns) != 0)
            return false;
    return a->column_count == b->column_count;
}

/* Writes the constants of every case, unless an earlier format has the same. Returns whose. */
static const char *write_table(FILE *file, const struct kernel *const *kernels,
                               const struct kernel *kernel)
{
    const cradle_dtype dtype = kernel->dtype;

    for (int earlier = 0; kernels[earlier] != kernel; earlier++)
        if (same_table(kernels[earlier], kernel))
            return dtype_name(kernels[earlier]->dtype);
    fprintf(file, "static const uint32_t %s_constants_%s[][%d] = {\n", kernel->op->name,
            dtype_name(dtype), kernel->column_count);
    for (int index = 0; index < kernel->case_count; index++) {
        fputs("    {", file);
        for (int column = 0; column < kernel->column_count; column++)
            fprintf(file, "%s0x%08x", column ? ", " : "", kernel->cases[index].columns[column]);
        fputs("},\n", file);
    }
    fputs("};\n\n", file);
    return dtype_name(dtype);
}

static void write_call(FILE *file, const struct kernel *kernel, int variant)
{
    bool moved = needs_moving(kernel, variant);

    fprintf(file, "    %s%s_rows_%s_%d%s(%s%s);\n", moved ? "sfpu_seek_half(), " : "",
            kernel->op->name, dtype_name(kernel->dtype), variant, moved ? "_moved" : "",
            kernel->column_count ? "constants" : "",
            word_arguments(kernel->op, !kernel->column_count).text);
}

static void write_choice_of_case(FILE *file, const struct kernel *kernel, const char *table)
{
    if (table || kernel->variant_count > 1)
        write_case_index(file, kernel->op);
    if (table)
        fprintf(file, "    const uint32_t *constants = %s_constants_%s[index];\n", kernel->op->name,
                table);
    for (int index = 0; index < kernel->case_count; index++) {
        int variant = kernel->cases[index].variant;
        bool last = index + 1 == kernel->case_count;
        if (!last && kernel->cases[index + 1].variant == variant)
            continue;
        if (!last)
            fprintf(file, "    if (index <= %d)\n    ", index);
        write_call(file, kernel, variant);
        fputs(last ? "" : "    else\n", file);
    }
}

/* NAME_rows_FORMAT serves for any tile, but each jump that can be saved counts. */
static void write_setup(FILE *file, const struct kernel *kernel)
{
    const char *name = kernel->op->name, *format = dtype_name(kernel->dtype);
    bool plain = kernel->case_count == 1;

    fprintf(file,
            "static inline void %s_setup_%s(void)\n{\n%s%s"
            "    sfpu_choose_rows((sfpu_rows *)%s_rows_%s%s, (sfpu_rows *)%s_rows_%s%s);\n",
            name, format, kernel->guard.count ? "    guard_init();\n" : "",
            kernel_reaches(kernel, SCRATCH_ADDRESS + IN_EACH_HALF) ? "    sfpu_borrow_scratch();\n"
                                                                   : "",
            name, format, plain ? "_0" : "", name, format,
            plain && !needs_moving(kernel, 0) ? "_0" : "");
    write_lines(file, &kernel->init, 0, kernel->init.count, false);
    fputs("}\n\n", file);
}

static void write_kernel(FILE *file, const struct kernel *const *kernels,
                         const struct kernel *kernel)
{
    const struct sfpu_op *op = kernel->op;
    const char *name = op->name, *format = dtype_name(kernel->dtype), *table = NULL;

    if (kernel->guard.count) {
        fprintf(file, "SFPU_TEXT static void %s_slow_%s(%s)", name, format,
                word_parameters(op, true).text);
        write_body(file, &kernel->slow, true);
    }
    for (int variant = 0; variant < kernel->variant_count; variant++) {
        bool moved = needs_moving(kernel, variant);
        if (!moved || kernel->case_count == 1)
            write_variant(file, kernel, variant, false);
        if (moved)
            write_variant(file, kernel, variant, true);
    }
    if (kernel->column_count)
        table = write_table(file, kernels, kernel);

    fprintf(file, "static inline void %s_rows_%s(%s)\n{\n", name, format,
            word_parameters(op, true).text);
    write_choice_of_case(file, kernel, table);
    fputs("}\n\n", file);
    write_setup(file, kernel);
}

static void write_kernels(FILE *file, struct kernel *const *kernels, bool with_macros)
{
    const struct kernel *chosen[KERNELS];

    for (int i = 0; i < KERNELS; i++) {
        chosen[i] = with_macros ? kernel_with_macros(kernels[i]) : kernels[i];
        write_kernel(file, chosen, chosen[i]);
    }
}

static void write_choice_of_setup(FILE *file, const char *name)
{
    fprintf(file, "__attribute__((unused)) static void %s_setup(void)\n{\n", name);
    fputs("    switch (sfpu_format()) {\n", file);
    for (int i = 0; i < KERNELS; i++)
        fprintf(file, "    case %s:\n        %s_setup_%s();\n        break;\n",
                FORMATS[KERNEL_FORMATS[i]], name, dtype_name(KERNEL_FORMATS[i]));
    fputs("    default:\n        break;\n    }\n}\n", file);
}

/* sfpu_call is the quicker, but passes one word. */
static void write_run(FILE *file, const struct sfpu_op *op)
{
    fprintf(file, "    SFPU_RUN(%s_setup, idst, %s_ARITY, ", op->name, op->name);
    if (word_count(op) > 1)
        fprintf(file, "((__typeof__(%s_rows_fp32) *)sfpu_chosen_rows(idst))(%s));\n", op->name,
                word_arguments(op, true).text);
    else
        fprintf(file, "sfpu_call(idst, %s));\n", word_count(op) ? "word0" : "0");
    if (op->arity > 2)
        fputs("    sfpu_end_extension();\n", file);
    if (op->returns_pair)
        fputs("    sfpu_account_for_second_result(idst + 1);\n", file);
}

static void write_api(FILE *file, const struct sfpu_op *op, bool idle)
{
    fprintf(file, "static inline void %s_tile_init(void)\n{\n", op->name);
    if (!idle)
        fprintf(file, "    SFPU_INIT(%s_setup);\n", op->name);
    fputs("}\n\n", file);
    write_call_comment(file, op);
    fprintf(file, "static inline void %s_tile(uint32_t idst%s)\n{\n", op->name,
            word_parameters(op, false).text);
    if (idle)
        fputs("    (void)idst;\n", file);
    else
        write_run(file, op);
    fputs("}\n", file);
}

/* What ckernels/eltwise/compute.c needs to know. Shape 3 stands for all the rarer ones. */
static void write_macros(FILE *file, const struct sfpu_op *op, bool idle)
{
    const char *name = op->name;
    int shape = idle ? 0 : op->returns_pair || op->arity > 2 ? 3 : op->arity;

    fprintf(file, "#define %s_ARITY %d\n#define %s_RESULTS %d\n#define %s_SHAPE %d\n", name,
            op->arity, name, 1 + op->returns_pair, name, shape);
    fprintf(file, "#define %s_TILE(idst, words) %s_tile(idst", name, name);
    for (int word = 0; word < word_count(op); word++)
        fprintf(file, ", (words)[%d]", word);
    fputs(")\n\n", file);
}

void write_header(FILE *file, struct kernel *const *kernels)
{
    const struct sfpu_op *op = kernels[0]->op;
    const char *name = op->name;
    bool idle = !kernels[0]->init.count;

    fprintf(file,
            "/* Made by sfpasm from %s. */\n#ifndef CRADLE_OP_%s_H\n#define CRADLE_OP_%s_H\n\n"
            "#include \"llk/sfpu.h\"\n\n",
            op->site.file, name, name);
    write_macros(file, op, idle);
    if (!idle) {
        fputs("#if COMPILE_FOR_MATH\n#ifndef SFPU_MACRO_SCHEDULE\n", file);
        write_kernels(file, kernels, false);
        fputs("#else\n", file);
        write_kernels(file, kernels, true);
        fputs("#endif\n\n", file);
        write_choice_of_setup(file, name);
        fputs("#endif\n\n", file);
    }
    write_api(file, op, idle);
    fputs("\n#endif\n", file);
}
