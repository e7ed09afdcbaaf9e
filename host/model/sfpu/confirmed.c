#include "host/model/sfpu/confirmed.h"

static unsigned common_modes(unsigned opcode)
{
    const unsigned formats = SFPU_BIT(SFPU_FORMAT_SRCB) | SFPU_BIT(SFPU_FORMAT_BF16) |
                             SFPU_BIT(SFPU_FORMAT_FP32) | SFPU_BIT(SFPU_FORMAT_INT32) |
                             SFPU_BIT(SFPU_FORMAT_UINT16) | SFPU_BIT(SFPU_FORMAT_INT32_SM) |
                             SFPU_BIT(SFPU_FORMAT_LO16_ONLY) | SFPU_BIT(SFPU_FORMAT_HI16_ONLY);
    const unsigned up_to_one = SFPU_BIT(2) - 1, up_to_two = SFPU_BIT(3) - 1;

    switch (opcode) {
    case OP_SFPLOAD:
        return formats;
    case OP_SFPSTORE:
        return formats | SFPU_BIT(SFPU_FORMAT_RAW32) | SFPU_BIT(SFPU_FORMAT_RAW32_SWAPPED);
    case OP_SFPLOADI:
        return up_to_two | SFPU_BIT(SFPLOADI_SHORT) | SFPU_BIT(SFPLOADI_UPPER) |
               SFPU_BIT(SFPLOADI_LOWER);
    case OP_SFPLUT:
        return SFPU_BIT(SFPLUT_KEEP_SIGN);
    case OP_SFPLUTFP32:
        return SFPU_BIT(SFPLUTFP32_SIX_FP16_ENTRIES);
    case OP_SFPDIVP2:
    case OP_SFPEXMAN:
    case OP_SFPSHFT:
    case OP_SFPABS:
    case OP_SFPSETMAN:
    case OP_SFPSETSGN:
    case OP_SFPCONFIG:
        return up_to_one;
    case OP_SFPMOV:
    case OP_SFPSETEXP:
        return up_to_two;
    case OP_SFPEXEXP:
        return up_to_two | SFPU_BIT(SFPEXEXP_FLAG_NEGATIVE | SFPEXEXP_INVERT_FLAG);
    case OP_SFPIADD:
        return up_to_two | up_to_two << SFPIADD_KEEP_FLAGS | up_to_two << SFPIADD_FLAG_NOT_NEGATIVE;
    case OP_SFPSETCC:
        return SFPU_BIT(SFPSETCC_NEGATIVE) | SFPU_BIT(SFPSETCC_NONZERO) |
               SFPU_BIT(SFPSETCC_NOT_NEGATIVE) | SFPU_BIT(SFPSETCC_ZERO);
    case OP_SFPLZ:
        return SFPU_BIT(0) | SFPU_BIT(SFPLZ_FLAG_NONZERO) | SFPU_BIT(SFPLZ_IGNORE_SIGN);
    case OP_SFPENCC:
        return SFPU_BIT(0) | SFPU_BIT(SFPENCC_FROM_IMMEDIATE | SFPENCC_FLAGS_FROM_IMMEDIATE);
    case OP_SFPSTOCHRND:
        return SFPU_BIT(SFPSTOCHRND_TO_BF16) | SFPU_BIT(SFPSTOCHRND_TO_UINT8) |
               SFPU_BIT(SFPSTOCHRND_TO_INT8) | SFPU_BIT(SFPSTOCHRND_TO_UINT16) |
               SFPU_BIT(SFPSTOCHRND_TO_INT16);
    case OP_SFPSWAP:
        return up_to_two | SFPU_BIT(SFPSWAP_MIN02_MAX13) | SFPU_BIT(SFPSWAP_MAX);
    case OP_SFPSHFT2:
        return SFPU_BIT(SFPSHFT2_ROTATE_LANES) | SFPU_BIT(SFPSHFT2_SHIFT_BY_REGISTER);
    case OP_SFPLOADMACRO:
    case OP_SFPLE ... OP_SFPARECIP:
        return 0;
    default:
        return SFPU_BIT(0);
    }
}

