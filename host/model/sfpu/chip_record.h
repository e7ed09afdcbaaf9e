/* The initialiser of a struct sfpu_chip, from the headers of the chip that CRADLE_CHIP names. */
#ifndef CRADLE_MODEL_SFPU_CHIP_RECORD_H
#define CRADLE_MODEL_SFPU_CHIP_RECORD_H

#include "firmware/hw/config.h"
#include "firmware/hw/isa.h"
#include "firmware/hw/isa_modes.h"
#include "host/model/sfpu/chip.h"

#include CHIP_FILE(vector_unit.h)

#define MODIFIER_WORDS(i)                                                                          \
    {                                                                                              \
        CFG_WORD(THREAD_SRC_MOD(THREAD_MOD_SRCA_INCR, i)),                                         \
            CFG_WORD(CFG_NTH(THREAD_MOD_DEST_INCR, i)), CFG_WORD(CFG_NTH(THREAD_MOD_BIAS_INCR, i)) \
    }
#define WAIT_WORD(block, until)                                                                    \
    ((uint32_t)OP_STALLWAIT << ISA_OPCODE_SHIFT | (block) << 15 | (until))

#if ADDR_MOD_BITS < 3
#define UPPER_MODIFIERS_WORD CFG_WORD(THREAD_ADDR_MOD_SET_BASE)
#else
#define UPPER_MODIFIERS_WORD 0
#endif

#define SFPU_CHIP_RECORD                                                                           \
    {                                                                                              \
        .name = CHIP_QUOTE(CRADLE_CHIP),                                                           \
        .mad = SFPU_HAS_IEEE_SPECIALS ? MAD_IEEE_SPECIALS : MAD_UNSIGNED_ZERO,                     \
        .has_extensions = SFPU_HAS_EXTENSIONS, .has_interlock = SFPU_HAS_INTERLOCK,                \
        .has_lane_bugs = SFPU_HAS_LANE_BUGS, .converts_integers = SFPU_CONVERTS_INTEGERS,          \
        .modifier_shift = SFPU_ADDR_MOD_SHIFT, .modifier_bits = ADDR_MOD_BITS,                     \
        .upper_modifiers_word = UPPER_MODIFIERS_WORD,                                              \
        .dst_offset_word = CFG_WORD(THREAD_DEST_OFFSET),                                           \
        .modifier_words = {MODIFIER_WORDS(0), MODIFIER_WORDS(1), MODIFIER_WORDS(2),                \
                           MODIFIER_WORDS(3), MODIFIER_WORDS(4), MODIFIER_WORDS(5),                \
                           MODIFIER_WORDS(6), MODIFIER_WORDS(7)},                                  \
        .wait_for_fpu = WAIT_WORD(BLOCK_SFPU, UNTIL_FPU_IDLE),                                     \
        .wait_for_sfpu = WAIT_WORD(BLOCK_CONFIG, UNTIL_SFPU_IDLE),                                 \
    }

#endif
