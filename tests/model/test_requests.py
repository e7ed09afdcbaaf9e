"""Raw NoC requests against the specification, by tests/kernels/requests on core 0."""

import pytest
from conftest import KERNELS

STORE, PRINT, AWAIT, DELAY = range(1, 5)
NIU, INITIATOR = 0xFFB20000, 0xFFB20800
READ, ATOMIC, WRITE, ENABLES, INLINE, ANSWERED, MULTICAST, LINKED = 0, 1, 2, 4, 8, 16, 32, 64
RESERVE, Y_MAJOR, TO_SELF = 1 << 8, 1 << 16, 1 << 17
A, B, REGISTER = 0x80000, 0x90000, 0xFFB7F00C
SETTLE = [DELAY, 0, 4000]


def channel(number):
    return 1 << 7 | number << 13


def node(index):
    return 18 + index % 8 | 18 + index // 8 << 6


def core(index, address):
    return node(index) << 36 | address


def rectangle(first, last, address):
    return node(first) << 48 | core(last, address)


def dram(address):
    return address  # at node (0, 0)


def counter(index):
    return NIU + 0x200 + 4 * index


def request(control, target, back=core(0, B), length=16, data=0, tag=0, initiator=INITIATOR):
    fields = {0x00: target & 0xFFFFFFFF, 0x04: target >> 32, 0x0C: back & 0xFFFFFFFF,
              0x10: back >> 32, 0x18: tag, 0x1C: control, 0x20: length, 0x24: data, 0x28: 1}
    return [AWAIT, initiator + 0x28, 0] + [
        word for offset, value in fields.items() for word in (STORE, initiator + offset, value)]


def stores(address, *values):
    return [word for n, value in enumerate(values) for word in (STORE, address + 4 * n, value)]


def prints(address, count=1):
    return [word for n in range(count) for word in (PRINT, address + 4 * n, 0)]


def fetched(address, words=1):
    """Steps that print the words at a NoC address."""
    here = 0xA0000 + address % 32
    return [*SETTLE, *request(READ | ANSWERED, address, core(0, here), 4 * words), *SETTLE,
            STORE, 0xFFB7E00C, 0, AWAIT, counter(32), 0, AWAIT, counter(17), 0,
            *prints(here, words)]


@pytest.fixture
def run(cli):
    def run(*steps, status=0):
        words = [word for part in steps for n in part for word in ("--arg", n)]
        done = cli("load", *words, KERNELS / "requests", status=status)
        return done.stderr if status else [int(line.split()[-1], 16)
                                           for line in done.stdout.splitlines()]

    return run


@pytest.mark.parametrize("steps, cause", [
    (request(3, core(1, A)), "sets reserved bits"),
    (request(READ | 1 << 20, core(1, A)), "sets reserved bits"),
    (request(READ | MULTICAST, rectangle(1, 2, A)), "which only a write can be"),
    (request(ATOMIC | MULTICAST, rectangle(1, 2, A)), "which only a write can be"),
    (request(READ | channel(4), core(1, A)), "virtual channel of the wrong class"),
    (request(WRITE | MULTICAST | channel(1), core(0, A), rectangle(1, 2, A)), "wrong class"),
    (request(WRITE | MULTICAST | channel(6), core(0, A), rectangle(1, 2, A)), "wrong class"),
    (request(WRITE, core(0, A), core(1, A), tag=1 << 6), "not modelled"),
    (request(READ, core(1, A), length=0), "request of 0 bytes"),
    (request(READ, core(1, A), core(2, A)), "answer would go to another node"),
    (request(READ, core(64, A)), "no node at (18, 26), which would be core 64: there are 64"),
    (request(READ, core(200, A)), "which would be core 200"),
    (request(READ, (1 | 11 << 6) << 36), "no node at (1, 11)"),
    (request(READ, rectangle(1, 2, A)), "is no single node's"),
    (request(WRITE | MULTICAST, core(0, A), rectangle(1, 70, A)), "which would be core 70"),
    (stores(NIU + 0x100, 0) + request(READ, core(1, A)), "no node at (19, 18)"),
    (request(READ, core(1, A + 4)), "differ modulo 16"),
    (request(READ, dram(16)), "differ modulo 32"),
    (request(READ, core(1, REGISTER), length=8), "a register is reached a word at a time"),
    (request(READ, core(1, REGISTER), core(0, B + 1), 1), "differ modulo 4"),
    (request(WRITE, core(0, A + 12), core(1, REGISTER), 2), "2 bytes to the 32-bit register"),
    (request(WRITE, core(0, A), core(1, REGISTER), 4), "differ modulo 16"),
    (request(WRITE | INLINE, dram(0), length=15), "inline NoC write cannot go to DRAM"),
    (request(WRITE | INLINE, core(1, REGISTER + 2)), "is no multiple of 4"),
    (request(WRITE | ENABLES, core(0, A), core(1, A + 16)), "0x80010 is no multiple of 32"),
    (request(WRITE | ENABLES, core(0, A + 16), core(1, A)), "0x80010 is no multiple of 32"),
    (request(WRITE, core(0, A), core(0, A + 32), 64), "overlap its own destination"),
    (request(READ, core(0, A + 32), core(0, A), 64), "overlap its own destination"),
    (request(ATOMIC, dram(0), length=0x107C), "needs aligned words of L1"),
    (request(ATOMIC, core(1, REGISTER), length=0x107C), "needs aligned words of L1"),
    (request(ATOMIC | ANSWERED, core(1, A), core(0, B + 2), 0x107C), "0x90002 is none"),
    (request(ATOMIC, core(1, A), length=0x2000), "is no NoC atomic operation"),
    (request(READ, core(1, A + 16), core(0, B + 16), 9000), "more than a packet"),
    (request(WRITE, core(0, A), core(1, B), 65536) + request(READ, core(1, A), initiator=NIU),
     "while a long request is being cut into packets"),
    (request(READ | LINKED, core(1, A)) + request(READ, core(2, A)), "follows a linked one"),
    (request(READ | LINKED | channel(0), core(1, A)) + request(READ | channel(1), core(1, A)),
     "follows a linked one"),
    (request(WRITE | MULTICAST | RESERVE, core(0, A), rectangle(1, 63, A), 8192) * 2,
     "while this core's last one is on its way"),
])
def test_a_bad_request_is_a_fault(run, steps, cause):
    assert cause in run(steps, status=1)


