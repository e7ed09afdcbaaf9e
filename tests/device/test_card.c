/* The tt:N device, on a mock of the card and its driver. */
#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#undef fail
#include "firmware/hw/isa.h"
#include "firmware/hw/timing.h"
#include "host/device/card/tt_kmd.h"
#include "tests/device/mock_card/mock_card.h"

#define FEATURE_DISABLE 0xFFB12068
#define UPPER_LENGTH    0xFFB30824 /* of NoC 1's second initiator, where there is one */
enum { DST_REMAPPED = 1 << 11 };

static const cradle_options options = {.device = "tt:3", .timeout = 0.01};

static int plug_in(void **state)
{
    (void)state;
    mock_plug_in(mock_chip.cards);
    return 0;
}

static int unplug(void **state)
{
    (void)state;
    mock_unplug();
    assert_int_equal(fcntl(mock.opened, F_GETFD), -1);
    assert_string_equal(mock.broken_rule ? mock.broken_rule : "", "");
    return 0;
}

static void observe(void)
{
#ifndef __x86_64__
    skip();
#endif
    mock.observed = true;
}

static void assert_refused(cradle_status status, const char *cause)
{
    cradle_device *device;
    assert_int_equal(cradle_open(&options, &device), status);
    assert_non_null(strstr(cradle_last_error(), cause));
}

static void unfit_cards_are_refused(void **state)
{
    (void)state;
    mock.refused_call = KMD_SET_NOC_CLEANUP;
    assert_refused(CRADLE_ERROR_UNAVAILABLE, "stopped at exit");
    mock.refused_call = KMD_SET_POWER_STATE;
    assert_refused(CRADLE_ERROR_UNAVAILABLE, "version 2.6");
    mock_set_niu(NIU_CONFIG, 0);
    assert_refused(CRADLE_ERROR_UNAVAILABLE, HARVESTED_LINES);
    mock_set_niu(NIU_CONFIG, NIU_CONFIG_TRANSLATES);
    struct mock_product card = *mock.card;
    card.lines[5] = 0;
    mock_set_lines(card.lines);
    assert_refused(CRADLE_ERROR_UNAVAILABLE, HARVESTED_LINES);
    card.lines[5] = mock.card->lines[4], card.lines[4] = mock.card->lines[5];
    mock_set_lines(card.lines);
    assert_refused(CRADLE_ERROR_UNAVAILABLE, HARVESTED_LINES);
    mock.pci_device = 0xFACA;
    assert_refused(CRADLE_ERROR_UNAVAILABLE, "no chip that Cradle knows");
    mock.open_error = EAGAIN;
    assert_refused(CRADLE_ERROR_UNAVAILABLE, "in use");
    assert_true(mock.open_flags & O_EXCL);
    mock.open_error = ENOENT;
    assert_refused(CRADLE_ERROR_UNAVAILABLE, "tt-kmd");
}

static void opening_asks_for_the_full_clock(void **state)
{
    (void)state;
    cradle_device *device;
    assert_int_equal(cradle_open(&options, &device), CRADLE_OK);
    assert_true(mock.full_clock);
    cradle_close(device);
}

static void queue(struct mock_thread *thread, uint32_t first, uint32_t second, unsigned count)
{
    for (thread->count = 0; thread->count < count; thread->count++)
        thread->words[thread->count] = thread->count % 2 ? second : first;
}

/* Leaves a core as a hung kernel might. Which threads wait, and for what, varies with the core. */
static void hang(unsigned core)
{
    uint32_t node = WORKER_NODE_TRANSLATED(core);
    struct mock_thread *threads = mock.cores[node].threads;
    unsigned count = 1 + core % MOCK_QUEUE_WORDS;
    queue(&threads[2], ISA(SEMWAIT, .semaphore_mask = 1), ISA(SEMGET, .semaphore_mask = 1), count);
    if (core % 3) {
        queue(&threads[1], ISA(MOVA2D, .dst_row = 0), ISA(MOVA2D, .dst_row = 8), count);
    } else {
        mock.cores[node].matrix_banks = 2;
        queue(&threads[0], ISA(UNPACR, .flip_src = 1), ISA(UNPACR, .flip_src = 1), count);
        queue(&threads[1], ISA(SEMWAIT, .semaphore_mask = 1), ISA(MOVA2D, .dst_row = 0), count);
    }
    mock_poke(node, SOFT_RESET, 0);
    mock_poke(node, FEATURE_DISABLE, DST_REMAPPED);
    mock_poke(node, UPPER_LENGTH, NIU_HAS_UPPER_WORDS);
}

