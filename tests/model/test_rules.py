"""The specification's scheduling rules, errata and undefined cases, by raw words.

Each case writes a script that keeps its rule or, if `wrong`, breaks it by the smallest change.
"""

import numpy as np
import pytest

from conftest import cradle
from hardware import constants
from tensix_script import (BF16, BFP2, BFP4, BFP8, BFP8A, BLOCK_ALL, FIELDS, FP16, FP32, GPR_INPUT,
                           GPR_OUTPUT, SRCA, SRCB, TF32, UNTIL_NOT_ZERO, Script)

HW = constants(
    "UNTIL_FPU_IDLE UNTIL_SRCA_FREE UNTIL_SRCB_VALID UNTIL_PACKERS_IDLE UNTIL_SCALAR_IDLE"
    " WORDS_FROM_WRCFG_TO_UNPACKER HAS_REG2FLOP HAS_CFGSHIFTMASK WAIT_REPLACES_WAIT PACKER_COUNT"
    " SCALAR_HOLDS_THREAD PUSHES_ARE_TRACKED UNPACR_NOP_HANDS_OVER_ALONE FPU_MISNORMALIZES"
    " ZEROACC_KNOWS_HALVES ZEROACC_RACES_ACROSS_HALVES UNPACK_WRAPS_IN_SRCA MOVES_ALIGN_SRCA_ROWS"
    " TF32_MOVES_TO_LOW_HALVES PACK_NARROWS_EARLY MOP_CONFIG_BASE")
BLOCK_SYNC, BLOCK_FPU = 2, 64
UNPACKER0_IDLE, FPU_IDLE = 2, HW.UNTIL_FPU_IDLE
SRCA_FREE, SRCB_VALID = HW.UNTIL_SRCA_FREE, HW.UNTIL_SRCB_VALID
FILL_WITH_MINUS_INFINITY = 5
ZERO_ROW, ZERO_FACE, ZERO_HALF = 0, 1, 2
SPARE, START = 1 << 5, 7
SOFT_RESET, RESET_PACKER0, RESET_MATH = 0xFFB121B0, 1 << 2, 1 << 10
ARRAY_ENABLE, ARRAY_COMMAND, ARRAY_DATA = 0xFFB12060, 0xFFB12064, 0xFFB1206C
FEATURE_DISABLE, SEMAPHORES = 0xFFB12068, 0xFFE80020
CASES = []


def rule(complaint, applies=True):
    def add(case):
        if applies:
            CASES.append(pytest.param(case, complaint, id=case.__name__))
    return add


def at_once(script, first, second):
    """Threads 0 and 1 start these in the same cycle."""
    script.on(2)
    for script.thread, words in enumerate([first, second]):
        with script.burst():
            script.push("SEMWAIT", block_mask=BLOCK_ALL, semaphore_mask=1 << START,
                        condition_mask=UNTIL_NOT_ZERO)
            words()
    script.thread = 2
    for _ in range(100):
        script.push("NOP")
    script.push("SEMPOST", semaphore_mask=1 << START)


def fill_sources(script, wide=False):
    script.unpack(0, (BF16, BF16))
    script.unpack(2048, (BF16, BF16), SRCB)
    script.start_math(BF16, wide, flush=True)


def unpack_word(script, **fields):
    script.push("UNPACR", multi_context_mode=1, **fields)


@rule("REPLAY.*more than the buffer holds")
def long_replay(script, wrong):
    script.push("REPLAY", load=1, count=32 + wrong)
    for _ in range(32):
        script.push("NOP")


@rule(r"UNPACR.*word \d+ too soon after WRCFG wrote it")
def wrcfg_before_an_unpack(script, wrong):
    script.prepare_unpack(0, (BF16, BF16))
    script.set_gpr(0, 1)
    script.copy_gpr(FIELDS["CFG_CONTEXT_BASE_ADDRESS"][0])
    for _ in range(HW.WORDS_FROM_WRCFG_TO_UNPACKER - wrong):
        script.push("NOP")
    unpack_word(script)


@rule("RMWCIB0.*word 64 too soon after REG2FLOP", HW.HAS_REG2FLOP)
def reg2flop_before_rmwcib(script, wrong):
    script.set_gpr(0, 1)
    script.push("REG2FLOP", size_sel=1, thcon_cfg_index=12)
    if not wrong:
        script.push("NOP")
    script.push("RMWCIB0", mask=2, index4=64)


