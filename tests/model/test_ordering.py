"""The order of a RISC's loads and stores, its polls and its fetches, by tests/kernels/ordering."""

import pytest
from conftest import KERNELS

BRISC_PREFETCHES, REQUESTS = 1 << 3, 5
TRISC0, TRISC1 = 1 << 12, 1 << 13  # in SOFT_RESET


@pytest.fixture
def run(cli, case_number):
    def run(case, *arguments, status=0, options=()):
        words = [word for n in (case_number("ordering", case), *arguments) for word in ("--arg", n)]
        return cli("load", *words, *options, KERNELS / "ordering", status=status)

    return run


@pytest.mark.parametrize("in_l1", [0, 1])
@pytest.mark.parametrize("case, cause", [
    ("WORD_OVER_BYTE", "4-byte load from {0}0 overlaps a recent 1-byte store to {0}1"),
    ("HALF_IN_WORD", "2-byte load from {0}2 overlaps a recent 4-byte store to {0}0"),
    ("WORD_OVER_LATER_BYTE", "4-byte load from {0}0 overlaps a recent 1-byte store to {0}1"),
])
def test_a_load_that_may_pass_a_store_that_it_overlaps_is_a_fault(run, case, in_l1, cause):
    message = run(case, in_l1, status=1).stderr
    address = message.split("load from ")[1].split()[0]
    assert cause.format(address[:-1]) in message and address.startswith("0xffb") != in_l1
    assert "NCRISC in overlap" in message


@pytest.mark.parametrize("in_l1", [0, 1])
def test_the_orders_that_the_specification_guarantees_pass(run, in_l1):
    run("OVERLAPS_IN_ORDER", in_l1)


@pytest.mark.parametrize("case, cause", [
    ("SEND_UNFENCED", "the NoC reads 0x45008, which NCRISC's store may not have reached yet"),
    ("UNPACK_UNFENCED", "reads 0x45000, which TRISC2's store may not have reached yet"),
    ("COUNTER_AFTER_COMMAND", "load from 0xffb20280 may overtake the store to 0xffb20428"),
    ("SPACE_AFTER_SIZE", "load from 0xffb7f100 may overtake the store to 0xffb7f010"),
    ("TWO_SEMAPHORES", "starts before the one from a semaphore has returned"),
    ("SEMAPHORE_AFTER_TTSYNC", "starts before the one from TTSync has returned"),
])
def test_a_race_is_a_fault_until_the_order_is_enforced(run, case, cause):
    assert cause in run(case, 0, status=1).stderr
    run(case, 1)


def test_code_that_is_changed_in_the_cache_is_a_fault(run):
    assert "the instruction cache was not invalidated" in run("CHANGED_CODE", status=1).stderr


@pytest.mark.parametrize("case, held, cause", [
    ("RESET_BY_MAILBOX", TRISC1, "waits for TRISC1's mailbox while TRISC1 alone is in reset"),
    ("RESET_BY_MAILBOX", TRISC0, "waits for TRISC1's mailbox while TRISC0 alone is in reset"),
    ("MAILBOX_OF_RESET", 0, "waits for TRISC1's mailbox while TRISC1 alone is in reset"),
    ("RESET_BY_MAILBOX", TRISC0 | TRISC1, "waits for the other RISCs to end"),
])
def test_the_two_ends_of_an_awaited_mailbox_are_reset_together(run, case, held, cause):
    assert cause in run(case, held, status=1).stderr


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("in_l1", [0, 1])
@pytest.mark.parametrize("case", ["POLL_AFTER_LOAD", "POLL_BOTH"])
def test_a_poll_outlasts_the_change_of_another_word(run, case, in_l1, seed):
    run(case, in_l1, options=("--limit", 1000000, "--seed", seed))


@pytest.mark.parametrize("setting, limit, cycles_a_line", [
    (0, 0, 4 + 8),
    (4 << REQUESTS, 0, 4 + 8),
    (BRISC_PREFETCHES, 0, 4 + 8 + 4),
    (BRISC_PREFETCHES | 8 << REQUESTS, 0, 4 + 8 + 4),
    (BRISC_PREFETCHES | 1 << REQUESTS, 0, 8),
    (BRISC_PREFETCHES | 4 << REQUESTS, 0, 5),
    (BRISC_PREFETCHES | 4 << REQUESTS, 0x1000, 4 + 8),
])
def test_fetches_follow_the_prefetchers_setting(run, setting, limit, cycles_a_line):
    cycles = int(run("FETCH_TIME", setting, limit).stdout.split()[-1])
    assert cycles == pytest.approx(256 * cycles_a_line, abs=24)