static void assert_clean(unsigned core)
{
    uint32_t node = WORKER_NODE_TRANSLATED(core);
    const struct mock_core *state = &mock.cores[node];
    for (unsigned thread = 0; thread < MOCK_THREADS; thread++)
        assert_int_equal(state->threads[thread].count, 0);
    assert_int_equal(state->matrix_banks, 0);
    assert_int_equal(state->semaphore, 0);
    assert_int_equal(state->queue_control, 0);
    assert_int_equal(mock_peek(node, FEATURE_DISABLE), 0);
    assert_int_equal(mock_peek(node, UPPER_LENGTH), 0);
    assert_int_equal(mock_peek(node, SOFT_RESET), SOFT_RESET_ALL_RISCS);
}

static void the_coprocessor_is_reset_on_opening_and_after_a_time_out(void **state)
{
    (void)state;
    enum { CORES = 3 };
    static float values[CORES * 1024];
    cradle_array array = {values, CRADLE_HOST_FLOAT32, {1, {sizeof values / sizeof *values}}};
    cradle_device *device;
    observe();
    for (unsigned core = 0; core < CORE_COUNT; core++)
        hang(core);
    assert_int_equal(cradle_open(&options, &device), CRADLE_OK);
    for (unsigned core = 0; core < CORE_COUNT; core++)
        assert_clean(core);

    assert_int_equal(cradle_apply(device, "identity", &array, 1, &(cradle_config){.cores = CORES},
                                  CRADLE_HOST_FLOAT32, values),
                     CRADLE_ERROR_DEVICE);
    assert_non_null(strstr(cradle_last_error(), "--timeout"));
    for (unsigned core = 0; core < CORES; core++)
        hang(core);
    cradle_close(device);
    for (unsigned core = 0; core < CORE_COUNT; core++)
        assert_clean(core);
}

static void a_core_whose_threads_all_wait_for_each_other_is_reported(void **state)
{
    (void)state;
    observe();
    uint32_t node = WORKER_NODE_TRANSLATED(1);
    struct mock_thread *threads = mock.cores[node].threads;
    for (unsigned thread = 0; thread < MOCK_THREADS; thread++)
        queue(&threads[thread], ISA(SEMWAIT, .semaphore_mask = 1), 0, 1);
    char cause[64];
    snprintf(cause, sizeof cause, "%u,%u deadlocked: reset the card", NOC_NODE_X(node),
             NOC_NODE_Y(node));
    assert_refused(CRADLE_ERROR_DEVICE, cause);
}

static void the_driver_stops_every_core_for_a_killed_host(void **state)
{
    (void)state;
    cradle_device *device;
    assert_int_equal(cradle_open(&options, &device), CRADLE_OK);
    for (unsigned core = 0; core < CORE_COUNT; core++)
        mock_poke(WORKER_NODE_TRANSLATED(core), SOFT_RESET, 0);
    mock_process_dies();
    for (unsigned core = 0; core < CORE_COUNT; core++)
        assert_int_equal(mock_peek(WORKER_NODE_TRANSLATED(core), SOFT_RESET), SOFT_RESET_ALL_RISCS);
    cradle_close(device);
}

static void send_and_fetch(cradle_device *device, cradle_memory memory, size_t count)
{
    static float values[300000], back[sizeof values / sizeof *values];
    for (size_t i = 0; i < count; i++)
        values[i] = (float)i;
    memset(back, 0, sizeof back);
    cradle_array array = {values, CRADLE_HOST_FLOAT32, {1, {count}}};
    cradle_config config = {.dtype = CRADLE_FP32, .memory = memory, .cores = 1};
    cradle_tensor *tensor;
    assert_int_equal(cradle_upload(device, &array, &config, &tensor), CRADLE_OK);
    assert_int_equal(cradle_download(tensor, CRADLE_HOST_FLOAT32, back), CRADLE_OK);
    assert_memory_equal(values, back, count * sizeof *values);
}

