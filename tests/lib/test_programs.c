/* The public program API, through tests/kernels/launch. With TTSIM set, on ttsim as well. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "firmware/hw/chip.h"
#include "host/base/paths.h"
#include "host/lib/session.h"
#include "tests/kernels/launch/launch.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

enum { PAGE_WORDS = 1024, KIB = 1024 };

static const char *device_name;
static cradle_device *device;
static cradle_program *program;

static void check(cradle_status status)
{
    if (status != CRADLE_OK)
        fail_msg("%s", cradle_last_error());
}

static void expect(cradle_status status, cradle_status wanted, const char *words)
{
    if (status != wanted || !strstr(cradle_last_error(), words))
        fail_msg("status %d, \"%s\"; wanted %d, \"%s\"", status, cradle_last_error(), wanted,
                 words);
}

static void open_with_limit(uint64_t limit)
{
    cradle_close(device);
    check(cradle_open(&(cradle_options){.device = device_name, .limit = limit}, &device));
    check(cradle_program_load(
        device, data_path("../../%s/tests/kernels/launch", cradle_device_chip(NULL)->name).text,
        &program));
}

static int open_device(void **state)
{
    (void)state;
    open_with_limit(0);
    return 0;
}

static cradle_tensor *words_in(cradle_memory memory, int cores, int64_t pages)
{
    cradle_tensor *tensor;
    cradle_config config = {.dtype = CRADLE_INT32, .memory = memory, .cores = cores};
    check(cradle_tensor_create(device, &(cradle_shape){2, {pages, PAGE_WORDS}}, &config, &tensor));
    return tensor;
}

static void kernels_get_all_that_a_launch_gives(void **state)
{
    enum { CORES = 3, TENSORS = 100, COMMON = 1000, ARGS = 4 };
    static const int cores[CORES] = {63, 0, 9};
    (void)state;
    const cradle_tensor *tensors[TENSORS];
    for (int i = 0; i < TENSORS; i++)
        tensors[i] = words_in(CRADLE_DRAM, 0, CORES);
    uint32_t common[COMMON] = {TENSORS, COMMON, [COMMON - 1] = 77};
    uint32_t semaphores[CRADLE_MAX_SEMAPHORES], args[CORES][ARGS];
    cradle_launch launch = {.core_count = CORES,
                            .cores = cores,
                            .tensor_count = TENSORS,
                            .tensors = tensors,
                            .semaphore_count = CRADLE_MAX_SEMAPHORES,
                            .semaphores = semaphores,
                            .common_arg_count = COMMON,
                            .common_args = common,
                            .arg_count = ARGS,
                            .args = *args,
                            .workspace = {cradle_l1_room(device).address, 4 * PAGE_WORDS}};
    for (uint32_t i = 0; i < CRADLE_MAX_SEMAPHORES; i++)
        semaphores[i] = 5 * i;
    for (uint32_t i = 0; i < CORES; i++)
        memcpy(args[i], (uint32_t[]){REPORT, i, 40 + i, launch.workspace.address}, sizeof *args);
    for (uint32_t cb = 0; cb < CRADLE_MAX_BUFFERS; cb++)
        launch.buffers[cb] =
            (cradle_buffer){.dtype = CRADLE_FP32, .pages = 2, .page_bytes = 16 * cb};

    /* The kernel changes its semaphores, and the second launch must not see that. */
    check(cradle_program_launch(program, &launch));
    check(cradle_program_launch(program, &launch));
    assert_int_equal(cradle_last_stats(device)->cores, CORES);
    static union {
        struct report report;
        uint32_t words[PAGE_WORDS];
    } pages[CORES];
    check(cradle_download(tensors[TENSORS - 1], CRADLE_HOST_INT32, pages));
    for (int i = 0; i < CORES; i++) {
        const struct report *report = &pages[i].report;
        assert_int_equal(report->core, cores[i]);
        assert_int_equal(report->own_argument, 40 + i);
        assert_int_equal(report->last_common_argument, 77);
        assert_int_equal(report->tensor_pages, TENSORS * CORES);
        assert_memory_equal(report->semaphores, semaphores, sizeof semaphores);
        assert_int_equal(report->passed, 3 * 100 * (31 * 32 / 2) + 32 * (0 + 1 + 2));
        uint32_t end = launch.workspace.address + launch.workspace.size;
        for (uint32_t cb = 0; cb < CRADLE_MAX_BUFFERS; cb++) {
            assert_int_equal(report->buffer_page_bytes[cb], cb ? 16 * cb : 4 * PAGE_WORDS);
            assert_true(report->buffer_addresses[cb] >= end &&
                        report->buffer_addresses[cb] % 32 == 0);
            end = report->buffer_addresses[cb] + 2 * report->buffer_page_bytes[cb];
        }
    }
}

