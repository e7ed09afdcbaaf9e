"""A simulator behind the libttsim ABI names its chip, whichever is the default."""

import pytest
from conftest import CHIP, ROOT

import cradle

OTHERS = sorted({path.parent.name for path in ROOT.glob("firmware/hw/*/traits.h")} - {CHIP})


@pytest.fixture(params=["libcradlesim", "ttsim"])
def name(request, build):
    if request.param == "ttsim":
        return request.getfixturevalue("ttsim_name")
    return f"ttsim:{build}/lib/cradle/sim/{CHIP}/libcradlesim.so"


@pytest.mark.parametrize("default", OTHERS)
def test_a_simulator_gets_the_kernels_of_its_own_chip(name, default, monkeypatch):
    monkeypatch.setenv("CRADLE_CHIP", default)
    with cradle.Device(name) as device:
        assert device.chip == CHIP
        assert device.run("floor", [2.5, -0.5]).tolist() == [2, -1]


@pytest.mark.parametrize("other", OTHERS)
def test_a_simulator_refuses_to_be_another_chip(cli, name, other):
    done = cli("run", "floor", "--values", 1, "--device", name, "--chip", other, status=2)
    assert f"is not a {other}" in done.stderr


@pytest.mark.parametrize("other", OTHERS)
def test_an_op_is_refused_on_another_chip(cli, build, other):
    package = build / "lib/cradle" / CHIP / "ops/floor"
    done = cli("run", package, "--values", 1, "--chip", other, status=2)
    assert f"built for another chip than {other}" in done.stderr


def test_an_unknown_chip_is_refused_with_the_known_ones(cli):
    message = cli("run", "floor", "--values", 1, "--chip", "grayskull", status=2).stderr
    assert all(chip in message for chip in [CHIP, *OTHERS])
