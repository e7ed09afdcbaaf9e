"""Fixtures for every test. `make test` builds what they need and sets the environment."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("CRADLE_BUILD", ROOT / "build"))
DEFAULT_CHIP = "wormhole"
CHIP = os.environ.setdefault("CRADLE_CHIP", DEFAULT_CHIP)
KERNELS = BUILD / CHIP / "tests/kernels"
PACKAGES = BUILD / "lib/cradle" / CHIP / "ops"
TTSIM = os.environ.get("TTSIM")

# A make that a test starts is no part of the one that started the tests.
for inherited in "MAKEFLAGS", "MAKELEVEL":
    os.environ.pop(inherited, None)

# A shell's background job ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

sys.path.insert(0, str(ROOT / "host/python"))
import cradle  # noqa: E402


class SkipWithoutTorch:
    """The last importer to be asked. Ubuntu 24.04 has no package of torch."""

    @staticmethod
    def find_spec(name, *_):
        if name == "torch":
            pytest.skip("needs torch", allow_module_level=True)


sys.meta_path.append(SkipWithoutTorch)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return BUILD


@pytest.fixture(scope="session")
def cli():
    """cli("run", "i0", ...) runs the program, and requires that it exits with `status`."""

    def run(*arguments, status=0, **options):
        done = subprocess.run([BUILD / "bin/cradle", *map(str, arguments)], capture_output=True,
                              text=True, timeout=600, **options)
        assert done.returncode == status, done.stdout[-2000:] + done.stderr
        return done

    return run


@pytest.fixture
def qemu():
    """The modelled device, booted once for all tests."""
    return cradle.device()


@pytest.fixture(scope="session")
def ttsim_name():
    if not TTSIM:
        pytest.skip("needs make test TTSIM=path/to/libttsim.so")
    return f"ttsim:{TTSIM}"


@pytest.fixture
def ttsim(ttsim_name):
    return cradle.device(ttsim_name)


@pytest.fixture(scope="session")
def case_number():
    """case_number("cores", "RING") is the argument for which that test program does that."""

    def find(program, case):
        (header,) = (ROOT / "tests/kernels" / program).glob("*.h")
        return re.findall(r"^    (\w+),", header.read_text(), re.MULTILINE).index(case)

    return find


@pytest.fixture(scope="session")
def fault_number(case_number):
    return lambda fault: case_number("faults", fault)


@pytest.fixture(scope="session")
def lines_named():
    """The path and the text of each line of source that a fault's message names."""
    return lambda message: [(path, (ROOT / path).read_text().splitlines()[int(line) - 1])
                            for path, line in re.findall(r"^    at (\S+):(\d+)", message, re.M)]


def pytest_collection_modifyitems(items):
    """The installation's tests share one worker for longest, so they start first."""
    items.sort(key=lambda item: item.path.name != "test_install.py")
