/* The vector unit's registers, and which of its parts runs an instruction. */
#include "host/model/sfpu/sfpu.h"

#include <string.h>

#include "host/model/sfpu/sfpu_units.h"

void sfpu_forget(struct sfpu *sfpu)
{
    sfpu->defined = SFPU_BIT(SFPU_REG_0_8373) | SFPU_BIT(SFPU_REG_ZERO) | SFPU_BIT(SFPU_REG_ONE) |
                    SFPU_BIT(SFPU_REG_LANE_TIMES_2);
    sfpu->settings_defined = 0;
}

void sfpu_reset(struct sfpu *sfpu, const struct sfpu_chip *chip)
{
    const size_t count = SFPU_MAX_UNITS * SFPU_LANES;

    memset(sfpu, 0, sizeof *sfpu);
    sfpu->chip = chip;
    sfpu->units = 1;
    fill_lanes(sfpu->reg[SFPU_REG_0_8373].lane, count, float_to_bits(0.8373f));
    fill_lanes(sfpu->reg[SFPU_REG_ONE].lane, count, float_to_bits(1.0f));
    FOR_LANES (i, count)
        sfpu->reg[SFPU_REG_LANE_TIMES_2].lane[i] = i % SFPU_LANES * 2;
    sfpu_forget(sfpu);
}

LANEWISE uint32_t next_random(uint32_t state)
{
    return ~(state << 31 ^ state << 30 ^ state << 10 ^ state) >> 31 << 31 | state >> 1;
}

/* The specification does not say what a seed does. On ttsim the lanes lie two steps apart. */
void sfpu_seed(struct sfpu *sfpu, uint32_t seed)
{
    enum { STEPS_SKIPPED = 32 };

    for (unsigned step = 0; step < STEPS_SKIPPED; step++)
        seed = next_random(seed);
    for (unsigned lane = SFPU_LANES; lane--;)
        sfpu->random[lane] = seed = next_random(next_random(seed));
}

/* SFPSTOCHRND draws a number even to round to nearest. */
static bool draws_random(const struct sfpu_insn *insn)
{
    return insn->opcode == OP_SFPSTOCHRND ||
           (insn->opcode == OP_SFPCAST && insn->mode == SFPCAST_STOCHASTIC) ||
           (insn->opcode == OP_SFPMOV && insn->mode & SFPMOV_SETTING && insn->c == SFPMOV_RANDOM);
}

void sfpu_resolve_indirect(const struct sfpu *sfpu, struct sfpu_insn *insn)
{
    uint32_t named = 0;

    if (!insn->is_indirect)
        return;
    for (size_t i = 0; i < sfpu_lanes(sfpu); i++)
        named |= SFPU_BIT(sfpu_named_register(sfpu, i)) & sfpu_enabled(sfpu, i);
    if (sfpu_reads_indirectly(insn))
        insn->reads |= named;
    if (sfpu_writes_indirectly(insn))
        insn->writes = named & (SFPU_BIT(SFPU_WORKING_REGISTERS) - 1);
}

static void multiply_add_indirectly(struct sfpu *sfpu, const struct sfpu_insn *insn)
{
    struct lane_vector result;

    sfpu_multiply_add(sfpu, insn, &result);
    for (size_t i = 0; i < sfpu_lanes(sfpu); i++) {
        const unsigned reg = sfpu_named_register(sfpu, i);
        if (reg < SFPU_WORKING_REGISTERS && sfpu_enabled(sfpu, i)) {
            sfpu->reg[reg].lane[i] = result.lane[i];
            sfpu->reg[reg].range.known = false;
        }
    }
}