@rule("RDCFG.*at the same time")
def two_rdcfgs(script, wrong):
    at_once(script, lambda: script.push("RDCFG"), lambda: script.push("RDCFG" if wrong else "NOP"))


@rule("SETADCXY.*thread 1's counters")
def counters_of_another_thread(script, wrong):
    script.push("SETADCXY", unpacker0=1, x0=1, thread_override=1 + wrong)


@rule("SEMWAIT.*no condition")
def semwait_for_nothing(script, wrong):
    script.push("SEMWAIT", block_mask=BLOCK_ALL, semaphore_mask=SPARE, condition_mask=2 - 2 * wrong)


@rule("SEMPOST.*semaphore 5 when it is at its maximum")
def post_too_many(script, wrong):
    script.push("SEMINIT", new_max=2 - wrong, new_value=1, semaphore_mask=SPARE)
    script.push("SEMPOST", semaphore_mask=SPARE)


@rule("SEMGET.*semaphore 5 when it is zero")
def get_too_many(script, wrong):
    script.push("SEMINIT", new_max=1, new_value=1 - wrong, semaphore_mask=SPARE)
    script.push("SEMGET", semaphore_mask=SPARE)


@rule("a store gets semaphore 5 when it is zero")
def get_too_many_by_a_store(script, wrong):
    script.store(SEMAPHORES + 4 * 5, wrong)


@rule("SEMINIT.*semaphore 5 beyond its maximum")
def start_too_high(script, wrong):
    script.push("SEMINIT", new_max=1, new_value=1 + wrong, semaphore_mask=SPARE)


@rule("SEMPOST.*may pass the SEMWAIT")
def post_past_its_wait(script, wrong):
    script.push("SEMWAIT", block_mask=BLOCK_FPU | BLOCK_SYNC * (not wrong), semaphore_mask=SPARE,
                condition_mask=2)
    script.push("SEMPOST", semaphore_mask=SPARE)


@rule("SEMWAIT.*replaces a wait", HW.WAIT_REPLACES_WAIT)
def wait_replaced(script, wrong):
    script.prepare_unpack(0, (BF16, BF16))
    with script.burst():
        unpack_word(script)
        script.push("STALLWAIT", block_mask=BLOCK_FPU | BLOCK_SYNC * (not wrong),
                    condition_mask=UNPACKER0_IDLE)
        script.push("SEMWAIT", block_mask=BLOCK_ALL, semaphore_mask=SPARE, condition_mask=2)


@rule("STALLWAIT.*also waits for unpacker 0")
def wait_for_the_wrong_bank(script, wrong):
    script.prepare_unpack(0, (BF16, BF16))
    with script.burst():
        unpack_word(script, flip_src=1)
        script.push("STALLWAIT", block_mask=BLOCK_ALL,
                    condition_mask=SRCA_FREE | UNPACKER0_IDLE * (not wrong))


@rule("ATGETM.*has that mutex already")
def mutex_taken_twice(script, wrong):
    script.push("ATGETM", index=2)
    script.push("ATGETM", index=3 - wrong)


@rule("ATRELM.*does not have that mutex")
def mutex_not_taken(script, wrong):
    script.push("ATGETM", index=2)
    script.push("ATRELM", index=2 + wrong)


@rule("UNPACR_NOP.*after an unpack to Dst", HW.UNPACR_NOP_HANDS_OVER_ALONE)
def hand_over_after_an_unpack_to_dst(script, wrong):
    script.unpack(0, (FP32, FP32), to_dst=True)
    if not wrong:
        script.prepare_unpack(0, (FP32, TF32))
        unpack_word(script)
    script.hand_over(SRCA)


@rule("SETDVALID.*SrcA that the unpacker is still writing", HW.UNPACR_NOP_HANDS_OVER_ALONE)
def hand_over_during_an_unpack(script, wrong):
    script.prepare_unpack(0, (BF16, BF16))
    with script.burst():
        unpack_word(script)
        if not wrong:
            script.drain()
        script.push("SETDVALID", flip_srca=1)


@rule("UNPACR_NOP.*SrcB that the FPU has not given back", HW.UNPACR_NOP_HANDS_OVER_ALONE)
def hand_over_a_third_bank(script, wrong):
    for _ in range(2 + wrong):
        script.hand_over(SRCB)


