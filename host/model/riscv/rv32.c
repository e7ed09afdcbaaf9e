#include "host/model/riscv/rv32.h"

#include "firmware/hw/isa.h"

#define OPCODE(code)       isa_unsigned_field(code, 0, 7)
#define RD(code)           isa_unsigned_field(code, 7, 5)
#define FUNCT3(code)       isa_unsigned_field(code, 12, 3)
#define RS1(code)          isa_unsigned_field(code, 15, 5)
#define RS2(code)          isa_unsigned_field(code, 20, 5)
#define FUNCT7(code)       isa_unsigned_field(code, 25, 7)
#define LOAD_OFFSET(code)  isa_signed_field(code, 20, 12)
#define STORE_OFFSET(code) (isa_signed_field(code, 25, 7) * 32 + (int32_t)RD(code))

enum opcode {
    LOAD = 0x03,
    FENCE = 0x0F,
    IMMEDIATE = 0x13,
    AUIPC = 0x17,
    STORE = 0x23,
    REGISTER = 0x33,
    LUI = 0x37,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6F,
    SYSTEM = 0x73,
};

enum { ECALL = 0x00000073, EBREAK = 0x00100073, CSR_IMMEDIATE = 4 };
enum funct3 { ADD = 0, SHIFT_LEFT = 1, WORD = 2, UNSIGNED = 4, DIVIDE = 4, SHIFT_RIGHT = 5 };
enum funct7 { BASE = 0, MULDIV = 1, ALTERNATE = 0x20 };

static const struct rv32 ILLEGAL = {.kind = RV32_ILLEGAL};

static struct rv32 decode_access(uint32_t code)
{
    unsigned width = FUNCT3(code) & ~UNSIGNED;
    struct rv32 op = {.rs1 = RS1(code), .size = 1 << width};
    op.is_signed = !(FUNCT3(code) & UNSIGNED);
    if (OPCODE(code) == STORE) {
        op.kind = RV32_STORE;
        op.rs2 = RS2(code);
        op.offset = STORE_OFFSET(code);
        return FUNCT3(code) <= WORD ? op : ILLEGAL;
    }
    op.kind = RV32_LOAD;
    op.rd = RD(code);
    op.offset = LOAD_OFFSET(code);
    return width < WORD || FUNCT3(code) == WORD ? op : ILLEGAL;
}

static struct rv32 decode_arithmetic(uint32_t code)
{
    unsigned funct3 = FUNCT3(code), funct7 = FUNCT7(code);
    struct rv32 op = {.kind = RV32_ALU, .rd = RD(code), .rs1 = RS1(code)};
    if (OPCODE(code) == REGISTER) {
        op.rs2 = RS2(code);
        if (funct7 == MULDIV) {
            op.kind = funct3 >= DIVIDE ? RV32_DIVIDE : RV32_MULTIPLY;
            return op;
        }
    } else if (funct3 != SHIFT_LEFT && funct3 != SHIFT_RIGHT) {
        return op;
    }
    bool has_alternate = funct3 == ADD || funct3 == SHIFT_RIGHT;
    return funct7 == BASE || (funct7 == ALTERNATE && has_alternate) ? op : ILLEGAL;
}

struct rv32 rv32_decode(uint32_t code)
{
    if (isa_is_ttinsn(code))
        return (struct rv32){.kind = RV32_TTINSN};
    switch (OPCODE(code)) {
    case LOAD:
    case STORE:
        return decode_access(code);
    case IMMEDIATE:
    case REGISTER:
        return decode_arithmetic(code);
    case LUI:
    case AUIPC:
        return (struct rv32){.kind = RV32_ALU, .rd = RD(code)};
    case FENCE:
        return FUNCT3(code) == 0 ? (struct rv32){.kind = RV32_FENCE} : ILLEGAL;
    case BRANCH:
        if (FUNCT3(code) == 2 || FUNCT3(code) == 3)
            return ILLEGAL;
        return (struct rv32){.kind = (int32_t)code < 0 ? RV32_BRANCH_BACK : RV32_BRANCH_FORWARD,
                             .rs1 = RS1(code),
                             .rs2 = RS2(code)};
    case JAL:
        return (struct rv32){.kind = code == JAL ? RV32_HALT : RV32_JUMP, .rd = RD(code)};
    case JALR:
        if (FUNCT3(code) != 0)
            return ILLEGAL;
        return (struct rv32){.kind = RV32_JUMP_INDIRECT, .rd = RD(code), .rs1 = RS1(code)};
    case SYSTEM:
        if (FUNCT3(code) & ~CSR_IMMEDIATE)
            return (struct rv32){.kind = RV32_CSR,
                                 .rd = RD(code),
                                 .rs1 = FUNCT3(code) & CSR_IMMEDIATE ? 0 : RS1(code)};
        return code == ECALL || code == EBREAK ? (struct rv32){.kind = RV32_PAUSE} : ILLEGAL;
    default:
        return ILLEGAL;
    }
}

uint32_t rv32_encode_jump(uint32_t from, uint32_t to)
{
    uint32_t offset = to - from;
    return isa_unsigned_field(offset, 20, 1) << 31 | isa_unsigned_field(offset, 1, 10) << 21 |
           isa_unsigned_field(offset, 11, 1) << 20 | isa_unsigned_field(offset, 12, 8) << 12 | JAL;
}

uint32_t rv32_encode_load(unsigned rd, uint32_t address)
{
    return address << 20 | WORD << 12 | rd << 7 | LOAD;
}
