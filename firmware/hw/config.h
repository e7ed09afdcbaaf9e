/* The coprocessor's configuration, for firmware and model alike. A field is one integer constant
 * that holds its word, position and width, so all of these macros fold at compile time:
 *
 *     CFG_WORD(CFG_PACKER(CFG_PACKER_IN_FORMAT, 2))               the index for WRCFG
 *     CFG_BITS(CFG_PACKER_IN_FORMAT, DATA_BF16) | CFG_BITS(...)   the value of that word
 *     CFG_GET(words, CFG_SRCA_FORMAT)                             a field of an array of words */
#ifndef CRADLE_HW_CONFIG_H
#define CRADLE_HW_CONFIG_H

#include <stdint.h>

#include "firmware/hw/chip.h"

#include CHIP_FILE(coprocessor.h)

enum { CFG_BANKS = 2 };

/* A field is its first bit, counted from bit 0 of word 0, times CFG_FIELD_SCALE, plus its width. */
#define CFG_FIELD_SCALE               64u
#define CFG_FIELD(word, shift, width) ((32u * (word) + (shift)) * CFG_FIELD_SCALE + (width))

enum cfg_field {
#define FIELD(name, word, shift, width) name = CFG_FIELD(word, shift, width),
#include CHIP_FILE(config.def)
#undef FIELD
};

#define CFG_WORD(field)  ((field) / CFG_FIELD_SCALE / 32u)
#define CFG_SHIFT(field) ((field) / CFG_FIELD_SCALE % 32u)
#define CFG_WIDTH(field) ((field) % CFG_FIELD_SCALE)
#define CFG_MASK(field)  (UINT32_MAX >> (32u - CFG_WIDTH(field)) << CFG_SHIFT(field))

#define CFG_BITS(field, value) ((uint32_t)(value) << CFG_SHIFT(field) & CFG_MASK(field))
#define CFG_VALUE(word, field) (((word)&CFG_MASK(field)) >> CFG_SHIFT(field))
#define CFG_GET(words, field)  CFG_VALUE((words)[CFG_WORD(field)], field)

/* The same field n words on, and the nth of a run of equal fields side by side. */
#define CFG_NTH(field, n)  ((field) + CFG_FIELD(n, 0u, 0u))
#define CFG_NEXT(field, n) ((field) + CFG_FIELD(0u, CFG_WIDTH(field) * (n), 0u))

enum data_format {
    DATA_FP32 = 0,
    DATA_FP16 = 1,
    DATA_BFP8A = 2,
    DATA_BFP4A = 3,
    DATA_TF32 = 4,
    DATA_BF16 = 5,
    DATA_BFP8 = 6,
    DATA_BFP4 = 7,
    DATA_INT32 = 8,
    DATA_INT16 = 9,
    DATA_FP8 = 10,
    DATA_BFP2A = 11,
    DATA_INT8 = 14,
    DATA_BFP2 = 15,
};

/* What the packers keep of a value; a negative one becomes zero in all but the first. */
enum relu_mode { RELU_NONE, RELU_POSITIVE, RELU_ABOVE_THRESHOLD, RELU_UP_TO_THRESHOLD, RELU_MODES };

enum unpack_throttle { UNPACK_16_BYTES_A_CYCLE, UNPACK_32_BYTES_A_CYCLE, UNPACK_64_BYTES_A_CYCLE };

enum {
    CFG_L1_UNIT = 16,        /* bytes; both units skip a tile header of one unit unless told */
    UNPACK_FIRST_DATUM = 64, /* unpacker 0's output address of row 0 of SrcA or Dst */
};

/* The words of a MOP expander's configuration, as template 0 and as template 1 read them. */
enum mop_template0_word {
    MOP0_FLAGS = 1,
    MOP0_B,
    MOP0_A0,
    MOP0_A1,
    MOP0_A2,
    MOP0_A3,
    MOP0_SKIP_A0,
    MOP0_SKIP_B,
};
enum mop_template0_flag { MOP0_HAS_B = 1, MOP0_HAS_A123 = 2 };
enum mop_template1_word {
    MOP1_OUTER_COUNT,
    MOP1_INNER_COUNT,
    MOP1_START,
    MOP1_END0,
    MOP1_END1,
    MOP1_LOOP0,
    MOP1_LOOP1,
    MOP1_LAST_OF_ALL,   /* Loop0Last: replaces the last loop word of the last outer round */
    MOP1_LAST_OF_ROUND, /* Loop1Last: the same in the other rounds */
};
enum { MOP_CFG_WORDS = 9, MOP_COUNT_MAX = 127 };

#endif
