"""The command line: its usage errors, its tables and its statistics."""

import json
import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from workplace import RUN, in_a_folder_with_an_input  # noqa: F401
from conftest import PACKAGES


@pytest.mark.parametrize("command, cause", [
    ("frobnicate", "unknown command"),
    ("run", "name an op"),
    ("run i7 x.npy -o y.npy", "unknown op 'i7'"),
    ("run ./nothing x.npy -o y.npy", "nothing/op.json: No such file"),
    ("run i0 missing.npy -o y.npy", "missing.npy: No such file"),
    ("run i0 . -o y.npy", "Is a directory"),
    ("run i0 x.npy", "-o OUT.npy"),
    ("run i0 x.npy -o no/such/y.npy", "cannot write no/such/y.npy"),
    ("run i0 x.npy -o .", "Is a directory"),
    ("run i0 x.npy -o y.npy --stats y.npy", "two outputs"),
    ("run i0 x.npy x.npy -o y.npy", "takes 1 input"),
    ("run i0_bw x.npy -o y.npy", "takes 2 inputs"),
    ("run i0_bw --values 1,2 --values 3,4,5 -o y.npy", "broadcast"),
    ("run i0 --values 1,two", "'two' is not a number"),
    ("run i0 x.npy -o y.npy --dtype fp8", "dtype must be"),
    ("run i0 x.npy -o y.npy --cores 141", "--cores must be a whole number from 1 to"),
    ("run i0 x.npy -o y.npy --decimals 0", "run i0: unrecognized option '--decimals'"),
    ("run round x.npy -o y.npy --decimals 1.5", "whole number"),
    ("run i0 x.npy -o y.npy --kernel 2", "unrecognized option '--kernel'"),
    ("run --kernel 2 i0 x.npy -o y.npy", "i0 takes no kernel"),
    ("run --indices i.npy i0 x.npy -o y.npy", "i0 takes no --indices"),
    ("run max_pool2d x.npy -o y.npy", "needs kernel"),
    ("run max_pool2d --values 1 --kernel 1", "needs .npy files"),
    ("run max_pool2d x.npy -o y.npy --kernel 1 --data-format chwn", "nhwc or nchw"),
    ("run max_pool2d x.npy -o y.npy -o i.npy --indices j.npy --kernel 1", "both -o and --indices"),
    ("run i0 x.npy -o z.npy -o y.npy", "i0 has 1 result"),
    ("run i0 x.npy -o y.npy --stats a --stats b", "--stats is given twice"),
    ("run i0 x.npy -o y.npy --trace a --trace b", "--trace is given twice"),
    ("run i0 x.npy -o y.npy --timeout 5", "a card a timeout"),
    ("run i0 x.npy -o y.npy --gdb-core 0", "without --gdb"),
    ("run i0 x.npy -o y.npy --gdb-risc brisc", "without gdb"),
    ("load none.elf --core 1 --gdb socket --gdb-core 2", "--gdb-core cannot apply"),
    ("bench i0 --decimals 1", "unrecognized option"),
    ("bench round i0 --decimals 1", "one op"),
    ("run round --values 1 --decimals 1 --scalar 2", "given twice"),
    ("bench i0 --samples", "cannot apply"),
    ("bench i0 --dtype int32", "dtype must be"),
    ("run i0 x.npy -o y.npy --device gpu", "qemu, ttsim:PATH or tt:N"),
    ("run i0 x.npy -o y.npy --device tt:../x", "card's number"),
    ("run i0 x.npy -o y.npy --device ttsim:missing.so", "github.com/tenstorrent/ttsim"),
    ("run i0 x.npy -o y.npy --device ttsim:x.npy", "is no libttsim"),
])
def test_bad_usage_is_named_and_changes_nothing(cli, command, cause):
    with open("y.npy", "w") as file:
        file.write("kept")
    assert cause in cli(*command.split(), status=2).stderr
    assert open("y.npy").read() == "kept" and sorted(os.listdir()) == ["x.npy", "y.npy"]


def test_stats_describe_the_launch(cli):
    cli(*RUN, "-o", "y.npy", "--out-dtype", "bf16", "--cores", 2, "--stats", "s.json")
    stats = json.load(open("s.json"))
    assert [stats[key] for key in ("op", "dtype", "out_dtype", "cores")] == [
        "floor", "fp32", "bf16", 2]
    assert stats["cycles"] > 3 * 32 * stats["slots_per_row"] > 0


def test_values_are_printed_with_references_and_errors(cli):
    table = cli("run", "i1", "--values", "0.3,-91.5,nan", "--dtype", "bf16").stdout
    rows = [line.split() for line in table.splitlines()]
    assert rows[0] == ["x", "result", "reference", "ulp"]
    assert float(rows[1][0]) == pytest.approx(0.30078125)
    assert float(rows[2][1]) == pytest.approx(-2.27e38, rel=0.01) and float(rows[2][3]) < 1
    assert rows[3][:3] == ["nan"] * 3


