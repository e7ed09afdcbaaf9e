/* The sizes of Blackhole's coprocessor, and where its encodings differ from other chips'. */
#ifndef CRADLE_HW_CHIP_COPROCESSOR_H
#define CRADLE_HW_CHIP_COPROCESSOR_H

#include "firmware/hw/coprocessor.h"

enum {
    PACKER_COUNT = 1,
    ALL_PACKERS = (1 << PACKER_COUNT) - 1,
    MUTEX_COUNT = 5,
    MUTEX_MISSING = 1, /* the one index below MUTEX_COUNT that has no mutex */

    CFG_WORDS = 224,
    CFG_THCON_FIRST_WORD = 64,   /* REG2FLOP counts from here ... */
    CFG_GLOBAL_FIRST_WORD = 180, /* ... to here, from where a write reaches both banks */
    THREAD_CFG_WORDS = 68,
};

/* A field of unpacker 0 or packer 0, as another of them has it. */
#define CFG_UNPACKER(field, unpacker)  CFG_NTH(field, 48u * (unpacker))
#define CFG_PACKER(field, packer)      CFG_NTH(field, 0u * (packer))
#define CFG_PACKER_FIFO(field, packer) CFG_PACKER(field, packer)
#define THREAD_SRC_MOD(field, i)       CFG_NTH(field, i)

/* An instruction names any of the eight address modifiers. */
#define ADDR_MOD_BITS       3
#define ADDR_MOD_SHIFT      14
#define SFPU_ADDR_MOD_SHIFT 13

/* UNPACR_NOP. The last three are options of UNPACR_NOP_ZEROSRC, which can hand over as well. */
enum unpacr_nop_mode {
    UNPACR_NOP_ZEROSRC = 1,
    UNPACR_NOP_NOTHING = 2,
    UNPACR_NOP_NEGATIVE_INF = 1 << 2,
    UNPACR_NOP_WAIT_LIKE_UNPACR = 1 << 5,
    UNPACR_NOP_AND_SETDVALID = 1 << 8,
};

/* A STALLWAIT condition: the configuration unit holds no thread's work. */
enum { UNTIL_CONFIG_IDLE = 1 << 12 };

/* A thread's next word does not wait for the scalar unit (ScalarUnit.md). */
#define SCALAR_HOLDS_THREAD 0

/* Sums of products in a 32-bit Dst have no erratum. */
#define FPU_MISNORMALIZES 0

/* A strided UNPACR reads runs of this many face rows, of 16 or 32 bits. */
#define UNPACK_RUN_ROWS 2

/* A PACR reads up to this many rows of Dst: adjacent ones, or with `strided` and
 * CFG_DST_REMAP_ADDRESSES, rows that lie this far apart. */
enum { PACK_READ_INTERFACES = 4 };
#define PACK_STRIDED_ROWS 16

#endif
