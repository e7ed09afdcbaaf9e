/* The shapes that `cradle bench` gives the layers: those of real networks. */
#include <stdlib.h>
#include <string.h>

#include "host/cli/bench.h"

static const cradle_argument last[] = {{"dim", "-1"}, {0}}, first[] = {{"dim", "0"}, {0}};

static const struct layer {
    const char *op;
    cradle_sample sample;
} LAYERS[] = {
    {"softmax", {{{2, {4096, 4096}}}, last}},
    {"softmax", {{{2, {4608, 384}}}, last}},
    {"softmax", {{{2, {32, 8192}}}, last}},
    {"softmax", {{{2, {32, 32000}}}, last}},
    {"layer_norm", {{{2, {2048, 1024}}, {1, {1024}}, {1, {1024}}}, NULL}},
    {"layer_norm", {{{2, {32, 4096}}, {1, {4096}}, {1, {4096}}}, NULL}},
    {"rms_norm", {{{2, {2048, 4096}}, {1, {4096}}}, NULL}},
    {"rms_norm", {{{2, {32, 4096}}, {1, {4096}}}, NULL}},
    {"sum", {{{2, {4096, 1024}}}, last}},
    {"sum", {{{2, {4096, 1024}}}, first}},
    {"sum", {{{2, {32, 32000}}}, last}},
    {"argmax", {{{2, {32, 32000}}}, last}},
    {"transpose", {{{2, {2048, 2048}}}, NULL}},
    {"matmul", {{{2, {1024, 1024}}, {2, {1024, 1024}}}, NULL}},
    {"matmul", {{{2, {2048, 2048}}, {2, {2048, 2048}}}, NULL}},
    {"matmul", {{{2, {32, 4096}}, {2, {4096, 4096}}}, NULL}},
};

/* Nearly normal: the sum of 12 uniform values has a variance of 1. */
static float *normal_values(size_t count)
{
    enum { TERMS = 12 };
    static uint32_t state;
    float *values = cli_allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++) {
        int64_t sum = 0;
        for (int term = 0; term < TERMS; term++)
            sum += (int32_t)(state = state * 1664525 + 1013904223);
        values[i] = (float)sum * 0x1p-32f;
    }
    return values;
}

bool bench_layers(const struct bench *bench, const cradle_op_info *op)
{
    struct bench tiled = *bench;
    tiled.config.layout = tiled.config.layout ? tiled.config.layout : CRADLE_TILED;
    size_t done = 0;
    for (size_t i = 0; i < sizeof LAYERS / sizeof *LAYERS; i++) {
        if (strcmp(LAYERS[i].op, op->name) != 0)
            continue;
        if (!done++)
            bench_heading(bench, op);
        bench_sample(&tiled, op, &LAYERS[i].sample, normal_values);
    }
    return done;
}
