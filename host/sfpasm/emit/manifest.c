/* op.json: what the library and the evaluator know of an op. docs/sfpasm.md lists its fields. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "host/sfpasm/chip.h"
#include "host/sfpasm/emit/output.h"
#include "host/sfpasm/fail.h"

static void write_string(FILE *file, const char *text)
{
    fputc('"', file);
    for (const unsigned char *c = (const unsigned char *)text; c && *c; c++)
        fprintf(file, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    fputc('"', file);
}

/* These two write nothing for NULL, and for an empty list. A list ends with NULL. */
static void write_text(FILE *file, const char *key, const char *text)
{
    if (!text)
        return;
    fprintf(file, "\"%s\": ", key);
    write_string(file, text);
    fputs(", ", file);
}

static void write_list(FILE *file, const char *key, const char *const *texts)
{
    if (*texts)
        fprintf(file, "\"%s\": [", key);
    for (; *texts; texts++) {
        write_string(file, *texts);
        fputs(texts[1] ? ", " : "], ", file);
    }
}

static void write_figure(FILE *file, const char *key, double figure)
{
    if (figure > 0)
        fprintf(file, "\"%s\": %.15g, ", key, figure);
}

static void write_words(FILE *file, const char *key, const struct kernel *kernel,
                        const struct routine *routine)
{
    struct routine words = routine_unroll(routine, kernel->cases[kernel->initial_case].columns);

    fprintf(file, ",\n   \"%s\": [", key);
    for (int i = 0; i < words.count; i++)
        fprintf(file, "%s%u", i ? "," : "", words.lines[i].word);
    fputc(']', file);
    routine_clear(&words);
}

/* Where the words of a call go: into the low half of which pushed word, which, and which half. */
static void write_patches(FILE *file, const char *before, const struct routine *routine)
{
    uint32_t columns[MAX_COLUMNS] = {0};
    struct routine plain = routine_unroll(routine, columns);
    const char *comma = "";

    fprintf(file, "%s: [", before);
    for (int i = 0; i < plain.count; i++) {
        const struct line *line = &plain.lines[i];
        if (line->column >= FIRST_WORD) {
            fprintf(file, "%s[%d,%d,%d]", comma, i, line->column - FIRST_WORD, line->shift);
            comma = ",";
        }
    }
    fputc(']', file);
    routine_clear(&plain);
}

