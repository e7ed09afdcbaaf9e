/* Linked with an op's file, and with sfpasm_op as another name for the op: writes its package, or
 * its header for tt-metal. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "host/sfpasm/chip.h"
#include "host/sfpasm/emit/output.h"
#include "host/sfpasm/fail.h"

extern const struct sfpu_op sfpasm_op;

static void write_file(const char *directory, const char *stem, const char *extension,
                       void (*write)(FILE *, struct kernel *const *), struct kernel *const *kernels)
{
    char *path;

    if (asprintf(&path, "%s/%s.%s", directory, stem, extension) < 0)
        fail(op_site(), "out of memory");
    FILE *file = fopen(path, "w");
    if (file)
        write(file, kernels);
    if (!file || ferror(file) || fclose(file))
        fail(op_site(), "cannot write %s: %s", path, strerror(errno));
    free(path);
}

static void make_drop_in(const struct sfpu_op *op, const char *directory)
{
    struct kernel *kernels[] = {kernel_assemble_drop_in(op, SFPU_BF16),
                                kernel_assemble_drop_in(op, SFPU_FP32)};

    if (kernels[0]->out_of_registers && kernels[1]->out_of_registers)
        fail(op->site,
             "out of registers: in tt-metal no value can wait in Dst, so at most %d can be live",
             SFPU_WORKING_REGISTERS);
    write_file(directory, op->name, "h", write_drop_in, kernels);
    kernel_free(kernels[0]);
    kernel_free(kernels[1]);
}

static void make_package(const struct sfpu_op *op, const char *directory)
{
    struct kernel *kernels[KERNELS];

    for (int i = 0; i < KERNELS; i++) {
        kernels[i] = kernel_assemble_twins(op, KERNEL_FORMATS[i]);
        /* The LLK takes a 16-bit tile to be in the stored layout once any code has run on it. */
        for (int variant = 0; variant < kernels[i]->variant_count; variant++)
            if (!kernels[i]->variants[variant].count != !kernels[0]->init.count)
                fail(op->site, "an op that returns its operand as it is must always do so");
    }
    write_file(directory, op->name, "h", write_header, kernels);
    write_file(directory, op->name, "lst", write_listing, kernels);
    write_file(directory, "op", "json", write_manifest, kernels);
    for (int i = 0; i < KERNELS; i++)
        kernel_free(kernels[i]);
}

int main(int argc, char **argv)
{
    argc = sfpasm_take_chip(argc, argv);
    if (argc == 2) {
        make_package(&sfpasm_op, argv[1]);
    } else if (argc == 3 && strcmp(argv[1], "--tt-metal") == 0) {
        make_drop_in(&sfpasm_op, argv[2]);
    } else {
        fprintf(stderr, "usage: %s [--chip NAME] [--tt-metal] DIRECTORY\n", argv[0]);
        return 2;
    }
    return 0;
}
