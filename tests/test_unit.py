"""Runs the cmocka programs among the tests."""

import subprocess
from pathlib import Path

import pytest
from conftest import CHIP
from hardware import once

PROGRAMS = sorted(f"{path.parent.name}/{path.stem}"
                  for path in Path(__file__).parent.glob("*/test_*.c"))
FOR_ALL_CHIPS = {"eval/test_contract", "eval/test_reference", "model/test_mad"}


@pytest.mark.parametrize("name", [pytest.param(name, marks=[once] * (name in FOR_ALL_CHIPS))
                                  for name in PROGRAMS])
def test_program(name, build, root):
    done = subprocess.run([build / CHIP / "tests" / name], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