static void a_buffer_lies_over_a_shard(void **state)
{
    enum { CORES = 2, COUNT = 2 * CORES * PAGE_WORDS };
    static int32_t values[COUNT];
    (void)state;
    for (int i = 0; i < COUNT; i++)
        values[i] = i - 99;
    cradle_tensor *tensor;
    cradle_config config = {.dtype = CRADLE_INT32, .memory = CRADLE_L1, .cores = CORES};
    check(cradle_upload(device, &(cradle_array){values, CRADLE_HOST_INT32, {1, {COUNT}}}, &config,
                        &tensor));
    const uint32_t args[] = {DOUBLE_SHARD, 2, DOUBLE_SHARD, 2};
    check(cradle_program_launch(program, &(cradle_launch){.core_count = CORES,
                                                          .buffers = {{.shard = tensor}},
                                                          .arg_count = 2,
                                                          .args = args}));
    check(cradle_download(tensor, CRADLE_HOST_INT32, values));
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(values[i], 2 * (i - 99));
}

/* ttsim takes 3 cycles for a round of the kernel's loop, and the model 35. */
static uint32_t short_limit(void)
{
    return strcmp(device_name, "qemu") == 0 ? 2000000 : 20000;
}

/* 20 steps, each of about a quarter of the short limit. */
static cradle_status work_slowly(enum task task)
{
    const uint32_t args[] = {task, 20, strcmp(device_name, "qemu") == 0 ? 15000 : 2000};
    return cradle_program_launch(
        program, &(cradle_launch){.buffers = {{CRADLE_BF16, 20}}, .arg_count = 3, .args = args});
}

static void only_a_launch_without_progress_is_hung(void **state)
{
    (void)state;
    device->backend->limit = short_limit(); /* in place of the default */
    check(work_slowly(PUSH_SLOWLY));
    check(work_slowly(READ_SLOWLY));
    expect(work_slowly(ONLY_COUNT), CRADLE_ERROR_DEVICE, "limit");
    open_with_limit(short_limit());
    expect(work_slowly(PUSH_SLOWLY), CRADLE_ERROR_DEVICE, "limit");
}

static void a_layout_that_does_not_fit_comes_with_a_map(void **state)
{
    (void)state;
    enum { LEFT_PAGES = 97 };
    unsigned pages = cradle_l1_room(device).size / (4 * KIB) - LEFT_PAGES;
    char map[160];
    snprintf(map, sizeof map,
             "\n  0x045000   200.0 KiB  buffer 0\n  0x077000   188.0 KiB  free\n"
             "  0x0a6000   %u.0 KiB  a shard of the int32 tensor of %ux1024",
             4 * pages, pages);
    words_in(CRADLE_L1, 1, pages);
    cradle_launch launch = {.buffers = {[0] = {CRADLE_BF16, 100}, [7] = {CRADLE_FP32, 50}}};
    cradle_status status = cradle_program_launch(program, &launch);
    expect(status, CRADLE_ERROR_MEMORY, "no room for buffer 7 (200.0 KiB)");
    expect(status, CRADLE_ERROR_MEMORY, map);
    check(work_slowly(ONLY_COUNT));
}

static void a_small_tensor_locks_nothing_out(void **state)
{
    enum { COUNT = 64 * PAGE_WORDS };
    static float values[COUNT];
    (void)state;
    unsigned pages = cradle_l1_room(device).size / (4 * KIB) - 1;
    cradle_tensor *large = words_in(CRADLE_L1, 1, pages);
    words_in(CRADLE_L1, 1, 1);
    cradle_tensor_free(large);
    assert_int_equal(cradle_l1_room(device).size, pages * 4 * KIB);
    values[COUNT - 1] = 2.5f;
    cradle_array array = {values, CRADLE_HOST_FLOAT32, {3, {16, 64, 64}}};
    check(cradle_apply(device, "ceil", &array, 1, &(cradle_config){.cores = 1}, CRADLE_HOST_FLOAT32,
                       values));
    assert_true(values[COUNT - 1] == 3);

    cradle_tensor *image, *pooled;
    check(cradle_upload(device, &array, NULL, &image));
    check(cradle_max_pool2d(device, image, &(cradle_pool){.kernel = {2, 2}},
                            &(cradle_config){.cores = 1}, &pooled, NULL));
    check(cradle_download(pooled, CRADLE_HOST_FLOAT32, values));
    assert_true(values[COUNT / 4 - 1] == 3);
}

