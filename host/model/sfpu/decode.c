#include "host/model/sfpu/decode.h"

enum {
    ALL_MODE_BITS = 0xf,
    WORKING = SFPU_BIT(SFPU_WORKING_REGISTERS) - 1,
    WRITABLE = WORKING | SFPU_BIT(SFPU_REG_MACRO_RESULT),
    FIRST_FOUR = SFPU_BIT(4) - 1,
};

/* There are four layouts; an instruction of each stands for the others. */
static struct sfpu_insn decode_fields(const struct sfpu_chip *chip, uint32_t word)
{
    const struct sfpu_timing timing = sfpu_timing(word);
    const struct isa_SFPLOAD load = ISA_DECODE(SFPLOAD, word);
    const struct isa_SFPMAD mad = ISA_DECODE(SFPMAD, word);
    struct sfpu_insn insn = {.opcode = isa_opcode(word),
                             .unit = timing.unit,
                             .latency = timing.latency,
                             .issue_cycles = timing.issue_cycles};

    if (insn.opcode <= OP_SFPLUT || insn.opcode == OP_SFPLOADMACRO) {
        insn.d = load.vd;
        insn.mode = load.mod0;
        insn.modifier = sfpu_modifier(chip, word);
        insn.imm = insn.opcode == OP_SFPLOADI ? ISA_DECODE(SFPLOADI, word).imm16 : load.imm10;
        return insn;
    }
    insn.a = mad.va;
    insn.b = mad.vb;
    insn.c = mad.vc;
    insn.d = mad.vd;
    insn.mode = mad.mod1;
    if (insn.opcode == OP_SFPMULI || insn.opcode == OP_SFPADDI || insn.opcode == OP_SFPCONFIG)
        insn.imm = ISA_DECODE(SFPMULI, word).imm16;
    else
        insn.imm = ISA_DECODE(SFPIADD, word).imm12;
    return insn;
}

/* An instruction that works on VD in place reads it as VB or VC, which SFPLOADMACRO can replace. */
static void name_inputs(const struct sfpu_chip *chip, struct sfpu_insn *insn, uint32_t word)
{
    const bool names_vb =
        insn->opcode == OP_SFPARECIP || (sfpu_is_and_or(insn) && insn->mode & SFPU_USE_VB);

    if (insn->unit == SFPU_UNIT_SIMPLE && !names_vb)
        insn->b = insn->d;
    if (insn->opcode == OP_SFPMULI || insn->opcode == OP_SFPADDI)
        insn->c = insn->d;
    if (insn->opcode == OP_SFPSTOCHRND) {
        const struct isa_SFPSTOCHRND round = ISA_DECODE(SFPSTOCHRND, word);
        insn->mode = round.mod1;
        insn->rounding = round.rounding & (chip->has_extensions ? 3 : SFPU_ROUND_STOCHASTIC);
        insn->imm = round.use_imm5 ? (int32_t)round.imm5 : SFPSTOCHRND_SHIFT_BY_REGISTER;
    }
    if (insn->opcode == OP_SFPLOADMACRO) {
        const struct isa_SFPLOADMACRO macro = ISA_DECODE(SFPLOADMACRO, word);
        insn->a = macro.macro_index;
        insn->d = macro.vd_hi << 2 | macro.vd_lo;
    }
}

static unsigned shift2_reads(const struct sfpu_insn *insn)
{
    const unsigned b = SFPU_BIT(insn->b), c = SFPU_BIT(insn->c), moved_down = FIRST_FOUR - 1;

    switch (insn->mode) {
    case SFPSHFT2_MOVE_DOWN:
        return moved_down;
    case SFPSHFT2_MOVE_DOWN_AND_CHAIN:
        return FIRST_FOUR;
    case SFPSHFT2_MOVE_DOWN_AND_ROTATE:
        return moved_down | c;
    case SFPSHFT2_SHIFT_BY_REGISTER:
        return b | c;
    case SFPSHFT2_SHIFT_BY_IMMEDIATE:
        return b;
    default:
        return c;
    }
}

