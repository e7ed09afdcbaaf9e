"""cradle-fit. The tutorial's test runs it from an installation."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT
from hardware import once

pytestmark = once
SOURCES = ROOT / "ckernels/sfpu"
EMPTY = "static const float P[] = {0};\n"
HEAD = "from fit import *\nx = BF16.values(1, 2)\ndef constants():\n    return "


def fit(recipe, **environment):
    return subprocess.run([BUILD / "bin/cradle-fit", recipe], capture_output=True, text=True,
                          env={**os.environ, **environment})


@pytest.mark.skipif(not shutil.which("sollya"), reason="needs Sollya")
@pytest.mark.parametrize("name", ["activations/sigmoid.c", "hyperbolic/hyperbolic.h"])
def test_a_recipe_restores_its_constants(name, tmp_path):
    source = SOURCES / name
    recipe = shutil.copy(source.with_name(f"{source.stem}_fit.py"), tmp_path)
    shutil.copy(SOURCES / "exponential_fit.py", tmp_path)
    spoilt, count = re.subn(r"0x1\.\w+p", "0x1p", source.read_text())
    (tmp_path / source.name).write_text(spoilt)
    assert count and fit(recipe).returncode == 0
    assert (tmp_path / source.name).read_text().split() == source.read_text().split()


@pytest.mark.parametrize("result, status, message", [
    ('{"P": fit_polynomial(x, [0, 1], Intervals.rounding(1 / x, BF16))}', 1, "no constants found"),
    ('{"P": fit_polynomial(x, [0, 1], Intervals.around(x - 1, x - 1))}', 2, "is empty"),
    ('{"P": minimax("x", 0, 1, [1])}', 2, "apt install sollya"),
    ('{"P": [1.0], "Q": [2.0]}', 2, "must define the constant Q"),
    ('{"P": [1e39]}', 2, "not a finite float"),
    ("[1.0]", 2, "returns a dict"),
])
def test_a_recipe_that_fails_gets_one_line_and_changes_nothing(result, status, message, tmp_path):
    (tmp_path / "line.c").write_text(EMPTY)
    (tmp_path / "line_fit.py").write_text(HEAD + result)
    done = fit(tmp_path / "line_fit.py", PATH=str(tmp_path))
    assert done.returncode == status and message in done.stderr and done.stderr.count("\n") == 1
    assert (tmp_path / "line.c").read_text() == EMPTY
