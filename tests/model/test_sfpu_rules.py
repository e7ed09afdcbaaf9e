"""The vector unit's rules, each broken by a few raw words on the whole model."""

import pytest

from conftest import cradle
from hardware import constants, only_if
from sfpu_words import (ALL_ON, LANE_CONFIG, NOP, ONE, OPTIONS, back_to_back, load, run_words,
                        setting, store, word)

HW = constants("SFPU_HAS_INTERLOCK SFPU_HAS_LANE_BUGS")

SWAP = word("SFPSWAP", vc=0, vd=1, mod1=1)
MAD = word("SFPMAD", va=0, vb=0, vc=0, vd=1)
MOVE = word("SFPMOV", vc=2, vd=3)
ROUND = word("SFPSTOCHRND", vc=2, vd=3, mod1=1)
ROTATE = word("SFPSHFT2", vc=0, vd=1, mod1=3)
MACRO = word("SFPLOADMACRO", vd_lo=1, mod0=4)

SECOND_WRITE = "may collide with the second write of the SFPSWAP"
NEEDS_A_GAP = {
    "rounding after a swap": (SWAP, ROUND, SECOND_WRITE),
    "SFPSHFT2 after a swap": (SWAP, word("SFPSHFT2", vb=2, vc=2, vd=3, mod1=5), SECOND_WRITE),
    "half a constant after a swap": (SWAP, word("SFPLOADI", vd=3, mod0=10), SECOND_WRITE),
    "half a load after a swap": (SWAP, load(3, 0, mode=15), SECOND_WRITE),
    "a swap of a late result": (MAD, SWAP, "one cycle before it is ready"),
    "half of a late result kept": (MAD, word("SFPLOADI", vd=1, mod0=8), "one cycle before"),
    "a late value to rotate": (MAD, word("SFPSHFT2", vc=1, vd=3, mod1=3), "one cycle before"),
    "a late table entry": (MAD, word("SFPLUT", vd=4, mod0=4), "one cycle before it is ready"),
    "a late result that register 7 names": (
        word("SFPMAD", vd=5, mod1=8), word("SFPMOV", vc=0, vd=3), "one cycle before"),
    "a rotated value": (ROTATE, word("SFPMULI", vd=1), "one cycle before it is ready"),
    "the rotator's unit": (ROTATE, MOVE, "SFPSHFT2 before it still holds"),
    "registers on their way down": (word("SFPSHFT2", vc=5, mod1=2), load(2, 0), "has yet to move"),
    "a new sequence": (word("SFPCONFIG", vd=4, mod1=1), MACRO, "may not yet see"),
    "a template after a template": (
        word("SFPCONFIG", vd=0), word("SFPMOV", vd=13), "may overwrite the template"),
    "a swap as a template": (word("SFPSWAP", vd=12), word("SFPNOT", vc=1, vd=1), "runs twice"),
    "closing the back door": (
        word("SFPCONFIG", imm16=2, vd=LANE_CONFIG, mod1=1), store(15, 0), "may or may not become"),
}
STALLED = {"half of a late result kept", "a late table entry", "a rotated value",
           "a late result that register 7 names", "the rotator's unit",
           "registers on their way down"} if HW.SFPU_HAS_INTERLOCK else set()


def assert_rule(right, wrong, message):
    with cradle.Device() as device:
        run_words(right, device=device)
        with pytest.raises(cradle.DeviceError, match=message):
            run_words(wrong, device=device)


@pytest.mark.parametrize("rule", NEEDS_A_GAP)
def test_a_pair_needs_a_word_between(rule):
    first, second, message = NEEDS_A_GAP[rule]
    if rule in STALLED:
        run_words([first, second])
    else:
        assert_rule([first, NOP, second], [first, second], f"{second[0]}.*{message}")


def after_a_mad(name, **fields):
    """The MAD writes register 0."""
    return [word("SFPMAD", va=2, vb=2, vc=2, vd=0), word(name, **fields)]