static unsigned extended_modes(unsigned opcode)
{
    switch (opcode) {
    case OP_SFPMAD:
    case OP_SFPADD:
        return SFPU_BIT(4) - 1;
    case OP_SFPMUL:
    case OP_SFPMUL24:
    case OP_SFPAND:
    case OP_SFPOR:
        return SFPU_BIT(2) - 1;
    case OP_SFPSHFT:
        return (SFPU_BIT(4) - 1) | SFPU_BIT(SFPSHFT_FROM_VC | SFPU_FROM_IMMEDIATE) |
               SFPU_BIT(SFPSHFT_FROM_VC | SFPSHFT_ARITHMETIC | SFPU_FROM_IMMEDIATE);
    case OP_SFPSHFT2:
        return SFPU_BIT(SFPSHFT2_SHIFT_LANES);
    case OP_SFPCAST:
        return SFPU_BIT(SFPCAST_OTHER_INTEGER);
    case OP_SFPGT:
    case OP_SFPLE:
        return SFPU_BIT(SFPGT_TO_FLAGS) | SFPU_BIT(SFPGT_TO_VD);
    case OP_SFPARECIP:
        return SFPU_BIT(SFPARECIP_RECIPROCAL);
    default:
        return 0;
    }
}

unsigned sfpu_confirmed_modes(const struct sfpu_chip *chip, unsigned opcode)
{
    return common_modes(opcode) | (chip->has_extensions ? extended_modes(opcode) : 0);
}

static const char *unconfirmed_operands(const struct sfpu_insn *insn)
{
    switch (insn->opcode) {
    case OP_SFPCONFIG:
        return insn->writes && insn->mode == SFPU_FROM_IMMEDIATE && insn->d != SFPU_REG_PROGRAMMABLE
                   ? "asks for a default constant that ttsim does not confirm"
                   : NULL;
    case OP_SFPDIVP2:
        return insn->imm != (int8_t)insn->imm ? "needs its 8-bit immediate sign-extended to 12 bits"
                                              : NULL;
    case OP_SFPSETMAN:
        return insn->imm ? "has an immediate other than 0, which ttsim does not confirm" : NULL;
    case OP_SFPADD:
        return insn->a != SFPU_REG_ONE && insn->b != SFPU_REG_ONE
                   ? "needs the constant 1 as a factor"
                   : NULL;
    case OP_SFPMUL:
        return insn->c != SFPU_REG_ZERO ? "needs the constant 0 as its addend" : NULL;
    case OP_SFPGT:
    case OP_SFPLE:
        return insn->d >= SFPU_WORKING_REGISTERS
                   ? "has a constant register as VD, which ttsim does not confirm"
                   : NULL;
    case OP_SFPLOAD:
    case OP_SFPSHFT2:
        return insn->writes ? NULL : SFPU_LOST_RESULT;
    default:
        return NULL;
    }
}

static const char *unconfirmed_state(const struct sfpu *sfpu, const struct sfpu_insn *insn)
{
    switch (insn->opcode) {
    case OP_SFPSETCC:
        return sfpu->predicated ? NULL : "compares while predication is off";
    case OP_SFPCOMPC:
        return sfpu_complements_flags(sfpu) ? NULL : "inverts the flags while predication is off";
    case OP_SFPGT:
    case OP_SFPLE:
        return sfpu_lane_config(sfpu) & SFPU_SWAP_INDICES && insn->d >= SFPU_SWAP_INDEX_OFFSET
                   ? "names an index register as VD, which ttsim takes for a write"
                   : NULL;
    case OP_SFPSWAP:
        return sfpu_lane_config(sfpu) & SFPU_SWAP_INDICES &&
                       (insn->c | insn->d) >= SFPU_SWAP_INDEX_OFFSET
                   ? "swaps with indices outside registers 0 to 3"
                   : NULL;
    default:
        return NULL;
    }
}

const char *sfpu_unconfirmed(const struct sfpu *sfpu, const struct sfpu_insn *insn, uint32_t word)
{
    /* The decoder takes this bit out of SFPSTOCHRND's mode. */
    const bool has_shift = insn->opcode == OP_SFPSTOCHRND && ISA_DECODE(SFPSTOCHRND, word).use_imm5;

    if (has_shift || insn->rounding ||
        !(sfpu_confirmed_modes(sfpu->chip, insn->opcode) & SFPU_BIT(insn->mode)))
        return "is not confirmed by ttsim in this mode";
    if (sfpu_names_template(insn))
        return "programs SFPLOADMACRO by its VD field";
    return unconfirmed_operands(insn) ?: unconfirmed_state(sfpu, insn);
}
