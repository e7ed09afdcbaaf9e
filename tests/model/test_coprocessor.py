"""The unpackers, the FPU, the packers and the scalar unit, by raw words, against ttsim and numpy.

CHIP/coprocessor_digests.json holds ttsim's answers, or null for a case that it refuses. To record
them anew:
    CRADLE_CHIP=CHIP PYTHONPATH=tests python3 tests/model/test_coprocessor.py path/to/libttsim.so
"""

import hashlib
import json
import sys
import zlib
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from conftest import CHIP, cradle
from hardware import constants, where
from tensix_script import (BF16, BFP2, BFP4, BFP8, BFP8A, FP8, FP16, FP32, INT8, INT16,
                           INT32, SRCA, SRCB, TF32, Script)

DIGESTS = Path(__file__).parent / CHIP / "coprocessor_digests.json"
ZEROACC_16_ROWS, ZEROACC_ALL, ONE = 1, 3, 0x3f80


def awkward_floats(random, count):
    """Crowded with ties, zeros, subnormals, infinities and NaNs."""
    exponent = random.choice([0, 0, 1, 2, 63, 64, *range(120, 130), 254, 255], count)
    mantissa = random.randint(0, 1 << 23, count)
    mantissa &= random.choice([0x7fffff, 0x7fffff, 0x7f8000, 0], count)
    mantissa |= random.choice([0] * 7 + [0x7f0000], count)
    return (random.randint(0, 2, count) << 31 | exponent << 23 | mantissa).astype(np.uint32)


def high_halves(floats):
    return (floats.view(np.uint32) >> 16).astype(np.uint16)


def without_largest_subnormals(values, pattern):
    """The specification rounds these bf16 up to a normal value of six bits, and ttsim does not."""
    return np.where(values & 0x7fff == pattern, values & 0x8000, values)


def pack_16_bit_dst(random, source, flush, formats):
    values = high_halves(awkward_floats(random, 1024))
    if formats == (BFP8, BF16):
        values = without_largest_subnormals(values, 0x7f00 if source == INT16 else 0x007f)
    script = Script(values)
    script.unpack(0, (source, source))
    script.move_tile(source, flush=flush)
    script.pack(formats)
    return script


def pack_32_bit_dst(random, formats):
    values = awkward_floats(random, 1024)
    values[:256] &= 0x81ffffff
    values[256:768] &= 0xbfffffff
    script = Script(values)
    script.pack(formats, script.load_tile(FP32))
    return script


def unpack(random, formats, wide, shape):
    """Both banks are filled first, since a short unpack leaves the rest of its bank alone."""
    script = Script(awkward_floats(random, 4096))
    for bank in range(2):
        script.unpack(2048 * bank, (INT16, INT16))
        script.move_tile(INT16)
    script.unpack(64, formats, **dict(shape))
    script.move_tile(TF32 if wide else formats[1], wide)
    script.pack((FP32, FP32) if wide else (INT16, INT16), wide)
    return script


def awkward_halves(random, count):
    """The same for FP16."""
    exponent = random.choice([0, 1, 2, *range(10, 20), 30, 31], count)
    mantissa = random.randint(0, 1 << 10, count) & random.choice([0x3ff, 0x3ff, 0x3f8, 0], count)
    mantissa |= random.choice([0] * 7 + [0x3fc], count)
    return (random.randint(0, 2, count) << 15 | exponent << 10 | mantissa).astype(np.uint16)


def around_fp16(random, count):
    """fp32 that covers FP16's range, and goes a little past it."""
    exponent = random.choice([0, 255, *range(109, 147)], count).astype(np.uint32)
    return awkward_floats(random, count) & 0x807fffff | exponent << 23