static unsigned registers_read(const struct sfpu_insn *insn)
{
    const unsigned b = SFPU_BIT(insn->b), c = SFPU_BIT(insn->c);
    const unsigned chooser = insn->is_indirect ? SFPU_BIT(SFPU_REG_INDIRECT) : 0;
    const bool immediate = insn->mode & SFPU_FROM_IMMEDIATE;

    switch (insn->opcode) {
    case OP_SFPSTORE:
        return insn->mode == SFPU_FORMAT_ZERO ? 0 : SFPU_BIT(insn->d);
    case OP_SFPLUT:
        return FIRST_FOUR | chooser;
    case OP_SFPLUTFP32:
        return (sfpu_table_has_offsets(insn) ? WORKING >> 1 : FIRST_FOUR) | chooser;
    case OP_SFPMULI:
    case OP_SFPADDI:
        return c | chooser;
    case OP_SFPMAD:
    case OP_SFPADD:
    case OP_SFPMUL:
    case OP_SFPMUL24:
        return (sfpu_reads_indirectly(insn) ? 0 : SFPU_BIT(insn->a)) | b | c | chooser;
    case OP_SFPIADD:
    case OP_SFPSETEXP:
    case OP_SFPSETMAN:
    case OP_SFPSETSGN:
        return immediate ? c : b | c;
    case OP_SFPSHFT:
        return !immediate ? b | c : insn->mode & SFPSHFT_FROM_VC ? c : b;
    case OP_SFPARECIP:
        return insn->mode == SFPARECIP_IF_VB_NEGATIVE ? b | c : c;
    case OP_SFPGT:
    case OP_SFPLE:
    case OP_SFPAND:
    case OP_SFPOR:
    case OP_SFPXOR:
    case OP_SFPSWAP:
        return b | c;
    case OP_SFPSHFT2:
        return shift2_reads(insn);
    case OP_SFPSTOCHRND:
        return sfpu_narrows_integer(insn) && insn->imm == SFPSTOCHRND_SHIFT_BY_REGISTER ? b | c : c;
    case OP_SFPMOV:
        return insn->mode & SFPMOV_SETTING ? 0 : c;
    case OP_SFPTRANSP:
        return WORKING;
    case OP_SFPCONFIG:
        return immediate && insn->d >= SFPCONFIG_SEQUENCES ? 0 : SFPU_BIT(0);
    case OP_SFPSETCC:
        return insn->mode & (SFPSETCC_IMMEDIATE | SFPSETCC_CLEAR) ? 0 : c;
    case OP_SFPENCC:
    case OP_SFPPUSHC:
    case OP_SFPPOPC:
    case OP_SFPCOMPC:
        return 0;
    default:
        return insn->unit == SFPU_UNIT_LOAD ? 0 : c;
    }
}

static bool controls_flags(const struct sfpu_insn *insn)
{
    return insn->opcode == OP_SFPSETCC || insn->opcode == OP_SFPENCC ||
           insn->opcode == OP_SFPPUSHC || insn->opcode == OP_SFPPOPC || insn->opcode == OP_SFPCOMPC;
}

static bool has_result_in_vd(const struct sfpu_insn *insn)
{
    switch (insn->opcode) {
    case OP_SFPSTORE:
    case OP_SFPNOP:
    case OP_SFPCONFIG:
    case OP_SFPSWAP:
    case OP_SFPTRANSP:
        return false;
    case OP_SFPSHFT2:
        return insn->mode >= SFPSHFT2_ROTATE_LANES;
    case OP_SFPGT:
    case OP_SFPLE:
        return insn->mode & SFPGT_TO_VD;
    default:
        return !controls_flags(insn) && !sfpu_writes_indirectly(insn);
    }
}

static unsigned registers_written(const struct sfpu_insn *insn)
{
    if (has_result_in_vd(insn))
        return SFPU_BIT(insn->d) & WRITABLE;
    switch (insn->opcode) {
    case OP_SFPCONFIG:
        return insn->changes_settings ? 0 : SFPU_BIT(insn->d);
    case OP_SFPSWAP:
        return (SFPU_BIT(insn->c) | SFPU_BIT(insn->d)) & WORKING;
    case OP_SFPTRANSP:
        return WORKING;
    case OP_SFPSHFT2:
        return FIRST_FOUR;
    default:
        return 0;
    }
}

void sfpu_decode_operands(struct sfpu_insn *insn)
{
    const unsigned opcode = insn->opcode, mode = insn->mode;

    insn->is_indirect = sfpu_reads_indirectly(insn) || sfpu_writes_indirectly(insn);
    insn->changes_settings =
        opcode == OP_SFPCONFIG && (insn->d < SFPU_REG_PROGRAMMABLE || insn->d == SFPCONFIG_LANES);
    insn->merges = opcode == OP_SFPLOADI
                       ? mode >= SFPLOADI_UPPER
                       : insn->unit == SFPU_UNIT_LOAD && mode >= SFPU_FORMAT_LO16_ONLY;
    insn->reads = registers_read(insn);
    insn->writes = registers_written(insn);
    insn->sets_flags = controls_flags(insn) ||
                       (sfpu_compares(insn) && mode & (SFPGT_TO_FLAGS | SFPGT_TO_STACK)) ||
                       (insn->writes && (sfpu_tests_result(insn) || sfpu_inverts_flags(insn)));
}