/* An op that states no figures of the vendor's gets those of the vendor's op of its name. */
static void add_vendor_figures(struct sfpu_figures *figures, const char *name, bool fp32)
{
    static const struct {
        const char *name;
        struct {
            double slots, ulp;
        } bf16, fp32;
    } OPS[] = {
#define VENDOR(op, bf16_slots, bf16_ulp, fp32_slots, fp32_ulp)                                     \
    {#op, {bf16_slots, bf16_ulp}, {fp32_slots, fp32_ulp}},
#include "host/sfpasm/emit/vendor.def"
#undef VENDOR
    };

    for (size_t i = 0; i < sizeof OPS / sizeof *OPS; i++)
        if (strcmp(OPS[i].name, name) == 0 && !figures->vendor_slots && !figures->vendor_ulp) {
            figures->vendor_slots = fp32 ? OPS[i].fp32.slots : OPS[i].bf16.slots;
            figures->vendor_ulp = fp32 ? OPS[i].fp32.ulp : OPS[i].bf16.ulp;
        }
}

static struct sfpu_figures figures_of(const struct sfpu_op *op, cradle_dtype dtype)
{
    struct sfpu_figures figures = dtype == SFPU_FP32   ? op->fp32
                                  : dtype == SFPU_FP16 ? op->fp16
                                                       : op->bf16;

    if (dtype == SFPU_BFP8_B)
        figures = (struct sfpu_figures){
            .max_ulp = figures.max_ulp, .slots = figures.slots, .absolute = figures.absolute};
    if (dtype == SFPU_BF16 || dtype == SFPU_FP32)
        add_vendor_figures(&figures, op->name, dtype == SFPU_FP32);
    if (op->exact)
        figures.max_ulp = 0;
    else if (figures.max_ulp == 0)
        figures.max_ulp = dtype != SFPU_FP32 ? 1 : op->arity == 1 ? 2 : 3;
    if (!figures.absolute)
        figures.absolute = op->absolute;
    return figures;
}

/* All that depends on the schedule. */
static void write_code(FILE *file, const struct kernel *kernel)
{
    fprintf(file, "\"slots\": %g, \"rows\": [", kernel->slots);
    for (int pass = 0; pass < kernel->pass_count; pass++)
        fprintf(file, "%s%d", pass ? "," : "", kernel->rows[pass]);
    fputc(']', file);
    write_words(file, "init", kernel, &kernel->init);
    write_words(file, "tile", kernel, &kernel->variants[0]);
    if (kernel->guard.count) {
        fprintf(file, ",\n   \"slow_slots\": %g, \"guard_limit\": %.9g", kernel->slow_slots,
                kernel->guard_limit);
        write_words(file, "measure", kernel, &kernel->measure);
        write_words(file, "guard", kernel, &kernel->guard);
        write_words(file, "slow", kernel, &kernel->slow);
    }
    if (word_count(kernel->op)) {
        write_patches(file, ",\n   \"patches\": {\"tile\"", &kernel->variants[0]);
        write_patches(file, ", \"guard\"", &kernel->guard);
        write_patches(file, ", \"measure\"", &kernel->measure);
        write_patches(file, ", \"slow\"", &kernel->slow);
        fputc('}', file);
    }
}

static void write_format(FILE *file, const struct kernel *kernel)
{
    struct sfpu_figures figures = figures_of(kernel->op, kernel->dtype);

    fprintf(file, "\n  \"%s\": {\"max_ulp\": %.15g, ", dtype_name(kernel->dtype), figures.max_ulp);
    if (kernel->op->monotonic && (kernel->dtype == SFPU_BF16 || kernel->dtype == SFPU_FP16))
        fputs("\"monotonic\": true, ", file);
    if (kernel->op->keeps_subnormals || kernel->op->exact)
        fputs("\"keeps_subnormals\": true, ", file);
    write_text(file, "absolute", figures.absolute);
    write_figure(file, "target_slots", figures.slots);
    write_figure(file, "vendor_slots", figures.vendor_slots);
    if (figures.vendor_ulp > 0 || (kernel->op->exact && figures.vendor_slots > 0))
        fprintf(file, "\"vendor_ulp\": %.15g, ", figures.vendor_ulp);
    fprintf(file, "\"hash\": \"%016" PRIx64 "\", ", kernel->hash);
    write_code(file, kernel);
    if (kernel->twin) {
        fputs(",\n   \"macro\": {", file);
        write_code(file, kernel->twin);
        fputc('}', file);
    }
    fputc('}', file);
}

static void write_scalar(FILE *file, const struct sfpu_scalar *scalar)
{
    fputc('{', file);
    write_text(file, "name", scalar->name);
    write_text(file, "type", scalar->type == SFPU_INT ? "int" : "float");
    if (scalar->type == SFPU_INT && !scalar->saturates)
        fprintf(file, "\"min\": %d, \"max\": %d, ", scalar->min, scalar->max);
    if (scalar->type == SFPU_FLOAT && scalar->in_format)
        fputs("\"in_format\": true, ", file);
    fprintf(file, isinf(scalar->initial) ? "\"default\": \"%g\"}" : "\"default\": %.15g}",
            scalar->initial);
}

static void write_parameters(FILE *file, const struct sfpu_op *op)
{
    const char *prepared[MAX_WORDS + 1] = {0};
    int scalars = scalar_count(op);

    for (int i = 0; i < scalars; i++) {
        fputs(i ? ", " : "\n \"scalars\": [", file);
        write_scalar(file, &op->scalars[i]);
    }
    fputs(scalars ? "], " : "", file);
    for (int word = scalars; word < word_count(op); word++)
        prepared[word - scalars] = word_text(op, word);
    write_list(file, "prepared", prepared);
    if (!op->choice.name)
        return;
    fputs("\n \"choice\": {", file);
    write_list(file, "words", op->choice.words);
    fprintf(file, "\"name\": \"%s\"},", op->choice.name);
}

void write_manifest(FILE *file, struct kernel *const *kernels)
{
    const struct sfpu_op *op = kernels[0]->op;
    const char *operands[MAX_ARITY + 1] = {0};

    for (int i = 0; i < op->arity; i++)
        operands[i] = operand_name(op, i);
    fputc('{', file);
    write_text(file, "name", op->name);
    write_text(file, "chip", sfpasm_chip()->name);
    write_text(file, "summary", op->summary ? op->summary : "");
    write_list(file, "operands", operands);
    write_list(file, "results", (const char *[]){op->results[0].name, op->results[1].name, NULL});
    write_text(file, "reference", op->reference);
    write_list(file, "reference",
               (const char *[]){op->results[0].reference, op->results[1].reference, NULL});
    write_text(file, "domain", op->domain);
    fprintf(file, "\"arity\": %d,", op->arity);
    write_parameters(file, op);
    fputs("\n \"formats\": {", file);
    for (int i = 0; i < KERNELS; i++) {
        write_format(file, kernels[i]);
        fputs(i + 1 < KERNELS ? "," : "}}\n", file);
    }
}