def tile_in_dst(random, source):
    """A script that has put a tile of that format in Dst; and whether Dst has 32 bits."""
    values = awkward_halves(random, 1024) if source == FP16 else around_fp16(random, 1024)
    if source == INT32:
        values = (values & 0x7fffffff) >> random.choice([0, 21, 23, 25], 1024).astype(np.uint32)
    script = Script(high_halves(values) if source == BF16 else values)
    return script, script.load_tile(source)


def pack_with(random, source, formats, fields):
    script, wide = tile_in_dst(random, source)
    script.pack(formats, wide, **dict(fields))
    return script


def pack_with_a_mask_for_each_row(random):
    """Some rows of a face take the second mask. The first pack ends inside a face."""
    script, _ = tile_in_dst(random, BF16)
    script.configure(1, PACK_EDGE_MASK=0)
    for rows in 4, 32:
        script.pack((BF16, BF16), rows=rows, PACK_EDGE_ROW_MAPPING=0x55555554)
    return script


def pack_onto_l1(random, source):
    script, wide = tile_in_dst(random, source)
    script.pack((source, source), wide, rows=32)
    script.written = 0
    script.pack((source, source), wide, row=32, rows=32, PACKER_L1_ACCUMULATE=1)
    return script


def unpack_small(random, formats):
    data = random.randint(0, 256, 2048, np.uint8)
    if formats[0] == FP32:
        data = around_fp16(random, 1024)
    script = Script(data)
    script.unpack(0, formats)
    script.move_tile(formats[1])
    script.pack((INT16, INT16))
    return script


def small_matrix_unit(random, name, source, wide, unsigned):
    """FP16 or INT8 in SrcA and SrcB, onto the same or onto 32 bits in Dst."""
    operands = random.randint(0, 256, 4096, np.uint8)
    if source == FP16:
        operands = awkward_halves(random, 2048)
    script, _ = tile_in_dst(random, FP16 if not wide else FP32 if source == FP16 else INT32)
    script.data = script.data.ljust(4096) + operands.tobytes()
    script.configure(SRCA_UNSIGNED=unsigned, SRCB_UNSIGNED=unsigned)
    for src in SRCA, SRCB:
        script.unpack(4096 + 2048 * src, (source, source), src)
    script.start_math(source, wide, flush=True)
    take_steps(script, MATRIX_STEPS[name])
    script.pack((INT32, INT32) if wide else (INT16, INT16), wide, rows=32)
    return script


def take_steps(script, steps):
    for name, fields in steps:
        if name == "phase":
            script.set_phase(fields)
        else:
            script.push(name, **fields)
    script.push("SETRWC", flip_srca=1, flip_srcb=1)


def on_matrix_unit(values, wide, source, steps):
    """A tile each of bf16 `values` goes to Dst, SrcA and SrcB; 32 rows of Dst come back."""
    script = Script(values)
    script.unpack(0, (BF16, BF16))
    script.move_tile(TF32 if wide else BF16, wide)
    script.unpack(2048, (BF16, BF16))
    script.unpack(4096, (BF16, BF16), SRCB)
    script.start_math(source, wide, flush=True)
    take_steps(script, steps)
    script.pack((FP32, FP32) if wide else (BF16, BF16), wide, rows=32)
    return script


def in_phases(name, **fields):
    return [step for phase in range(4) for step in [("phase", phase), (name, fields)]]


NEXT_FACE = [("INCRWC", {"srca_inc": 8})] * 2
POOL_FACES = [step for face in range(4)
              for step in [("GMPOOL", {"whole_face": 1, "dst_row": 4 * face}), *NEXT_FACE]]