@rule("SETRWC.*SrcA that the unpacker has not handed over")
def give_back_too_early(script, wrong):
    def give_back():
        if not wrong:
            script.push("MOVA2D")
        script.push("SETRWC", flip_srca=1)
    script.prepare_unpack(0, (BF16, BF16))
    at_once(script, lambda: unpack_word(script, flip_src=1), give_back)


@rule("CLEARDVALID.*SrcB that the unpacker has not handed over")
def give_back_nothing(script, wrong):
    if not wrong:
        script.hand_over(SRCB)
    script.push("CLEARDVALID", flip_srcb=1)


@rule("CLEARDVALID.*drops some")
def reset_the_banks(script, wrong):
    script.push("CLEARDVALID", reset=wrong)


def write_a_bank_being_filled(script, wrong, name, **fields):
    def write():
        if not wrong:
            script.push("STALLWAIT", block_mask=BLOCK_FPU, condition_mask=SRCB_VALID)
        script.push(name, **fields)
    script.prepare_unpack(0, (BF16, BF16), SRCB)
    at_once(script, lambda: unpack_word(script, which_unpacker=SRCB, flip_src=1), write)


@rule("MOVD2B.*does not wait for its bank")
def move_into_a_bank_being_filled(script, wrong):
    write_a_bank_being_filled(script, wrong, "MOVD2B")


@rule("ZEROSRC.*does not wait for its bank")
def zero_a_bank_being_filled(script, wrong):
    write_a_bank_being_filled(script, wrong, "ZEROSRC", single_bank_matrix_unit=1, clear_srcb=1)


@rule("UNPACR_NOP.*SrcB can be filled only with zeros")
def minus_infinity_in_srcb(script, wrong):
    script.push("UNPACR_NOP", which_unpacker=SRCB if wrong else SRCA, mode=FILL_WITH_MINUS_INFINITY)


@rule("UNPACR.*unpacker 1 cannot transpose")
def transpose_into_srcb(script, wrong):
    script.unpack(0, (BF16, BF16), SRCB if wrong else SRCA, count=256, transpose=True)


@rule("UNPACR.*unpacker 1 has no context 2")
def third_context_of_unpacker_1(script, wrong):
    script.prepare_unpack(0, (BF16, BF16), SRCB)
    unpack_word(script, which_unpacker=SRCB, context_number=2 * wrong)


@rule("UNPACR.*past the last exponent")
def bfp_tile_too_long(script, wrong):
    script.prepare_unpack(0, (BFP8, BFP8))
    script.configure_address("CONTEXT_BASE_ADDRESS", 0, GPR_INPUT, -65536)
    script.push("SETADC", unpacker0=1, xyzw=2, new_value=63 + wrong)
    unpack_word(script)


@rule("UNPACR.*Y counter is 256")
def unpack_from_a_far_row(script, wrong):
    script.prepare_unpack(0, (BF16, BF16))
    script.configure(CONTEXT_TILE_X_DIM=16)
    script.push("SETADC", unpacker0=1, xyzw=1, new_value=255 + wrong)
    unpack_word(script)


@rule("UNPACR.*starts inside a burst of rows and runs into the next face")
def burst_across_faces(script, wrong):
    script.unpack(0, (BF16, BF16), row=12 + wrong, count=64 + 16 * (not wrong))


@rule("UNPACR.*too small or too large for an exponent of 5 bits")
def bfp_below_fp16(script, wrong):
    script.data = bytes([6 - wrong] * 64 + [1] * 1024)
    script.unpack(0, (BFP8A, BFP8A))


@rule("UNPACR.*this format needs input aligned")
def bfp_from_inside_a_unit(script, wrong):
    script.unpack(0, (BFP4, BFP4), first=16, count=16 + 16 * wrong)


@rule("UNPACR.*BFP4 that starts inside 16 rows must end in them")
def bfp4_across_its_exponents(script, wrong):
    script.unpack(0, (BFP4, BFP4), first=128, count=128 + 32 * wrong)


@rule("UNPACR.*hazard: the output format must be 7")
def bfp4_as_bfp8(script, wrong):
    script.unpack(0, (BFP4, BFP8 if wrong else BFP4))


@rule("UNPACR.*odd number of BFP2 values")
def odd_count_of_bfp2(script, wrong):
    script.unpack(0, (BFP2, BFP2), count=16 - wrong)


@rule("UNPACR.*cannot have a stride")
def strided_bfp4(script, wrong):
    script.unpack(0, (BFP4, BFP4), count=64, stride=32 * wrong)


