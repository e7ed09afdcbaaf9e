/* RV32IM and .ttinsn, decoded as far as timing, checks and device accesses need. */
#ifndef CRADLE_MODEL_RV32_H
#define CRADLE_MODEL_RV32_H

#include <stdbool.h>
#include <stdint.h>

enum { RV32_REGISTERS = 32, RV32_RA = 1, RV32_SP = 2, RV32_T0 = 5, RV32_SIZE = 4 };

enum rv32_kind {
    RV32_ALU,
    RV32_MULTIPLY,
    RV32_DIVIDE,
    RV32_FENCE,
    RV32_BRANCH_FORWARD,
    RV32_BRANCH_BACK,
    RV32_JUMP,
    RV32_JUMP_INDIRECT,
    RV32_LOAD,
    RV32_STORE,
    /* From here on, only the model can carry them out. */
    RV32_TTINSN,
    RV32_HALT,  /* a jump to itself */
    RV32_PAUSE, /* ecall and ebreak */
    RV32_CSR,   /* Zicsr, which only some chips have */
    RV32_ILLEGAL,
};

/* A register that the instruction does not use is 0. */
struct rv32 {
    uint8_t kind, rd, rs1, rs2;
    uint8_t size; /* this and the rest: loads and stores */
    bool is_signed;
    int16_t offset;
};

struct rv32 rv32_decode(uint32_t code);

static inline bool rv32_is_access(struct rv32 op)
{
    return op.kind == RV32_LOAD || op.kind == RV32_STORE;
}

static inline bool rv32_is_jump(struct rv32 op)
{
    return op.kind == RV32_JUMP || op.kind == RV32_JUMP_INDIRECT;
}

/* `j`, which reaches RV32_JUMP_REACH bytes either way, and `lw` from an address near zero. */
enum { RV32_JUMP_REACH = 1 << 20 };
uint32_t rv32_encode_jump(uint32_t from, uint32_t to);
uint32_t rv32_encode_load(unsigned rd, uint32_t address);

#endif
