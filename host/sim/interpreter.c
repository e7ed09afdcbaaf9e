/* Computes what a hart would, and leaves the clocks, the checks and all devices to the model. */
#include "host/sim/interpreter.h"

#include "firmware/hw/isa.h"
#include "host/model/riscv/risc_access.h"

/* A RISC that has run this many instructions without touching a device gives way. */
enum { LONGEST_RUN = 1 << 16 };

/* In each group, in the order of the encoding's funct3. */
enum operation {
    /* clang-format off */
    ADD, SLL, SLT, SLTU, XOR, SRL, OR, AND,
    MUL, MULH, MULHSU, MULHU, DIV, DIVU, REM, REMU,
    BEQ, BNE, SUB, SRA, BLT, BGE, BLTU, BGEU, /* no branch has the two codes in between */
    AUIPC, JAL, JALR, LOAD, STORE, MODEL,
    /* clang-format on */
};

/* The second operand is rs2 plus `immediate`, of which one is zero, except in a branch. */
struct instruction {
    uint32_t word;
    struct rv32 op;
    uint32_t immediate;
    enum operation operation;
};

/* By address, and shared by all cores, which mostly run the same code. Zero is a .ttinsn word,
 * and those are never looked up, so the empty table is valid. */
static struct instruction decoded[1 << 14];

#define BITS(first, count) isa_unsigned_field(word, first, count)
#define SIGN(position)     ((uint32_t)isa_signed_field(word, 31, 1) << (position))

static void decode_arithmetic(struct instruction *instruction)
{
    enum {
        OPCODE_IMMEDIATE = 0x13,
        OPCODE_AUIPC = 0x17,
        OPCODE_REGISTER = 0x33,
        OPCODE_LUI = 0x37
    };
    uint32_t word = instruction->word, opcode = BITS(0, 7);
    bool alternate = BITS(30, 1);
    instruction->operation = opcode == OPCODE_AUIPC ? AUIPC : ADD;
    if (opcode == OPCODE_LUI || opcode == OPCODE_AUIPC)
        instruction->immediate = BITS(12, 20) << 12;
    if (opcode == OPCODE_IMMEDIATE)
        instruction->immediate = isa_signed_field(word, 20, 12);
    if (opcode == OPCODE_IMMEDIATE || opcode == OPCODE_REGISTER)
        instruction->operation = ADD + BITS(12, 3);
    if (alternate && instruction->operation == SRL)
        instruction->operation = SRA;
    if (alternate && instruction->operation == ADD && opcode == OPCODE_REGISTER)
        instruction->operation = SUB;
}

__attribute__((noinline)) static struct instruction decode(uint32_t word)
{
    struct instruction instruction = {.word = word, .op = rv32_decode(word)};
    switch (instruction.op.kind) {
    case RV32_ALU:
    case RV32_FENCE:
        decode_arithmetic(&instruction);
        break;
    case RV32_MULTIPLY:
    case RV32_DIVIDE:
        instruction.operation = MUL + BITS(12, 3);
        break;
    case RV32_BRANCH_FORWARD:
    case RV32_BRANCH_BACK:
        instruction.operation = BEQ + BITS(12, 3);
        instruction.immediate = SIGN(12) | BITS(7, 1) << 11 | BITS(25, 6) << 5 | BITS(8, 4) << 1;
        break;
    case RV32_JUMP:
        instruction.operation = JAL;
        instruction.immediate =
            SIGN(20) | BITS(12, 8) << 12 | BITS(20, 1) << 11 | BITS(21, 10) << 1;
        break;
    case RV32_JUMP_INDIRECT:
        instruction.operation = JALR;
        instruction.immediate = isa_signed_field(word, 20, 12);
        break;
    case RV32_LOAD:
        instruction.operation = LOAD;
        break;
    case RV32_STORE:
        instruction.operation = STORE;
        break;
    default:
        instruction.operation = MODEL;
    }
    return instruction;
}

static const struct instruction *fetch(const struct risc *risc)
{
    static const struct instruction for_the_model = {.operation = MODEL};
    uint32_t pc = risc->pc, word = pc < L1_SIZE ? l1_word(risc->core, pc) : risc_fetch(risc, pc);
    struct instruction *instruction = &decoded[pc / RV32_SIZE % (sizeof decoded / sizeof *decoded)];
    if (isa_is_ttinsn(word))
        return &for_the_model;
    if (instruction->word != word)
        *instruction = decode(word);
    return instruction;
}

