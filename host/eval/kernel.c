#include "host/eval/kernel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/float_bits.h"
#include "host/base/format.h"

static const struct {
    enum runner_layout operands, result;
} LAYOUTS[] = {
    [CRADLE_BF16] = {RUNNER_BF16, RUNNER_RAW16},
    [CRADLE_FP32] = {RUNNER_FP32, RUNNER_FP32},
    [CRADLE_FP16] = {RUNNER_RAW16, RUNNER_RAW16},
    [CRADLE_BFP8_B] = {RUNNER_BF16, RUNNER_BF16},
};

/* A guard lets nothing pass above 0.975 of its limit, and a 16-bit Dst cuts 2^-7 off a measure. */
#define SURELY_WITHIN 0.99

_Static_assert(BLOCK_VALUES == SFPU_MAX_UNITS * RUNNER_TILE_VALUES, "a tile for each unit");

/* op.json has the words for the scalars' defaults, and says which halves of them other values fill.
 */
static uint32_t patched(const struct kernel *kernel, const json_t *patches, size_t index,
                        uint32_t word)
{
    for (size_t i = 0; i < json_array_size(patches); i++) {
        int at, which, shift;
        if (json_unpack(json_array_get(patches, i), "[iii]", &at, &which, &shift) == 0 &&
            (size_t)at == index)
            word = (word & ~UINT16_MAX) |
                   (uint16_t)(kernel->scalars->words[(unsigned)which % CRADLE_MAX_SCALAR_WORDS] >>
                              (shift & 16));
    }
    return word;
}

static cradle_status record(struct kernel *kernel, const json_t *json, const char *part,
                            struct runner_trace *trace)
{
    const json_t *words = json_object_get(json, part);
    const json_t *patches = json_object_get(json_object_get(json, "patches"), part);

    kernel->runner->trace = trace;
    for (size_t i = 0; i < json_array_size(words); i++) {
        uint32_t word = patched(kernel, patches, i, json_integer_value(json_array_get(words, i)));
        const char *problem = runner_push(kernel->runner, &word, 1);
        if (problem)
            return fail(CRADLE_ERROR_DEVICE, "word %zu of the kernel's \"%s\": %s", i, part,
                        problem);
    }
    return CRADLE_OK;
}

static cradle_status record_path(struct kernel *kernel, const json_t *json, const char *part,
                                 enum kernel_path path)
{
    kernel->runner->rwc = (struct rwc){0};
    kernel->guard.count = 0;
    TRY(record(kernel, json, "guard", &kernel->guard));
    return record(kernel, json, part, &kernel->paths[path]);
}

static cradle_dtype dst_format(const struct kernel *kernel)
{
    return kernel->format == CRADLE_BFP8_B ? CRADLE_BF16 : kernel->format;
}

static void write_operand(struct kernel *kernel, unsigned tile, const float *values)
{
    uint32_t words[BLOCK_VALUES];
    uint16_t halves[BLOCK_VALUES];

    if (kernel->format == CRADLE_FP32) {
        memcpy(words, values, sizeof words);
    } else {
        format_narrow(dst_format(kernel), values, halves, BLOCK_VALUES);
        for (size_t i = 0; i < BLOCK_VALUES; i++)
            words[i] = halves[i];
    }
    runner_write_tile(kernel->runner, tile, LAYOUTS[kernel->format].operands, words);
}

static void read_result(const struct kernel *kernel, enum runner_layout layout, float *values)
{
    uint32_t words[BLOCK_VALUES];
    uint16_t halves[BLOCK_VALUES];

    runner_read_tile(kernel->runner, kernel->result, layout, words);
    if (kernel->format == CRADLE_FP32) {
        memcpy(values, words, sizeof words);
        return;
    }
    for (size_t i = 0; i < BLOCK_VALUES; i++)
        halves[i] = words[i];
    format_widen(dst_format(kernel), halves, values, BLOCK_VALUES);
    if (kernel->format == CRADLE_BFP8_B)
        format_round(CRADLE_BFP8_B, values, BLOCK_VALUES);
}

static void start_tile(struct kernel *kernel, const float *const *operands)
{
    for (int i = 0; i < kernel->arity; i++)
        write_operand(kernel, i, operands[i]);
    runner_replay(kernel->runner, &kernel->guard);
}

void kernel_find_small(struct kernel *kernel, const float *const *operands, bool *small)
{
    uint32_t words[BLOCK_VALUES];
    const int shift = kernel->format == CRADLE_FP32 ? 0 : 16;

    for (int i = 0; i < kernel->arity; i++)
        write_operand(kernel, i, operands[i]);
    runner_replay(kernel->runner, &kernel->measure);
    runner_read_tile(kernel->runner, 0, LAYOUTS[kernel->format].result, words);
    for (size_t i = 0; i < BLOCK_VALUES; i++)
        small[i] = fabsf(float_from_bits(words[i] << shift)) <= kernel->small_limit;
}

cradle_status kernel_open(struct kernel *kernel, const struct package *package, cradle_dtype dtype,
                          int result)
{
    const json_t *json = package_kernel(package, dtype);
    const cradle_op_info *op = package->op;

    *kernel = (struct kernel){
        NULL, dtype, op->inputs, result, &package->scalars[dtype], .small_limit = -1};
    if (!package_chip(package))
        return fail(CRADLE_ERROR_ARGUMENT, "%s is for a chip that is not known", op->name);
    kernel->runner = runner_create(package_chip(package), SFPU_MAX_UNITS);
    if (!kernel->runner)
        return fail_out_of_memory();
    kernel->runner->allows_macros = package->call.config.schedule == CRADLE_MACRO;
    if (!json_object_get(json, "tile"))
        return fail(CRADLE_ERROR_ARGUMENT, "%s is a whole program, which needs a device", op->name);
    TRY(record(kernel, json, "init", NULL));
    if (!json_object_get(json, "guard"))
        return record_path(kernel, json, "tile", PATH_GENERAL);
    TRY(record_path(kernel, json, "tile", PATH_SMALL));
    TRY(record_path(kernel, json, "slow", PATH_GENERAL));
    kernel->small_limit = SURELY_WITHIN * json_number_value(json_object_get(json, "guard_limit"));
    kernel->runner->rwc = (struct rwc){0};
    return record(kernel, json, "measure", &kernel->measure);
}

void kernel_close(struct kernel *kernel)
{
    free(kernel->runner);
    free(kernel->guard.insns);
    free(kernel->measure.insns);
    for (int path = 0; path < KERNEL_PATHS; path++)
        free(kernel->paths[path].insns);
}

void kernel_run(struct kernel *kernel, enum kernel_path path, const float *const *operands,
                float *results)
{
    const struct runner_trace *trace = &kernel->paths[path];

    start_tile(kernel, operands);
    runner_replay(kernel->runner, trace);
    read_result(kernel,
                trace->count ? LAYOUTS[kernel->format].result : LAYOUTS[kernel->format].operands,
                results);
}