@rule("PACR.*cannot pack a 32-bit Dst by format 1", not HW.PACK_NARROWS_EARLY)
def fp32_straight_to_fp16(script, wrong):
    script.pack((FP16 if wrong else FP32, FP16), wide=True)


@rule("PACR.*L1 cannot add values of format 6")
def bfp_onto_l1(script, wrong):
    script.pack((BF16, BFP8 if wrong else BF16), PACKER_L1_ACCUMULATE=1)


@rule("PACR.*no negative threshold")
def relu_below_zero(script, wrong):
    script.pack((BF16, BF16), RELU_MODE=2, RELU_THRESHOLD=wrong << 15)


@rule("MOVB2A.*three cycles after arithmetic")
def movb2a_after_arithmetic(script, wrong):
    fill_sources(script)
    script.push("ELWADD")
    script.push("NOP")
    if not wrong:
        script.push("STALLWAIT", block_mask=BLOCK_FPU, condition_mask=FPU_IDLE)
    script.push("MOVB2A")


@rule("ELWADD.*zero flags enabled")
def arithmetic_without_zero_flags(script, wrong):
    fill_sources(script)
    script.configure(ZERO_FLAG_DISABLED_SRC=wrong)
    script.push("ELWADD")


@rule("UNPACR.*a row of zeros past the last row", not HW.UNPACK_WRAPS_IN_SRCA)
def zeros_past_the_bank(script, wrong):
    script.unpack(0, (BF16, BF16), zeros=True, row=63 + wrong, count=16)


@rule("PACR.*16-bit Dst as FP32")
def widening_early(script, wrong):
    script.pack((FP32 if wrong else BF16, FP32))


@rule("MOVD2A.*zero flags disabled is not modelled")
def undefined_rows_without_zero_flags(script, wrong):
    fill_sources(script)
    script.configure(ZERO_FLAG_DISABLED_DST=wrong)
    script.push("ZEROACC", mode=ZERO_HALF)
    script.push("MOVD2A")


@rule(r"ELWADD.*2\^27 times too large", HW.FPU_MISNORMALIZES)
def sum_of_minus_one_unit(script, wrong):
    """Dst is -(1 + 2^-23), or with twice that fraction, and the sources add 1."""
    script.data = (np.full(256, 0xbf800002 - wrong, np.uint32).tobytes() +
                   np.full(256, 0x3f00, np.uint16).tobytes())
    script.unpack(0, (FP32, FP32), to_dst=True, count=256)
    for src in SRCA, SRCB:
        script.unpack(1024, (BF16, BF16), src, count=256)
    script.start_math(BF16, wide=True, flush=True)
    script.push("ELWADD", add_dst=1)


@rule("MVMUL.*bit 2 of its Dst row")
def mvmul_between_blocks(script, wrong):
    fill_sources(script)
    script.push("ZEROACC", mode=ZERO_HALF)
    script.push("MVMUL", dst_row=4 * wrong)


@rule("ZEROACC.*clears 16-bit row 128 too", not HW.ZEROACC_KNOWS_HALVES)
def zero_one_wide_row(script, wrong):
    script.start_math(BF16, wide=True)
    script.push("ZEROACC", mode=ZERO_ROW, imm10=127 + wrong)


@rule("ZEROACC.*past the end of Dst")
def zero_past_dst(script, wrong):
    script.push("ZEROACC", mode=ZERO_FACE, use_dst32b=1, imm10=31 + wrong)


@rule("ZEROACC.*reverting is undefined")
def zero_reverted(script, wrong):
    script.push("ZEROACC", mode=ZERO_ROW, revert=wrong)


def repeat(script, times, name, **fields):
    for _ in range(times):
        script.push(name, **fields)


@rule("(ZEROACC|UNPACR).*may miss rows")
def zero_during_an_unpack(script, wrong):
    script.prepare_unpack(0, (FP32, FP32), to_dst=True)
    at_once(script, lambda: unpack_word(script),
            lambda: repeat(script, 30, "ZEROACC", mode=ZERO_FACE, imm10=12 if wrong else 32))


@rule("(ZEROACC|SFPSTORE).*may miss rows")
def zero_during_a_store(script, wrong):
    at_once(script, lambda: repeat(script, 8, "SFPSTORE", vd=9, mod0=2),
            lambda: repeat(script, 8, "ZEROACC", mode=ZERO_FACE, imm10=12 if wrong else 32))


