/* The chip's bookkeeping of time, against plain arrays, and the NoC's geometry. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#include "host/model/noc/multicast.h"
#include "host/model/riscv/icache.h"
#include "host/model/timeline.h"

enum { CYCLES = 200000, BYTES = 64 * NOC_FLIT_SIZE };

static unsigned below(unsigned bound)
{
    static unsigned seed = 1;
    return rand_r(&seed) % bound;
}

static void a_calendar_gives_each_request_the_first_free_cycles(void **state)
{
    (void)state;
    static struct calendar calendar;
    static bool taken[2 * CYCLES];
    for (uint64_t base = 0; base < CYCLES; base += below(200)) {
        uint64_t time = base + below(3000), start = NEVER;
        unsigned cycles = 1 + below(160);
        struct interval booked = calendar_book(&calendar, time, cycles);
        for (; cycles > 0; taken[time++] = true) {
            start = taken[time] ? start : earlier(start, time);
            cycles -= !taken[time];
        }
        assert_int_equal(booked.start, start);
        assert_int_equal(booked.end, time);
    }
}

static void a_timeline_does_not_depend_on_the_order_of_its_changes(void **state)
{
    (void)state;
    enum { CHANGES = TIMELINE_DEPTH - 1, STEP = 10, SETS = 16 };
    static struct timeline timeline;
    for (unsigned n = 0; n < CHANGES; n++) {
        unsigned i = 1 + n * 50 % CHANGES;
        (i % SETS ? timeline_add : timeline_set)(&timeline, i * STEP, i);
    }
    for (unsigned i = 0, expected = 0; i <= CHANGES; i++) {
        uint64_t time = i * STEP + below(STEP);
        expected = i % SETS ? expected + i : i;
        assert_int_equal(timeline_get(&timeline, &time), expected);
        assert_int_equal(timeline_next(&timeline, time), i < CHANGES ? (i + 1) * STEP : NEVER);
    }
}

static void a_reader_too_far_behind_is_moved_on_and_never_misled(void **state)
{
    (void)state;
    static struct timeline timeline;
    for (unsigned time = 1; time <= 1000; time++)
        timeline_add(&timeline, time, 1);
    uint64_t time = 5;
    uint32_t value = timeline_get(&timeline, &time);
    assert_true(time > 5);
    assert_int_equal(value, time);
}

static void every_core_has_one_place_in_all_three_numberings(void **state)
{
    (void)state;
    for (int core = 0; core < WORKER_COUNT; core++) {
        for (unsigned noc = 0; noc < NOC_COUNT; noc++) {
            assert_int_equal(noc_resolve(noc, WORKER_NODE_TRANSLATED(core)), WORKER_NODE(core));
            assert_int_equal(noc_resolve_raw(noc, NOC_NODE_ON(noc, WORKER_NODE(core))),
                             WORKER_NODE(core));
        }
        assert_int_equal(noc_worker(WORKER_NODE(core)), core);
        assert_int_equal(noc_dram_group(WORKER_NODE(core)), NOC_NOWHERE);
    }
}

static void packets_go_one_way_round_and_share_links(void **state)
{
    (void)state;
    static struct noc fabric;
    struct interval ready = {0, 0};
    int from = NOC_NODE(1, 1), to = NOC_NODE(3, 2);
    /* 5 cycles at each end and 9 a hop, and then a cycle for each of 1 + 64 flits. */
    assert_int_equal(noc_send(&fabric, 0, from, to, BYTES, ready).arrival.end, 10 + 3 * 9 + 65);
    assert_int_equal(noc_send(&fabric, 1, from, to, BYTES, ready).arrival.end,
                     10 + (NOC_WIDTH + NOC_HEIGHT - 3) * 9 + 65);
    assert_true(noc_send(&fabric, 0, NOC_NODE(2, 1), NOC_NODE(4, 1), BYTES, ready).arrival.end >
                2 * 65);
}

static void a_multicast_branches_from_its_trunk_and_uses_each_link_once(void **state)
{
    (void)state;
    static struct noc fabric;
    /* The example of RoutingPaths.md. */
    struct multicast multicast = {
        .from = NOC_NODE(2, 2), .first = NOC_NODE(3, 5), .last = NOC_NODE(7, 9), .size = BYTES};
    multicast_send(&fabric, &multicast);
    unsigned cores = 0;
    for (unsigned i = 0; i < 5 * 5; i++)
        cores += noc_worker(NOC_NODE(3 + i % 5, 5 + i / 5)) != NOC_NOWHERE;
    assert_in_range(cores, 4 * 4, 5 * 5);
    assert_int_equal(multicast.count, cores);
    for (unsigned i = 0; i < multicast.count; i++) {
        int node = multicast.stops[i].node, hops = NOC_NODE_X(node) - 2 + NOC_NODE_Y(node) - 2;
        assert_int_equal(multicast.stops[i].arrival.end, 10 + hops * 9 + 65);
    }
    for (unsigned y = 0; y < NOC_HEIGHT; y++) {
        for (unsigned x = 0; x < NOC_WIDTH; x++) {
            bool across = (x == 2 && y == 2) || (x >= 3 && x < 7 && y >= 5 && y <= 9);
            assert_int_equal(fabric.links[0][y][x][NOC_LINK_X].busy, across * 65);
            assert_int_equal(fabric.links[0][y][x][NOC_LINK_Y].busy,
                             (x == 3 && y >= 2 && y < 9) * 65);
        }
    }
}

static void the_instruction_ram_never_misses(void **state)
{
    (void)state;
    static const uint32_t config[256];
    if (!NCRISC_IRAM_SIZE)
        skip();
    struct icache icache = {0};
    icache_init(&icache, RISC_NCRISC, config);
    icache_flush(&icache);
    assert_int_equal(icache_enter_line(&icache, 0x100, 50), 50 + 8);
    assert_int_equal(icache_enter_line(&icache, NCRISC_IRAM_BASE + 0x100, 60), 60);
    assert_int_equal(icache_enter_line(&icache, 0x100, 70), 70);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_calendar_gives_each_request_the_first_free_cycles),
        cmocka_unit_test(a_timeline_does_not_depend_on_the_order_of_its_changes),
        cmocka_unit_test(a_reader_too_far_behind_is_moved_on_and_never_misled),
        cmocka_unit_test(every_core_has_one_place_in_all_three_numberings),
        cmocka_unit_test(packets_go_one_way_round_and_share_links),
        cmocka_unit_test(a_multicast_branches_from_its_trunk_and_uses_each_link_once),
        cmocka_unit_test(the_instruction_ram_never_misses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
