/* The sizes of Wormhole's coprocessor, and where its encodings differ from other chips'. */
#ifndef CRADLE_HW_CHIP_COPROCESSOR_H
#define CRADLE_HW_CHIP_COPROCESSOR_H

#include "firmware/hw/coprocessor.h"

enum {
    PACKER_COUNT = 4,
    ALL_PACKERS = (1 << PACKER_COUNT) - 1,
    MUTEX_COUNT = 8,
    MUTEX_MISSING = 1, /* the one index below MUTEX_COUNT that has no mutex */

    CFG_WORDS = 188,
    CFG_THCON_FIRST_WORD = 52,   /* REG2FLOP counts from here ... */
    CFG_GLOBAL_FIRST_WORD = 152, /* ... to here, from where a write reaches both banks */
    THREAD_CFG_WORDS = 57,
};

/* A field of unpacker 0 or packer 0, as another of them has it. */
#define CFG_UNPACKER(field, unpacker)  CFG_NTH(field, 40u * (unpacker))
#define CFG_PACKER(field, packer)      CFG_NTH(field, 40u * ((packer) / 2u) + 28u * ((packer) % 2u))
#define CFG_PACKER_FIFO(field, packer) CFG_NTH(field, 40u * ((packer) / 2u) + 2u * ((packer) % 2u))
#define THREAD_SRC_MOD(field, i)       CFG_NTH(field, 2u * (i))

/* An instruction names one of four address modifiers; THREAD_ADDR_MOD_SET_BASE picks the four. */
#define ADDR_MOD_BITS       2
#define ADDR_MOD_SHIFT      15
#define SFPU_ADDR_MOD_SHIFT 14

/* A thread's next word waits for the scalar unit, and so finds its result in the GPR. */
#define SCALAR_HOLDS_THREAD 1

/* With a 32-bit Dst, a sum of products is now and then off by a power of two (tt-metal 38306). */
#define FPU_MISNORMALIZES 1

/* A strided UNPACR reads runs of this many face rows. */
#define UNPACK_RUN_ROWS 1

/* A PACR reads only adjacent rows of Dst. */
#define PACK_STRIDED_ROWS 0

/* UNPACR_NOP. The last two are options of UNPACR_NOP_ZEROSRC. */
enum unpacr_nop_mode {
    UNPACR_NOP_ZEROSRC = 1,
    UNPACR_NOP_NOTHING = 2,
    UNPACR_NOP_SETDVALID = 7,
    UNPACR_NOP_NEGATIVE_INF = 1 << 2,
    UNPACR_NOP_WAIT_LIKE_UNPACR = 1 << 4,
};

#endif
