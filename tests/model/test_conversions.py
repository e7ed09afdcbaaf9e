"""The formats and modes that ttsim refuses, against the specification's arithmetic in numpy."""

from itertools import product

import numpy as np
import pytest

from hardware import constants
from tensix_script import (BF16, BFP2, BFP2A, BFP4, BFP4A, BFP8, BFP8A, BFP_BITS, BLOCK_ALL, FP8,
                           FP16, FP32, GPR_INPUT, GPR_OUTPUT, INT8, INT16, INT32, PAGE_BYTES,
                           SCRIPT_PAGES, SRCA, SRCB, TF32, UNIT, Script)

HW = constants("UNTIL_MOVER_IDLE")
MANTISSA_BITS = {FP32: 23, TF32: 10, BF16: 7, FP16: 10, FP8: 2, BFP8: 6, BFP8A: 6}
SMALL_EXPONENT = {FP16, FP8, BFP8A, BFP4A, BFP2A}


def to_bits(values, bits, half=0.0):
    """Truncated to so many bits of mantissa, or with half=0.5 rounded with ties away from zero."""
    unit = np.ldexp(1.0, np.frexp(values)[1] - 1 - bits)
    return np.sign(values) * np.floor(np.abs(values) / unit + half) * unit


def encode(values, data_format):
    if data_format == FP16:
        return values.astype(np.float16)
    bits = values.astype(np.float32).view(np.uint32)
    return (bits >> 16).astype(np.uint16) if data_format == BF16 else bits


def decode(data, data_format):
    """A tile. A negative zero of BFP is not minus infinity here."""
    data = np.frombuffer(data, np.uint8)
    if data_format in BFP_BITS:
        bits = BFP_BITS[data_format]
        codes = (data[64:64 + 128 * bits, None] >> np.arange(0, 8, bits) & (1 << bits) - 1).ravel()
        exponent = np.repeat(data[:64].astype(int), 16)
        exponent -= (15 if data_format in SMALL_EXPONENT else 127) + bits - 2
        return np.ldexp((1.0 - 2 * (codes >> bits - 1)) * (codes % (1 << bits - 1)), exponent)
    if data_format == BF16:
        data = data.view(np.uint16).astype(np.uint32) << 16
    if data_format == FP8:
        data = data.astype(np.uint16) << 8
    return data.view(np.float16 if data_format in SMALL_EXPONENT else np.float32).astype(float)


def late_conversion(values, out):
    if out not in BFP_BITS:
        return to_bits(values, MANTISSA_BITS[out])
    rows = to_bits(values, 7).reshape(-1, 16)
    unit = np.ldexp(1.0, np.frexp(np.abs(rows).max(1, keepdims=True))[1] - 7)
    step = 1 << 8 - BFP_BITS[out]
    magnitude = np.minimum(np.floor(np.abs(rows) / unit + 0.5), 127) // step * step
    return (np.sign(rows) * magnitude * unit).ravel()


def normal_values(data_format, seed=0):
    random = np.random.RandomState(seed)
    values = random.choice([-1, 1], 1024) * 2 ** random.uniform(-4, 4, 1024)
    return to_bits(values, MANTISSA_BITS[data_format])


def packed(source, values, formats, **fields):
    script = Script(encode(values, source))
    script.pack(formats, script.load_tile(source), **fields)
    return decode(script.run(), formats[1])


@pytest.mark.parametrize("source, inner", [(BF16, BF16), (BF16, BFP8), (FP16, FP16), (FP16, BFP8A),
                                           (FP32, FP32), (FP32, TF32), (FP32, BF16)])
