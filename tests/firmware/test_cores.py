"""Multicasts and NoC semaphores, by tests/kernels/cores."""

import pytest

import cradle
from conftest import KERNELS
from hardware import constants

HW = constants("CORE_COUNT WORKER_COLUMNS NOC_MAX_PACKET_SIZE")
COLUMNS, LAST = HW.WORKER_COLUMNS, HW.CORE_COUNT - 1
BUFFERS = {number: cradle.Buffer("bf16", 16) for number in (0, 1)}
both_nocs = pytest.mark.parametrize("noc", [0, 1])


def at(row, column):
    return row * COLUMNS + column


def between(*corners):
    rows, columns = map(sorted, zip(*(divmod(corner, COLUMNS) for corner in corners)))
    return {at(row, column) for row in range(rows[0], rows[1] + 1)
            for column in range(columns[0], columns[1] + 1)}


@pytest.fixture
def launch(case_number):
    def run(device, case, noc=0, sender=0, corners=(0, 3), size=512, rounds=4, cores=None):
        receivers = between(*corners) - {sender}
        cores = cores or sorted(receivers | {sender})
        args = [case_number("cores", case), noc, sender, *corners, len(receivers), size, rounds]
        return device.load(KERNELS / "cores").launch(
            cores=cores, buffers=BUFFERS, semaphores=[0, 0, 0], args=[args] * len(cores))

    return run


@pytest.fixture
def fault(launch):
    def run(*arguments, seed=0, device="qemu", **options):
        with cradle.Device(device, seed=seed) as opened, pytest.raises(cradle.DeviceError) as error:
            launch(opened, *arguments, **options)
        return str(error.value)

    return run


@both_nocs
@pytest.mark.parametrize("device", ["qemu", "ttsim"])
@pytest.mark.parametrize("case, sender, corners, size", [
    ("SHARE", 0, (0, LAST), 2048),
    ("SHARE", at(7, 4), (at(1, 2), at(3, 5)), 20000),
    ("SHARE_LINKED", at(2, 3), (at(3, 5), at(1, 2)), 20000),
    ("SHARE_WITH_SELF", at(5, 3), (at(6, 2), at(4, 5)), 9000),
    ("SHARE_WITH_SELF", 5, (5, 5), 512),
    ("SHARE", 5, (5, 5), 512),
    ("RING", 0, (0, 7), 9000),
    ("TAKE_TURNS", 0, (0, 7), 4096),
])
def test_cores_share_data(request, launch, device, noc, case, sender, corners, size):
    launch(request.getfixturevalue(device), case, noc, sender, corners, size)


@pytest.mark.parametrize("seed", range(1, 7))
def test_semaphores_and_channels_give_the_order_under_any_schedule(launch, seed):
    with cradle.Device(seed=seed) as device:
        for noc in 0, 1:
            launch(device, "FLAG_ROUNDS", noc, rounds=100)
            for case in "SHARE", "SHARE_LINKED", "SHARE_WITH_SELF", "RING":
                launch(device, case, noc, size=9000)


def test_a_hundred_rounds_of_flags_pass_on_ttsim(launch, ttsim):
    launch(ttsim, "FLAG_ROUNDS", rounds=100)


@pytest.mark.parametrize("case, options, cause", [
    ("FLAG_ROUNDS_UNANSWERED", {}, "may still be reading its source, the 4 bytes at 0x1690"),
    ("RING_UNORDERED", {"corners": (0, 7)}, "may still be reading its source, the 512 bytes"),
    ("RESET_IN_HASTE", {}, "store to 0x1690 races with core 0's write"),
    ("ALL_MULTICAST", {"corners": (0, 7), "size": 8192}, "the multicast meets one from core"),
    ("LINK_TO_ELSEWHERE", {}, "follows a linked one"),
    ("WAIT_IN_VAIN", {}, "waits for NoC semaphore 1, which stays 0"),
])
def test_the_model_names_a_mistake_and_its_line(fault, case, options, cause):
    message = fault(case, **options)
    assert cause in message and "at tests/kernels/cores/cases.h:" in message


def test_a_flag_on_another_channel_can_overtake_its_data(launch):
    messages = []
    for seed in range(1, 9):
        with cradle.Device(seed=seed) as device:
            try:
                launch(device, "FLAG_OVERTAKES")
            except cradle.DeviceError as error:
                messages.append(str(error))
                break
    assert "core 0's semaphore has overtaken the 512 bytes" in messages[0]


@pytest.mark.parametrize("case, options, cause", [
    ("WRONG_COUNT", {}, "num_dests must be 3"),
    ("NO_RECTANGLE", {}, "needs an address from get_noc_multicast_addr"),
    ("LINK_LEFT_OPEN", {}, "ends after a linked multicast"),
    ("SHARE", {"corners": (0, LAST + 1), "cores": [0]}, f"core {LAST + 1}: there is no such core"),
])
def test_the_firmware_names_a_mistake(fault, case, options, cause):
    assert cause in fault(case, **options)


def test_a_multicast_takes_the_time_of_its_path(launch):
    printed = []

    def cycles(noc, corners, size):
        launch(device, "TIME_MULTICAST", noc, 0, corners, size, cores=[0])
        return int(printed.pop())

    with cradle.Device(on_print=lambda core, risc, line: printed.append(line)) as device:
        near = cycles(0, (1, 1), 32)
        # An answer goes on round its row, so only the reservation, there and back, is longer.
        assert cycles(0, (3, 3), 32) - near == 2 * 2 * 9
        # The other NoC flows the other way, so there core 3 is the nearer.
        assert cycles(1, (1, 1), 32) - cycles(1, (3, 3), 32) == 2 * 2 * 9
        # Two more packets of 257 flits, one a cycle, which share links with a flit from each core.
        for corners, answers in ((1, 1), 1), ((0, LAST), LAST):
            packet = HW.NOC_MAX_PACKET_SIZE
            more = cycles(0, corners, 4 * packet) - cycles(0, corners, 2 * packet)
            assert 2 * 257 <= more <= 2 * (257 + answers)