def test_ops_lists_the_same_in_text_and_json(cli):
    names = [line.split()[0] for line in cli("ops").stdout.splitlines()]
    listed = {op["name"]: op for op in json.loads(cli("ops", "--json").stdout)}
    assert names == list(listed) and {"i0", "round", "max_pool2d"} <= set(names)
    assert listed["i0_bw"]["arity"] == 2 and listed["i1"]["max_ulp"]["fp32"] == 2
    assert listed["i0"]["backward"] == "i0_bw" and listed["round"]["parameters"][0]["name"] == (
        "decimals")
    assert listed["max_pool2d"]["results"][1] == "indices"


@pytest.mark.parametrize("types, dtype", [
    (["f4"], "fp32"), (["f8"], "fp32"), (["i2"], "fp32"), (["f2"], "fp16"), (["f2", "f4"], "fp32"),
])
def test_the_default_format_follows_the_data(cli, types, dtype):
    files = [f"{name}.npy" for name in types]
    for name, file in zip(types, files):
        np.save(file, np.array([257.5, 1001, 0.999]).astype(name))
    cli("run", "floor" if len(files) == 1 else "atan2", *files, "-o", "y.npy", "--stats", "s.json")
    assert json.load(open("s.json"))["dtype"] == dtype
    assert len(files) > 1 or np.load("y.npy").tolist() == [257, 1001, 0]


def test_values_run_in_fp32(cli):
    rows = cli("run", "floor", "--values", "257.5,1001,0.999").stdout.splitlines()[1:]
    assert [row.split()[1] for row in rows] == ["257", "1001", "0"]


def test_pooling_takes_its_parameters_and_a_file_for_each_result(cli):
    image = -np.arange(1, 17, dtype=np.float32)
    np.save("nchw.npy", np.stack([image, 2 * image]).reshape(1, 2, 4, 4))
    pool = ["nchw.npy", "--stride", 2, "--padding-end", "1,1", "--data-format", "nchw"]
    cli("run", "max_pool2d", *pool, "--kernel-size", 3, "-o", "y.npy", "-o", "i.npy")
    cli("run", "--kernel", 3, "--indices", "j.npy", "max_pool2d", *pool, "-o", "z.npy")
    for values, indices in ("y.npy", "i.npy"), ("z.npy", "j.npy"):
        assert np.load(values).tolist() == [[[[-1, -3], [-9, -11]], [[-2, -6], [-18, -22]]]]
        assert np.load(indices).tolist() == [[[[0, 2], [8, 10]]] * 2]


def test_a_users_scalar_is_an_option_by_its_name(cli):
    def package(scalar):
        shutil.copytree(PACKAGES / "round", scalar)
        manifest = Path(scalar, "op.json")
        manifest.write_text(re.sub(r"\bdecimals\b", scalar, manifest.read_text()))
        return f"./{scalar}"

    op = package("kept_digits")
    assert "--kept-digits=N" in cli("run", op, "--help").stdout
    for option in "--kept-digits", "--scalar":
        table = cli("run", op, "--values", 1234, option, -2).stdout
        assert table.split()[4:] == ["1234", "1200", "1200", "0.000"]
    assert cli("run", "--scalar", -2, op, "--values", 1234).stdout == table
    assert "both an option" in cli("run", package("seed"), "--values", 1, "--seed", 1,
                                   status=2).stderr


def test_bench_takes_an_ops_parameters(cli):
    plain, scaled = (json.loads(cli("bench", "round", "--json", "--dtype=bf16", *more).stdout)[0]
                     for more in ([], ["--decimals", 2]))
    assert scaled["slots_per_row"] > plain["slots_per_row"]


def test_bench_runs_the_samples_of_an_ops_entry(cli):
    rows = json.loads(cli("bench", "max_pool2d", "--samples", "--json", "--cores", 2).stdout)
    assert len(rows) > 1 and all(row["cycles"] and "kernel" in row["name"] for row in rows)


def test_selftest_takes_the_ops_that_are_named(cli):
    assert "1 of 1 ops agree" in cli("selftest", "floor", "--seed", 1).stdout


@pytest.mark.parametrize("counts, corner", [("true", 4 / 9), ("false", 1)])
def test_a_flag_that_is_on_by_default_can_be_turned_off(cli, counts, corner):
    np.save("ones.npy", np.ones((1, 3, 3, 1), np.float32))
    cli("run", "avg_pool2d", "ones.npy", "-o", "y.npy", "--kernel", 3, "--padding", 1,
        "--count-include-pad", counts)
    assert np.load("y.npy")[0, 0, 0, 0] == pytest.approx(corner)
