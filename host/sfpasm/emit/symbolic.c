#include "host/sfpasm/emit/symbolic.h"

#include <stdlib.h>

#include "host/base/float_bits.h"
#include "host/sfpasm/fail.h"
#include "host/sfpasm/graph/graph.h"
#include "host/sfpasm/schedule/immediates.h"
#include "host/sfpasm/sfpasm.h"

/* Under 2^32 it is that constant. Anything else is the hash of an expression. */
typedef uint64_t term;

enum { ADDRESSES = DST_ROWS / SFPU_ADDRESS_STEP, SELECTION = UINT8_MAX + 1, AT_START };

struct machine {
    /* Until SFPENCC, lanes are only switched off. So what was written since stays visible. */
    struct symbol {
        term everywhere, where_on;
    } reg[SFPU_ALL_REGISTERS];
    term flags; /* 0 while all are set */
    struct {
        term value;
        unsigned format;
    } dst[ADDRESSES];
};

static term apply(unsigned operation, unsigned mode, term a, term b)
{
    return hash_mix(hash_mix(hash_mix(operation, mode), a), b) | 1ull << 32;
}

static term commuting(unsigned operation, unsigned mode, term a, term b)
{
    return apply(operation, mode, a < b ? a : b, a < b ? b : a);
}

static term multiply_add(unsigned negations, term a, term b, term c)
{
    const term one = float_to_bits(1);

    if (!negations && (a == one || b == one))
        return commuting(OP_SFPADD, 0, a == one ? b : a, c);
    return apply(OP_SFPMAD, negations, commuting(OP_SFPMUL, 0, a, b), c);
}

static term immediate_load(const struct sfpu_insn *insn, term old)
{
    switch (insn->mode) {
    case SFPLOADI_BF16:
        return (uint32_t)insn->imm << HALF_BITS;
    case SFPLOADI_FP16:
        return widened_fp16(insn->imm);
    case SFPLOADI_USHORT:
        return insn->imm;
    case SFPLOADI_SHORT:
        return (uint32_t)(int16_t)insn->imm;
    default:
        return insn->mode == SFPLOADI_LOWER && old <= UINT32_MAX
                   ? old >> HALF_BITS << HALF_BITS | insn->imm
                   : apply(OP_SFPLOADI, insn->mode, old, insn->imm);
    }
}

static term stored(const struct machine *machine, unsigned address)
{
    return apply(OP_SFPSTORE, machine->dst[address].format, machine->dst[address].value, 0);
}

/* A load of half a register is there for that half: a kernel's graph takes the other as arbitrary.
 */
static term loaded(const struct machine *machine, const struct sfpu_insn *insn)
{
    const unsigned address = insn->imm / SFPU_ADDRESS_STEP % ADDRESSES;

    if (insn->mode == SFPU_FORMAT_INT32 && machine->dst[address].format == SFPU_FORMAT_INT32)
        return machine->dst[address].value;
    return apply(OP_SFPLOAD, insn->mode, stored(machine, address), 0);
}

static term looked_up(const struct machine *machine, const struct sfpu_insn *insn)
{
    term all = 0;

    for (uint32_t reads = insn->reads; reads; reads &= reads - 1)
        all = apply(insn->opcode, insn->mode, all, machine->reg[__builtin_ctz(reads)].where_on);
    return all;
}