# A read of the MAD's result that the interlock sees, and one that it overlooks (SFPMAD.md).
OVERLOOKED = {
    "SFPAND": (dict(vb=1, vc=0, vd=3, mod1=1), dict(vb=0, vc=1, vd=3, mod1=1)),
    "SFPOR": (dict(vb=1, vc=0, vd=3, mod1=1), dict(vb=0, vc=1, vd=3, mod1=1)),
    "SFPIADD": (dict(vc=0, vd=1, mod1=4), dict(vc=1, vd=0, mod1=4)),
    "SFPSHFT": (dict(vc=0, vd=1), dict(vc=1, vd=0)),
    "SFPSWAP": (dict(vc=0, vd=1), dict(vc=0, vd=1, mod1=1)),
    "SFPSHFT2": (dict(vb=1, vc=0, vd=3, mod1=5), dict(vb=0, vc=1, vd=3, mod1=5)),
    "SFPCONFIG": (dict(vd=12, mod1=1), dict(vd=12)),
}


@only_if(HW.SFPU_HAS_INTERLOCK)
@pytest.mark.parametrize("name", OVERLOOKED)
def test_a_read_that_the_interlock_overlooks_is_a_hazard(name):
    seen, overlooked = (after_a_mad(name, **fields) for fields in OVERLOOKED[name])
    assert_rule(seen, overlooked, f"{name}.*the hardware does not stall for it")


FORBIDDEN = {
    "a ninth push": ([word("SFPPUSHC")] * 9, "overflows the flag stack"),
    "a pop too many": ([word("SFPPOPC")], "pops an empty flag stack"),
    "a look at a full stack": ([word("SFPPUSHC")] * 8 + [word("SFPPOPC", mod1=3)], "full flag"),
    "a result among the indices": (
        [word("SFPCONFIG", imm16=4, vd=LANE_CONFIG, mod1=1), word("SFPMOV", vd=4)], "TEN-2932"),
    "a target that SFPCONFIG lacks": ([word("SFPCONFIG", vd=ONE)], "no such target"),
    "a reserved mode": ([word("SFPABS", mod1=2)], "reserved mode"),
    "an undefined mode": ([word("SFPSHFT2", mod1=7)], "no such mode"),
    "a result for a constant": ([word("SFPMOV", vd=ONE)], "writes to a constant register"),
}

if not HW.SFPU_HAS_LANE_BUGS:
    del FORBIDDEN["a look at a full stack"]


@pytest.mark.parametrize("rule", FORBIDDEN)
def test_a_forbidden_word_is_named(rule):
    words, message = FORBIDDEN[rule]
    with pytest.raises(cradle.DeviceError, match=f"{words[-1][0]}.*{message}"):
        run_words(words)


def step(choice, delay=0, to_16=False):
    return choice | delay << 3 | to_16 << 6


def macro(*then, simple=0, mad=0, rounding=0, storing=0, options=0xf0):
    """Macro 0 with these steps, and the words that follow it at once."""
    templates = [word("SFPMOV", vd=12), word("SFPMAD", vd=13), word("SFPSTOCHRND", vd=14, mod1=1),
                 word("SFPSWAP", vd=15, mod1=1), NOP]
    sequence = simple | mad << 8 | rounding << 16 | storing << 24
    return (templates + setting(11, 0) + setting(12, 0) + setting(4, sequence)
            + setting(OPTIONS, options) + [NOP] + back_to_back(MACRO, *then))


STORE, BOOK_MOVE, BOOK_MAD, BOOK_ROUND, BOOK_SWAP = range(3, 8)
SWAP_LOADED = BOOK_SWAP | 0x80
COUNTING = 0xff0
CLEAR_ROW = word("ZEROACC", imm10=100)