@pytest.mark.parametrize("raw", [0, 1])
def test_the_packers_convert_between_all_floats(source, inner, raw):
    values = normal_values(source)
    bits = {BFP8: 7, BFP8A: 7, TF32: 23}.get(inner) if raw else None
    early = to_bits(values, bits or MANTISSA_BITS[inner], 0 if raw else 0.5)
    for outs in [FP32, FP16, FP8, BFP8, BFP4A], [BF16, BFP4, BFP2, BFP8A, BFP2A]:
        script, ends = Script(encode(values, source)), [0]
        wide = script.load_tile(source)
        for out in outs:
            script.pack((inner, out), wide, PACK_READ_RAW=raw)
            ends.append(script.written)
        result = script.run()
        for out, start, end in zip(outs, ends, ends[1:]):
            assert np.array_equal(decode(result[start:end], out), late_conversion(early, out)), out


def test_fp32_can_be_rounded_on_its_way_to_fp16():
    values = normal_values(FP32)
    result = packed(FP32, values, (BF16, FP16), PACK_ROUND_10B_MANT=1)
    assert np.array_equal(result, to_bits(values, 10, 0.5))


def test_the_largest_subnormal_rounds_up_to_six_bits():
    values = np.resize([127.0, -127.0, 126.0], 1024) * 2.0**-133
    expected = np.resize([1.0, -1.0, 0.0], 1024) * 2.0**-126
    assert np.array_equal(packed(BF16, values, (BFP8, BF16)), expected)


def test_small_exponents_can_become_zero():
    values = normal_values(BF16)
    result = packed(BF16, values, (BF16, BF16), PACKER_EXP_THRESHOLD_ENABLE=1,
                    PACKER_EXP_THRESHOLD=127)
    assert np.array_equal(result, np.where(np.abs(values) < 1, 0, values))


def test_edge_masks_follow_the_rows_of_a_plane():
    values = normal_values(BF16)
    script = Script(encode(values, BF16))
    script.load_tile(BF16)
    script.configure(1, PACK_EDGE_MASK=0x0ff0)
    script.pack((BF16, BF16), PACK_EDGE_MASK=0x80f1, PACK_EDGE_ROW_MAPPING=0x4,
                PACK_READS_PER_XY_PLANE=12, PACK_EDGE_MINUS_INFINITY=1)
    kept = np.resize([0x80f1, 0x0ff0, *[0x80f1] * 10], 64)[:, None] >> np.arange(16) & 1
    assert np.array_equal(decode(script.run(), BF16), np.where(kept.ravel(), values, -np.inf))


def sign_and_magnitude(values, sign=1 << 31):
    return np.abs(values) | np.where(values < 0, sign, 0)


