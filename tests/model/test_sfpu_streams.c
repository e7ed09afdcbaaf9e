/*
 * Random streams of vector instructions, with counters and expanders: the runner against ttsim and
 * against the whole model. STREAM_BATCHES=N in the environment runs more of them.
 */
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/base/paths.h"
#include "host/eval/grid.h"
#include "host/lib/tensor.h"
#include "host/model/tensix/disasm.h"
#include "tests/sfpu_stream/generate.h"

#include CHIP_FILE(vector_unit.h)

#undef fail
#include <cmocka.h>

enum { BATCH_STREAMS = 256, BATCH_VALUES = BATCH_STREAMS * RUNNER_TILE_VALUES };

/* Of the answers of ttsim 1.10.0. With TTSIM set, a failure prints the ones that belong here. */
enum { RECORDED_BATCHES = 8 };
static const uint64_t TTSIM_DIGESTS[RECORDED_BATCHES] = {
#if SFPU_HAS_EXTENSIONS
    0x21610cf59df51821, 0x537bc3e86d942d1b, 0x817be68d8d2c282e, 0x24cfa2e1407fde2a,
    0xeeaa0cf8ab1a6e70, 0x4577d18ff12ec86d, 0x7a9a49677b4fc605, 0x6d832ce62c9b973a,
#else
    0xfe9317190981fc5f, 0x96462c018fd6ebbc, 0x1c404124dc2e7222, 0x086fdae9707940eb,
    0xc88ea54a2cae92fa, 0xcaeaa67ce106c96a, 0x04bd7037843a7ce0, 0x7fb3324ddc6c8fb7,
#endif
};

static struct word_stream streams[BATCH_STREAMS];
static uint32_t tiles[BATCH_VALUES], expected[BATCH_VALUES], answers[BATCH_VALUES];

static const struct sfpu_chip *chip(void)
{
    return sfpu_chip_named(CHIP_QUOTE(CRADLE_CHIP));
}

static void run_on_runner(unsigned batch)
{
    struct runner *runner = runner_create(chip(), 1);

    assert_non_null(runner);
    for (unsigned s = 0; s < BATCH_STREAMS; s++) {
        stream_generate(runner, batch * BATCH_STREAMS + s, &streams[s],
                        tiles + s * RUNNER_TILE_VALUES);
        for (unsigned i = 0; i < RUNNER_TILE_VALUES; i++)
            expected[s * RUNNER_TILE_VALUES + i] =
                dst_decode_fp32(dst_read32(runner->dst, i / DST_COLUMNS, i % DST_COLUMNS));
    }
    free(runner);
}

static uint64_t digest(const uint32_t *values)
{
    uint64_t sum = 0;

    for (size_t i = 0; i < BATCH_VALUES; i++)
        sum = grid_hash(sum ^ values[i]);
    return sum;
}

static void check(cradle_status status)
{
    if (status != CRADLE_OK)
        fail_msg("%s", cradle_last_error());
}

static void run_on_device(cradle_device *device)
{
    const cradle_array words = {streams, CRADLE_HOST_FLOAT32, {2, {BATCH_STREAMS, STREAM_LENGTH}}};
    const cradle_array input = {
        tiles, CRADLE_HOST_FLOAT32, {2, {BATCH_VALUES / DST_COLUMNS, DST_COLUMNS}}};
    cradle_config config = {.dtype = CRADLE_FP32, .memory = CRADLE_L1, .cores = 1};
    cradle_tensor *in_l1;

    check(cradle_upload(device, &words, &config, &in_l1));
    config.memory = CRADLE_DRAM;
    config.scalar = in_l1->stored.address;
    check(cradle_apply(device,
                       data_path("../../%s/tests/sfpu_stream", cradle_device_chip(NULL)->name).text,
                       &input, 1, &config, CRADLE_HOST_FLOAT32, answers));
    cradle_tensor_free(in_l1);
}