/* The instructions that give one result. It goes straight to VD unless lanes must be spared. */
LANEWISE void compute(struct sfpu *sfpu, const struct dst *dst, const struct sfpu_insn *insn)
{
    const size_t count = sfpu_lanes(sfpu);
    const bool masked = !sfpu_writes_all_lanes(sfpu, insn);
    struct lane_vector scratch, *target = &sfpu->reg[insn->d], *output = masked ? &scratch : target;
    uint32_t *result = output->lane;

    if (insn->unit == SFPU_UNIT_MAD) {
        sfpu_multiply_add(sfpu, insn, output);
    } else {
        const bool constant = insn->opcode == OP_SFPLOADI &&
                              (!insn->merges || (target->range.known && target->range.uniform));
        if (sfpu_accesses_dst(insn))
            sfpu_load(sfpu, dst, insn, result);
        else if (sfpu_moves_sideways(insn->opcode, insn->mode))
            sfpu_move_sideways(sfpu, insn, result);
        else
            sfpu_lanewise(sfpu, insn, result);
        output->range = constant ? lane_range_uniform(result[0]) : (struct lane_range){0};
    }

    if (masked) {
        FOR_LANES (i, count)
            target->lane[i] = lane_select(sfpu->flags.lane[i], result[i], target->lane[i]);
        target->range.known = false;
    }
    if (insn->sets_flags)
        sfpu_flag_result(sfpu, insn, result);
}

/* An instruction whose result has nowhere to go. Only a rotation leaves a trace. */
static void discard(struct sfpu *sfpu, const struct sfpu_insn *insn)
{
    struct lane_vector unused;

    if (sfpu_moves_sideways(insn->opcode, insn->mode))
        sfpu_move_sideways(sfpu, insn, unused.lane);
}

VECTORIZED const char *sfpu_execute(struct sfpu *sfpu, struct dst *dst,
                                    const struct sfpu_insn *insn)
{
    enum { INDEX_REGISTERS = 0xf << SFPU_SWAP_INDEX_OFFSET };

    sfpu->defined |= insn->writes;
    if (insn->is_template) {
        sfpu->settings[insn->d - SFPU_REG_BACKDOOR] = insn->imm;
        sfpu->settings_defined |= SFPU_BIT(insn->d - SFPU_REG_BACKDOOR);
        return NULL;
    }
    switch (insn->opcode) {
    case OP_SFPNOP:
        return NULL;
    case OP_SFPSETCC:
    case OP_SFPENCC:
    case OP_SFPPUSHC:
    case OP_SFPPOPC:
    case OP_SFPCOMPC:
        return sfpu_control_flags(sfpu, insn);
    case OP_SFPCONFIG:
        return sfpu_configure(sfpu, insn);
    case OP_SFPSWAP:
        sfpu_swap(sfpu, insn);
        return NULL;
    case OP_SFPTRANSP:
        sfpu_transpose(sfpu);
        return NULL;
    case OP_SFPSTORE:
        sfpu_store(sfpu, dst, insn);
        return NULL;
    default:
        break;
    }
    if (sfpu_lane_config(sfpu) & SFPU_SWAP_INDICES && insn->unit != SFPU_UNIT_LOAD &&
        insn->writes & INDEX_REGISTERS)
        return "computes into registers 4 to 7 while they track indices, which corrupts the "
               "result (erratum TEN-2932)";
    if (sfpu_compares(insn))
        sfpu_compare(sfpu, insn);
    else if (insn->is_indirect && sfpu_writes_indirectly(insn))
        multiply_add_indirectly(sfpu, insn);
    else if (insn->opcode == OP_SFPSHFT2 && insn->mode < SFPSHFT2_ROTATE_LANES)
        sfpu_move_down(sfpu, insn);
    else if (insn->writes)
        compute(sfpu, dst, insn);
    else
        discard(sfpu, insn);
    if (sfpu->units == 1 && draws_random(insn))
        FOR_LANES (i, SFPU_LANES)
            sfpu->random[i] =
                lane_select(sfpu_enabled(sfpu, i), next_random(sfpu->random[i]), sfpu->random[i]);
    return NULL;
}
