"""The modes that ttsim lacks, against the specification's formulas; macros against their twins."""

import numpy as np
import pytest

from conftest import cradle
from hardware import constants, only_if
from sfpu_words import (ALL_ON, LANE_CONFIG, NEXT_VECTOR, NOP, ONE, OPTIONS, ZERO, back_to_back,
                        constant, load, run_words, setting, store, word)
from tensix_script import FIELDS, INSTRUCTIONS

HW = constants("SFPU_HAS_LANE_BUGS SFPU_CONVERTS_INTEGERS SFPU_HAS_EXTENSIONS UNTIL_SFPU_IDLE"
               " UNTIL_SCALAR_IDLE")
RANDOM = np.random.default_rng(5)
BITS = RANDOM.integers(0, 1 << 32, (32, 32), np.uint32)
SIGN = np.uint32(1 << 31)


@pytest.fixture(scope="module")
def run():
    """run(words, vectors), after which vector n holds register n. One device serves them all."""
    dump = [NOP, ALL_ON, word("SETRWC", dst=1)] + [store(n, n) for n in range(8)]
    with cradle.Device() as device:
        yield lambda words, vectors: run_words(words + dump, vectors, device)


def floats(values):
    return np.float32(values).view(np.uint32)


def grid(vector):
    return vector.reshape(4, 8)


def test_a_shift_of_lanes_brings_in_zero_or_what_the_last_rotation_wrapped(run):
    got = run([word("SFPSHFT2", vc=5, vd=ZERO, mod1=3), word("SFPSHFT2", vc=0, vd=1, mod1=4),
               word("SFPSHFT2", vc=ZERO, vd=ZERO, mod1=3), word("SFPSHFT2", vc=0, vd=2, mod1=4)],
              BITS)
    wrapped = grid(BITS[5])[:, 7:] * HW.SFPU_HAS_LANE_BUGS
    assert np.array_equal(grid(got[1]), np.hstack([wrapped, grid(BITS[0])[:, :7]]))
    assert np.array_equal(grid(got[2]), np.pad(grid(BITS[0])[:, :7], ((0, 0), (1, 0))))


@pytest.mark.parametrize("mode, incoming", [
    (0, np.zeros(32)), (1, np.pad(BITS[0, 8:], (0, 8))), (2, np.roll(grid(BITS[6]), 1, 1).ravel())])
def test_registers_move_down(run, mode, incoming):
    got = run([word("SFPSHFT2", vc=6, mod1=mode)], BITS)
    assert np.array_equal(got[:8], [*BITS[1:4], incoming, *BITS[4:8]])


def test_a_load_to_a_constant_only_steps_the_counter(run):
    got = run([load(ONE, 0, addr_mod=NEXT_VECTOR), load(0, 8), word("SFPMOV", vc=ONE, vd=1)], BITS)
    assert np.array_equal(got[0], BITS[9]) and (got[1] == floats(1)).all()


def test_register_7_names_a_factor_or_a_destination(run):
    values = RANDOM.integers(-99, 99, (8, 32)).astype(np.float32)
    named = np.arange(32) % 3
    vectors = np.vstack([floats(values[:7]), named])
    got = run([word("SFPMAD", vb=3, vc=4, vd=5, mod1=4),
               word("SFPADDI", imm16=0x4000, vd=6, mod1=8)],
              vectors).view(np.float32)
    assert np.array_equal(got[5], values[named, np.arange(32)] * values[3] + values[4])
    assert np.array_equal(got[:3], np.where(named == np.c_[:3], values[6] + 2, values[:3]))


def test_the_other_tables(run):
    x = np.linspace(-4.75, 3, 32, dtype=np.float32)
    size, piece = np.abs(x), np.digitize(np.abs(x), [1, 2])
    slopes, offsets = np.float32([2, 3, 5, 7, 11, 13]), np.float32([1, -4, 6, -8, 9, 10])

    def look_up(mode, table):
        vectors = np.zeros((8, 32), np.uint32)
        vectors[[0, 1, 2, 4, 5, 6]] = np.c_[table]
        vectors[3], vectors[7] = floats(x), 7
        return run([word("SFPLUTFP32", vd=7, mod1=mode)], vectors)[7].view(np.float32)

    def pairs(*halves):
        return np.float16(halves).T.copy().view(np.uint32).ravel()

    line = slopes[piece] * size + offsets[piece]
    assert np.array_equal(look_up(4, floats([*slopes[:3], *offsets[:3]])), np.copysign(line, x))
    assert np.array_equal(look_up(10, pairs(offsets, slopes)), line)
    piece = np.digitize(size, [0.5, 1, 1.5, 2, 4])
    assert np.array_equal(look_up(3, np.float16([*slopes, *offsets]).view(np.uint32)),
                          slopes[piece] * size + offsets[piece])


@pytest.mark.parametrize("mode, rows_with_minimum", [(4, (0, 3)), (5, [0]), (6, [1]), (7, [2]),
                                                     (8, [3])])