/* Division is done in 64 bits, where INT32_MIN / -1 does not overflow. */
static uint32_t compute(enum operation operation, uint32_t a, uint32_t b)
{
    int64_t signed_a = (int32_t)a, signed_b = (int32_t)b;
    /* clang-format off */
    switch (operation) {
    case SUB:    return a - b;
    case SLL:    return a << b % 32;
    case SLT:    return signed_a < signed_b;
    case SLTU:   return a < b;
    case XOR:    return a ^ b;
    case SRL:    return a >> b % 32;
    case SRA:    return signed_a >> b % 32;
    case OR:     return a | b;
    case AND:    return a & b;
    case MUL:    return a * b;
    case MULH:   return signed_a * signed_b >> 32;
    case MULHSU: return signed_a * b >> 32;
    case MULHU:  return (uint64_t)a * b >> 32;
    case DIV:    return b ? signed_a / signed_b : -1;
    case DIVU:   return b ? a / b : UINT32_MAX;
    case REM:    return b ? signed_a % signed_b : signed_a;
    case REMU:   return b ? a % b : a;
    case BEQ:    return a == b;
    case BNE:    return a != b;
    case BLT:    return signed_a < signed_b;
    case BGE:    return signed_a >= signed_b;
    case BLTU:   return a < b;
    case BGEU:   return a >= b;
    default:     return a + b;
    }
    /* clang-format on */
}

static bool access_local_ram(struct risc *risc, struct rv32 op, uint32_t address)
{
    if (!risc_observe(risc, op, address))
        return false;
    uint8_t *at = risc->ram + (address - LOCAL_RAM_BASE);
    uint32_t *registers = risc->registers;
    if (op.kind == RV32_STORE && op.size == sizeof *registers) {
        memcpy(at, &registers[op.rs2], sizeof *registers);
    } else if (op.kind == RV32_STORE) {
        memcpy(at, &registers[op.rs2], op.size);
    } else if (op.size == sizeof *registers) {
        memcpy(&registers[op.rd], at, sizeof *registers);
    } else {
        uint32_t value = op.size == 1 ? at[0] : at[0] | at[1] << 8;
        registers[op.rd] = op.is_signed ? (uint32_t)isa_signed_field(value, 0, 8 * op.size) : value;
    }
    registers[0] = 0;
    risc->pc += RV32_SIZE;
    return true;
}

static bool can_run(const struct risc *risc, uint32_t pc)
{
    return pc % RV32_SIZE == 0 && (pc < L1_SIZE || risc_can_fetch(risc, pc));
}

static bool jump(struct risc *risc, struct rv32 op, uint32_t target)
{
    if (target % RV32_SIZE != 0 || !can_run(risc, target))
        return risc_fault(risc, "jump to 0x%x, which is %s", target,
                          target % RV32_SIZE ? "unaligned" : "outside L1");
    risc->pc += RV32_SIZE;
    risc_branch(risc, op, target);
    return true;
}

__attribute__((noinline)) static void leave_to_model(struct risc *risc)
{
    risc_execute(risc, NULL);
}

/* False once the model has had a hand in it, so that the schedule may have changed. */
static bool step(struct risc *risc)
{
    const struct instruction *instruction = fetch(risc);
    struct rv32 op = instruction->op;
    enum operation operation = instruction->operation;
    uint32_t *registers = risc->registers, pc = risc->pc, immediate = instruction->immediate;
    uint32_t a = registers[op.rs1], b = registers[op.rs2];
    if (operation >= LOAD) {
        if (operation != MODEL && is_local(risc, a + op.offset))
            return access_local_ram(risc, op, a + op.offset);
        leave_to_model(risc);
        return false;
    }
    pipeline_compute(&risc->pipeline, pc, op);
    if (op.kind == RV32_BRANCH_FORWARD || op.kind == RV32_BRANCH_BACK)
        return jump(risc, op, pc + (compute(operation, a, b) ? immediate : RV32_SIZE));
    if (operation == JAL || operation == JALR) {
        registers[op.rd] = pc + RV32_SIZE;
        registers[0] = 0;
        return jump(risc, op, operation == JAL ? pc + immediate : (a + immediate) & ~1u);
    }
    registers[op.rd] = compute(operation, operation == AUIPC ? pc : a, b + immediate);
    registers[0] = 0;
    risc->pc += RV32_SIZE;
    return true;
}

__attribute__((flatten, noinline)) static void run_risc(struct chip *chip, struct risc *risc)
{
    for (unsigned count = 0; count < LONGEST_RUN; count++) {
        if (!can_run(risc, risc->pc)) {
            risc_fault(risc, "there is no code at this address");
            return;
        }
        if (!step(risc))
            return;
    }
    chip->slice = 0;
}

void interpreter_run(struct chip *chip)
{
    for (struct risc *risc = NULL; (risc = chip_schedule(chip, risc));)
        run_risc(chip, risc);
}
