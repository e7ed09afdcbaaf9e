"""Raw NoC requests against the specification, by tests/kernels/requests on core 0."""

import pytest
from conftest import KERNELS
from hardware import constants, only_if, where

HW = constants(
    "CORE_COUNT WORKER_COLUMNS NIU_INITIATOR_SIZE NIU_TARGET_MID NIU_RETURN_MID NIU_DATA"
    " NIU_COMMAND NIU_CLEAR_OUTSTANDING NOC_FLIT_SIZE NOC_MAX_PACKET_SIZE NOC_DRAM_READ_ALIGNMENT"
    " NIU_INLINE_REACHES_L1 NIU_HAS_UPPER_WORDS NIU_TRANSLATION_WORDS STREAM_BUFFER_START",
    FIRST="WORKER_NODE_TRANSLATED(0)", EIGHTH="WORKER_NODE_TRANSLATED(7)",
    NODE_UNIT="NIU_MID(1)", FIRST_NODE_UNIT="NIU_MID_BROADCAST(1, 0)")
COLUMNS, CORES, FLIT = HW.WORKER_COLUMNS, HW.CORE_COUNT, HW.NOC_FLIT_SIZE
STORE, PRINT, AWAIT, DELAY = range(1, 5)
NIU = 0xFFB20000
INITIATOR = NIU + 2 * HW.NIU_INITIATOR_SIZE
READ, ATOMIC, WRITE, ENABLES, INLINE, ANSWERED, MULTICAST, LINKED = 0, 1, 2, 4, 8, 16, 32, 64
RESERVE, Y_MAJOR, TO_SELF = 1 << 8, 1 << 16, 1 << 17
A, B, REGISTER = 0x80000, 0x90000, 0xFFB7F000 + HW.STREAM_BUFFER_START
SETTLE = [DELAY, 0, 4000]


def channel(number):
    return 1 << 7 | number << 13


def node(index):
    row, column = divmod(index, COLUMNS)
    return (HW.FIRST + column if column < 7 else HW.EIGHTH + column - 7) + (row << 6)


def at(row, column):
    return row * COLUMNS + column


def where_is(index):
    return f"({node(index) % 64}, {node(index) >> 6})"


def core(index, address):
    return node(index) * HW.NODE_UNIT << 32 | address


def rectangle(first, last, address):
    return node(first) * HW.FIRST_NODE_UNIT << 32 | core(last, address)


def dram(address):
    return address  # at node (0, 0)


def counter(index):
    return NIU + 0x200 + 4 * index


def request(control, target, back=core(0, B), length=16, data=0, tag=0, initiator=INITIATOR):
    fields = {0x00: target & 0xFFFFFFFF, HW.NIU_TARGET_MID: target >> 32, 0x0C: back & 0xFFFFFFFF,
              HW.NIU_RETURN_MID: back >> 32, 0x18: tag, 0x1C: control, 0x20: length,
              HW.NIU_DATA: data, HW.NIU_COMMAND: 1}
    return [AWAIT, initiator + HW.NIU_COMMAND, 0] + [
        word for offset, value in fields.items() for word in (STORE, initiator + offset, value)]


def stores(address, *values):
    return [word for n, value in enumerate(values) for word in (STORE, address + 4 * n, value)]


def prints(address, count=1):
    return [word for n in range(count) for word in (PRINT, address + 4 * n, 0)]