static void tensors_cross_window_boundaries(void **state)
{
    (void)state;
    cradle_device *device;
    assert_int_equal(cradle_open(&options, &device), CRADLE_OK);
    send_and_fetch(device, CRADLE_DRAM, 300000);
    send_and_fetch(device, CRADLE_L1, 300000);
    cradle_close(device);
}

/* The mock objects to any access to a core or a bank that the card lacks. */
static void every_card_names_its_chip_and_is_used_only_where_it_works(void **state)
{
    for (const struct mock_product *card = mock_chip.cards;
         card < mock_chip.cards + 3 && card->name; card++) {
        cradle_device *device;
        mock_unplug();
        mock_plug_in(card);
        assert_int_equal(cradle_open(&options, &device), CRADLE_OK);
        assert_string_equal(cradle_device_chip(device)->name, CHIP_QUOTE(CRADLE_CHIP));
        send_and_fetch(device, CRADLE_DRAM, 300000);
        cradle_close(device);
        assert_null(mock.broken_rule);
    }
    (void)state;
}

static void a_tensor_moves_in_wide_accesses(void **state)
{
    (void)state;
    enum { PAGES = 5, VECTORS = PAGES * 1024 * sizeof(float) / 16 }; /* in two DRAM channels */
    cradle_device *device;
    observe();
    assert_int_equal(cradle_open(&options, &device), CRADLE_OK);
    mock.loads = mock.stores = (struct mock_accesses){0};
    send_and_fetch(device, CRADLE_DRAM, PAGES * 1024);
    assert_int_equal(mock.stores.vectors, VECTORS);
    assert_int_equal(mock.stores.words, 0);
    assert_int_equal(mock.loads.streaming, VECTORS);
    assert_in_range(mock.loads.words, 1, PAGES); /* which wait for writes to land */
    cradle_close(device);
}

static void a_transfer_may_start_and_end_at_any_word(void **state)
{
    (void)state;
    enum { WORDS = 80, START = TLB_WINDOW_SIZE - 100 };
    uint32_t node = WORKER_NODE_TRANSLATED(0), words[WORDS];
    struct device *device;
    assert_int_equal(device_open_card("3", &options, &device), CRADLE_OK);
    for (uint32_t skipped = 0; skipped < 8; skipped++)
        for (uint32_t count = WORDS - 4; count < WORDS; count++) {
            uint32_t address = START + skipped * 16 + skipped % 4 * 4, size = count * sizeof *words;
            uint32_t back[WORDS] = {0};
            for (uint32_t i = 0; i < WORDS; i++)
                words[i] = skipped << 16 | count << 8 | i;
            mock_poke(node, address + size, 0);
            assert_int_equal(device->write(device, node, address, words, size), CRADLE_OK);
            assert_int_equal(device->read(device, node, address, back, size), CRADLE_OK);
            assert_memory_equal(words, back, size);
            assert_int_equal(mock_peek(node, address), words[0]);
            assert_int_equal(mock_peek(node, address + size) | back[count], 0);
        }
    device->close(device);
}

int main(void)
{
#define ON_CARD(test) cmocka_unit_test_setup_teardown(test, plug_in, unplug)
    const struct CMUnitTest tests[] = {
        ON_CARD(unfit_cards_are_refused),
        ON_CARD(opening_asks_for_the_full_clock),
        ON_CARD(the_coprocessor_is_reset_on_opening_and_after_a_time_out),
        ON_CARD(a_core_whose_threads_all_wait_for_each_other_is_reported),
        ON_CARD(the_driver_stops_every_core_for_a_killed_host),
        ON_CARD(tensors_cross_window_boundaries),
        ON_CARD(every_card_names_its_chip_and_is_used_only_where_it_works),
        ON_CARD(a_tensor_moves_in_wide_accesses),
        ON_CARD(a_transfer_may_start_and_end_at_any_word),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
