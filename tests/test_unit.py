"""Runs the cmocka programs of tests/unit."""

import subprocess
from pathlib import Path

import pytest

PROGRAMS = sorted(path.stem for path in Path(__file__).with_name("unit").glob("test_*.c"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name, build, root):
    done = subprocess.run([build / "tests/unit" / name], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
