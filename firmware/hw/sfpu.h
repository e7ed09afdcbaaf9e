/* The vector unit's registers and modes, and the form in which its words are decoded. */
#ifndef CRADLE_HW_SFPU_H
#define CRADLE_HW_SFPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "firmware/hw/isa.h"

enum {
    SFPU_LANES = 32,
    SFPU_LANE_COLUMNS = 8, /* the lanes are a grid of 4 rows and 8 columns */
    SFPU_FLAG_STACK = 8,
    SFPU_ADDRESS_STEP = 2, /* from one vector of Dst to the next */
};

enum sfpu_register {
    SFPU_WORKING_REGISTERS = 8, /* 0 to 7 */
    SFPU_LUT_INPUT = 3,         /* the slopes are in 0 to 2 ... */
    SFPU_LUT_OFFSETS = 4,       /* ... and SFPLUTFP32's offsets in 4 to 6 */
    SFPU_SWAP_INDEX_OFFSET = 4, /* from a value to its index */
    SFPU_REG_INDIRECT = 7,      /* names a register for each lane, in the indirect modes */
    SFPU_REG_0_8373 = 8,
    SFPU_REG_ZERO = 9,
    SFPU_REG_ONE = 10,
    SFPU_REG_PROGRAMMABLE = 11, /* to 14; SFPCONFIG writes them */
    SFPU_REG_BACKDOOR = 12,     /* from here on, a VD field programs SFPLOADMACRO instead */
    SFPU_REG_LANE_TIMES_2 = 15,
    SFPU_REGISTERS = 16,        /* that a word can name */
    SFPU_REG_MACRO_RESULT = 16, /* only what SFPLOADMACRO books can reach it */
    SFPU_ALL_REGISTERS,
};

/* SFPLOAD and SFPSTORE. */
enum sfpu_format {
    SFPU_FORMAT_SRCB = 0, /* FP16, BF16 or FP32, by configuration */
    SFPU_FORMAT_FP16 = 1,
    SFPU_FORMAT_BF16 = 2, /* a store truncates, and flushes subnormals */
    SFPU_FORMAT_FP32 = 3, /* a store flushes subnormals */
    SFPU_FORMAT_INT32 = 4,
    SFPU_FORMAT_INT8 = 5,
    SFPU_FORMAT_UINT16 = 6,
    /* A store of 32 bits without Dst's reordering of a float's fields; a load of the high 16. */
    SFPU_FORMAT_RAW32 = 7,
    SFPU_FORMAT_INT16 = 8,
    SFPU_FORMAT_RAW32_SWAPPED = 9, /* as RAW32, with the halves exchanged */
    SFPU_FORMAT_INT32_ALL = 10,    /* in every lane, and at an address that ignores the counter */
    SFPU_FORMAT_ZERO = 11,
    /* Sign and magnitude in Dst; two's complement in a register, on a chip that converts. */
    SFPU_FORMAT_INT32_SM = 12,
    SFPU_FORMAT_INT8_SM = 13,
    SFPU_FORMAT_LO16_ONLY = 14,
    SFPU_FORMAT_HI16_ONLY = 15,
};

enum sfploadi_mode {
    SFPLOADI_BF16 = 0,
    SFPLOADI_FP16 = 1, /* with no zero, subnormal, infinity or NaN */
    SFPLOADI_USHORT = 2,
    SFPLOADI_SHORT = 4,
    SFPLOADI_UPPER = 8, /* keeps the other half */
    SFPLOADI_LOWER = 10,
};

/* One operand mode plus one flag mode. SUBTRACT is VC - VD. */
enum sfpiadd_mode {
    SFPIADD_ADD = 0,
    SFPIADD_IMMEDIATE = 1,
    SFPIADD_SUBTRACT = 2,
    SFPIADD_FLAG_NEGATIVE = 0,
    SFPIADD_KEEP_FLAGS = 4,
    SFPIADD_FLAG_NOT_NEGATIVE = 8,
};

/* A mode bit of SFPIADD, SFPEXEXP and SFPLZ; and two of the MAD sub-unit's instructions. */
enum { SFPU_INVERT_FLAGS = 8, SFPU_INDIRECT_VA = 4, SFPU_INDIRECT_VD = 8 };