BACK_TO_DST = ("MOVA2D", {"move8_rows": 1, "dst_row": 16})
MATRIX_STEPS = {
    "GMPOOL": POOL_FACES,
    "GMPOOL after ZEROACC": [("ZEROACC", {"mode": ZEROACC_ALL}), *POOL_FACES],
    "MOVD2A": [("MOVD2A", {"move4_rows": 1, "src_row": 4, "dst_row": 8}), BACK_TO_DST],
    "MOVB2A": [("MOVB2A", {"move4_rows": 1, "srca_row": 4, "srcb_row": 8}), BACK_TO_DST],
    "TRNSPSRCB": [("MOVD2B", {"move4_rows": 1, "src_row": 20, "dst_row": 8}), ("TRNSPSRCB", {}),
                  ("MOVB2D", {"move4_rows": 1, "src_row": 16, "dst_row": 16})],
    "MOVB2D": [("MOVB2D", {"broadcast_col0": 1, "move4_rows": 1, "src_row": 4, "dst_row": 16})],
    "ELWADD": [("ELWADD", {}), ("ELWADD", {"add_dst": 1, "dst_row": 8}),
               ("ELWADD", {"broadcast_srcb_row": 1, "dst_row": 16}),
               ("ELWADD", {"broadcast_srcb_col0": 1, "dst_row": 24})],
    "ELWSUB": [("ELWSUB", {}), ("ELWSUB", {"add_dst": 1, "dst_row": 8})],
    "ELWMUL": in_phases("ELWMUL"),
    "MVMUL": in_phases("MVMUL") + NEXT_FACE + [("MVMUL", {"dst_row": 8})],
    "GAPOOL": [("ZEROACC", {"mode": ZEROACC_16_ROWS}), *in_phases("GAPOOL", whole_face=1),
               ("GAPOOL", {"whole_face": 1, "dst_row": 20})],
}


def matrix_unit(random, name, wide, source, data):
    values = high_halves(awkward_floats(random, 3072) if data == "awkward"
                         else random.normal(size=3072).astype(np.float32))
    if "GMPOOL" in name:
        values[2048:] = ONE
    if name == "GAPOOL":
        values[:1024].reshape(-1, 16)[::2] = 0
        values[2048 + 24:] = 0
    return on_matrix_unit(values, wide, source, MATRIX_STEPS[name])


def small_format_cases():
    for name in "MOVD2A", "MOVB2A", "TRNSPSRCB", "MOVB2D":
        yield small_matrix_unit, name, FP16, 0, 0
    for name, kind in product(["ELWADD", "ELWSUB", "ELWMUL", "MVMUL", "GAPOOL"],
                              [(FP16, 0, 0), (FP16, 1, 0), (INT8, 1, 0), (INT8, 1, 1)]):
        yield small_matrix_unit, name, *kind
    for formats in (FP16, FP16), (FP8, FP8), (BFP4, BFP4), (BFP2, BFP2), (FP32, FP16):
        yield unpack_small, formats


def packer_cases():
    """test_conversions.py has what ttsim refuses."""
    for source, inner, outs in [(BF16, BF16, [BFP4, BFP2]), (BF16, BFP8, [BFP4]),
                                (FP16, FP16, [FP32, BF16, FP16]), (FP16, BFP8A, [BFP8]),
                                (FP32, FP32, [FP16, BFP4, BFP2]), (FP32, BFP8, [BFP4]),
                                (INT32, INT16, [INT16]), (INT32, INT8, [INT8])]:
        for out in outs:
            yield pack_with, source, (inner, out), ()
    yield pack_with, INT32, (INT8, INT8), (("PACK_READ_UNSIGNED", 1),)
    for source, one in (BF16, ONE), (FP16, 0x3c00), (FP32, ONE):
        for mode in range(1, 4):
            yield (pack_with, source, (source, source),
                   (("RELU_MODE", mode), ("RELU_THRESHOLD", one)))
        yield pack_with, source, (source, source), (("PACK_EDGE_MASK", 1),)
        yield pack_onto_l1, source
    yield pack_with_a_mask_for_each_row,