@rule("(MOVA2D|UNPACR).*the two writes merge")
def fpu_writes_during_an_unpack_to_dst(script, wrong):
    def write():
        if wrong:
            repeat(script, 30, "MOVA2D", dst_row=512)
        else:
            repeat(script, 30, "SFPSTORE", vd=9, mod0=2, imm10=512)
    script.unpack(0, (BF16, BF16))
    script.prepare_unpack(0, (FP32, FP32), to_dst=True)
    at_once(script, lambda: unpack_word(script), write)


@rule("UNPACR.*only part of Dst row 1")
def unpack_part_of_an_undefined_row(script, wrong):
    script.push("ZEROACC", mode=ZERO_HALF)
    script.unpack(0, (FP32, FP32), to_dst=True, count=32 - wrong)


@rule("PACR.*Dst row 0, in which ZEROACC left columns")
def store_half_of_an_undefined_row(script, wrong):
    script.push("ZEROACC", mode=ZERO_HALF)
    script.drain()
    for address in [0] if wrong else [0, 2]:
        script.push("SFPSTORE", vd=9, mod0=2, imm10=address)
    script.pack((BF16, BF16), rows=4)


@rule("(PACR|STALLWAIT).*debug read of Dst has left packer 0 busy")
def debug_read_of_dst(script, wrong):
    script.on(2)
    script.sync()
    script.store(ARRAY_ENABLE, 1)
    script.store(ARRAY_COMMAND, 2 << 16)
    script.load(ARRAY_DATA)
    if not wrong:
        script.store(SOFT_RESET, RESET_PACKER0)
        script.store(SOFT_RESET, 0)
    script.pack((BF16, BF16), rows=4)


@rule("INCRWC.*held in soft reset")
def word_for_a_unit_in_reset(script, wrong):
    script.store(SOFT_RESET, RESET_MATH)
    script.store(SOFT_RESET, RESET_MATH * wrong)
    script.push("INCRWC")


@rule("WRCFG.*GPR 0, which the scalar unit may not have written", not HW.SCALAR_HOLDS_THREAD)
def wrcfg_after_the_scalar_unit(script, wrong):
    script.set_gpr(0, 1)
    script.push("STALLWAIT", block_mask=BLOCK_ALL,
                condition_mask=FPU_IDLE if wrong else HW.UNTIL_SCALAR_IDLE)
    script.push("WRCFG", cfg_index=FIELDS["CFG_CONTEXT_BASE_ADDRESS"][0])


@rule("REG2FLOP.*not modelled", not HW.HAS_REG2FLOP)
def reg2flop_where_there_is_none(script, wrong):
    script.push("REG2FLOP" if wrong else "DMANOP")


@rule("PACR.*too soon after CFGSHIFTMASK", HW.HAS_CFGSHIFTMASK)
def cfgshiftmask_before_a_pack(script, wrong):
    script.prepare_pack((BF16, BF16))
    script.push("CFGSHIFTMASK", keep_old_bits=1, alu_mode=6,
                cfg_index=FIELDS["CFG_PACKER_L1_DEST_ADDR"][0])
    repeat(script, 1 - wrong, "NOP")
    script.push("PACR", last=1)


@rule("REPLAY that only loads has a count of 0", HW.PUSHES_ARE_TRACKED)
def load_with_no_count(script, wrong):
    script.push("REPLAY", load=1, exec=1 - wrong)
    repeat(script, 32, "NOP")


@rule("MOP lies among the words that a REPLAY only loads", HW.PUSHES_ARE_TRACKED)
def mop_among_loaded_words(script, wrong):
    script.push("REPLAY", load=1, count=1 + wrong)
    script.push("NOP")
    script.push("MOP_CFG")


def nested_mop(script, rounds, last_word):
    """Each round is `last_word` alone."""
    nop, dmanop = 0x02000000, 0x60000000
    for index, word in enumerate([rounds, 1, nop, nop, nop, dmanop, nop, last_word, last_word]):
        script.store(HW.MOP_CONFIG_BASE + 4 * index, word)
    script.push("MOP", nested=1)
    script.push("NOP")


@rule("MOP expands to nothing", HW.PUSHES_ARE_TRACKED)
def empty_mop(script, wrong):
    nested_mop(script, 1 - wrong, 0x60000000)


@rule("MOP ends with a REPLAY that loads", HW.PUSHES_ARE_TRACKED)
def mop_that_ends_loading(script, wrong):
    nested_mop(script, 1, 0x04000013 if wrong else 0x60000000)


