/* The vector unit's control: the lane flags with their stack, and SFPCONFIG. */
#include "host/model/sfpu/sfpu_units.h"

LANEWISE void copy(uint32_t *to, const uint32_t *from, size_t count)
{
    FOR_LANES (i, count)
        to[i] = from[i];
}

/* In the enabled lanes, sets the flag to whether `(value ^ base) & bits` is nonzero, or zero. */
LANEWISE void set_flags(struct sfpu *sfpu, const uint32_t *value, uint32_t base, uint32_t bits,
                        bool invert)
{
    const uint32_t always = lane_mask(!sfpu->predicated), flip = lane_mask(invert);
    const size_t count = sfpu_lanes(sfpu);
    uint32_t *flags = sfpu->flags.lane;

    sfpu->all_flags = false;
    FOR_LANES (i, count)
        flags[i] = (flags[i] | always) & (lane_mask((value[i] ^ base) & bits) ^ flip);
}

VECTORIZED void sfpu_flag_result(struct sfpu *sfpu, const struct sfpu_insn *insn,
                                 const uint32_t *result)
{
    const bool invert = sfpu_inverts_flags(insn);

    if (!sfpu_tests_result(insn))
        set_flags(sfpu, sfpu->flags.lane, 0, UINT32_MAX, invert);
    else if (insn->opcode == OP_SFPLZ)
        set_flags(sfpu, result, 32, UINT32_MAX, invert);
    else
        set_flags(sfpu, result, 0, FLOAT_SIGN, invert);
}

LANEWISE void compare(struct sfpu *sfpu, const struct sfpu_insn *insn)
{
    if (!sfpu->predicated || insn->mode & SFPSETCC_CLEAR ||
        (insn->mode & SFPSETCC_IMMEDIATE && !(insn->imm & 1)))
        fill_lanes(sfpu->flags.lane, sfpu_lanes(sfpu), 0);
    else if (!(insn->mode & SFPSETCC_IMMEDIATE))
        set_flags(sfpu, sfpu->reg[insn->c].lane, 0,
                  insn->mode & SFPSETCC_NONZERO ? UINT32_MAX : FLOAT_SIGN,
                  insn->mode & SFPSETCC_NOT_NEGATIVE);
}

LANEWISE void complement(struct sfpu *sfpu)
{
    const size_t count = sfpu_lanes(sfpu);
    const uint32_t any = lane_mask(sfpu_complements_flags(sfpu));
    uint32_t *flags = sfpu->flags.lane;

    FOR_LANES (i, count)
        flags[i] = ~flags[i] & any;
    if (sfpu->depth) {
        const uint32_t *outer = sfpu->saved_flags[sfpu->depth - 1].lane;
        FOR_LANES (i, count)
            flags[i] &= outer[i];
    }
}

/* A flag after a mode of SFPPOPC or SFPPUSHC that combines it with another. */
static uint32_t combined_flag(unsigned mode, bool own, bool other)
{
    /* Bit 2 * own + other is the new flag. */
    static const uint8_t TRUTH_TABLES[] = {[1] = 0xa, 0x5, 0x8, 0xe, 0x4, 0xd, 0x2, 0xb,
                                           0x1,       0x7, 0x6, 0x9, 0x3, 0xf, 0x0};

    return lane_mask(TRUTH_TABLES[mode] >> (2 * own + other) & 1);
}

/* SFPPOPC's other modes. An empty stack counts as having clear flags on top, and no predication. */
static void combine_with_top(struct sfpu *sfpu, unsigned mode)
{
    for (size_t i = 0; i < sfpu_lanes(sfpu); i++)
        sfpu->flags.lane[i] = combined_flag(
            mode, sfpu->flags.lane[i], sfpu->depth && sfpu->saved_flags[sfpu->depth - 1].lane[i]);
    if (mode != SFPPOPC_INVERT)
        sfpu->predicated =
            mode > SFPPOPC_INVERT || (sfpu->depth && sfpu->saved_predicated[sfpu->depth - 1]);
}

/* SFPPUSHC's other modes. */
static const char *change_top(struct sfpu *sfpu, unsigned mode)
{
    if (!sfpu->depth)
        return "changes the top of an empty flag stack";
    uint32_t *top = sfpu->saved_flags[sfpu->depth - 1].lane, *flags = sfpu->flags.lane;
    for (size_t i = 0; i < sfpu_lanes(sfpu); i++)
        top[i] =
            mode == SFPPOPC_INVERT ? (flags[i] = ~flags[i]) : combined_flag(mode, top[i], flags[i]);
    sfpu->saved_predicated[sfpu->depth - 1] = mode > SFPPOPC_INVERT || sfpu->predicated;
    return NULL;
}

VECTORIZED void sfpu_compare(struct sfpu *sfpu, const struct sfpu_insn *insn)
{
    const size_t count = sfpu_lanes(sfpu);
    const uint32_t *vb = sfpu->reg[insn->b].lane, *vc = sfpu->reg[insn->c].lane;
    const uint32_t invert = lane_mask(insn->opcode == OP_SFPLE);
    uint32_t *vd = sfpu->reg[insn->d].lane;
    struct lane_vector holds;

    FOR_LANES (i, count)
        holds.lane[i] = lane_mask(sfpu_rank(vb[i]) > sfpu_rank(vc[i])) ^ invert;
    if (insn->writes) {
        FOR_LANES (i, count)
            vd[i] = lane_select(sfpu_enabled(sfpu, i), holds.lane[i], vd[i]);
        sfpu->reg[insn->d].range.known = false;
    }
    if (insn->mode & SFPGT_TO_FLAGS)
        set_flags(sfpu, holds.lane, 0, UINT32_MAX, false);
    if (insn->mode & SFPGT_TO_STACK && sfpu->depth) {
        uint32_t *top = sfpu->saved_flags[sfpu->depth - 1].lane;
        FOR_LANES (i, count)
            top[i] = insn->mode & SFPGT_OR ? top[i] | holds.lane[i] : top[i] & holds.lane[i];
    }
}