static term result_of(const struct machine *machine, const struct sfpu_insn *insn)
{
    const term a = machine->reg[insn->a].where_on, b = machine->reg[insn->b].where_on;
    const term c = machine->reg[insn->c].where_on, imm = (uint32_t)insn->imm;
    const unsigned opcode = insn->opcode, mode = insn->mode;
    const bool immediate = mode & SFPU_FROM_IMMEDIATE;

    switch (opcode) {
    case OP_SFPLOAD:
    case OP_SFPLOADMACRO:
        return loaded(machine, insn);
    case OP_SFPLOADI:
        return immediate_load(insn, machine->reg[insn->d].where_on);
    case OP_SFPMOV:
        return mode == SFPMOV_COPY ? c : apply(opcode, mode, c, 0);
    case OP_SFPMAD:
        return multiply_add(mode, a, b, c);
    case OP_SFPMULI:
        return multiply_add(mode, imm << HALF_BITS, c, 0);
    case OP_SFPADDI:
        return multiply_add(mode, imm << HALF_BITS, float_to_bits(1), c);
    case OP_SFPMUL24:
        return commuting(opcode, mode, a, b);
    case OP_SFPLUT:
    case OP_SFPLUTFP32:
        return looked_up(machine, insn);
    case OP_SFPSHFT:
        return apply(opcode, mode & SFPSHFT_ARITHMETIC, mode & SFPSHFT_FROM_VC ? c : b,
                     immediate ? imm : c);
    case OP_SFPSHFT2:
        return apply(OP_SFPSHFT, 0, b, mode == SFPSHFT2_SHIFT_BY_IMMEDIATE ? imm : c);
    case OP_SFPAND:
    case OP_SFPOR:
    case OP_SFPXOR:
        return commuting(opcode, 0, b, c);
    case OP_SFPIADD:
        return mode & SFPIADD_SUBTRACT ? apply(opcode, SFPIADD_SUBTRACT, c, b)
                                       : commuting(opcode, 0, c, immediate ? imm : b);
    case OP_SFPDIVP2:
        return apply(opcode, mode, c, imm);
    case OP_SFPSETEXP:
    case OP_SFPSETMAN:
    case OP_SFPSETSGN:
        return apply(opcode, mode, c, immediate ? imm : b);
    case OP_SFPGT:
    case OP_SFPLE:
        return apply(opcode, mode, c, b);
    case OP_SFPSWAP:
        return commuting(opcode, mode, b, c);
    case OP_SFPSETCC:
    case OP_SFPEXEXP:
    case OP_SFPEXMAN:
    case OP_SFPABS:
    case OP_SFPNOT:
    case OP_SFPLZ:
    case OP_SFPCAST:
    case OP_SFPARECIP:
    case OP_SFPSTOCHRND:
        return apply(opcode, mode, c, 0);
    default:
        fail(op_site(), "internal error: opcode 0x%x has no symbolic meaning", opcode);
    }
}

static term merged(const struct machine *machine, term written, term old)
{
    return machine->flags ? apply(SELECTION, 0, machine->flags, apply(SELECTION, 1, written, old))
                          : written;
}

static void write_register(struct machine *machine, const struct sfpu_insn *insn, unsigned reg,
                           term value)
{
    if (insn->writes & SFPU_BIT(reg))
        machine->reg[reg] =
            (struct symbol){merged(machine, value, machine->reg[reg].everywhere), value};
}

static void compute(struct machine *machine, const struct sfpu_insn *insn)
{
    const term result = result_of(machine, insn);
    const term other = commuting(OP_SFPSWAP, insn->mode ^ SFPSWAP_MIN ^ SFPSWAP_MAX,
                                 machine->reg[insn->b].where_on, machine->reg[insn->c].where_on);

    write_register(machine, insn, insn->d, result);
    if (insn->opcode == OP_SFPSWAP)
        write_register(machine, insn, insn->c, other);
    if (insn->sets_flags)
        machine->flags = apply(OP_SFPSETCC, sfpu_inverts_flags(insn), machine->flags, result);
}

static void execute(struct machine *machine, const struct sfpu_insn *insn)
{
    const unsigned address = (unsigned)insn->imm / SFPU_ADDRESS_STEP % ADDRESSES;

    if (insn->changes_settings)
        return;
    if (insn->opcode == OP_SFPENCC) {
        machine->flags = 0;
        for (int reg = 0; reg < SFPU_ALL_REGISTERS; reg++)
            machine->reg[reg].where_on = machine->reg[reg].everywhere;
    } else if (insn->opcode == OP_SFPCONFIG) {
        write_register(machine, insn, insn->d, machine->reg[0].where_on);
    } else if (insn->opcode == OP_SFPMOV && insn->mode == SFPMOV_ALL_LANES) {
        machine->reg[insn->d] = machine->reg[insn->c];
    } else if (insn->opcode == OP_SFPSTORE) {
        machine->dst[address].value =
            merged(machine, machine->reg[insn->d].where_on, stored(machine, address));
        machine->dst[address].format = insn->mode;
    } else {
        compute(machine, insn);
    }
}

uint64_t symbolic_digest(const struct runner_trace *trace, int tiles)
{
    struct machine *machine = allocate(sizeof *machine);
    uint64_t digest = 0;

    for (int reg = 0; reg < SFPU_ALL_REGISTERS; reg++) {
        const term value = reg == SFPU_REG_ZERO     ? 0
                           : reg == SFPU_REG_ONE    ? float_to_bits(1)
                           : reg == SFPU_REG_0_8373 ? float_to_bits(V_FREE_0_8373)
                                                    : apply(AT_START, 0, reg, 0);
        machine->reg[reg] = (struct symbol){value, value};
    }
    for (int address = 0; address < ADDRESSES; address++)
        machine->dst[address].value = apply(AT_START, 1, address, 0);
    for (size_t i = 0; i < trace->count; i++)
        execute(machine, &trace->insns[i]);
    for (int address = 0; address < tiles * DST_TILE_ROWS / SFPU_ADDRESS_STEP; address++)
        digest = hash_mix(digest, stored(machine, address));
    free(machine);
    return digest;
}
