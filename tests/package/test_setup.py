"""mk/setup.sh, against a stand-in for apt that installs nothing."""

import os
import re
import subprocess

import pytest
from hardware import once

pytestmark = once

APT = """#!/bin/sh
for wanted; do :; done
case $* in
update*) ;;
*--simulate*) [ -e installed ] || seq -f 'Inst package%g' 100 ;;
*)  seq -f 'Unpacking package%g' 100
    [ ! -e broken ] || { echo 'E: the disk is full' && exit 100; }
    seq -f 'Setting up package%g' 100
    echo "$wanted" >>installed ;;
esac
"""


@pytest.fixture
def run_setup(root, tmp_path):
    for name, text in ("apt-get", APT), ("sudo", '#!/bin/sh\nexec "$@"\n'):
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    return lambda *goals: subprocess.run(
        [root / "mk/setup.sh", *goals], cwd=tmp_path, capture_output=True, text=True,
        env={**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"})


@pytest.mark.parametrize("goals, needed, not_needed", [
    ("demo", "gcc libflint-dev libflint-arb-dev", "python3-numpy g++ clang gdb-multiarch"),
    ("op-exp deb", "gcc dpkg-dev", "python3-numpy libcmocka-dev"),
    ("test", "gcc python3-torch libcmocka-dev", "clang clang-tidy mypy"),
    ("fuzz-quick", "gcc clang", "python3-numpy"),
    ("", "gcc python3-torch clang mypy sollya", ""),
])
def test_a_goal_gets_only_its_packages(run_setup, tmp_path, goals, needed, not_needed):
    assert run_setup(*goals.split()).returncode == 0
    installed = set(re.split(r"[\s,]+", (tmp_path / "installed").read_text()))
    assert installed >= set(needed.split()) and not installed & set(not_needed.split())


def test_progress_is_short_and_a_second_run_does_nothing(run_setup, tmp_path):
    assert run_setup("demo").stdout.splitlines()[1:] == ["Installing 100 packages", "." * 100]
    assert run_setup("demo").stdout == ""
    assert len((tmp_path / "installed").read_text().splitlines()) == 1


def test_a_failure_shows_what_apt_said(run_setup, tmp_path):
    (tmp_path / "broken").touch()
    done = run_setup("demo")
    assert done.returncode == 1 and "the disk is full" in done.stderr