VECTORIZED const char *sfpu_control_flags(struct sfpu *sfpu, const struct sfpu_insn *insn)
{
    const size_t count = sfpu_lanes(sfpu);
    uint32_t *flags = sfpu->flags.lane;

    sfpu->all_flags = false;
    switch (insn->opcode) {
    case OP_SFPSETCC:
        compare(sfpu, insn);
        return NULL;
    case OP_SFPENCC:
        if (insn->mode & SFPENCC_FROM_IMMEDIATE)
            sfpu->predicated = insn->imm & SFPENCC_PREDICATE;
        else if (insn->mode & SFPENCC_TOGGLE)
            sfpu->predicated = !sfpu->predicated;
        sfpu->all_flags = !(insn->mode & SFPENCC_FLAGS_FROM_IMMEDIATE) || insn->imm & SFPENCC_FLAGS;
        fill_lanes(flags, count, lane_mask(sfpu->all_flags));
        return NULL;
    case OP_SFPPUSHC:
        if (insn->mode)
            return change_top(sfpu, insn->mode);
        if (sfpu->depth == SFPU_FLAG_STACK)
            return "overflows the flag stack";
        sfpu->saved_predicated[sfpu->depth] = sfpu->predicated;
        copy(sfpu->saved_flags[sfpu->depth++].lane, flags, count);
        return NULL;
    case OP_SFPPOPC:
        if (insn->mode != SFPPOPC_POP) {
            if (sfpu->depth == SFPU_FLAG_STACK && sfpu->chip->has_lane_bugs)
                return "looks at a full flag stack, which overwrites its bottom (a hardware bug)";
            combine_with_top(sfpu, insn->mode);
            return NULL;
        }
        if (sfpu->depth == 0)
            return "pops an empty flag stack";
        copy(flags, sfpu->saved_flags[--sfpu->depth].lane, count);
        sfpu->predicated = sfpu->saved_predicated[sfpu->depth];
        return NULL;
    default:
        complement(sfpu);
        return NULL;
    }
}

static uint32_t combined(unsigned mode, uint32_t old, uint32_t value)
{
    switch (mode & SFPCONFIG_XOR) {
    case SFPCONFIG_OR:
        return old | value;
    case SFPCONFIG_AND:
        return old & value;
    case SFPCONFIG_XOR:
        return old ^ value;
    default:
        return value;
    }
}

static const char *change_setting(struct sfpu *sfpu, const struct sfpu_insn *insn)
{
    enum { MACRO_OPTION_BITS = 0xfff };
    const uint32_t modelled =
        SFPU_FP16_HAS_INFINITY | SFPU_NO_BACKDOOR | SFPU_SWAP_INDICES | SFPU_SWAP_REVERSED;
    const uint32_t *source = sfpu->reg[0].lane;
    uint32_t value = insn->reads ? source[0] : (uint32_t)insn->imm;

    for (unsigned column = 1; column < SFPU_LANE_COLUMNS && insn->reads; column++)
        if (source[column] != value)
            return "gives lanes different settings, which is not modelled";
    if (insn->d >= SFPCONFIG_MACRO_OPTIONS)
        value = combined(insn->mode, sfpu->settings[insn->d], value);
    if (insn->d == SFPCONFIG_LANES && value & ~modelled)
        return "sets lane configuration that is not modelled";
    sfpu->settings[insn->d] =
        insn->d == SFPCONFIG_MACRO_OPTIONS ? value & MACRO_OPTION_BITS : value;
    sfpu->settings_defined |= SFPU_BIT(insn->d);
    return NULL;
}

VECTORIZED const char *sfpu_configure(struct sfpu *sfpu, const struct sfpu_insn *insn)
{
    static const uint32_t DEFAULT_CONSTANTS[] = {0xbf800000, 0x3b000000, 0xbf2cc4c7, 0xbeb08ff9};
    const size_t count = sfpu_lanes(sfpu);
    uint32_t enabled = UINT32_MAX, *target = sfpu->reg[insn->d].lane;

    FOR_LANES (i, count)
        enabled &= sfpu_enabled(sfpu, i);
    if (!enabled)
        return "configures with lanes disabled, which is not modelled";
    if (insn->changes_settings)
        return change_setting(sfpu, insn);

    sfpu->reg[insn->d].range.known = false;
    if (insn->mode & SFPU_FROM_IMMEDIATE)
        fill_lanes(target, count, DEFAULT_CONSTANTS[insn->d - SFPU_REG_PROGRAMMABLE]);
    else
        for (size_t row = 0; row < count; row += SFPU_LANE_COLUMNS)
            copy(target + row, sfpu->reg[0].lane + row - row % SFPU_LANES, SFPU_LANE_COLUMNS);
    return NULL;
}