static void a_bad_launch_is_refused_by_name(void **state)
{
    (void)state;
    const cradle_tensor *in_dram = words_in(CRADLE_DRAM, 0, 1), *in_l1 = words_in(CRADLE_L1, 1, 1);
    cradle_range room = cradle_l1_room(device);
    char last_core[32];
    snprintf(last_core, sizeof last_core, "from 0 to %d", CORE_COUNT - 1);
    const struct {
        cradle_launch launch;
        const char *words;
    } cases[] = {
        {{.core_count = CORE_COUNT + 1}, "from 1 to " CHIP_QUOTE(CORE_COUNT) " cores"},
        {{.cores = (int[]){CORE_COUNT}}, last_core},
        {{.core_count = 2, .cores = (int[]){4, 4}}, "core 4 is listed twice"},
        {{.buffers = {[3] = {.pages = 1}}}, "buffer 3: it needs a dtype"},
        {{.buffers = {{.dtype = CRADLE_BF16}}}, "from 1 to 32767 pages"},
        {{.buffers = {{CRADLE_BF16, 1, 24}}}, "a multiple of 16"},
        {{.buffers = {{.shard = in_dram}}}, "a tensor in this device's L1"},
        {{.buffers = {{.pages = 2, .shard = in_l1}}}, "the 4096 bytes of its shard"},
        {{.buffers = {{CRADLE_BF16, 1, .address = room.address}}}, "the 0 bytes of the workspace"},
        {{.arg_count = 257}, "at most 256 arguments"},
        {{.semaphore_count = 17}, "at most 16 semaphores"},
        {{.tensor_count = 1}, "no list"},
        {{.tensor_count = 1, .tensors = (const cradle_tensor *[]){NULL}}, "tensor 0 is not"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect(cradle_program_launch(program, &cases[i].launch), CRADLE_ERROR_ARGUMENT,
               cases[i].words);
    room.size += sizeof(uint32_t);
    expect(cradle_program_launch(program, &(cradle_launch){.workspace = room}), CRADLE_ERROR_MEMORY,
           "the workspace");
    expect(cradle_l1_write(device, 0, room, ""), CRADLE_ERROR_ARGUMENT, "not free L1");
    expect(cradle_program_launch(program, NULL), CRADLE_ERROR_DEVICE,
           "argument 0: there is no such");
}

static void a_forked_child_leaves_its_parents_tensors_alone(void **state)
{
    enum { COUNT = 16 * PAGE_WORDS };
    static float values[COUNT] = {1.5f};
    (void)state;
    cradle_tensor *tensor;
    check(cradle_upload(device, &(cradle_array){values, CRADLE_HOST_FLOAT32, {1, {COUNT}}}, NULL,
                        &tensor));
    int status;
    if (fork() == 0) {
        status = cradle_download(tensor, CRADLE_HOST_FLOAT32, values);
        cradle_tensor_free(tensor);
        cradle_close(device);
        _exit(status);
    }
    wait(&status);
    assert_int_equal(WEXITSTATUS(status), CRADLE_ERROR_DEVICE);
    check(cradle_download(tensor, CRADLE_HOST_FLOAT32, values));
    assert_true(values[0] == 1.5f);
    check(work_slowly(ONLY_COUNT));
}

static int run_on(const char *name)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(kernels_get_all_that_a_launch_gives, open_device),
        cmocka_unit_test_setup(a_buffer_lies_over_a_shard, open_device),
        cmocka_unit_test_setup(only_a_launch_without_progress_is_hung, open_device),
        cmocka_unit_test_setup(a_layout_that_does_not_fit_comes_with_a_map, open_device),
        cmocka_unit_test_setup(a_small_tensor_locks_nothing_out, open_device),
        cmocka_unit_test_setup(a_bad_launch_is_refused_by_name, open_device),
        cmocka_unit_test_setup(a_forked_child_leaves_its_parents_tensors_alone, open_device),
    };
    device_name = name;
    return cmocka_run_group_tests_name(name, tests, NULL, NULL);
}

int main(void)
{
    const char *library = getenv("TTSIM");
    char ttsim[PATH_MAX];
    snprintf(ttsim, sizeof ttsim, "ttsim:%s", library ? library : "");
    int failed = run_on("qemu") + (library && *library ? run_on(ttsim) : 0);
    cradle_close(device);
    return failed;
}