# What is right, what is wrong, and the complaint.
MACRO_RULES = {
    "a booked sub-unit": (
        macro(NOP, MOVE, simple=BOOK_MOVE), macro(MOVE, simple=BOOK_MOVE), "is lost"),
    "a booking over another": (
        macro(MACRO, simple=step(BOOK_MOVE, 1)),
        macro(NOP, word("SFPCONFIG", imm16=step(BOOK_MOVE, 1), vd=4, mod1=1), NOP, MACRO,
              simple=step(BOOK_MOVE, 5)), "cancels what an earlier macro booked"),
    "simple with round": (
        macro(ROUND, simple=step(BOOK_MOVE, to_16=True)), macro(ROUND, simple=BOOK_MOVE),
        "not exactly one writes register 16"),
    "both to register 16": (
        macro(simple=BOOK_MOVE, rounding=step(BOOK_ROUND, to_16=True)),
        macro(simple=step(BOOK_MOVE, to_16=True), rounding=step(BOOK_ROUND, to_16=True)),
        "not exactly one writes register 16"),
    "a booked result, too soon": (
        macro(NOP, NOP, store(1, 0), mad=BOOK_MAD), macro(NOP, store(1, 0), mad=BOOK_MAD),
        "reads a booked result one cycle before"),
    "a booked reader, too soon": (
        macro(MAD, storing=step(STORE, 2)), macro(MAD, storing=step(STORE, 1)),
        "a booked instruction reads a result one cycle before"),
    "a swap's first cycle": (
        macro(NOP, word("SFPMULI", vd=5), simple=SWAP_LOADED),
        macro(word("SFPMULI", vd=5), simple=SWAP_LOADED), "first cycle of an SFPSWAP"),
    "a swap's second cycle": (
        macro(NOP, NOP, ROUND, simple=SWAP_LOADED), macro(NOP, ROUND, simple=SWAP_LOADED),
        "second cycle of an SFPSWAP"),
    "a rotation's second cycle": (
        macro(word("SFPSHFT2", vc=2, vd=3, mod1=3), simple=step(BOOK_MOVE, 2)),
        macro(word("SFPSHFT2", vc=2, vd=3, mod1=3), simple=step(BOOK_MOVE, 1)), "still holds"),
    "two writes at once": (
        macro(load(2, 0), simple=BOOK_MOVE), macro(load(1, 0), simple=BOOK_MOVE),
        "two sub-units write one register"),
    "a template in use": (
        macro(word("SFPCONFIG", vd=0), mad=step(BOOK_MAD, 1)),
        macro(word("SFPCONFIG", vd=1), mad=step(BOOK_MAD, 1)), "changes a template"),
    "delays that nothing counts down": (
        macro(NOP, NOP, storing=step(STORE, 2), options=COUNTING),
        macro(NOP, storing=step(STORE, 2), options=COUNTING), "will never be idle"),
    "a store that outlasts the SFPU's hold": (
        macro(CLEAR_ROW, storing=step(STORE, 4)),
        macro(CLEAR_ROW, storing=step(STORE, 5)), "may use Dst before a store"),
    "no store for the store sub-unit": (
        macro(storing=STORE), macro(storing=BOOK_MOVE), "what no sub-unit can run"),
    "an odd offset": (
        [word("INCRWC", dst_inc=2)] + macro(), [word("INCRWC", dst_inc=1)] + macro(),
        "loads another register"),
    "a sequence that is not set": (macro(), [MACRO], "sequence that nothing has set"),
    "a template that is not set": (
        macro(simple=BOOK_MOVE), setting(4, BOOK_MOVE) + [NOP, MACRO],
        "template that nothing has set"),
}


@pytest.mark.parametrize("rule", MACRO_RULES)
def test_a_macro_keeps_the_rule(rule):
    right, wrong, message = MACRO_RULES[rule]
    run_words(right)
    # On a new device, where nothing is set yet.
    with pytest.raises(cradle.DeviceError, match=message):
        run_words(wrong)


UNDEFINED = [word("ZEROACC", use_dst32b=1, mode=1, imm10=4), *[word("NOP")] * 4, load(0, 32)]


@pytest.mark.parametrize("unused, used", [
    ([store(0, 33)], [store(0, 0)]),
    ([MAD, load(0, 1), store(0, 0)], [MAD, load(0, 1), store(1, 0)]),
    ([word("SFPSETCC", vc=0), ALL_ON, store(1, 0)], [word("SFPSETCC", vc=0), store(1, 0), ALL_ON]),
    ([store(0, 0), store(1, 0)], [store(0, 33), load(1, 33), store(1, 0)]),
])
def test_undefined_rows_matter_once_they_reach_the_packers(unused, used):
    assert_rule(UNDEFINED + unused, UNDEFINED + used, "PACR.*Dst row 0, in which ZEROACC left")