def test_a_swap_orders_each_row_of_lanes_its_own_way(run, mode, rows_with_minimum):
    values = RANDOM.standard_normal((2, 32), np.float32)
    got = run([word("SFPSWAP", vc=0, vd=1, mod1=mode)], floats(values)).view(np.float32)
    assert np.array_equal(got[1], np.where(np.isin(np.arange(32) // 8, rows_with_minimum),
                                           values.min(0), values.max(0)))


def test_the_flags_combine_with_the_top_of_their_stack(run):
    a, b = BITS[:2] >= SIGN
    expected = [b, ~b, a & b, a | b, a & ~b, a | ~b, ~a & b, ~a | b, ~a & ~b, ~a | ~b, a ^ b,
                a == b, ~a, a | True, a & False]
    words = [word("SFPSETCC", vc=1), word("SFPPUSHC")]
    for mode in range(1, 16):
        words += [ALL_ON, store(ZERO, 8 + mode), word("SFPSETCC", vc=0), word("SFPPOPC", mod1=mode),
                  store(ONE, 8 + mode)]
    assert np.array_equal(run(words + [word("SFPPOPC")], BITS)[9:24] != 0, expected)


def test_integers_narrow_and_mantissas_are_set(run):
    magnitude = BITS[0] % 3000
    got = run([word("SFPSTOCHRND", imm5=4, use_imm5=1, vc=0, vd=2, mod1=5),
               word("SFPSTOCHRND", vb=1, vc=0, vd=3, mod1=4),
               word("SFPSETMAN", imm12=0xabc, vc=4, vd=4, mod1=1),
               word("SFPSHFT2_IMM", imm12=-11 & 0xfff, vd=6)],
              np.vstack([magnitude | BITS[0] & SIGN, np.full(32, 3, np.uint32), BITS[2:8]]))
    signed = np.minimum((magnitude + 8) // 16, 127)
    assert np.array_equal(got[2], signed | np.where(signed, BITS[0] & SIGN, 0))
    assert np.array_equal(got[3], np.minimum((magnitude + 4) // 8, 255))
    assert np.array_equal(got[4], BITS[4] & 0xff800000 | 0xabc << 11)
    assert np.array_equal(got[6], BITS[-11 & 15] >> 11)


@only_if(HW.SFPU_HAS_EXTENSIONS)
def test_the_approximate_exponential_and_the_reciprocal_that_follows_it(run):
    """The bounds and the value at 1 are those of SFPARECIP.md."""
    x = np.float32([1, 0, *np.linspace(-1.999, 1.999, 30)])
    got = run([word("SFPARECIP", vc=0, vd=1, mod1=2), word("SFPARECIP", vb=0, vc=1, vd=2, mod1=1),
               word("SFPARECIP", vc=1, vd=3)], [floats(x)]).view(np.float32)
    ratio = got[1] / np.copysign(np.exp(np.abs(x)), x)
    assert list(got[1][:2]) == [2.703125, 1] and 0.9922 < ratio.min() and ratio.max() < 1.016
    assert np.array_equal(got[2], np.where(x < 0, -got[3], got[1]))


@only_if(HW.SFPU_HAS_EXTENSIONS)
def test_rounding_to_zero_goes_up_if_every_dropped_bit_is_set(run):
    values = floats(RANDOM.standard_normal(32))
    values[:3] |= np.uint32([0xffff, 0xfffe, 0x1fff])
    got = run([word("SFPSTOCHRND", rounding=2, vc=0, vd=1 + mode, mod1=mode) for mode in (0, 1)],
              [values])
    assert np.array_equal(got[1:3], [values + 1 >> 13 << 13, values + 1 >> 16 << 16])


HALVES = np.float16(RANDOM.standard_normal(32) * 300)
SMALL = RANDOM.integers(-127, 128, 32)
SMALL_WITH_SIGN = (np.abs(SMALL) | (SMALL < 0) << 31).astype(np.uint32)


@pytest.mark.parametrize("mode, value, in_dst", [
    (1, floats(HALVES), (lambda h: h & 0x8000 | (h & 0x3ff) << 5 | h >> 10 & 31)(
        HALVES.view(np.uint16))),
    (5, SMALL_WITH_SIGN, (SMALL < 0) << 15 | np.abs(SMALL) << 5 | 16),
    (13, SMALL.astype(np.uint32) if HW.SFPU_CONVERTS_INTEGERS else SMALL_WITH_SIGN,
     (SMALL < 0) << 15 | np.abs(SMALL) << 5 | 16),
    (8, SMALL_WITH_SIGN, (SMALL < 0) << 15 | np.abs(SMALL)),
], ids=["fp16", "int8", "two's complement int8", "int16"])
def test_a_16_bit_format_goes_to_dst_and_back(run, mode, value, in_dst):
    got = run([store(0, 200, mode), load(1, 200, mode), load(2, 200, mode=9), load(3, 200, mode=7)],
              [value])
    assert np.array_equal(got[1:4], [value, in_dst, np.uint32(in_dst) << 16])


def test_settings_combine_and_can_be_read_back(run):
    got = run(setting(OPTIONS, 0x0f3) + [
        word("SFPCONFIG", imm16=0x101, vd=OPTIONS, mod1=7),
        word("SFPMOV", vc=OPTIONS, vd=1, mod1=8),
        word("SFPCONFIG", vd=12, mod1=1), word("SFPCONFIG", imm16=2, vd=LANE_CONFIG, mod1=1), NOP,
        store(12, 9)], BITS)
    assert (got[1] == 0x1f2).all() and (got[9] == floats(1 / 512)).all()


def test_an_instruction_without_a_mode_ignores_those_bits(run, monkeypatch):
    """Tenstorrent's compiler sets one in SFPNOT."""
    monkeypatch.setitem(INSTRUCTIONS, "SFPNOT",
                        (INSTRUCTIONS["SFPNOT"][0], INSTRUCTIONS["SFPMOV"][1]))
    assert np.array_equal(run([word("SFPNOT", vc=0, vd=1, mod1=1)], BITS)[1], ~BITS[0])


def sequence(number, simple=0, mad=0, rounding=0, storing=0):
    return setting(4 + number, simple | mad << 8 | rounding << 16 | storing << 24)


def macro(number, register, vector, **fields):
    return word("SFPLOADMACRO", macro_index=number, vd_lo=register % 4, vd_hi=register // 4, mod0=4,
                imm9=vector, **fields)


@pytest.mark.parametrize("counts_instructions", [False, True])
def test_a_macro_a_cycle_keeps_every_sub_unit_at_work(run, counts_instructions):
    """Each value is multiplied and added to, rounded, negated and stored."""
    values = floats(RANDOM.standard_normal((32, 32)))
    constants = setting(12, int(floats(3.3))) + setting(13, int(floats(0.7)))
    plain = [step for vector in range(8, 32) for step in (
        load(0, vector), word("SFPMAD", va=12, vb=0, vc=13, vd=0), NOP,
        word("SFPSTOCHRND", vc=0, vd=0, mod1=1), word("SFPMOV", vc=0, vd=0, mod1=1),
        store(0, vector))]
    booked = [word("SFPMAD", va=12, vc=13, vd=12), word("SFPSTOCHRND", vd=13, mod1=1),
              word("SFPMOV", vd=14, mod1=1),
              *sequence(0, mad=0x84, rounding=2 << 3 | 5, simple=0x40 | 3 << 3 | 6,
                        storing=0x40 | 4 << 3 | 3),
              *setting(OPTIONS, 0xf10 if counts_instructions else 0x010), NOP,
              *back_to_back(*[macro(0, vector % 8, vector) for vector in range(8, 32)],
                            *[NOP] * 4 * counts_instructions),
              word("STALLWAIT", block_mask=0x1ff, condition_mask=HW.UNTIL_SFPU_IDLE)]
    assert np.array_equal(run(constants + booked, values)[8:], run(constants + plain, values)[8:])


def test_what_shares_a_cycle_sees_the_old_registers_and_flags(run):
    """The test reads register 0 as the second load writes it, and binds only the third."""
    vectors = np.vstack([BITS[:8], BITS[8] % 2, BITS[9:]])
    words = [word("SFPSETCC", vd=12, mod1=6), word("SFPENCC", vd=13),
             *sequence(0, simple=4, storing=2 << 3 | 3), *sequence(1, simple=5),
             *setting(OPTIONS, 0x010), *constant(0, 1),
             *back_to_back(macro(0, 0, 8), macro(1, 0, 9), load(0, 10), NOP)]
    assert np.array_equal(run(words, vectors)[8], np.where(vectors[8], BITS[9], BITS[10]))


def next_random(state):
    taps = np.array([bin(int(lane) & 0x80200003).count("1") for lane in state], np.uint32)
    return ~taps << 31 | state >> 1


def test_the_lanes_draw_random_numbers_to_round_with(run):
    values = floats(RANDOM.standard_normal((8, 32)))
    seed = [word("SETDMAREG", new_value=1234),
            word("STALLWAIT", block_mask=0x1ff, condition_mask=HW.UNTIL_SCALAR_IDLE),
            word("WRCFG", cfg_index=FIELDS["CFG_PRNG_SEED"][0])]
    got = run([*seed, NOP, word("SFPMOV", vc=9, vd=0, mod1=8),
               word("SFPSTOCHRND", vc=1, vd=1, mod1=1),
               word("SFPSTOCHRND", rounding=1, vc=2, vd=2, mod1=1),
               word("SFPCAST", vc=3, vd=3, mod1=1), word("SFPMOV", vc=9, vd=4, mod1=8)], values)
    states = [got[0]]
    for _ in range(4):
        states.append(next_random(states[-1]))
    assert len(set(got[0])) == 32 and np.array_equal(got[4], states[4])
    up = values[2] & 0xffff >= (states[2] & 0x7fffff) >> 7
    assert np.array_equal(got[2], (values[2] >> 16) + up << 16)
    size = values[3] & ~SIGN
    normal = size << np.uint32(32 - np.frexp(size)[1])
    below = floats(np.ldexp(normal >> 8, np.frexp(size)[1] - 24))
    assert np.array_equal(got[3],
                          values[3] & SIGN | below + (normal & 0xfe > states[3] >> 9 & 0xfe))
