"""Runs the cmocka programs among the tests."""

import subprocess
from pathlib import Path

import pytest
from conftest import CHIP

PROGRAMS = sorted(f"{path.parent.name}/{path.stem}"
                  for path in Path(__file__).parent.glob("*/test_*.c"))


@pytest.mark.parametrize("name", PROGRAMS)
def test_program(name, build, root):
    done = subprocess.run([build / CHIP / "tests" / name], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