def fetched(address, words=1):
    """Steps that print the words at a NoC address."""
    here = 0xA0000 + address % 64
    return [*SETTLE, *request(READ | ANSWERED, address, core(0, here), 4 * words), *SETTLE,
            STORE, REGISTER - 0x1000, 0, AWAIT, counter(32), 0, AWAIT, counter(17), 0,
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
    (request(READ, core(CORES, A)), f"no node at {where_is(CORES)}, which would be core {CORES}"),
    (request(READ, core(200, A)), "which would be core 200"),
    (request(READ, (40 | 11 << 6) * HW.NODE_UNIT << 32), "no node at (40, 11)"),
    (request(READ, rectangle(1, 2, A)), "is no single node's"),
    (request(WRITE | MULTICAST, core(0, A), rectangle(1, 130, A)), "would be core 130"),
    (stores(NIU + 0x100, 0) + request(READ, (18 | 18 << 6) * HW.NODE_UNIT << 32), "no node at"),
    (request(READ, core(1, A + 4)), "differ modulo 16"),
    (request(READ, dram(16)), f"differ modulo {HW.NOC_DRAM_READ_ALIGNMENT}"),
    (request(READ, core(1, REGISTER), length=8), "a register is reached a word at a time"),
    (request(READ, core(1, REGISTER), core(0, B + 1), 1), "differ modulo 4"),
    (request(WRITE, core(0, A + REGISTER % 16), core(1, REGISTER), 2),
     "2 bytes to the 32-bit register"),
    (request(WRITE, core(0, A + 4), core(1, REGISTER), 4), "differ modulo 16"),
    (request(WRITE | INLINE, dram(0), length=15), "inline NoC write cannot go to DRAM"),
    (request(WRITE | INLINE, core(1, REGISTER + 2)), "is no multiple of 4"),
    (request(WRITE | ENABLES, core(0, A), core(1, A + 16)), f"10 is no multiple of {FLIT}"),
    (request(WRITE | ENABLES, core(0, A + 16), core(1, A)), f"10 is no multiple of {FLIT}"),
    (request(WRITE, core(0, A), core(0, A + 32), 64), "overlap its own destination"),
    (request(READ, core(0, A + 32), core(0, A), 64), "overlap its own destination"),
    (request(ATOMIC, dram(0), length=0x107C), "needs aligned words of L1"),
    (request(ATOMIC, core(1, REGISTER), length=0x107C), "needs aligned words of L1"),
    (request(ATOMIC | ANSWERED, core(1, A), core(0, B + 2), 0x107C), "0x90002 is none"),
    (request(ATOMIC, core(1, A), length=0x2000), "is no NoC atomic operation"),
    (request(READ, core(1, A + 16), core(0, B + 16), 17000), "more than a packet"),
    (request(WRITE, core(0, A), core(1, B), 65536) + request(READ, core(1, A), initiator=NIU),
     "while a long request is being cut into packets"),
    (request(READ | LINKED, core(1, A)) + request(READ, core(2, A)), "follows a linked one"),
    (request(READ | LINKED | channel(0), core(1, A)) + request(READ | channel(1), core(1, A)),
     "follows a linked one"),
    (request(WRITE | MULTICAST | RESERVE, core(0, A), rectangle(1, CORES - 1, A), 8192) * 2,
     "while this core's last one is on its way"),
    *where(not HW.NIU_INLINE_REACHES_L1,
           (request(WRITE | INLINE, core(1, A), length=15),
            "inline NoC write to L1, here 0x80000")),
    *where(HW.NIU_HAS_UPPER_WORDS,
           (stores(INITIATOR + 0x04, 1) + request(READ, core(1, A)), "0x100080000"),
           (stores(INITIATOR + 0x24, 1) + request(READ, core(1, A)), "4 GiB or more"),
           (stores(INITIATOR + 0x2C, 1) +
            request(WRITE | MULTICAST, core(0, A), rectangle(1, 2, A)), "leaves out a corner")),
])
def test_a_bad_request_is_a_fault(run, steps, cause):
    assert cause in run(steps, status=1)


def test_a_read_from_dram_is_aligned_as_the_chip_needs(run):
    read = request(READ | ANSWERED, dram(0x10020), core(0, 0x100000), 64) + SETTLE
    if HW.NOC_DRAM_READ_ALIGNMENT == 32:
        run(read)
    else:
        assert "0x10020 and 0x100000 differ modulo 64" in run(read, status=1)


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


