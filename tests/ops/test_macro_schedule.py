"""The macro schedule gives the plain one's bits, in fewer slots, wherever a schedule is chosen."""

import json

import numpy as np
import pytest
from conftest import BUILD, cradle
from report.ops import DTYPES, find_ops

OPS = {op.name: op for op in find_ops(BUILD)}


def digests(cli, *arguments):
    lines = cli("ulp", *arguments, "--json").stdout.splitlines()
    return [json.loads(line)["digest"] for line in lines]


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_op_gives_the_same_bits_on_the_device(qemu, dtype):
    """Five tiles on a core reach both halves of Dst. The last has values for the slow paths."""
    values = np.random.default_rng(2).normal(0, 2, (4, 5 * 1024)).astype(np.float32)
    values[:, -1024:] *= 1000
    for name, op in OPS.items():
        operands = values[:op.package["arity"]]
        plain, macro = (np.asarray(qemu.run(name, *operands, dtype=dtype, cores=1, schedule=choice))
                        for choice in ("plain", "macro"))
        assert plain.tobytes() == macro.tobytes(), name


def test_ulp_runs_the_macro_words_with_and_without_a_device(cli):
    common = "exp", "sin", "--dtype", "all", "--sample", 65536
    plain = digests(cli, *common, "--no-device")
    assert digests(cli, *common, "--no-device", "--schedule", "macro") == plain
    assert digests(cli, *common, "--device", "qemu", "--schedule", "macro") == plain


@pytest.mark.parametrize("name, target", [("round", 4), ("floor", 7)])
def test_the_device_counts_the_macro_schedule_s_slots(cli, name, target):
    done = cli("bench", name, "--dtype", "bf16", "--schedule", "macro", "--json")
    [row] = json.loads(done.stdout)
    assert row["slots_per_row"] == OPS[name].kernel("bf16")["macro"]["slots"] <= target


def test_an_unknown_schedule_is_refused(qemu):
    with pytest.raises(ValueError, match="plain or macro"):
        qemu.run("exp", np.zeros(4, np.float32), schedule="fast")


def test_selftest_runs_the_macro_words(cli):
    assert "DIFFERS" not in cli("selftest", "exp", "--schedule", "macro").stdout


def test_ttsim_refuses_the_macro_words(ttsim):
    with pytest.raises((cradle.DeviceError, cradle.UsageError), match="(?i)macro"):
        ttsim.run("exp", np.zeros(4, np.float32), schedule="macro")
