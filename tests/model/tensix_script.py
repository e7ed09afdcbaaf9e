"""Scripts of raw Tensix words, which tests/kernels/script pushes on any device."""

import re
import subprocess
from contextlib import contextmanager

import numpy as np
from conftest import CHIP, KERNELS, ROOT, cradle
from hardware import constants

HW = constants(
    "PACKER_COUNT SCALAR_HOLDS_THREAD SRC_HAS_IMPLIED_FORMATS UNPACR_NOP_HANDS_OVER_ALONE"
    " UNTIL_SCALAR_IDLE BLOCK_CONFIG",
    ALL_UNITS_IDLE="UNTIL_SFPU_IDLE | (2 * UNTIL_FPU_IDLE - 1)",
    UNPACKER_BLOCK="CFG_WORD(CFG_UNPACKER(0, 1))",
    **{f"PACKER{n}": f"CFG_WORD(CFG_PACKER(0, {n}))" for n in range(4)})
FP32, FP16, BFP8A, BFP4A, TF32, BF16, BFP8, BFP4, INT32, INT16, FP8, BFP2A = range(12)
INT8, BFP2 = 14, 15
BFP_BITS = {BFP8: 8, BFP8A: 8, BFP4: 4, BFP4A: 4, BFP2: 2, BFP2A: 2}
SRCA, SRCB = 0, 1
PAGE_WORDS, PAGE_BYTES, UNIT = 1024, 4096, 16
SCRIPT_PAGES, DATA_PAGES = 3, 5
PACKER_BLOCKS = (HW.PACKER0, HW.PACKER1, HW.PACKER2, HW.PACKER3)[:HW.PACKER_COUNT]
PACK_OPTIONS = ["PACK_READ_RAW", "PACK_READ_UNSIGNED", "PACK_ROUND_10B_MANT", "RELU_MODE",
                "PACK_EDGE_MINUS_INFINITY", "PACK_EDGE_ROW_MAPPING", "PACKER_L1_ACCUMULATE",
                "PACKER_EXP_THRESHOLD_ENABLE"]
GPR_LOADED, GPR_INPUT, GPR_OUTPUT = 61, 62, 63
TTSYNC = 0xFFE80004
BLOCK_ALL, ALL_UNITS_IDLE, UNTIL_NOT_ZERO = 0x1ff, HW.ALL_UNITS_IDLE, 1
HAND_OVER = 7 if HW.UNPACR_NOP_HANDS_OVER_ALONE else 0x121  # UNPACR_NOP's mode
PACR_ROWS = 16 if HW.PACKER_COUNT > 1 else 4  # a face on the first of several packers


def hardware_table(name):
    """A .def file of firmware/hw, as the compiler sees it for the chip under test."""
    source = f'#include "firmware/hw/chip.h"\n#include CHIP_FILE(coprocessor.h)\n#include {name}\n'
    return subprocess.run(["cpp", "-P", f"-I{ROOT}", f"-DCRADLE_CHIP={CHIP}"], input=source,
                          text=True, check=True, capture_output=True).stdout


INSTRUCTIONS = {
    name: (int(opcode, 0) << 24 | int(bits, 0),
           {field: (int(shift), int(width))
            for field, shift, width in re.findall(r"[US]\((\w+), (\d+), (\d+)\)", fields)})
    for name, opcode, bits, fields in re.findall(
        r"^INSTRUCTION\((\w+), (\w+), \w+, (\w+),(.*(?:\n +.*)*)",
        hardware_table('"firmware/hw/isa.def"'), re.M)}
FIELDS = {name: tuple(map(int, place)) for name, *place in re.findall(
    r"^FIELD\((\w+), +(\d+), +(\d+), +(\d+)\)", hardware_table("CHIP_FILE(config.def)"), re.M)}


def value_bytes(data_format):
    return {0: 4, 1: 2}.get(data_format % 4, 1)