def cases():
    packs_16 = [(INT16, INT16), (BF16, BF16), (BF16, FP32), (BF16, BFP8), (BFP8, BFP8),
                (BFP8, BF16)]
    for (source, flush), formats in product([(INT16, 0), (BF16, 0), (BF16, 1)], packs_16):
        yield pack_16_bit_dst, source, flush, formats
    for formats in [(FP32, FP32), (BF16, BF16), (FP32, BFP8), (BFP8, BFP8), (INT32, INT32)]:
        yield pack_32_bit_dst, formats
    shapes = [(), (("stride", 96), ("count", 512)), (("first", 16), ("count", 40), ("row", 4)),
              (("transpose", True), ("count", 256))]
    sources = [((FP32, TF32), 1), ((FP32, BF16), 0), ((BF16, BF16), 1), ((BFP8, BFP8), 0),
               ((INT16, INT16), 0)]
    for (formats, wide), shape in product(sources, shapes):
        yield unpack, formats, wide, shape
    yield unpack, (BF16, BF16), 0, (("first", 5), ("count", 30))
    for name, (wide, source), data in product(MATRIX_STEPS, [(0, BF16), (1, BF16), (1, TF32)],
                                              ["awkward", "normal"]):
        yield matrix_unit, name, wide, source, data
    yield from small_format_cases()
    yield from packer_cases()


def digests(device_name, answers):
    """Adds each case's to `answers`, but for those that are None there."""
    with cradle.Device(device_name) as device:
        for make, *arguments in cases():
            name = make.__name__ + repr(tuple(arguments))
            if name not in answers or answers[name]:
                answers[name] = None
                script = make(np.random.RandomState(zlib.crc32(name.encode())), *arguments)
                answers[name] = hashlib.sha256(script.run(device)).hexdigest()[:16]
    return answers


def assert_recorded_answers(device_name):
    recorded = json.loads(DIGESTS.read_text())
    refused = {name: None for name, digest in recorded.items() if not digest}
    assert digests(device_name, refused) == recorded


def test_the_model_gives_the_recorded_answers_of_ttsim():
    assert_recorded_answers("qemu")


def test_ttsim_gives_the_recorded_answers(ttsim_name):
    assert_recorded_answers(ttsim_name)


def test_four_phases_multiply_as_numpy_does():
    values = high_halves(np.random.RandomState(1).normal(size=3072).astype(np.float32))
    dst, a, b = (values.astype(np.uint32) << 16).view(np.float32).reshape(3, 64, 16)
    for name, expected, error in [("ELWMUL", a[:8] * b[:8], 1e-6), ("MVMUL", b[:8] @ a[:16], 0.02)]:
        packed = on_matrix_unit(values, True, BF16, in_phases(name)).run()
        result = np.frombuffer(packed, np.float32).reshape(32, 16)[:8]
        assert np.abs(result - (dst[:8] + expected)).max() < error


@pytest.mark.parametrize("options, complaint", [
    ({"formats": (FP32, FP32)}, "cannot unpack format 0 as format 0 to SrcA or SrcB"),
    *where(not constants("UNPACK_WRAPS_IN_SRCA").UNPACK_WRAPS_IN_SRCA,
           ({"formats": (BF16, BF16), "row": 2}, "past the last row of its bank")),
    ({"formats": (BF16, BF16), "stride": 64, "first": 3, "count": 32}, "aligned to 16 bytes"),
])
def test_an_unpack_that_is_left_unspecified_is_refused(options, complaint):
    script = Script([])
    script.unpack(0, **options)
    with pytest.raises(cradle.DeviceError, match=f"TRISC0 in kernel_main.*UNPACR.*{complaint}"):
        script.run()


def record(device_name):
    """ttsim ends at a case that it refuses, so the others are run again."""
    answers = {}
    while True:
        try:
            return digests(device_name, answers)
        except cradle.DeviceError as error:
            if "ttsim ended" not in str(error):
                raise
            print(list(answers)[-1], error)


if __name__ == "__main__":
    recorded = record(f"ttsim:{sys.argv[1]}")
    DIGESTS.write_text(json.dumps(recorded, indent=0) + "\n")
