"""The figures of the chip under test, as the C compiler reads them in firmware/."""

import subprocess
import tempfile
from types import SimpleNamespace

import pytest
from conftest import CHIP, DEFAULT_CHIP, ROOT

HEADERS = "".join(f'#include "firmware/{name}.h"\n'
                  for name in ("hw/config", "hw/isa", "hw/isa_modes", "hw/timing", "launch"))
HEADERS += "#include CHIP_FILE(vector_unit.h)\n"


def constants(names="", **expressions):
    """constants("L1_SIZE CORE_COUNT", LAST="WORKER_X(7)") has each value as an attribute."""
    expressions = {name: name for name in names.split()} | expressions
    prints = "".join(f'__builtin_printf("%lld ", (long long)({text}));\n'
                     for text in expressions.values())
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run(["cc", f"-I{ROOT}", f"-DCRADLE_CHIP={CHIP}", "-xc", "-", "-o", "print"],
                       input=f"{HEADERS}int main(void) {{ {prints} }}", text=True, check=True,
                       cwd=directory)
        values = subprocess.check_output([f"{directory}/print"]).split()
    return SimpleNamespace(**dict(zip(expressions, map(int, values))))


def only_if(condition):
    """Marks a test of something that not every chip has."""
    return pytest.mark.skipif(not condition, reason=f"does not apply to {CHIP}")


# Marks a test, or as `pytestmark` a file, that would do the same on every chip.
once = pytest.mark.skipif(CHIP != DEFAULT_CHIP, reason=f"runs only for {DEFAULT_CHIP}")


def where(condition, *cases):
    """The cases of a parametrized test that need that of the chip."""
    return cases if condition else ()
