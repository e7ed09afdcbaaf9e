/* The instructions that the five RISCs have. QEMU runs more, so ELFs are scanned on loading. */
#ifndef CRADLE_LIB_RV32IM_H
#define CRADLE_LIB_RV32IM_H

#include "firmware/hw/isa.h"

static inline bool rv32im_has(uint32_t word)
{
    enum { LOAD = 0x03, FENCE = 0x0F, IMMEDIATE = 0x13, AUIPC = 0x17, STORE = 0x23 };
    enum { REGISTER = 0x33, LUI = 0x37, BRANCH = 0x63, JALR = 0x67, JAL = 0x6F };
    enum { ECALL = 0x00000073, EBREAK = 0x00100073 };
    enum { SHIFT_LEFT = 1, SHIFT_RIGHT = 5, MULTIPLY = 1, ALTERNATE = 0x20 };
    uint32_t funct3 = isa_unsigned_field(word, 12, 3), funct7 = isa_unsigned_field(word, 25, 7);
    bool shift_right = funct3 == SHIFT_RIGHT && funct7 == ALTERNATE;

    switch (isa_unsigned_field(word, 0, 7)) {
    case LUI:
    case AUIPC:
    case JAL:
        return true;
    case JALR:
    case FENCE:
        return funct3 == 0;
    case BRANCH:
        return funct3 != 2 && funct3 != 3;
    case LOAD:
        return funct3 != 3 && funct3 <= 5;
    case STORE:
        return funct3 <= 2;
    case IMMEDIATE:
        return (funct3 != SHIFT_LEFT && funct3 != SHIFT_RIGHT) || funct7 == 0 || shift_right;
    case REGISTER:
        return funct7 <= MULTIPLY || shift_right || (funct3 == 0 && funct7 == ALTERNATE);
    default:
        return word == ECALL || word == EBREAK;
    }
}

#endif
