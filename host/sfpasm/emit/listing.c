/* NAME.lst: every word, with the line of source that it came from. */
#include <inttypes.h>
#include <string.h>

#include "host/sfpasm/chip.h"
#include "host/sfpasm/emit/output.h"
#include "host/sfpasm/fail.h"

/* Returns how many lines it took in: a run of equal replays is shown as one. */
static int write_word(FILE *file, const struct line *line, const struct line *end)
{
    int times = 1;

    while (ISA_IS(REPLAY, line->word) && line + times < end && line[times].word == line->word)
        times++;
    fprintf(file, "    %08x  %-48s", line->word, sfpasm_disasm(line->word).text);
    if (times > 1)
        fprintf(file, " %d times", times);
    else if (line->kind == LINE_VARYING && line->column >= FIRST_WORD)
        fprintf(file, " word %d of the call", line->column - FIRST_WORD);
    else if (line->kind == LINE_VARYING)
        fprintf(file, " run-time constant %d", line->column);
    else if (line->site.file && !ISA_IS(REPLAY, line->word))
        fprintf(file, " %s:%d", line->site.file, line->site.line);
    fputc('\n', file);
    return times;
}

static void write_routine(FILE *file, const struct routine *routine, const char *title)
{
    const struct line *end = routine->lines + routine->count;

    if (routine->count)
        fprintf(file, "  %s:\n", title);
    for (const struct line *line = routine->lines; line < end; line++) {
        if (line->kind == LINE_REPEAT)
            fprintf(file, "   %u times:\n", line->word);
        else if (line->kind == LINE_END)
            fputs("   end\n", file);
        else
            line += write_word(file, line, end) - 1;
    }
}

static void write_variant(FILE *file, const struct kernel *kernel, int variant)
{
    const struct sfpu_op *op = kernel->op;
    int first = 0;
    char title[256] = "tile";

    while (kernel->cases[first].variant != variant)
        first++;
    for (int i = 0; i < scalar_count(op) && kernel->variant_count > 1; i++)
        if (word_is_integer(op, i))
            sprintf(title + strlen(title), ", as for %.32s = %d", op->scalars[i].name,
                    scalar_in_case(op, i, first));
    write_routine(file, &kernel->variants[variant], title);
}

static void write_kernel(FILE *file, const struct kernel *kernel)
{
    fprintf(file, "%s in %s%s: %g slots a row", kernel->op->name, dtype_name(kernel->dtype),
            kernel->uses_macros ? " with macros" : "", kernel->slots);
    if (kernel->guard.count)
        fprintf(file, ", or %g on the slow path", kernel->slow_slots);
    fprintf(file, "; graph %016" PRIx64, kernel->hash);
    for (int pass = 0; pass < kernel->pass_count; pass++)
        fprintf(file, "%s %d", pass ? "," : "; rows interleaved in each pass:", kernel->rows[pass]);
    fputc('\n', file);
    write_routine(file, &kernel->init, "init");
    write_routine(file, &kernel->guard, "guard");
    for (int variant = 0; variant < kernel->variant_count; variant++)
        write_variant(file, kernel, variant);
    write_routine(file, &kernel->slow, "slow path");
}

void write_listing(FILE *file, struct kernel *const *kernels)
{
    for (int i = 0; i < KERNELS; i++) {
        fputs(i ? "\n" : "", file);
        write_kernel(file, kernels[i]);
    }
    for (int i = 0; i < KERNELS; i++)
        if (kernels[i]->twin) {
            fputc('\n', file);
            write_kernel(file, kernels[i]->twin);
        }
}