/* What the interlock takes an instruction to read, which is not always what it does (SFPMAD.md). */
static uint16_t registers_watched(const struct sfpu_insn *insn)
{
    const unsigned c = SFPU_BIT(insn->c), d = SFPU_BIT(insn->d);

    switch (insn->opcode) {
    case OP_SFPAND:
    case OP_SFPOR:
        return c | d;
    case OP_SFPIADD:
    case OP_SFPSHFT:
        return insn->opcode == OP_SFPSHFT && insn->mode & SFPU_FROM_IMMEDIATE &&
                       !(insn->mode & SFPSHFT_FROM_VC)
                   ? 0
                   : c;
    case OP_SFPCONFIG:
        return 0;
    case OP_SFPSWAP:
        return insn->mode == SFPSWAP_EXCHANGE ? c | d : 0;
    case OP_SFPSHFT2:
        if (insn->mode >= SFPSHFT2_SHIFT_BY_REGISTER)
            return insn->mode == SFPSHFT2_SHIFT_BY_REGISTER ? c | d : d;
        return sfpu_moves_sideways(insn->opcode, insn->mode) ? 0 : insn->reads;
    case OP_SFPSTOCHRND:
        return c | SFPU_BIT(insn->b);
    default:
        return sfpu_reads_indirectly(insn) ? UINT16_MAX : sfpu_needs(insn);
    }
}

/* The bits of the mode that the extensions add. */
static unsigned extended_mode_bits(unsigned opcode)
{
    switch (opcode) {
    case OP_SFPAND:
    case OP_SFPOR:
        return SFPU_USE_VB;
    case OP_SFPSHFT:
        return SFPSHFT_ARITHMETIC | SFPSHFT_FROM_VC;
    case OP_SFPCAST:
        return SFPCAST_OTHER_INTEGER;
    case OP_SFPMULI:
    case OP_SFPADDI:
        return SFPMAD_NEGATE_VC;
    case OP_SFPMAD:
    case OP_SFPADD:
    case OP_SFPMUL:
        return SFPMAD_NEGATE_VA | SFPMAD_NEGATE_VC;
    default:
        return 0;
    }
}

/* The bits of the mode that mean something. Today's silicon ignores the others. */
static unsigned meaningful_mode_bits(unsigned opcode)
{
    switch (opcode) {
    case OP_SFPAND:
    case OP_SFPOR:
    case OP_SFPXOR:
    case OP_SFPNOT:
    case OP_SFPCOMPC:
    case OP_SFPTRANSP:
    case OP_SFPNOP:
        return 0;
    case OP_SFPDIVP2:
    case OP_SFPEXMAN:
    case OP_SFPSHFT:
    case OP_SFPABS:
    case OP_SFPCAST:
    case OP_SFPSETMAN:
    case OP_SFPSETSGN:
        return 1;
    case OP_SFPSETEXP:
        return SFPU_FROM_IMMEDIATE | SFPSETEXP_FROM_EXPONENT;
    case OP_SFPMULI:
    case OP_SFPADDI:
        return SFPU_INDIRECT_VD;
    case OP_SFPMAD:
    case OP_SFPADD:
    case OP_SFPMUL:
        return SFPU_INDIRECT_VA | SFPU_INDIRECT_VD;
    case OP_SFPMUL24:
        return SFPMUL24_HIGH | SFPU_INDIRECT_VA | SFPU_INDIRECT_VD;
    case OP_SFPLUT:
        return SFPLUT_KEEP_SIGN | SFPU_INDIRECT_VD;
    case OP_SFPEXEXP:
        return SFPEXEXP_BIASED | SFPEXEXP_FLAG_NEGATIVE | SFPU_INVERT_FLAGS;
    case OP_SFPLZ:
        return SFPLZ_FLAG_NONZERO | SFPLZ_IGNORE_SIGN | SFPU_INVERT_FLAGS;
    case OP_SFPMOV:
        return SFPMOV_NEGATE | SFPMOV_ALL_LANES | SFPMOV_SETTING;
    case OP_SFPENCC:
        return SFPENCC_TOGGLE | SFPENCC_FROM_IMMEDIATE | SFPENCC_FLAGS_FROM_IMMEDIATE;
    default:
        return ALL_MODE_BITS;
    }
}

