/* `cradle selftest`: every op of the table on a device, against the model. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/float_bits.h"
#include "host/base/format.h"
#include "host/base/host_type.h"
#include "host/cli/arrays.h"
#include "host/cli/cli.h"

CLI_COMMAND(selftest, "compare every op on a device with the model, bit for bit");

enum { PATTERNS = 1 << 16, SHUFFLE = 40503 }; /* an odd multiplier permutes the patterns */
enum { MODEL, DEVICE, SIDES };
enum { SCHEDULE = CLI_FIRST_KEY };
enum { ALL_CORES = -1 };

static const cradle_config placements[] = {
    {.dtype = CRADLE_BF16, .cores = ALL_CORES},
    {.dtype = CRADLE_FP32, .memory = CRADLE_L1, .cores = 3},
    {.dtype = CRADLE_FP16, .layout = CRADLE_TILED, .cores = 5},
    {.dtype = CRADLE_BFP8_B, .cores = 2},
    {.dtype = CRADLE_BF16, .out_dtype = CRADLE_FP32, .cores = 2},
    {.dtype = CRADLE_FP32, .out_dtype = CRADLE_BF16, .memory = CRADLE_L1, .cores = 2},
};

/* The one schedule that the device is to run, or 0 for both. */
static cradle_schedule only_schedule;

/* Every 16-bit pattern, or for fp32 each under scrambled low bits; bfp8_b takes no infinities. */
static void make_values(cradle_dtype dtype, float values[PATTERNS])
{
    static uint16_t patterns[PATTERNS];
    for (uint32_t i = 0; i < PATTERNS; i++)
        patterns[i] = i;
    format_widen(dtype == CRADLE_FP16 ? CRADLE_FP16 : CRADLE_BF16, patterns, values, PATTERNS);
    for (uint32_t i = 0; i < PATTERNS; i++) {
        if (dtype == CRADLE_FP32 && i % 2)
            values[i] = float_from_bits(float_to_bits(values[i]) | i * SHUFFLE % PATTERNS);
        if (dtype == CRADLE_BFP8_B && !isfinite(values[i]))
            values[i] = 1;
    }
}

/*
 * Each input has the values in another order. An elementwise op gets its first in sequence, so that
 * whole tiles are small or large, and take each path of the kernel.
 */
static void fill_inputs(const cradle_call *call, cradle_array *inputs)
{
    static float values[PATTERNS];
    make_values(call->config.dtype, values);
    uint32_t step = call->op->elementwise ? 1 : SHUFFLE;
    for (int input = 0; input < call->op->inputs; input++, step *= SHUFFLE) {
        float *data = inputs[input].data = array_allocate(&inputs[input]);
        for (size_t i = 0, count = array_count(&inputs[input]); i < count; i++)
            data[i] = values[i * step % PATTERNS];
    }
}

static bool agree(const cradle_call *call, int result, const cradle_array *model,
                  const cradle_array *seen)
{
    const cradle_config *config = &call->config;
    size_t size = host_type_size(model->type);
    if (memcmp(model->data, seen->data, array_bytes(model)) == 0)
        return true;
    for (size_t i = 0;; i++) {
        unsigned long long right = 0, wrong = 0;
        memcpy(&right, (char *)model->data + i * size, size);
        memcpy(&wrong, (char *)seen->data + i * size, size);
        if (right == wrong)
            continue;
        printf("%-12s DIFFERS from %s to %s%s: %s[%zu] is 0x%08llx, and 0x%08llx in the model\n",
               call->op->name, cradle_dtype_name(config->dtype),
               cradle_dtype_name(config->out_dtype ? config->out_dtype : config->dtype),
               config->schedule == CRADLE_MACRO ? " with --schedule macro" : "",
               call->op->result_names[result], i, wrong, right);
        return false;
    }
}