BLOCK = [0x111111FF, 5, 0x33333333, 0x44444444]


@pytest.mark.parametrize("operation, data, block", [
    (1 << 12 | 31 << 2 | 1, 7, [0x111111FF, 12, *BLOCK[2:]]),
    (1 << 12 | 7 << 2, 2, [0x11111101, *BLOCK[1:]]),
    (4 << 12 | 9 << 6 | 5 << 2 | 1, 0, [BLOCK[0], 9, *BLOCK[2:]]),
    (4 << 12 | 9 << 6 | 4 << 2 | 1, 0, BLOCK),
    (3 << 12 | 0b10010000 << 2, 0xAAAABBBB, [*BLOCK[:2], 0x3333BBBB, 0xAAAA4444]),
    (6 << 12 | 4 | 3, 8, [*BLOCK[:3], 8]),
    (7 << 12 | 2 << 2, 8, [*BLOCK[:2], 8, BLOCK[3]]),
])
def test_an_atomic_changes_its_block_and_answers_with_the_old_word(run, operation, data, block):
    atomic = request(ATOMIC | ANSWERED, core(0, A + 4), core(0, B), operation, data)
    assert run(stores(A, *BLOCK), atomic, [AWAIT, counter(0), 1], prints(A, 4), prints(B),
               prints(counter(6), 2)) == [*block, BLOCK[1], 1, 0]


def test_chosen_bytes_are_written_and_no_others(run):
    inline = request(WRITE | INLINE, core(3, A + 4), length=0x30 | 0x8000 << 16, data=0x44332211)
    assert run(inline, fetched(core(3, A), 4)) == [0, 0x2211, 0, 0x44000000]
    source = stores(A, *[0x04030201] * 8) + SETTLE
    for place in core(3, B), dram(0x200000):
        assert run(source, request(WRITE | ENABLES, core(0, A), place, 0xC000000E),
                   fetched(place, 8)) == [0x04030200, *[0] * 6, 0x04030000]


def test_a_long_request_counts_as_its_packets(run):
    write = request(WRITE | ANSWERED, core(0, A), core(5, B), 20000, tag=3 << 10)
    assert run(stores(A + 19996, 77), SETTLE, write, fetched(core(5, B + 19996)),
               prints(counter(1)), prints(counter(16 + 3))) == [77, 3, 0]


@pytest.mark.parametrize("flags, first, last, reached, missed, answers", [
    (0, 0, 9, 9, 0, 3),
    (TO_SELF, 0, 9, 0, 2, 4),
    (Y_MAJOR, 10, 45, 45, 46, 20),
    (0, 7, 9, 8, 10, 5),  # from the last column round to the second
    (0, 56, 1, 57, 9, 3),  # from the last row round to the first
])
def test_a_multicast_reaches_its_rectangle_and_each_core_answers(run, flags, first, last, reached,
                                                                 missed, answers):
    write = request(WRITE | INLINE | ANSWERED | MULTICAST | flags, rectangle(first, last, A),
                    length=15, data=9, tag=2 << 10)
    assert run(write, fetched(core(reached, A)), fetched(core(missed, A)), prints(counter(1)),
               prints(counter(16 + 2)), stores(NIU + 0x50, 4),
               prints(counter(16 + 2))) == [9, 0, answers, (1 - answers) % 256, 0]


def test_a_core_can_opt_out_of_multicasts(run):
    opt_out = request(WRITE | INLINE, core(1, NIU + 0x108), data=0x25)
    write = request(WRITE | INLINE | ANSWERED | MULTICAST, rectangle(1, 3, A), length=15, data=9)
    assert run(opt_out, SETTLE, write, fetched(core(1, A)), prints(counter(1))) == [0, 2]


def test_the_configuration_is_what_a_cards_firmware_leaves(run):
    """The tables are those of Coordinates.md, for a chip that lacks its last two rows."""
    assert run(prints(NIU + 0x100, 14), prints(NIU + 0x10120), stores(NIU + 0x10C, 7),
               prints(NIU + 0x10C)) == [
        1 << 14, 0, 0x21, 0, 0xC41, 0, 0x76543210, 0xFEDCBA98, 0x76432150, 0x98,
        0x76543210, 0xFEDCBA98, 0x75432160, 0xBA98, 0x23567849, 7]