/* Returns whether the mode is a reserved one, which becomes the one that it runs as. */
static bool replace_reserved_mode(const struct sfpu_chip *chip, struct sfpu_insn *insn)
{
    const unsigned mode = insn->mode, bits = meaningful_mode_bits(insn->opcode);
    const unsigned added = chip->has_extensions ? extended_mode_bits(insn->opcode) : 0;

    insn->mode &= bits | added;
    if (insn->opcode == OP_SFPSHFT && !(mode & SFPU_FROM_IMMEDIATE))
        insn->mode &= ~SFPSHFT_FROM_VC;
    if (insn->opcode == OP_SFPARECIP && mode > SFPARECIP_EXPONENTIAL)
        insn->mode = SFPARECIP_EXPONENTIAL;
    if (insn->opcode == OP_SFPSWAP && mode > SFPSWAP_MAX)
        insn->mode = SFPSWAP_MAX;
    /* Where an instruction has no mode at all, Tenstorrent's compiler does not leave zeros. */
    return bits && insn->mode != mode;
}

static const char *why_undefined(const struct sfpu_chip *chip, const struct sfpu_insn *insn)
{
    const unsigned mode = insn->mode;
    const unsigned loadi_modes = SFPU_BIT(SFPLOADI_BF16) | SFPU_BIT(SFPLOADI_FP16) |
                                 SFPU_BIT(SFPLOADI_USHORT) | SFPU_BIT(SFPLOADI_SHORT) |
                                 SFPU_BIT(SFPLOADI_UPPER) | SFPU_BIT(SFPLOADI_LOWER);

    if (insn->opcode > OP_SFPLUTFP32 && !chip->has_extensions)
        return "is not an instruction of this chip";
    if ((insn->opcode == OP_SFPLOADI && !(loadi_modes & SFPU_BIT(mode))) ||
        (insn->opcode == OP_SFPSHFT2 && mode > SFPSHFT2_SHIFT_BY_IMMEDIATE) ||
        (insn->opcode == OP_SFPPUSHC && mode && !chip->has_extensions) ||
        insn->rounding > SFPU_ROUND_TO_ZERO)
        return "has no such mode";
    if (insn->opcode == OP_SFPCONFIG && (insn->d == SFPU_REG_ZERO || insn->d == SFPU_REG_ONE))
        return "has no such target";
    return NULL;
}

static const char *why_not_modelled(const struct sfpu_insn *insn)
{
    if (insn->opcode == OP_SFPMUL24 && insn->c != SFPU_REG_ZERO)
        return "has another VC than the constant 0, which the specification does not guarantee";
    if (insn->opcode == OP_SFPCONFIG && insn->mode & SFPCONFIG_SOME_COLUMNS)
        return "configures only some lanes, which is not modelled";
    return NULL;
}

/* A load may be there to step the counters, and a rotation to clear what mode 4 shifts in. */
static bool loses_result(const struct sfpu_insn *insn)
{
    return has_result_in_vd(insn) && !insn->writes && insn->opcode != OP_SFPLOAD &&
           !sfpu_moves_sideways(insn->opcode, insn->mode);
}

struct sfpu_problem sfpu_decode(const struct sfpu_chip *chip, uint32_t word, struct sfpu_insn *insn)
{
    const char *text;

    *insn = decode_fields(chip, word);
    const bool reserved = replace_reserved_mode(chip, insn);
    name_inputs(chip, insn, word);
    sfpu_decode_operands(insn);
    if (chip->has_interlock) {
        insn->watched = registers_watched(insn);
        insn->issue_cycles += sfpu_moves_sideways(insn->opcode, insn->mode);
    }

    if ((text = why_undefined(chip, insn)))
        return (struct sfpu_problem){SFPU_UNDEFINED, text};
    if ((text = why_not_modelled(insn)))
        return (struct sfpu_problem){SFPU_NOT_MODELLED, text};
    if (reserved)
        return (struct sfpu_problem){SFPU_SUSPECT, "has a reserved mode"};
    if (loses_result(insn))
        return (struct sfpu_problem){SFPU_LOSES_RESULT, SFPU_LOST_RESULT};
    return (struct sfpu_problem){SFPU_NO_PROBLEM, NULL};
}

struct sfpu_insn sfpu_as_template(const struct sfpu_chip *chip, uint32_t word)
{
    const struct sfpu_insn fields = decode_fields(chip, word);

    return (struct sfpu_insn){.opcode = fields.opcode,
                              .d = fields.d,
                              .modifier = fields.modifier,
                              .is_template = true,
                              .changes_settings = true,
                              .unit = SFPU_UNIT_LOAD,
                              .latency = 1,
                              .issue_cycles = 1,
                              .imm = (int32_t)word};
}