/* The model runs the plain schedule, and each of the device's must give its bits. */
static bool test_call(cradle_device *const devices[SIDES], cradle_call call,
                      const cradle_array *inputs)
{
    const cradle_schedule last = call.op->elementwise ? CRADLE_MACRO : CRADLE_PLAIN;
    cradle_array model[CRADLE_MAX_RESULTS], seen[CRADLE_MAX_RESULTS];
    bool passed = true;
    arrays_call(devices[MODEL], &call, inputs, model);
    for (cradle_schedule schedule = CRADLE_PLAIN; schedule <= last; schedule++) {
        if (only_schedule && schedule != only_schedule && call.op->elementwise)
            continue;
        call.config.schedule = schedule;
        arrays_call(devices[DEVICE], &call, inputs, seen);
        for (int i = 0; i < call.results; i++) {
            passed &= agree(&call, i, &model[i], &seen[i]);
            free(seen[i].data);
        }
    }
    for (int i = 0; i < call.results; i++)
        free(model[i].data);
    return passed;
}

/* In every placement, and with each number of results, since each may have its own kernel. */
static bool test_sample(cradle_device *const devices[SIDES], const cradle_op_info *op,
                        const cradle_sample *sample)
{
    cradle_array inputs[CRADLE_MAX_INPUTS];
    cradle_call call = arrays_sample(op, sample, inputs);
    bool passed = true;
    for (size_t i = 0; i < sizeof placements / sizeof *placements; i++) {
        call.config = placements[i];
        if (call.config.cores == ALL_CORES)
            call.config.cores = cradle_device_chip(devices[DEVICE])->cores;
        fill_inputs(&call, inputs);
        for (call.results = 1; call.results <= op->results; call.results++)
            passed &= test_call(devices, call, inputs);
        for (int input = 0; input < op->inputs; input++)
            free(inputs[input].data);
    }
    return passed;
}

static bool test_op(cradle_device *const devices[SIDES], const cradle_op_info *op)
{
    cradle_sample every_pattern = {0};
    for (int i = 0; i < op->inputs; i++)
        every_pattern.shapes[i] = (cradle_shape){1, {PATTERNS}};
    bool passed = op->sample_count || test_sample(devices, op, &every_pattern);
    for (int i = 0; i < op->sample_count; i++)
        passed &= test_sample(devices, op, &op->samples[i]);
    if (passed)
        printf("%-12s same bits\n", op->name);
    fflush(stdout);
    return passed;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    cradle_config config = {0};
    if (key == ARGP_KEY_INIT)
        state->child_inputs[0] = state->input;
    if (key != SCHEDULE)
        return ARGP_ERR_UNKNOWN;
    cli_check(cradle_config_set(&config, "schedule", text));
    only_schedule = config.schedule;
    return 0;
}

static int cli_selftest(int argc, char **argv)
{
    static const struct argp_child children[] = {{.argp = &cli_device_argp}, {0}};
    static const struct argp_option own[] = {
        {"schedule", SCHEDULE, "S", 0,
         "only plain or only macro (default: both, but plain on ttsim)", 0},
        {0}};
    static const struct argp argp = {
        .options = own,
        .parser = parse,
        .children = children,
        .args_doc = "[OP...]",
        .doc = "Runs ops in every format on --device and under QEMU, and compares the bits: all "
               "the built-in ops, unless some are named. The exit status is 1 if any differ."};
    cradle_options options = {0};
    int first;
    argp_parse(&argp, argc, argv, 0, &first, &options);
    if (!only_schedule && options.device &&
        strncmp(options.device, "ttsim:", strlen("ttsim:")) == 0)
        only_schedule = CRADLE_PLAIN;

    size_t count, passed = 0;
    const cradle_op_info **ops = cli_ops_or_all(argc - first, argv + first, &count);
    cradle_device *devices[SIDES] = {[DEVICE] = cli_open(&options)};
    cli_check(cradle_open(NULL, &devices[MODEL]));
    for (size_t i = 0; i < count; i++)
        passed += test_op(devices, ops[i]);
    cradle_close(devices[MODEL]);
    free(ops);
    printf("%zu of %zu ops agree with the model\n", passed, count);
    return passed == count ? EXIT_SUCCESS : EXIT_DEVICE;
}
