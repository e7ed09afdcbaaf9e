""".npy files as people save them, and files that are something else."""

import gzip
import io
import os
import pickle
import resource

import numpy as np
import pytest

CLEAN = (np.arange(2 * 19 * 35, dtype=np.float32) % 101).reshape(2, 19, 35)


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + data


def promising(shape):
    return with_header(f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}")


def archive():
    file = io.BytesIO()
    np.savez(file, x=CLEAN)
    return file.getvalue()


TYPES = "<f2 >f2 >f4 <f8 >f8 i1 u1 <i2 >u2 >i4 <u4 <i8 >i8 <u8".split()
VARIANTS = {
    **{name: saved(CLEAN.astype(name)) for name in TYPES},
    **{f"version {n}": saved(CLEAN, (n, 0)) for n in (1, 2, 3)},
    **{f"fortran {name}": saved(np.asfortranarray(CLEAN, name)) for name in ("<f4", ">f8", "u1")},
    "another writer": with_header('{"shape":(2L,19L,35L),"fortran_order":False,"descr":"=f4"}',
                                  CLEAN.tobytes()),
}

BAD = {
    "is empty": b"",
    "not a .npy file": b"1.0, 2.0\n",
    "numpy.save": pickle.dumps(CLEAN),
    "zip archive": archive(),
    "gzip": gzip.compress(saved(CLEAN)),
    "version is 4.0": b"\x93NUMPY\4\0" + saved(CLEAN)[8:],
    "cut short in its header": saved(CLEAN)[:40],
    "of its 5320 bytes": saved(CLEAN)[:-1],
    "several are saved": saved(CLEAN) * 2,
    "complex": saved(CLEAN.astype("c8")),
    "strings": saved(["a"]),
    "Python objects": saved(np.array([None])),
    "structured": saved(np.zeros(2, [("a", "f4")])),
    "bfloat16": saved(np.zeros(2, "V2")),
    "malformed": with_header("{'descr': '<f4', 'shape': (1,)}"),
    "negative": promising((-1,)),
    "limit of 2147483648 values": promising((2**32, 2**32)),
    "past the limit of 2": promising((0, 10**30)),
    "rank is past the limit": promising((1,) * 33),
    "of its 8589934592 bytes": promising((2**31,)),
    "header is past the limit": b"\x93NUMPY\2\0\xff\xff\xff\xff",
}


@pytest.mark.parametrize("name", VARIANTS)
def test_variant_gives_the_clean_files_result(cli, tmp_path, name):
    (tmp_path / "x.npy").write_bytes(VARIANTS[name])
    cli("run", "identity", "x.npy", "-o", "y.npy", cwd=tmp_path)
    assert (tmp_path / "y.npy").read_bytes() == saved(CLEAN)


@pytest.mark.parametrize("shape", [(), (0,), (4, 0, 3), (5,), (1,) * 32])
def test_scalars_and_empty_arrays_keep_their_shape(cli, tmp_path, shape):
    np.save(tmp_path / "x.npy", np.full(shape, 2.5))
    cli("run", "floor", "x.npy", "-o", "y.npy", cwd=tmp_path)
    y = np.load(tmp_path / "y.npy")
    assert y.dtype == np.float32 and np.array_equal(y, np.full(shape, 2))


@pytest.mark.parametrize("cause", BAD)
def test_other_contents_are_named_under_a_memory_cap(cli, tmp_path, cause):
    (tmp_path / "x.npy").write_bytes(BAD[cause])
    (tmp_path / "y.npy").write_bytes(b"kept")
    done = cli("run", "i0", "x.npy", "-o", "y.npy", cwd=tmp_path, status=2,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20)))
    assert "x.npy: " in done.stderr and cause in done.stderr
    assert (tmp_path / "y.npy").read_bytes() == b"kept"
    assert sorted(os.listdir(tmp_path)) == ["x.npy", "y.npy"]


def test_a_tensor_past_the_padded_limit_is_refused_unread_under_a_memory_cap(cli, tmp_path):
    """2^27 tensor rows of one value are 512 MiB in the file, and 2^32 values as tiles."""
    with open(tmp_path / "x.npy", "wb") as file:
        file.truncate(file.write(promising((1, 2**14, 2**13, 1))) + 2**29)
    done = cli("run", "max_pool2d", "x.npy", "-o", "y.npy", "--kernel", 2, "--layout", "tiled",
               cwd=tmp_path, status=2,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (64 << 20, 64 << 20)))
    assert "limit of 2147483648" in done.stderr
