/* op.json: what the library and the evaluator know of an op. docs/sfpasm.md lists its fields. */
#include <inttypes.h>
#include <string.h>

#include "host/sfpasm/chip.h"
#include "host/sfpasm/emit/output.h"
#include "host/sfpasm/fail.h"

static void write_text(FILE *file, const char *key, const char *text)
{
    fprintf(file, "\"%s\": \"", key);
    for (const unsigned char *c = (const unsigned char *)text; c && *c; c++)
        fprintf(file, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
    fputs("\", ", file);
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
        figures = (struct sfpu_figures){.max_ulp = figures.max_ulp, .slots = figures.slots};
    if (dtype == SFPU_BF16 || dtype == SFPU_FP32)
        add_vendor_figures(&figures, op->name, dtype == SFPU_FP32);
    if (op->exact)
        figures.max_ulp = 0;
    else if (figures.max_ulp == 0)
        figures.max_ulp = dtype == SFPU_FP32 ? 1 + op->arity : 1;
    return figures;
}

static void write_format(FILE *file, const struct kernel *kernel)
{
    struct sfpu_figures figures = figures_of(kernel->op, kernel->dtype);

    fprintf(file, "\n  \"%s\": {\"max_ulp\": %.15g, \"slots\": %g, ", dtype_name(kernel->dtype),
            figures.max_ulp, kernel->slots);
    if (kernel->op->monotonic && (kernel->dtype == SFPU_BF16 || kernel->dtype == SFPU_FP16))
        fputs("\"monotonic\": true, ", file);
    if (kernel->op->keeps_subnormals || kernel->op->exact)
        fputs("\"keeps_subnormals\": true, ", file);
    write_figure(file, "target_slots", figures.slots);
    write_figure(file, "vendor_slots", figures.vendor_slots);
    if (figures.vendor_ulp > 0 || (kernel->op->exact && figures.vendor_slots > 0))
        fprintf(file, "\"vendor_ulp\": %.15g, ", figures.vendor_ulp);
    fprintf(file, "\"hash\": \"%016" PRIx64 "\", \"rows\": [", kernel->hash);
    for (int pass = 0; pass < kernel->pass_count; pass++)
        fprintf(file, "%s%d", pass ? "," : "", kernel->rows[pass]);
    fputc(']', file);
    write_words(file, "init", kernel, &kernel->init);
    write_words(file, "tile", kernel, &kernel->variants[0]);
    if (kernel->guard.count) {
        fprintf(file, ",\n   \"slow_slots\": %g, \"guard_exponent\": %u", kernel->slow_slots,
                kernel->guard_exponent);
        write_words(file, "guard", kernel, &kernel->guard);
        write_words(file, "slow", kernel, &kernel->slow);
    }
    fputc('}', file);
}

static void write_scalar(FILE *file, const struct sfpu_scalar *scalar)
{
    fputs("\n \"scalar\": {", file);
    write_text(file, "name", scalar->name);
    write_text(file, "type", scalar->type == SFPU_INT ? "int" : "float");
    if (scalar->type == SFPU_INT && !scalar->saturates)
        fprintf(file, "\"min\": %d, \"max\": %d, ", scalar->min, scalar->max);
    fprintf(file, "\"default\": %.17g},", scalar->initial);
}

void write_manifest(FILE *file, struct kernel *const *kernels)
{
    const struct sfpu_op *op = kernels[0]->op;

    fputc('{', file);
    write_text(file, "name", op->name);
    write_text(file, "chip", sfpasm_chip()->name);
    write_text(file, "summary", op->summary);
    write_text(file, "reference", op->reference);
    fprintf(file, "\"arity\": %d,", op->arity);
    if (op->scalar.name)
        write_scalar(file, &op->scalar);
    fputs("\n \"formats\": {", file);
    for (int i = 0; i < KERNELS; i++) {
        write_format(file, kernels[i]);
        fputs(i + 1 < KERNELS ? "," : "}}\n", file);
    }
}
