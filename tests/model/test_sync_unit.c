/* Semaphores, mutexes, mailboxes and PC buffers, whichever side the model gets to first. */
#include "tests/model/bench.h"

/* The consumer frees two places, at 100 and 200. Each wait is for its own, whoever ran first. */
static void a_wait_lasts_until_its_own_event(void **state)
{
    uint64_t ends[2][2];
    for (unsigned consumer_first = 0; consumer_first < 2; consumer_first++) {
        finish(state);
        start(state);
        PUSH(MATH, ISA(SEMINIT, .new_max = 2, .new_value = 2, .semaphore_mask = 1));
        for (unsigned step = 0; step < 2; step++) {
            for (unsigned i = 0; i < 2; i++) {
                bench.riscs[PACK].time = 100ull * (i + 1);
                if (step == consumer_first)
                    PUSH(MATH, AWAIT(UNTIL_BELOW_MAX), POST);
                else
                    PUSH(PACK, GET);
            }
        }
        struct tensix_request poll = {.risc = UNPACK, .time = 110};
        ends[consumer_first][0] = tensix_next_change(bench.tensix, &poll, SEMAPHORE(0));
        ends[consumer_first][1] = drained(MATH);
        bench.riscs[UNPACK].time = 150;
        assert_int_equal(load(UNPACK, SEMAPHORE(0)), 2);
    }
    assert_memory_equal(ends[0], ends[1], sizeof *ends);
    assert_in_range(ends[0][0], 200, 205);
    assert_in_range(ends[0][1], 205, 210);
}

static void a_poll_does_not_see_the_future(void **state)
{
    (void)state;
    bench.riscs[PACK].time = 500;
    PUSH(PACK, POST);
    assert_int_equal(load(MATH, SEMAPHORE(0)), 0);
    bench.riscs[MATH].time = tensix_next_change(bench.tensix, &bench.riscs[MATH], SEMAPHORE(0));
    assert_int_equal(bench.riscs[MATH].time, 500 + TIME_FRONTEND + 1);
    assert_int_equal(load(MATH, SEMAPHORE(0)), 1);
    assert_true(tensix_next_change(bench.tensix, &bench.riscs[MATH], SEMAPHORE(0)) == NEVER);
}

static void a_mutex_passes_from_thread_to_thread(void **state)
{
    (void)state;
    PUSH(UNPACK, ISA(ATGETM, .index = 2));
    PUSH(PACK, ISA(ATGETM, .index = 2));
    uint32_t value;
    store(PACK, TTSYNC_COPROCESSOR, 0);
    assert_int_equal(tensix_load(bench.tensix, &bench.riscs[PACK], TTSYNC_COPROCESSOR, &value),
                     TENSIX_BLOCKED);
    bench.riscs[UNPACK].time = 300;
    PUSH(UNPACK, ISA(ATRELM, .index = 2));
    assert_in_range(drained(PACK), 300, 310);
}

static void a_mailbox_holds_four_words_in_order(void **state)
{
    (void)state;
    bench.riscs[PACK].time = 70;
    for (uint32_t word = 1; word <= 4; word++)
        store(PACK, MAILBOX(RISC_BRISC), word);
    assert_int_equal(tensix_store(bench.tensix, &bench.riscs[PACK], MAILBOX(MATH), 5),
                     TENSIX_BLOCKED);
    assert_int_equal(load(RISC_BRISC, MAILBOX_READY(PACK)), 0);
    for (uint32_t word = 1; word <= 4; word++)
        assert_int_equal(load(RISC_BRISC, MAILBOX(PACK)), word);
    assert_int_equal(bench.riscs[RISC_BRISC].time, 70 + TIME_RISC_STORE);
}

static void brisc_sends_words_to_a_trisc_and_waits_until_it_is_idle(void **state)
{
    (void)state;
    struct tensix_request *brisc = &bench.riscs[RISC_BRISC];
    uint32_t value;
    for (value = 0; value < PC_BUFFER_WORDS; value++)
        store(RISC_BRISC, PC_BUFFER(1), value);
    assert_int_equal(tensix_store(bench.tensix, brisc, PC_BUFFER(1), 0), TENSIX_BLOCKED);
    for (value = 0; value < PC_BUFFER_WORDS; value++)
        assert_int_equal(load(MATH, PC_BUFFER(0)), value);
    assert_int_equal(tensix_load(bench.tensix, brisc, PC_BUFFER(1), &value), TENSIX_BLOCKED);

    PUSH(MATH, AWAIT(UNTIL_NOT_ZERO), NOP);
    assert_int_equal(tensix_load(bench.tensix, &bench.riscs[MATH], PC_BUFFER(0), &value),
                     TENSIX_BLOCKED);
    assert_int_equal(tensix_load(bench.tensix, brisc, PC_BUFFER(1), &value), TENSIX_BLOCKED);
    bench.riscs[PACK].time = 500;
    PUSH(PACK, POST);
    load(RISC_BRISC, PC_BUFFER(1));
    assert_in_range(brisc->time, 500, 510);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_wait_lasts_until_its_own_event),
        TEST(a_poll_does_not_see_the_future),
        TEST(a_mutex_passes_from_thread_to_thread),
        TEST(a_mailbox_holds_four_words_in_order),
        TEST(brisc_sends_words_to_a_trisc_and_waits_until_it_is_idle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
