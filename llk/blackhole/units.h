/* The words and steps by which Blackhole's units do what the LLK's shared code asks of them. */
#ifndef CRADLE_LLK_UNITS_H
#define CRADLE_LLK_UNITS_H

#include "llk/threads.h"
#include "llk/words.h"

/* Copies a GPR to a word of an unpacker's or the packer's configuration. */
INLINE uint32_t config_from_gpr_word(uint32_t field, uint32_t gpr)
{
    return ISA(WRCFG, .input_reg = gpr, .cfg_index = CFG_WORD(field));
}

/* Remaps Dst, which must hold nothing, as strided PACRs need. Only 16-bit rows are then used. */
INLINE void dst_allow_strides(bool allowed)
{
    uint32_t remap = CFG_MASK(CFG_DST_REMAP_ADDRESSES) | CFG_MASK(CFG_DST_SWIZZLE_32B);
    config_write(CFG_ZEROACC_ABSOLUTE, CFG_MASK(CFG_ZEROACC_ABSOLUTE) | (allowed ? remap : 0));
}

/* ---- Unpack */

/* Fills the next bank of SrcA with the least value, and may hand it to math. */
INLINE void unpack_least_bank(bool hands_over)
{
    TENSIX(UNPACR_NOP, .mode = UNPACR_NOP_ZEROSRC | UNPACR_NOP_NEGATIVE_INF |
                               UNPACR_NOP_WAIT_LIKE_UNPACR |
                               (hands_over ? (uint32_t)UNPACR_NOP_AND_SETDVALID : 0U));
}

/* ---- Math */

/* An instruction names modifiers 4 to 7 as it does the others. */
#define LOWER_MODIFIERS_WORD     ISA(NOP, )
#define UPPER_MODIFIERS_WORD     ISA(NOP, )
#define UPPER_MODIFIER(modifier) (modifier)

/* The configuration then gives the formats of SrcA and SrcB, and not the unpackers' own. */
INLINE void math_start_thread(void)
{
    thread_config_write(THREAD_NO_IMPLIED_SRCA_FORMAT, 1);
    thread_config_write(THREAD_NO_IMPLIED_SRCB_FORMAT, 1);
}

/* ttsim refuses the word, which is taken to be zero. */
INLINE void math_clear_fidelity_base(void)
{
}

/* ---- Pack */

#define PACK_ADDRESS_FLAGS 0

/* A PACR says itself how many rows it moves. The counter only spans one. */
INLINE void packers_set_length(uint32_t rows)
{
    (void)rows;
    TENSIX(SETADCXX, .packers = 1, .x1_val = FACE_SIDE - 1);
}

/* Packs four rows and closes the output. */
#define PACK_FOUR_ROWS_WORD ISA(PACR, .last = 1)

#endif
