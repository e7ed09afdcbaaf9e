"""Runs a few raw words of the vector unit on a tile, through tensix_script."""

import numpy as np

from tensix_script import FP32, INT32, TF32, Script

ZERO, ONE, LANE_CONFIG, OPTIONS = 9, 10, 15, 8
RAW_32_BITS, NEXT_VECTOR = 4, 1


def word(name, **fields):
    return name, fields


NOP, ALL_ON = word("SFPNOP"), word("SFPENCC", imm2=3, mod1=10)


def load(register, vector, mode=RAW_32_BITS, **fields):
    return word("SFPLOAD", vd=register, mod0=mode, imm10=2 * vector, **fields)


def store(register, vector, mode=RAW_32_BITS, **fields):
    return word("SFPSTORE", vd=register, mod0=mode, imm10=2 * vector, **fields)


def constant(register, bits):
    return [word("SFPLOADI", vd=register, mod0=0, imm16=bits >> 16),
            word("SFPLOADI", vd=register, mod0=10, imm16=bits & 0xffff)]


def setting(target, bits):
    return [*constant(0, bits), word("SFPCONFIG", vd=target)]


def back_to_back(*words):
    """A word a cycle, which the script's RISC is too slow for."""
    return [word("REPLAY", count=len(words), load=1), *words, word("REPLAY", count=len(words))]


def as_vectors(tile):
    """Vector 2n is the even columns of Dst rows 4n to 4n + 3, and the next the odd ones."""
    return tile.reshape(16, 4, 8, 2).transpose(0, 3, 1, 2).reshape(32, 32)


def run_words(words, vectors=None, device=None):
    """Register n starts as vector n, and every lane is on. Returns the tile's vectors."""
    tile = np.zeros(1024, np.uint32)
    if vectors is not None:
        tile[as_vectors(np.arange(1024))[:len(vectors)]] = vectors
    script = Script(tile)
    script.unpack(0, (FP32, FP32), to_dst=True)
    script.unpack(0, (FP32, TF32))
    script.start_math(TF32, wide=True)
    script.push("SETRWC", flip_srca=1)
    script.configure(DEST_OFFSET=0, MOD_DEST_INCR=0)
    script.configure(NEXT_VECTOR, MOD_DEST_INCR=2)
    start = [ALL_ON, word("SFPCONFIG", vd=LANE_CONFIG, mod1=1)]
    for name, fields in start + [load(register, register) for register in range(8)] + words:
        script.push(name, **fields)
    script.pack((INT32, INT32), wide=True)
    return as_vectors(np.frombuffer(script.run(device), np.uint32))