static void compare(unsigned batch)
{
    for (size_t i = 0; i < BATCH_VALUES; i++) {
        if (answers[i] == expected[i])
            continue;
        const struct word_stream *stream = &streams[i / RUNNER_TILE_VALUES];
        for (unsigned w = 0; w < stream->count; w++)
            print_error("%s\n", disasm(stream->words[w]).text);
        fail_msg("batch %u, stream %zu, row %zu, column %zu: the device has %08x, the runner %08x",
                 batch, i / RUNNER_TILE_VALUES, i % RUNNER_TILE_VALUES / DST_COLUMNS,
                 i % DST_COLUMNS, answers[i], expected[i]);
    }
}

static int close_device(void **device)
{
    cradle_close(*device);
    return 0;
}

static void the_runner_gives_the_recorded_answers(void **state)
{
    (void)state;
    for (unsigned batch = 0; batch < RECORDED_BATCHES; batch++) {
        run_on_runner(batch);
        assert_int_equal(digest(expected), TTSIM_DIGESTS[batch]);
    }
}

/* The lanes hold neighbouring values, as in a sweep, so that the multiply-add takes its shortcuts.
 */
static void many_units_agree_with_one(void **state)
{
    struct runner *maker = runner_create(chip(), 1),
                  *runners[] = {runner_create(chip(), 1), runner_create(chip(), SFPU_MAX_UNITS)};
    struct word_stream *stream = streams;

    (void)state;
    if (!maker || !runners[0] || !runners[1])
        abort();
    for (unsigned number = 0; number < RECORDED_BATCHES * BATCH_STREAMS; number++) {
        stream_generate(maker, number, stream, tiles);
        for (struct runner **runner = runners; runner < runners + 2; runner++) {
            const unsigned lanes = (*runner)->sfpu.units * SFPU_LANES;
            for (unsigned i = 0; i < (*runner)->sfpu.units * RUNNER_TILE_VALUES; i++)
                answers[i] = tiles[i / lanes] + i % SFPU_LANES * (number % 3);
            runner_write_tile(*runner, 0, RUNNER_FP32, answers);
            memcpy((*runner)->mop.config, stream->mop_config, sizeof stream->mop_config);
            assert_null(runner_push(*runner, stream->words, stream->count));
        }
        for (unsigned unit = 0; unit < SFPU_MAX_UNITS; unit++)
            assert_true(!memcmp(runners[0]->dst->bits, runners[1]->dst[unit].bits,
                                sizeof maker->dst->bits));
    }
    free(maker);
    free(runners[0]);
    free(runners[1]);
}

static void the_whole_model_agrees_with_the_runner(void **device)
{
    check(cradle_open(NULL, (cradle_device **)device));
    run_on_runner(0);
    run_on_device(*device);
    compare(0);
}

static void ttsim_agrees_with_the_runner(void **device)
{
    const char *library = getenv("TTSIM"), *wanted = getenv("STREAM_BATCHES");
    const unsigned batches = wanted ? strtoul(wanted, NULL, 10) : RECORDED_BATCHES;
    char name[PATH_MAX];

    if (!library || !*library)
        skip();
    snprintf(name, sizeof name, "ttsim:%s", library);
    check(cradle_open(&(cradle_options){.device = name}, (cradle_device **)device));
    for (unsigned batch = 0; batch < batches; batch++) {
        run_on_runner(batch);
        run_on_device(*device);
        compare(batch);
        if (batch < RECORDED_BATCHES && digest(answers) != TTSIM_DIGESTS[batch])
            print_error("digest of ttsim's batch %u: 0x%016" PRIx64 "\n", batch, digest(answers));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_runner_gives_the_recorded_answers),
        cmocka_unit_test(many_units_agree_with_one),
        cmocka_unit_test_teardown(the_whole_model_agrees_with_the_runner, close_device),
        cmocka_unit_test_teardown(ttsim_agrees_with_the_runner, close_device),
    };
    const char *build = getenv("CRADLE_BUILD");

    setenv("CRADLE_PREFIX", build ? build : "build", true);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