class Script:
    """The threads take turns: each step waits until the one before has finished."""

    def __init__(self, data):
        self.data = np.asarray(data).tobytes()
        self.threads = [[], [], []]
        self.thread = 0
        self.words = {}
        self.written = 0
        self.implies_formats = False

    def push(self, name, **fields):
        word, layout = INSTRUCTIONS[name]
        for field, value in fields.items():
            shift, width = layout[field]
            assert 0 <= value < 1 << width, (name, field, value)
            word |= int(value) << shift
        self.threads[self.thread].append(word)

    def store(self, address, value):
        """By the thread's RISC."""
        self.threads[self.thread] += [address, value]

    def load(self, address):
        """By the thread's RISC, into GPR_LOADED."""
        self.threads[self.thread].append(address + 1)

    def sync(self):
        """The RISC waits until the words before have finished."""
        self.push("NOP")
        self.store(TTSYNC, 0)
        self.load(TTSYNC)

    def drain(self):
        self.push("STALLWAIT", block_mask=BLOCK_ALL, condition_mask=ALL_UNITS_IDLE)

    @contextmanager
    def burst(self):
        """The words inside issue one a cycle, however slowly the RISC pushes them."""
        before, self.threads[self.thread] = self.threads[self.thread], []
        yield
        words, self.threads[self.thread] = self.threads[self.thread], before
        self.push("REPLAY", load=1, count=len(words))
        before += words
        self.push("REPLAY", count=len(words))

    def on(self, thread):
        self.drain()
        if thread != self.thread:
            self.push("SEMPOST", semaphore_mask=1 << thread)
            self.thread = thread
            self.push("SEMWAIT", block_mask=BLOCK_ALL, semaphore_mask=1 << thread,
                      condition_mask=UNTIL_NOT_ZERO)
            self.push("SEMGET", semaphore_mask=1 << thread)

    def set_gpr(self, gpr, value):
        for half in range(2):
            self.push("SETDMAREG", new_value=value >> 16 * half & 0xffff,
                      result_half_reg=2 * gpr + half)

    def copy_gpr(self, word):
        """GPR 0 to that word of the configuration."""
        if not HW.SCALAR_HOLDS_THREAD:
            self.push("STALLWAIT", block_mask=HW.BLOCK_CONFIG, condition_mask=HW.UNTIL_SCALAR_IDLE)
        self.push("WRCFG", cfg_index=word)

    def hand_over(self, src):
        """Gives the FPU a bank, whatever it holds."""
        self.push("UNPACR_NOP", which_unpacker=src, mode=HAND_OVER)

    def configure(self, offset=0, **fields):
        """Writes whole words, in which the fields that were never named are zero."""
        changed = set()
        for name, value in fields.items():
            is_thread = "THREAD_" + name in FIELDS
            word, shift, width = FIELDS[("THREAD_" if is_thread else "CFG_") + name]
            key = (self.thread if is_thread else -1, word + offset)
            if name == "PACK_EDGE_ROW_MAPPING":
                width = 32  # all of the set
            self.words[key] = (self.words.get(key, 0) & ~((1 << width) - 1 << shift) |
                               int(value) << shift)
            changed.add(key)
        for owner, word in sorted(changed):
            if owner >= 0:
                self.push("SETC16", cfg_index=word, new_value=self.words[owner, word])
            else:
                self.set_gpr(0, self.words[owner, word])
                self.copy_gpr(word)
        self.push("NOP")

    def configure_address(self, field, offset, base_gpr, byte):
        """Both units skip a header of one unit."""
        self.set_gpr(0, (byte // UNIT - 1) % 2**32)
        self.push("ADDDMAREG", left_reg=base_gpr)
        self.copy_gpr(FIELDS["CFG_" + field][0] + offset)
        self.push("NOP")

    def unpack(self, byte, formats, src=SRCA, to_dst=False, zeros=False, **shape):
        self.prepare_unpack(byte, formats, src, to_dst, **shape)
        self.push("UNPACR", which_unpacker=src, multi_context_mode=1, flip_src=not to_dst,
                  all_datums_are_zero=zeros, last=1)

    def prepare_unpack(self, byte, formats, src=SRCA, to_dst=False, first=0, count=1024, row=0,
                       stride=0, transpose=False):
        """From `byte` of the data on, to `row`. With a `stride`, rows lie that far apart."""
        self.on(0)
        block = HW.UNPACKER_BLOCK * src
        self.configure(block, TILE_IN_FORMAT=formats[0], TILE_UNCOMPRESSED=1, TILE_X_DIM=1024,
                       TILE_Y_DIM=1, TILE_Z_DIM=1, UNPACKER_OUT_FORMAT=formats[1],
                       UNPACKER_THROTTLE_MODE=2, UNPACKER_TILEIZE_MODE=stride != 0,
                       UNPACKER_ROW_STRIDE=stride // UNIT, UNPACKER_TRANSPOSE=transpose,
                       CONTEXT_UNCOMPRESSED=1, CONTEXT_TO_DST=to_dst)
        self.configure(CONTEXT_DEST_ADDRESS=64 + 16 * row, CONTEXT_TILE_X_DIM=1024,
                       SRCA_SET_OVRD_WITH_ADDR=not to_dst)
        self.configure_address("CONTEXT_BASE_ADDRESS", block, GPR_INPUT,
                               SCRIPT_PAGES * PAGE_BYTES + byte)
        self.push("SETADCXX", unpacker0=src == SRCA, unpacker1=src == SRCB, x0_val=first,
                  x1_val=first + count - 1)

    def start_math(self, src_format, wide=False, flush=False):
        self.on(1)
        self.configure(SRCA_FORMAT=src_format, SRCB_FORMAT=src_format, FP32_ENABLED=wide,
                       INT8_MATH_ENABLED=wide and src_format == INT8,
                       ZERO_FLAG_DISABLED_SRC=not flush)
        if HW.SRC_HAS_IMPLIED_FORMATS:
            self.configure(NO_IMPLIED_SRCA_FORMAT=not self.implies_formats,
                           NO_IMPLIED_SRCB_FORMAT=not self.implies_formats)
        self.push("SETRWC", srca=1, srcb=1, dst=1, fidelity=1)

    def set_phase(self, phase):
        """By an address modifier, since not every ttsim takes FIDELITY_BASE_PHASE."""
        self.push("SETRWC", fidelity=1)
        self.configure(3, MOD_FIDELITY_INCR=phase)
        self.push("ZEROACC", mode=1, imm10=63, addr_mod=3)
        self.configure(3, MOD_FIDELITY_INCR=0)

    def move_tile(self, src_format, wide=False, flush=False):
        self.start_math(src_format, wide, flush)
        for row in range(0, 64, 8):
            self.push("MOVA2D", move8_rows=1, src_row=row, dst_row=row)
        self.push("SETRWC", flip_srca=1)

    def load_tile(self, source):
        """From the start of the data to Dst. Returns whether that has 32 bits."""
        wide = value_bytes(source) == 4
        self.unpack(0, (source, source), to_dst=wide)
        if wide:
            self.unpack(0, (FP32, TF32))
            self.start_math(TF32, wide=True)
            self.push("SETRWC", flip_srca=1)
        else:
            self.move_tile(source)
        return wide

    def pack(self, formats, wide=False, row=0, rows=64, **fields):
        """Appends rows of Dst to the output; BFP has its exponents first."""
        self.prepare_pack(formats, wide, row, rows, **fields)
        for first in range(0, rows, PACR_ROWS):
            count, last = min(PACR_ROWS, rows - first), first + PACR_ROWS >= rows
            self.push("SETADC", packers=1, xyzw=1, new_value=first // PACR_ROWS)
            if HW.PACKER_COUNT > 1:
                self.push("SETADCXX", packers=1, x1_val=16 * count - 1)
                self.push("PACR", packer_mask=1, last=last)
            else:
                self.push("PACR", interfaces=(1 << count % 4) - 1, last=last)

    def prepare_pack(self, formats, wide=False, row=0, rows=64, **fields):
        """`fields` of the configuration go over the plain ones."""
        self.on(2)
        inner, out = formats
        exponent_units = -(-rows // UNIT) if out in BFP_BITS else 0
        self.configure(DSTACC_FORMAT=inner, PACK_READ_32B_DATA=wide, PACK_EDGE_MASK=0xffff,
                       PACK_DEST_OFFSET=row,
                       PACK_IN_YSTRIDE=16 * PACR_ROWS * value_bytes(inner))
        fields = dict.fromkeys(PACK_OPTIONS, 0) | fields
        own = {name: fields.pop(name) for name in list(fields) if name.startswith("PACKER_")}
        for packer, block in enumerate(PACKER_BLOCKS):
            self.configure(packer, PACK_READS_PER_XY_PLANE=16)
            self.configure(block, PACKER_UNCOMPRESSED=1, PACKER_IN_FORMAT=inner,
                           PACKER_OUT_FORMAT=out, PACKER_EXP_SECTION_SIZE=exponent_units, **own)
        self.configure(**fields)
        self.configure_address("PACKER_L1_DEST_ADDR", 0, GPR_OUTPUT, self.written)
        self.push("SETADC", packers=1, xyzw=1)
        self.push("SETADCXX", packers=1, x1_val=15)
        self.written += UNIT * exponent_units + 2 * rows * BFP_BITS.get(out, 8 * value_bytes(out))

    def run(self, device=None):
        """Returns the bytes that were packed. By default on a device of its own, since scripts
        rely on the state after reset, and leave configuration that no kernel resets."""
        if device is None:
            with cradle.Device() as device:
                return self.run(device)
        pages = np.zeros((SCRIPT_PAGES + DATA_PAGES, PAGE_WORDS), np.uint32)
        for page, words in zip(pages, self.threads):
            page[:1 + len(words)] = [len(words), *words]
        data = pages[SCRIPT_PAGES:].reshape(-1).view(np.uint8)
        data[:len(self.data)] = np.frombuffer(self.data, np.uint8)
        result = device.run(KERNELS / "script", pages.view(np.float32), dtype="fp32", memory="l1",
                            cores=1)
        return result.tobytes()[:self.written]