@only_if(HW.NIU_INLINE_REACHES_L1)
def test_an_inline_write_chooses_its_bytes(run):
    inline = request(WRITE | INLINE, core(3, A + 4), length=0x30 | 0x8000 << 16, data=0x44332211)
    assert run(inline, fetched(core(3, A), 4)) == [0, 0x2211, 0, 0x44000000]


def test_chosen_bytes_are_written_and_no_others(run):
    source = stores(A, *[0x04030201] * 8) + SETTLE
    for place in core(3, B), dram(0x200000):
        assert run(source, request(WRITE | ENABLES, core(0, A), place, 0xC000000E),
                   fetched(place, 8)) == [0x04030200, *[0] * 6, 0x04030000]


def test_a_long_request_counts_as_its_packets(run):
    size = 2 * HW.NOC_MAX_PACKET_SIZE + 3616
    write = request(WRITE | ANSWERED, core(0, A), core(5, B), size, tag=3 << 10)
    assert run(stores(A + size - 4, 77), SETTLE, write, fetched(core(5, B + size - 4)),
               prints(counter(1)), prints(counter(16 + 3))) == [77, 3, 0]


@pytest.mark.parametrize("flags, first, last, reached, missed, answers", [
    (0, 0, at(1, 1), at(1, 1), 0, 3),
    (TO_SELF, 0, at(1, 1), 0, 2, 4),
    (Y_MAJOR, at(1, 2), at(5, 5), at(5, 5), at(5, 6), 20),
    (0, COLUMNS - 1, at(1, 1), at(1, 0), at(1, 2), 5),  # from the last column round to the second
    (0, CORES - COLUMNS, 1, CORES - COLUMNS + 1, at(1, 1), 3),  # from the last row to the first
])
def test_a_multicast_reaches_its_rectangle_and_each_core_answers(run, flags, first, last, reached,
                                                                 missed, answers):
    write = request(WRITE | INLINE | ANSWERED | MULTICAST | flags, rectangle(first, last, REGISTER),
                    length=15, data=9, tag=2 << 10)
    assert run(write, fetched(core(reached, REGISTER)), fetched(core(missed, REGISTER)),
               prints(counter(1)), prints(counter(16 + 2)),
               stores(NIU + HW.NIU_CLEAR_OUTSTANDING, 4),
               prints(counter(16 + 2))) == [9, 0, answers, (1 - answers) % 256, 0]


def test_a_core_can_opt_out_of_multicasts(run):
    opt_out = request(WRITE | INLINE, core(1, NIU + 0x108), data=0x25)
    write = request(WRITE | INLINE | ANSWERED | MULTICAST, rectangle(1, 3, REGISTER), data=9)
    assert run(opt_out, SETTLE, write, fetched(core(1, REGISTER)), prints(counter(1))) == [0, 2]


@only_if(HW.NIU_TRANSLATION_WORDS == 6)
def test_the_tables_keep_the_cores_in_place_and_name_dram_beyond_them(run):
    """As in Coordinates.md, for a chip that lacks its last two columns."""
    switches, *words = run(prints(NIU + 0x100), prints(NIU + 0x118, 12))
    entries = [word >> 5 * n & 31 for word in words for n in range(6)]
    assert switches == 1 << 14
    assert entries[:19] == [*range(17), 0, 9]
    assert entries[36:60] == [*range(12), 0, 1, 11, 2, 10, 3, 9, 4, 8, 5, 7, 6]


@only_if(HW.NIU_TRANSLATION_WORDS == 4)
def test_the_configuration_is_what_a_cards_firmware_leaves(run):
    """The tables are those of Coordinates.md, for a chip that lacks its last two rows."""
    assert run(prints(NIU + 0x100, 14), prints(NIU + 0x10120), stores(NIU + 0x10C, 7),
               prints(NIU + 0x10C)) == [
        1 << 14, 0, 0x21, 0, 0xC41, 0, 0x76543210, 0xFEDCBA98, 0x76432150, 0x98,
        0x76543210, 0xFEDCBA98, 0x75432160, 0xBA98, 0x23567849, 7]
