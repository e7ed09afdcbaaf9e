"""What a bound in ULP leaves unsaid about sin, cos and tan, and the hardest inputs of atan2."""

import json

import numpy as np
import pytest

SMALL = {"sin": 100, "cos": 100, "tan": 80}
WAVES = [(name, dtype) for name in ("sin", "cos", "tan") for dtype in ("bf16", "fp32")]


def ulp_errors(results, exact):
    return np.abs(results - exact) / np.exp2(np.floor(np.log2(np.abs(exact))) - 23)


@pytest.mark.parametrize("name", ["sin", "cos", "tan"])
def test_the_floats_nearest_to_multiples_of_a_right_angle(name, qemu):
    """No float is nearer to one than the first, and none under 600 than the third."""
    hardest = [16367173 * 2.0**72, 10741887 * 2.0**11, 16573937 * 2.0**-16, 9882596 * 2.0**-21]
    x = np.float32([*hardest, np.finfo(np.float32).max, *np.arange(1, 1020) * np.pi / 2])
    exact = getattr(np, name)(x.astype(np.float64))
    assert np.abs(np.sin(2 * np.float64(hardest))).max() < 2**-25
    assert ulp_errors(qemu.run(name, x, dtype="fp32"), exact).max() < 2


def test_tan_beside_a_pole_and_far_out(qemu):
    np.testing.assert_allclose(qemu.run("tan", np.float32([1.5707963, 1.5707964, 4e9])),
                               [13245401.6, -22877332.4, -1.0978579], rtol=2**-22)


@pytest.mark.parametrize("name, dtype", WAVES)
def test_a_result_does_not_depend_on_its_tile(name, dtype, qemu):
    random = np.random.default_rng(5)
    x = np.float32(SMALL[name] * random.uniform(-1, 1, (8, 1024)) * random.random((8, 1024))**8)
    x[:, 1:5] = 0.0, -0.0, 1e-38, -1e-40
    alone = qemu.run(name, x.ravel(), dtype=dtype).reshape(x.shape)
    x[:, 0] = 1e30
    beside_a_large_angle = qemu.run(name, x.ravel(), dtype=dtype).reshape(x.shape)
    assert alone[:, 1:].tobytes() == beside_a_large_angle[:, 1:].tobytes()


@pytest.mark.parametrize("dtype", ["bf16", "fp16", "fp32"])
def test_the_crest_is_one(dtype, qemu):
    near = np.float32(np.pi / 2 + np.arange(-8192, 8192) * 2.0**-23)
    assert qemu.run("sin", near, dtype=dtype).max() == 1
    assert qemu.run("cos", np.float32([0, -0.0, 1e-30]), dtype=dtype).tolist() == [1, 1, 1]


@pytest.mark.parametrize("name, dtype", WAVES)
def test_large_angles_take_at_most_ten_times_the_slots(name, dtype, cli, tmp_path):
    def slots(value):
        np.save(tmp_path / "x.npy", np.full(16 * 1024, value, np.float32))
        cli("run", name, tmp_path / "x.npy", "-o", tmp_path / "y.npy", "--dtype", dtype,
            "--cores", "1", "--stats", tmp_path / "stats.json")
        return json.loads((tmp_path / "stats.json").read_text())["slots_per_row"]

    assert slots(0) == slots(SMALL[name]) < slots(1e30) <= 10 * slots(0)


def test_atan2_where_the_error_of_its_ratio_counts_double(qemu):
    """Just above a power of two, a ratio's arctangent is in the binade below."""
    random = np.random.default_rng(6)
    power = np.exp2(-random.integers(1, 5, 2**16))
    x = np.float32(np.exp2(random.uniform(-120, 127, power.size)))
    y = np.float32(x * random.uniform(power, np.tan(power)))
    exact = np.arctan2(y.astype(np.float64), x.astype(np.float64))
    assert ulp_errors(qemu.run("atan2", y, x, dtype="fp32"), exact).max() < 2


@pytest.mark.parametrize("dtype", ["bf16", "fp32"])
def test_atan2_keeps_the_least_normal_ratio(dtype, qemu):
    x = np.float32(np.outer(np.arange(128, 256) / 128, [1, 2.0**60, 2.0**127]).ravel())
    assert (qemu.run("atan2", x * np.float32(2**-126), x, dtype=dtype) == 2**-126).all()
