/* All the code of one op in one format. */
#ifndef CRADLE_SFPASM_KERNEL_H
#define CRADLE_SFPASM_KERNEL_H

#include "host/sfpasm/declaration.h"
#include "host/sfpasm/emit/encode.h"
#include "host/sfpasm/graph/trace.h"

/* An op has a kernel for each of these formats. */
static const cradle_dtype KERNEL_FORMATS[] = {SFPU_BF16, SFPU_FP16, SFPU_FP32, SFPU_BFP8_B};
enum { KERNELS = sizeof KERNEL_FORMATS / sizeof *KERNEL_FORMATS };

enum { MAX_VARIANTS = 8 };

/* An op without an integer scalar has a single one. */
struct scalar_case {
    int variant;
    uint32_t columns[MAX_COLUMNS];
};

struct kernel {
    const struct sfpu_op *op;
    cradle_dtype dtype;
    struct dst_modes modes;
    bool drop_in, uses_macros;
    struct kernel *twin;      /* that uses macros, or NULL */
    bool out_of_registers;    /* of a drop-in, which is then of no use */
    uint64_t hash;            /* of the graphs and constants, whatever their schedule */
    double slots, slow_slots; /* a row, the guard included: of variant 0, and of the slow path */
    int pass_count, rows[MAX_PASSES];

    struct routine init;
    struct routine guard, slow; /* empty without sfpu_tile_is_small */
    struct routine measure; /* for the checker: stores what the guard sums, in place of a result */
    float guard_limit;
    unsigned guard_exponent;
    int variant_count; /* variant 0 serves the scalars' initial values */
    struct routine variants[MAX_VARIANTS];
    int case_count, initial_case, column_count;
    struct scalar_case cases[MAX_CASES];
};

struct dst_modes dtype_modes(cradle_dtype dtype);

/* Builds and checks the kernel, or fails the build. */
struct kernel *kernel_assemble(const struct sfpu_op *op, cradle_dtype dtype,
                               struct dst_modes modes);

/* The same with a twin, if macros make one that takes fewer slots. */
struct kernel *kernel_assemble_twins(const struct sfpu_op *op, cradle_dtype dtype);

/* What runs under the macro schedule. */
static inline const struct kernel *kernel_with_macros(const struct kernel *kernel)
{
    return kernel->twin ? kernel->twin : kernel;
}

/* The same for tt-metal's Dst of bf16 or fp32: one pass, no scratch, and always the slow path. */
struct kernel *kernel_assemble_drop_in(const struct sfpu_op *op, cradle_dtype dtype);
void kernel_free(struct kernel *kernel);

/* Runs a raw op's function. */
void raw_record(struct routine *routine, struct request request);

#endif