@pytest.mark.parametrize("unsigned", [0, 1])
def test_int32_is_shifted_rounded_and_saturated_to_a_byte(unsigned):
    values = np.arange(-512, 512) * 3
    script = Script(sign_and_magnitude(values).astype(np.uint32))
    script.pack((INT8, INT8), script.load_tile(INT32), PACK_READ_UNSIGNED=unsigned,
                PACK_DESCALE_ENABLE=1, PACK_DESCALE_SHIFT=2)
    magnitude = np.minimum((np.abs(values) + 2) // 4, 255 if unsigned else 127)
    expected = magnitude if unsigned else sign_and_magnitude(np.sign(values) * magnitude, 128)
    assert np.array_equal(np.frombuffer(script.run(), np.uint8), expected)


def test_l1_adds_int32_and_saturates():
    values = np.random.RandomState(0).randint(1 - 2**31, 2**31, 1024, np.int64)
    script = Script(sign_and_magnitude(values).astype(np.uint32))
    script.pack((INT32, INT32), script.load_tile(INT32), rows=32)
    script.written = 0
    script.pack((INT32, INT32), True, row=32, rows=32, PACKER_L1_ACCUMULATE=1)
    expected = np.clip(values[:512] + values[512:], 1 - 2**31, 2**31 - 1)
    assert np.array_equal(np.frombuffer(script.run(), np.uint32), sign_and_magnitude(expected))


def bfp_tile(data_format):
    """Without negative zeros."""
    bits = BFP_BITS[data_format]
    random = np.random.RandomState(0)
    codes = random.randint(0, 1 << bits, (128 * bits, 8 // bits))
    codes[codes == 1 << bits - 1] = 0
    return np.concatenate([random.randint(7, 31, 64),
                           (codes << np.arange(0, 8, bits)).sum(1)]).astype(np.uint8)


@pytest.mark.parametrize("source, to_dst", product([BFP8A, BFP4A, BFP2A], [False, True]))
def test_bfp_with_a_small_exponent_unpacks_exactly(source, to_dst):
    script = Script(bfp_tile(source))
    script.unpack(0, (source, source), to_dst=to_dst)
    if not to_dst:
        script.move_tile(source)
    script.pack((FP16, FP16))
    assert np.array_equal(decode(script.run(), FP16), decode(script.data, source))


def test_a_forced_exponent_makes_bytes_into_floats():
    values = np.resize(np.arange(-127, 128), 1024)
    script = Script(sign_and_magnitude(values, 128).astype(np.uint8))
    script.configure(UNPACKER_FORCE_SHARED_EXP=1, UNPACK0_FORCED_SHARED_EXP=127 + 6)
    script.pack((BF16, BF16), script.load_tile(BFP8))
    assert np.array_equal(decode(script.run(), BF16), values)


def test_an_unpack_writes_zeros_or_starts_inside_a_burst():
    values = np.arange(1, 1025, dtype=np.uint16)
    script = Script(values)
    script.prepare_unpack(0, (INT16, INT16))
    script.push("UNPACR", multi_context_mode=1)
    script.prepare_unpack(0, (INT16, INT16), row=3, count=64)
    script.push("UNPACR", multi_context_mode=1)
    script.unpack(0, (FP32, FP32), zeros=True, row=16, count=40)
    script.move_tile(INT16)
    script.pack((INT16, INT16))
    values[48:112], values[256:296] = values[:64].copy(), 0
    assert np.array_equal(np.frombuffer(script.run(), np.uint16), values)


@pytest.mark.parametrize("source", [FP16, INT8])
def test_gmpool_takes_the_maximum_of_small_formats(source):
    values = np.random.RandomState(0).randint(-127, 60, (2, 1024))
    values[1] = 1
    wide = source == INT8
    script = with_operands(*values, source, wide)
    script.push("GMPOOL", whole_face=1)
    script.pack((INT32, INT32) if wide else (FP16, FP16), wide, rows=1)
    expected = values[0, :256].reshape(16, 16).max(0)
    assert np.array_equal(np.frombuffer(script.run(), np.uint32 if wide else np.float16),
                          sign_and_magnitude(expected) if wide else expected)


def test_fp32_goes_through_srcb_in_two_parts_and_a_row_can_be_shifted():
    values = normal_values(FP32).reshape(64, 16)
    script = Script(encode(values, FP32))
    script.load_tile(FP32)
    script.hand_over(SRCB)
    for low in range(2):
        script.start_math(BF16 if low else TF32, wide=True)
        script.push("MOVD2B", use_dst32_lo=low)
        script.push("SHIFTXB")
        script.push("MOVB2D", use_dst32_lo=low, dst_row=1)
    script.pack((FP32, FP32), wide=True, row=1, rows=1)
    assert np.array_equal(decode(script.run(), FP32), np.roll(values[0], -1))


def assert_rounded_at_random(result, exact, unit):
    """To a neighbour, and to the upper one as often as the exact value lies near it."""
    fraction, steps = np.abs(exact) / unit % 1, np.abs(result) / unit - np.abs(exact) // unit
    assert set(steps) == {0, 1}
    for part in fraction < 0.5, fraction >= 0.5:
        assert abs(steps[part].mean() - fraction[part].mean()) < 0.07


@pytest.mark.parametrize("out, bits, field", [(BF16, 7, "GASKET"), (BFP8, 6, "PACKER")])
def test_the_packers_round_at_random(out, bits, field):
    values = to_bits(np.random.RandomState(0).uniform(1, 1.9, 1024), 23 if out == BF16 else 7)
    values[::2] = 1 if out == BFP8 else values[::2]
    script = Script(encode(values, FP32))
    wide = script.load_tile(FP32)
    script.configure(**{field + "_STOCHASTIC_ROUNDING": 1})
    script.pack((BF16, out), wide)
    assert_rounded_at_random(decode(script.run(), out), values, 2.0**-bits)


def with_operands(a, b, source=BF16, wide=False):
    values = np.stack([a, b]).astype(float)
    script = Script(sign_and_magnitude(values.astype(int), 128).astype(np.uint8) if source == INT8
                    else encode(values, source))
    for src in SRCA, SRCB:
        script.unpack(len(script.data) // 2 * src, (source, source), src)
    script.start_math(source, wide, flush=True)
    script.push("ZEROACC", mode=3)
    return script


def test_the_matrix_unit_rounds_at_random():
    small = np.resize(np.arange(8, 16), 1024) / 1024
    script = with_operands(np.ones(1024), small)
    script.configure(FPU_STOCHASTIC_ROUNDING=1)
    for row in range(0, 64, 8):
        script.push("ELWADD", dst_row=row)
    script.pack((BF16, BF16))
    assert_rounded_at_random(decode(script.run(), BF16), 1 + small, 2.0**-7)


@pytest.mark.parametrize("source, out", [(BF16, FP32), (INT8, INT32)])
def test_mvmul_broadcasts_a_row_to_every_other_row(source, out):
    a, b = np.random.RandomState(0).randint(0, 8, (2, 64, 16))
    script = with_operands(a, b, source, wide=True)
    script.push("SETRWC", srcb=1, srcb_val=3)
    for phase in range(4):
        script.configure(FIDELITY_BASE_PHASE=phase)
        script.push("MVMUL", broadcast_srcb_row=1, dst_row=1)
    script.pack((out, out), wide=True, rows=8)
    result = np.frombuffer(script.run(), np.float32 if out == FP32 else np.int32).reshape(8, 16)
    assert (result[1::2] == b[3] @ a[:16]).all() and not result[::2].any()


def test_gmpool_finds_the_maximum_and_its_index():
    a = np.random.RandomState(0).permutation(256).reshape(16, 16) + 1
    script = with_operands(np.resize(a, 1024), np.ones(1024), wide=True)
    script.push("GMPOOL", whole_face=1, arg_max=1)
    script.pack((FP32, FP32), wide=True, rows=1)
    result = np.frombuffer(script.run(), np.uint32)
    assert np.array_equal(result >> 16, encode(a.max(0), BF16))
    assert np.array_equal(result & 0xffff, a[:8].argmax(0) * 3 % 8)


def test_each_face_can_have_its_own_edge_masks():
    values = normal_values(BF16)
    script = Script(encode(values, BF16))
    script.load_tile(BF16)
    script.on(2)
    script.configure(1, PACK_EDGE_MASK=0x00ff, PACK_EDGE_ROW_MAPPING=0x55555555)
    script.pack((BF16, BF16), PACK_EDGE_FACE_SET_ENABLE=1, PACK_EDGE_FACE_MAPPING=1,
                PACK_DEST_ZOFFSET=14)
    values.reshape(4, 16, 16)[2, :, 8:] = 0
    assert np.array_equal(decode(script.run(), BF16), values)


def test_xmov_copies_within_l1():
    script = Script(np.arange(256, dtype=np.uint32))
    script.configure_address("MOVER_SOURCE", 0, GPR_INPUT, SCRIPT_PAGES * PAGE_BYTES + UNIT)
    script.configure_address("MOVER_TARGET", 0, GPR_OUTPUT, UNIT)
    script.written = len(script.data)
    script.configure(MOVER_SIZE=script.written // UNIT, MOVER_MODE=3)
    script.push("XMOV")
    script.push("STALLWAIT", block_mask=BLOCK_ALL, condition_mask=HW.UNTIL_MOVER_IDLE)
    assert script.run() == script.data
