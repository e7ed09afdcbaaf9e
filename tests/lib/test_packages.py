"""What the library refuses of a package."""

import json
import shutil

import pytest
from conftest import CHIP, PACKAGES

STAMP = f"{CHIP} 0.".encode()


@pytest.fixture
def package(tmp_path):
    return shutil.copytree(PACKAGES / "floor", tmp_path / "mine")


@pytest.mark.parametrize("command", [["run", "--values", "1"], ["load"]], ids=["run", "load"])
@pytest.mark.parametrize("old, new, cause", [
    (STAMP, STAMP.replace(b"0.", b"9."), "another release"),
    (b".cradle\0", b".cradlx\0", "another release"),  # the first release had no stamp
    (STAMP, b"pin" + STAMP[3:], "another chip"),
])
def test_a_stale_package_is_refused(cli, package, command, old, new, cause):
    elf = package / "trisc2.elf"
    assert old in elf.read_bytes()
    elf.write_bytes(elf.read_bytes().replace(old, new))
    message = cli(command[0], package, *command[1:], status=2).stderr
    assert "trisc2.elf" in message and cause in message and "rebuild it" in message


@pytest.mark.parametrize("keys, cause", [
    ({"max_ulps": 2}, 'unknown key "max_ulps"'),
    ({"scalar": {"name": "n", "type": "int", "defualt": 1}}, 'unknown key "defualt"'),
    ({"scalar": {"name": "n", "type": "double"}}, "int or float"),
    ({"scalar": {"name": "n", "type": "float", "min": 0}}, "only a scalar of type int"),
    ({"max_ulp": "2"}, "Expected real or integer"),
    ({"arity": 5}, "arity must be from 1 to 4"),
    ({"elementwise": False}, "launch it as a program"),
    ({"name": "max_pool2d", "elementwise": False}, "launch it as a program"),
])
def test_a_key_that_cannot_apply_is_refused(cli, package, keys, cause):
    (package / "op.json").write_text(json.dumps({"name": "mine", "arity": 1, **keys}))
    assert cause in cli("run", package, "--values", "1", status=2).stderr


def test_a_key_given_twice_is_refused(cli, package):
    (package / "op.json").write_text('{"name": "mine", "arity": 2, "arity": 1}')
    assert "duplicate" in cli("run", package, "--values", "1", status=2).stderr
