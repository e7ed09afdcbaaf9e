"""The order of a RISC's loads and stores, its polls and its fetches, by tests/kernels/ordering."""

import pytest
from conftest import KERNELS, cradle
from hardware import constants, only_if, where

HW = constants("DCACHE_SIZE LOAD_AWAITS_ANY_OVERLAP PUSHES_ARE_TRACKED L1_FREE_BASE")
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
    if HW.LOAD_AWAITS_ANY_OVERLAP:
        run(case, in_l1)
        return
    message = run(case, in_l1, status=1).stderr
    address = message.split("load from ")[1].split()[0]
    assert cause.format(address[:-1]) in message and address.startswith("0xffb") != in_l1
    assert "NCRISC in overlap" in message


@pytest.mark.parametrize("in_l1", [0, 1])
def test_the_orders_that_the_specification_guarantees_pass(run, in_l1):
    run("OVERLAPS_IN_ORDER", in_l1)


@pytest.mark.parametrize("case, cause", [
    ("SEND_UNFENCED",
     f"the NoC reads {HW.L1_FREE_BASE + 8:#x}, which NCRISC's store may not have reached yet"),
    ("UNPACK_UNFENCED",
     f"reads {HW.L1_FREE_BASE:#x}, which TRISC2's store may not have reached yet"),
    ("COUNTER_AFTER_COMMAND", "load from 0xffb20280 may overtake the store to 0xffb20"),
    ("SPACE_AFTER_SIZE", "may overtake the store to 0xffb7f0"),
    ("TWO_SEMAPHORES", "starts before the one from a semaphore has returned"),
    ("SEMAPHORE_AFTER_TTSYNC", "starts before the one from TTSync has returned"),
    *where(HW.DCACHE_SIZE, ("READ_TWICE", "may read the stale line at 0x")),
    *where(HW.PUSHES_ARE_TRACKED, ("RECORD_FUSED", "words that a REPLAY only loads are fused")),
])
def test_a_race_is_a_fault_until_the_order_is_enforced(run, case, cause):
    assert cause in run(case, 0, status=1).stderr
    run(case, 1)


@only_if(HW.DCACHE_SIZE)
@pytest.mark.parametrize("seed", range(3))
def test_a_poll_of_l1_without_a_fence_names_the_stale_line(case_number, seed):
    def poll(fenced):
        with cradle.Device(seed=seed) as device:
            device.load(KERNELS / "ordering").launch(
                cores=[0, 1], semaphores=[0], buffers={0: cradle.Buffer("bf16", 1)},
                args=[[case_number("ordering", "POLL_UNFENCED"), fenced]] * 2)

    poll(fenced=1)
    with pytest.raises(cradle.DeviceError, match=r"core 0 NCRISC in poll_for_another_core.*load "
                       r"from (0x\w+0) may read the stale line at \1 of the data cache"):
        poll(fenced=0)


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