/* The modes from here to the next heading need a chip with the extensions. */
enum sfpmad_mode { SFPMAD_NEGATE_VA = 1, SFPMAD_NEGATE_VC = 2 };
enum { SFPU_USE_VB = 1 }; /* SFPAND and SFPOR read VB in place of VD */
enum sfpshft_mode { SFPSHFT_ARITHMETIC = 2, SFPSHFT_FROM_VC = 4 /* with an immediate distance */ };
enum sfpcast_mode { SFPCAST_TO_FLOAT, SFPCAST_STOCHASTIC, SFPCAST_ABS, SFPCAST_OTHER_INTEGER };
enum sfpmul24_mode { SFPMUL24_LOW, SFPMUL24_HIGH };
enum sfparecip_mode { SFPARECIP_RECIPROCAL, SFPARECIP_IF_VB_NEGATIVE, SFPARECIP_EXPONENTIAL };

/* Where the answer of SFPGT or SFPLE goes. On top of the flag stack it is ANDed, or else ORed. */
enum sfpgt_mode { SFPGT_TO_FLAGS = 1, SFPGT_TO_STACK = 2, SFPGT_OR = 4, SFPGT_TO_VD = 8 };

/* Every chip again. */
enum sfpsetcc_mode {
    SFPSETCC_NEGATIVE = 0,
    SFPSETCC_IMMEDIATE = 1,
    SFPSETCC_NONZERO = 2,
    SFPSETCC_NOT_NEGATIVE = 4,
    SFPSETCC_ZERO = 6,
    SFPSETCC_CLEAR = 8,
};

/* The mode bits, and then the immediate's. Without FLAGS_FROM_IMMEDIATE every flag is set. */
enum sfpencc_mode {
    SFPENCC_TOGGLE = 1,
    SFPENCC_FROM_IMMEDIATE = 2,
    SFPENCC_FLAGS_FROM_IMMEDIATE = 8
};
enum sfpencc_immediate { SFPENCC_PREDICATE = 1, SFPENCC_FLAGS = 2 };

/*
 * The modes between these combine the flags with those on top of the stack, which stay there. With
 * the extensions, SFPPUSHC has the same modes, which change the top instead.
 */
enum sfppopc_mode { SFPPOPC_POP, SFPPOPC_INVERT = 13, SFPPOPC_SET, SFPPOPC_CLEAR };

enum sfpexexp_mode { SFPEXEXP_BIASED = 1, SFPEXEXP_FLAG_NEGATIVE = 2, SFPEXEXP_INVERT_FLAG = 8 };
enum sfpexman_mode { SFPEXMAN_WITH_HIDDEN_BIT, SFPEXMAN_BARE };
enum sfpdivp2_mode { SFPDIVP2_SET, SFPDIVP2_ADD };
enum sfpabs_mode { SFPABS_INTEGER, SFPABS_FLOAT };
enum sfplz_mode { SFPLZ_FLAG_NONZERO = 2, SFPLZ_IGNORE_SIGN = 4 };
enum sfpmov_mode { SFPMOV_COPY, SFPMOV_NEGATE, SFPMOV_ALL_LANES, SFPMOV_SETTING = 8 };
enum { SFPMOV_RANDOM = 9 }; /* as VC; any other setting has the number that SFPCONFIG gives it */

/* SFPSETEXP, SFPSETMAN and SFPSETSGN take the new field from VD; SFPSHFT its distance from VC. */
enum sfpu_source { SFPU_FROM_REGISTER, SFPU_FROM_IMMEDIATE, SFPSETEXP_FROM_EXPONENT };

/* To move down is to copy registers 1 to 3 into 0 to 2. Register 3 then gets a new value. */
enum sfpshft2_mode {
    SFPSHFT2_MOVE_DOWN,
    SFPSHFT2_MOVE_DOWN_AND_CHAIN,
    SFPSHFT2_MOVE_DOWN_AND_ROTATE,
    SFPSHFT2_ROTATE_LANES,
    SFPSHFT2_SHIFT_LANES,
    SFPSHFT2_SHIFT_BY_REGISTER,
    SFPSHFT2_SHIFT_BY_IMMEDIATE,
};

enum sfplut_mode { SFPLUT_KEEP_SIGN = 4 };
enum sfplutfp32_mode {
    SFPLUTFP32_THREE_FP32_ENTRIES = 0,
    SFPLUTFP32_LAST_FROM_4 = 1, /* of six entries, the last starts at 4 and not at 3 */
    SFPLUTFP32_SIX_FP16_ENTRIES = 2,
    SFPLUTFP32_THREE_FP16_ENTRIES = 10, /* which makes VD indirect as well */
};

