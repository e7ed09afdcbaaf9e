/*
 * How long the vector unit's instructions take, and which may not follow which. The model's checks
 * and the assembler's schedules both come from here.
 */
#ifndef CRADLE_HW_SFPU_TIMING_H
#define CRADLE_HW_SFPU_TIMING_H

#include "firmware/hw/sfpu.h"

struct sfpu_timing {
    uint8_t unit; /* enum sfpu_unit */
    uint8_t latency, issue_cycles;
};

static inline bool sfpu_moves_sideways(unsigned opcode, unsigned mode)
{
    return opcode == OP_SFPSHFT2 && mode >= SFPSHFT2_MOVE_DOWN_AND_ROTATE &&
           mode <= SFPSHFT2_SHIFT_LANES;
}

/* All zero for a word that is not the vector unit's. */
static inline struct sfpu_timing sfpu_timing(uint32_t word)
{
    enum { OP_SIDEWAYS = UINT8_MAX + 1 };
    static const struct sfpu_timing TIMINGS[] = {
#define SFPU_TIMING(name, unit, latency, issue) [OP_##name] = {SFPU_UNIT_##unit, latency, issue},
#include "firmware/hw/sfpu_timing.def"
#undef SFPU_TIMING
    };
    unsigned opcode = isa_opcode(word);

    return TIMINGS[sfpu_moves_sideways(opcode, ISA_DECODE(SFPSHFT2, word).mod1) ? OP_SIDEWAYS
                                                                                : opcode];
}

/* Whether the instruction after this word would have to wait to read its result. */
static inline bool sfpu_is_late(uint32_t word)
{
    struct sfpu_timing timing = sfpu_timing(word);

    return timing.latency > timing.issue_cycles;
}

/* The registers whose old values matter to the instruction. */
static inline uint32_t sfpu_needs(const struct sfpu_insn *insn)
{
    return insn->reads | (insn->merges ? insn->writes : 0);
}

/* What may not follow a move across lanes at once. */
static inline bool sfpu_shares_lane_rotator(const struct sfpu_insn *insn)
{
    switch (insn->opcode) {
    case OP_SFPDIVP2 ... OP_SFPSHFT:
    case OP_SFPMOV ... OP_SFPSETMAN:
    case OP_SFPSETSGN:
    case OP_SFPXOR:
    case OP_SFPSTOCHRND:
    case OP_SFPCAST:
        return true;
    case OP_SFPSHFT2:
        return !sfpu_moves_sideways(insn->opcode, insn->mode);
    default:
        return false;
    }
}

static inline const char *sfpu_settings_hazard(const struct sfpu_insn *previous,
                                               const struct sfpu_insn *next)
{
    if (previous->is_template) {
        bool bears_repeating =
            next->changes_settings || next->opcode == OP_SFPNOP || next->opcode == OP_SFPLOADI;
        return previous->opcode == OP_SFPSWAP && !bears_repeating
                   ? "runs twice, since the SFPSWAP before it became a template"
                   : NULL;
    }
    if (previous->d < SFPCONFIG_SEQUENCES && next->is_template)
        return "may overwrite the template that the SFPCONFIG before it sets";
    if (previous->d >= SFPCONFIG_SEQUENCES && previous->d <= SFPCONFIG_MACRO_OPTIONS &&
        next->opcode == OP_SFPLOADMACRO)
        return "may not yet see what the SFPCONFIG before it sets";
    return NULL;
}

/* Whether the hardware holds `next` back for a cycle. It cannot tell where register 7 points. */
static inline bool sfpu_stalls(const struct sfpu_insn *previous, const struct sfpu_insn *next)
{
    if (previous->issue_cycles > 1)
        return next->opcode != OP_SFPNOP;
    return previous->unit == SFPU_UNIT_MAD &&
           next->watched & (previous->mode & SFPU_INDIRECT_VD ? UINT32_MAX : previous->writes);
}

/* Why `next` may not issue straight after `previous`, or NULL if it may. */
static inline const char *sfpu_hazard(const struct sfpu_insn *previous,
                                      const struct sfpu_insn *next)
{
    if (previous->latency < 2)
        return previous->changes_settings ? sfpu_settings_hazard(previous, next) : NULL;
    /* The specification has the stall cover these too, but a report from silicon does not. */
    if (previous->opcode == OP_SFPSWAP)
        return next->unit == SFPU_UNIT_ROUND || next->merges
                   ? "may collide with the second write of the SFPSWAP before it"
                   : NULL;
    if (sfpu_stalls(previous, next))
        return NULL;
    if (previous->writes & sfpu_needs(next))
        return "reads a result one cycle before it is ready, and the hardware does not stall for "
               "it";
    if (previous->opcode != OP_SFPSHFT2)
        return NULL;
    if (previous->mode == SFPSHFT2_MOVE_DOWN_AND_ROTATE && previous->writes & next->writes & ~1u)
        return "writes a register that the SFPSHFT2 before it has yet to move";
    return sfpu_shares_lane_rotator(next) ? "needs the unit that the SFPSHFT2 before it still holds"
                                          : NULL;
}

#endif