@rule("SETDVALID.*implied format unpredictable", not HW.UNPACR_NOP_HANDS_OVER_ALONE)
def hand_over_without_a_format(script, wrong):
    script.push("SETDVALID", flip_srca=1) if wrong else script.hand_over(SRCA)


@rule("MOVD2A.*no multiple of four", not HW.MOVES_ALIGN_SRCA_ROWS)
def four_rows_to_an_odd_row(script, wrong):
    fill_sources(script)
    script.push("MOVD2A", move4_rows=1, src_row=4 + wrong)


@rule("MOVA2D.*TF32 is corrupted", not HW.TF32_MOVES_TO_LOW_HALVES)
def tf32_to_low_halves(script, wrong):
    script.unpack(0, (FP32, TF32))
    script.start_math(TF32 if wrong else BF16, wide=True)
    script.push("MOVA2D", use_dst32_lo=1)


@rule("even in the other half of Dst", HW.ZEROACC_RACES_ACROSS_HALVES)
def zero_during_an_unpack_to_undefined_rows(script, wrong):
    repeat(script, wrong, "ZEROACC", mode=ZERO_HALF)
    script.prepare_unpack(0, (FP32, FP32), to_dst=True)
    at_once(script, lambda: unpack_word(script),
            lambda: repeat(script, 30, "ZEROACC", mode=ZERO_FACE, imm10=32))


@rule("PACR.*a flush hangs the packer", HW.PACKER_COUNT == 1)
def flush(script, wrong):
    script.prepare_pack((BF16, BF16))
    script.push("PACR", flush=wrong, last=1)


@rule("STALLWAIT.*never idle", HW.PACKER_COUNT == 1)
def wait_for_an_unfinished_fp32_tile(script, wrong):
    script.prepare_pack((FP32, FP32), wide=True)
    script.push("PACR", interfaces=7 if wrong else 3)
    script.push("STALLWAIT", block_mask=BLOCK_ALL, condition_mask=HW.UNTIL_PACKERS_IDLE)
    script.push("PACR", last=1)


@rule("PACR.*from Dst row 3 on, its interfaces leave", HW.PACKER_COUNT == 1)
def interfaces_past_their_group(script, wrong):
    script.prepare_pack((BF16, BF16), row=2 + wrong)
    script.push("PACR", interfaces=3, last=1)


@rule("PACR.*X counters span nothing, or leave a row", HW.PACKER_COUNT == 1)
def pack_more_than_a_row(script, wrong):
    script.prepare_pack((BF16, BF16))
    script.push("SETADCXX", packers=1, x1_val=15 + wrong)
    script.push("PACR", last=1)


@rule("PACR.*needs CFG_DST_SWIZZLE_32B", HW.PACKER_COUNT == 1)
def strided_fp32(script, wrong):
    script.configure(DST_SWIZZLE_32B=1 - wrong)
    script.prepare_pack((FP32, FP32), wide=True)
    script.push("PACR", strided=1, last=1)


@rule("PACR.*address has changed inside a tile", HW.PACKER_COUNT == 1)
def move_an_open_tile(script, wrong):
    script.prepare_pack((BF16, BFP8 if wrong else BF16))
    script.push("PACR")
    script.drain()
    script.configure_address("PACKER_L1_DEST_ADDR", 0, GPR_OUTPUT, 2048)
    script.push("PACR", last=1)


def run(case, wrong):
    script = Script(np.full(2048, 0x3f80, np.uint16))
    case(script, int(wrong))
    script.run()


@pytest.mark.parametrize("case, complaint", CASES)
def test_a_rule_is_checked(case, complaint):
    run(case, wrong=False)
    with pytest.raises(cradle.DeviceError, match=complaint):
        run(case, wrong=True)


def test_a_disabled_feature_sends_16_bit_rows_to_the_high_halves():
    values = np.arange(256, dtype=np.uint16) + 0x3f00
    script = Script(values)
    script.store(FEATURE_DISABLE, 1 << 11)
    script.unpack(0, (BF16, BF16))
    script.move_tile(BF16)
    script.pack((FP32, FP32), wide=True, rows=16)
    script.pack((BF16, BF16), rows=16)
    packed = np.frombuffer(script.run(), np.uint16)
    assert np.array_equal(packed[1:512:2], values) and np.array_equal(packed[512:], values)