/* Named for what VD receives; VC gets the other. The digits are rows of the lane grid. */
enum sfpswap_mode {
    SFPSWAP_EXCHANGE,
    SFPSWAP_MIN,
    SFPSWAP_MIN01_MAX23,
    SFPSWAP_MIN02_MAX13,
    SFPSWAP_MAX = 9,
};

/* Ties go away from zero, and the integers are sign and magnitude. */
enum sfpstochrnd_mode {
    SFPSTOCHRND_TO_TF32 = 0,
    SFPSTOCHRND_TO_BF16 = 1,
    SFPSTOCHRND_TO_UINT8 = 2,
    SFPSTOCHRND_TO_INT8 = 3,
    SFPSTOCHRND_INTEGER_TO_UINT8 = 4, /* after a shift to the right */
    SFPSTOCHRND_INTEGER_TO_INT8 = 5,
    SFPSTOCHRND_TO_UINT16 = 6,
    SFPSTOCHRND_TO_INT16 = 7,
};

enum sfpu_rounding { SFPU_ROUND_NEAREST, SFPU_ROUND_STOCHASTIC, SFPU_ROUND_TO_ZERO };

enum { SFPSTOCHRND_SHIFT_BY_REGISTER = -1 }; /* as a decoded immediate */

/* SFPCONFIG's targets besides the programmable registers: the settings. */
enum sfpconfig_target {
    SFPCONFIG_TEMPLATES = 0, /* four instructions for SFPLOADMACRO ... */
    SFPCONFIG_SEQUENCES = 4, /* ... and four choices among them */
    SFPCONFIG_MACRO_OPTIONS = 8,
    SFPCONFIG_LANES = 15,
};

/* With SFPU_FROM_IMMEDIATE or without. */
enum sfpconfig_mode {
    SFPCONFIG_OR = 2,
    SFPCONFIG_AND = 4,
    SFPCONFIG_XOR = 6,
    SFPCONFIG_SOME_COLUMNS = 8,
};

enum sfpu_lane_config {
    SFPU_FP16_HAS_INFINITY = 1 << 0,
    SFPU_NO_BACKDOOR = 1 << 1,
    SFPU_SWAP_INDICES = 1 << 2,
    SFPU_SWAP_REVERSED = 1 << 8,
};

/* The parts of the vector unit. Each instruction runs on one. */
enum sfpu_unit {
    SFPU_UNIT_SIMPLE,
    SFPU_UNIT_MAD,
    SFPU_UNIT_ROUND,
    SFPU_UNIT_STORE,
    SFPU_UNIT_LOAD,
    SFPU_UNITS
};

#define SFPU_BIT(n) (1u << (n))

struct sfpu_insn {
    uint8_t opcode, mode;
    uint8_t a, b, c, d;                  /* registers; SFPLOADMACRO has its sequence in `a` */
    uint8_t modifier;                    /* of an access to Dst */
    uint8_t rounding;                    /* of SFPSTOCHRND */
    uint8_t unit, latency, issue_cycles; /* as in struct sfpu_timing */
    bool merges;                         /* half of the destination is kept */
    bool sets_flags;                     /* changes the lane flags, their stack or their use */
    bool is_indirect; /* `reads` and `writes` lack the registers that register 7 names */
    bool changes_settings;
    bool is_template;       /* it does not run, but becomes a template: `imm` is its word */
    uint32_t reads, writes; /* a bit for each register */
    uint16_t watched;       /* those for which the chip's interlock would hold it back */
    int32_t imm;            /* of an access to Dst, the address */
};

/* Whether a load or a store in this format reaches Dst's 32-bit rows. */
static inline bool sfpu_format_is_wide(enum sfpu_format format, bool store)
{
    return format == SFPU_FORMAT_FP32 || format == SFPU_FORMAT_INT32 ||
           format == SFPU_FORMAT_INT32_ALL || format == SFPU_FORMAT_INT32_SM ||
           (store && (format == SFPU_FORMAT_RAW32 || format == SFPU_FORMAT_RAW32_SWAPPED));
}

static inline bool sfpu_owns(uint32_t word)
{
    return isa_opcode(word) >= OP_SFPLOAD && isa_opcode(word) <= OP_SFPARECIP;
}

#endif
