/*
 * The vector unit's function, bit for bit and without time. The caller decodes a word with
 * sfpu_decode, which refuses what is not modelled, and checks sfpu_hazard and sfpu_unset_reads.
 *
 * For sweeps, one struct can stand for several units that execute the same words in lockstep,
 * each on a Dst of its own. Their lanes lie one after another.
 */
#ifndef CRADLE_MODEL_SFPU_H
#define CRADLE_MODEL_SFPU_H

#include "host/model/sfpu/decode.h"
#include "host/model/sfpu/mad_coherent.h"
#include "host/model/tensix/dst.h"

enum { SFPU_MAX_UNITS = MAD_COHERENT_LANES / SFPU_LANES };

struct sfpu {
    struct lane_vector reg[SFPU_ALL_REGISTERS];
    struct lane_vector flags; /* all ones or zero in each lane */
    struct lane_vector saved_flags[SFPU_FLAG_STACK];
    bool predicated, saved_predicated[SFPU_FLAG_STACK];
    bool all_flags; /* known to be set, as SFPENCC leaves them; spares the work of masking */
    const struct sfpu_chip *chip;
    unsigned depth;                    /* of the flag stack */
    unsigned units;                    /* 1 after a reset */
    uint32_t settings[SFPU_REGISTERS]; /* by enum sfpconfig_target; the same in all lanes */
    /* The last column of the latest rotation's operand, which a shift of the lanes brings in. */
    uint32_t rotated_out[MAD_COHERENT_LANES / SFPU_LANE_COLUMNS];
    uint32_t random[SFPU_LANES]; /* each lane's generator; units in lockstep have none */
    uint32_t defined; /* a bit for each register that is constant or has been written ... */
    uint32_t settings_defined; /* ... and for each setting */
};

void sfpu_reset(struct sfpu *sfpu, const struct sfpu_chip *chip);

void sfpu_seed(struct sfpu *sfpu, uint32_t seed);

/* No register or setting counts as written any more, though each keeps its value. */
void sfpu_forget(struct sfpu *sfpu);

static inline uint32_t sfpu_lane_config(const struct sfpu *sfpu)
{
    return sfpu->settings[SFPCONFIG_LANES];
}

/* Whether SFPCOMPC would, rather than clear them all. */
static inline bool sfpu_complements_flags(const struct sfpu *sfpu)
{
    return sfpu->predicated && (!sfpu->depth || sfpu->saved_predicated[sfpu->depth - 1]);
}

/* False if the lane flags may spare some. */
static inline bool sfpu_writes_all_lanes(const struct sfpu *sfpu, const struct sfpu_insn *insn)
{
    return !sfpu->predicated || sfpu->all_flags ||
           (insn->opcode == OP_SFPMOV
                ? insn->mode == SFPMOV_ALL_LANES
                : sfpu_accesses_dst(insn) && insn->mode == SFPU_FORMAT_INT32_ALL);
}

/* Adds to an indirect instruction's `reads` and `writes` the registers that it would now use. */
void sfpu_resolve_indirect(const struct sfpu *sfpu, struct sfpu_insn *insn);

/*
 * Executes one instruction; returns NULL, or why it cannot. For an access to Dst the caller
 * first adds the thread's Dst counter and offsets to `insn->imm` and resolves SFPU_FORMAT_SRCB in
 * `insn->mode`, and afterwards applies `insn->modifier`. SFPLOADMACRO only loads here: see macro.h.
 */
const char *sfpu_execute(struct sfpu *sfpu, struct dst *dst, const struct sfpu_insn *insn);

/* A bit for each register that `insn` reads and no one has set. SFPTRANSP only moves values. */
static inline unsigned sfpu_unset_reads(const struct sfpu *sfpu, const struct sfpu_insn *insn)
{
    return insn->opcode == OP_SFPTRANSP ? 0 : insn->reads & ~sfpu->defined;
}

#endif
