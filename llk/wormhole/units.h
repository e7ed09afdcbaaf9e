/* The words and steps by which Wormhole's units do what the LLK's shared code asks of them. */
#ifndef CRADLE_LLK_UNITS_H
#define CRADLE_LLK_UNITS_H

#include "llk/threads.h"
#include "llk/words.h"

/* Copies a GPR to a word of an unpacker's or a packer's configuration. A PACR may follow at once.
 */
INLINE uint32_t config_from_gpr_word(uint32_t field, uint32_t gpr)
{
    return ISA(REG2FLOP, .size_sel = GPR_32_BITS,
               .thcon_cfg_index = CFG_WORD(field) - CFG_THCON_FIRST_WORD, .input_reg = gpr);
}

/* There are no strided PACRs. */
INLINE void dst_allow_strides(bool allowed)
{
    (void)allowed;
}

/* ---- Unpack */

/* Fills the next bank of SrcA with the least value, and may hand it to math. */
INLINE void unpack_least_bank(bool hands_over)
{
    tensix_stall(BLOCK_UNPACKERS, UNTIL_SRCA_FREE | UNTIL_UNPACKER0_IDLE);
    TENSIX(UNPACR_NOP, .mode = UNPACR_NOP_ZEROSRC | UNPACR_NOP_NEGATIVE_INF);
    if (hands_over)
        TENSIX(UNPACR_NOP, .mode = UNPACR_NOP_SETDVALID);
}

/* ---- Math */

/* Modifiers 4 to 7 serve only between these two words, where an instruction names one so. */
#define LOWER_MODIFIERS_WORD     ISA(SETC16, .cfg_index = CFG_WORD(THREAD_ADDR_MOD_SET_BASE))
#define UPPER_MODIFIERS_WORD     (LOWER_MODIFIERS_WORD | CFG_BITS(THREAD_ADDR_MOD_SET_BASE, 1))
#define UPPER_MODIFIER(modifier) ((modifier)-4)

INLINE void math_start_thread(void)
{
    tensix_push(LOWER_MODIFIERS_WORD);
}

/* Fidelity phases then count from zero. */
INLINE void math_clear_fidelity_base(void)
{
    thread_config_write(THREAD_FIDELITY_BASE_PHASE, 0);
}

/* ---- Pack */

/* Packers 1 to 3 write at an offset from packer 0. */
#define PACK_ADDRESS_FLAGS CFG_MASK(CFG_PACKER_OTHERS_RELATIVE)

/* How many face rows each packer moves for a PACR. */
INLINE void packers_set_length(uint32_t rows)
{
    tensix_push(ISA(SETADCXX, .packers = 1) +
                (rows * FACE_SIDE - 1) * FIELD_UNIT(SETADCXX, x1_val));
}

/* Packs four rows and closes the output, once the length has been set to that. */
#define PACK_FOUR_ROWS_WORD ISA(PACR, .packer_mask = 1, .last = 1)

#endif
