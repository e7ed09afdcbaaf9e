#include "host/model/sfpu/macro.h"

#include <string.h>

/* One sub-unit's byte of a sequence. */
struct step {
    enum macro_choice choice;
    unsigned delay;
    bool uses_macro_result; /* it writes register 16, or as a store reads it */
    bool replaces_vb;       /* the loaded register is its VB, not its VC; a store keeps its VD */
};

/* The instructions of one cycle, by sub-unit. An SFPNOP counts as none. */
struct cycle {
    const struct sfpu_insn *insns[SFPU_UNITS];
    struct sfpu_insn booked[MACRO_UNITS];
    const struct sfpu_insn *issued;
};

static void report(const struct macro_context *context, enum sfpu_problem_kind kind,
                   const char *text)
{
    context->report(context->owner, (struct sfpu_problem){kind, text});
}

static struct step step_of(const struct sfpu *sfpu, const struct sfpu_insn *macro, unsigned unit)
{
    const uint8_t bits = sfpu->settings[SFPCONFIG_SEQUENCES + macro->a] >> MACRO_STEP_BITS * unit;

    return (struct step){bits & 7, bits >> MACRO_DELAY_SHIFT & 7, bits & MACRO_USES_RESULT,
                         bits & MACRO_REPLACES_VB};
}

static struct booking *booking_at(struct macro_pipeline *pipeline, unsigned unit, unsigned delay)
{
    return &pipeline->ring[unit][(pipeline->head + delay) % MACRO_DELAYS];
}

/* ---- Booking */

bool macro_stores(const struct sfpu *sfpu, const struct sfpu_insn *macro, uint8_t *format)
{
    const uint32_t shared = sfpu->settings[SFPCONFIG_MACRO_OPTIONS];

    *format = shared >> (MACRO_STORES_AS_LOADED_SHIFT + macro->a) & 1
                  ? macro->mode
                  : shared & MACRO_STORE_FORMAT_MASK;
    return step_of(sfpu, macro, SFPU_UNIT_STORE).choice != MACRO_NOTHING;
}

static uint32_t chosen_word(const struct macro_context *context, struct step step)
{
    if (step.choice < MACRO_FIRST_TEMPLATE)
        return step.choice == MACRO_STORE ? ISA(SFPSTORE, ) : ISA(SFPNOP, );
    if (!(context->sfpu->settings_defined & SFPU_BIT(step.choice - MACRO_FIRST_TEMPLATE)))
        report(context, SFPU_SUSPECT, "books a template that nothing has set");
    return context->sfpu->settings[step.choice - MACRO_FIRST_TEMPLATE];
}

/* The template's instruction, with the macro's registers in it. False after a fault. */
static bool instantiate(const struct macro_context *context, struct step step, unsigned unit,
                        const struct sfpu_insn *macro, struct sfpu_insn *insn)
{
    uint32_t word = chosen_word(context, step);
    const bool suits = sfpu_owns(word) && sfpu_timing(word).unit == unit;

    if (step.choice == MACRO_NO_SUCH_CHOICE || (unit == SFPU_UNIT_STORE && !suits)) {
        report(context, SFPU_UNDEFINED, "has a sequence that books what no sub-unit can run");
        return false;
    }
    struct sfpu_problem problem =
        sfpu_decode(context->sfpu->chip, suits ? word : ISA(SFPNOP, ), insn);
    if (insn->opcode == OP_SFPCONFIG)
        problem =
            (struct sfpu_problem){SFPU_NOT_MODELLED, "books SFPCONFIG, which is not modelled"};
    /* The template's own VD is about to be replaced. */
    if (problem.kind && problem.kind != SFPU_LOSES_RESULT)
        context->report(context->owner, problem);

    if (unit != SFPU_UNIT_STORE)
        *(step.replaces_vb ? &insn->b : &insn->c) = macro->d;
    if (step.uses_macro_result)
        insn->d = SFPU_REG_MACRO_RESULT;
    else if (unit != SFPU_UNIT_STORE || !step.replaces_vb)
        insn->d = macro->d;
    /* Where these two have a mode that reads VB, the other mode reads VD whatever VB is. */
    if (context->sfpu->chip->has_extensions && sfpu_is_and_or(insn) && !(insn->mode & SFPU_USE_VB))
        insn->b = insn->d;
    return problem.kind <= SFPU_SUSPECT;
}

void macro_book(struct macro_pipeline *pipeline, const struct macro_context *context,
                const struct sfpu_insn *macro, const struct sfpu_insn *store)
{
    if (!(context->sfpu->settings_defined & SFPU_BIT(SFPCONFIG_SEQUENCES + macro->a)))
        report(context, SFPU_SUSPECT, "runs a sequence that nothing has set");
    for (unsigned unit = 0; unit < MACRO_UNITS; unit++) {
        const struct step step = step_of(context->sfpu, macro, unit);
        struct booking *booking = booking_at(pipeline, unit, step.delay);

        if (step.choice == MACRO_NOTHING && !step.delay)
            continue;
        if (pipeline->booked[unit] & SFPU_BIT(step.delay) && booking->insn.opcode != OP_SFPNOP)
            report(context, SFPU_SUSPECT,
                   "cancels what an earlier macro booked for the same sub-unit and cycle");
        pipeline->booked[unit] &= ~SFPU_BIT(step.delay);
        if (step.choice == MACRO_NOTHING ||
            !instantiate(context, step, unit, macro, &booking->insn))
            continue;
        if (unit == SFPU_UNIT_STORE) {
            booking->insn.mode = store->mode;
            booking->insn.imm = store->imm;
        }
        sfpu_decode_operands(&booking->insn);
        booking->template_bit = SFPU_BIT(step.choice) >> MACRO_FIRST_TEMPLATE;
        pipeline->booked[unit] |= SFPU_BIT(step.delay);
    }
}

/* ---- A cycle */

/* If any sub-unit with a booking counts instructions, they all do. */
static bool counts_instructions(const struct macro_pipeline *pipeline, const struct sfpu *sfpu)
{
    for (unsigned unit = 0; unit < MACRO_UNITS; unit++)
        if (pipeline->booked[unit] > 1 &&
            sfpu->settings[SFPCONFIG_MACRO_OPTIONS] >> (MACRO_COUNTS_INSTRUCTIONS_SHIFT + unit) & 1)
            return true;
    return false;
}

bool macro_is_moving(const struct macro_pipeline *pipeline, const struct sfpu *sfpu)
{
    bool due = pipeline->late_from_booked || pipeline->late_from_issued || pipeline->swapping ||
               pipeline->moving_sideways;

    for (unsigned unit = 0; unit < MACRO_UNITS; unit++)
        due |= pipeline->booked[unit] & 1;
    return due || (macro_cycles_left(pipeline) && !counts_instructions(pipeline, sfpu));
}

/* Takes this cycle's bookings, and counts the others down. */
static void take_due(struct macro_pipeline *pipeline, const struct sfpu *sfpu, struct cycle *cycle)
{
    const bool counts_down = cycle->issued || !counts_instructions(pipeline, sfpu);

    for (unsigned unit = 0; unit < MACRO_UNITS; unit++) {
        if (pipeline->booked[unit] & 1) {
            cycle->booked[unit] = booking_at(pipeline, unit, 0)->insn;
            sfpu_resolve_indirect(sfpu, &cycle->booked[unit]);
            cycle->insns[unit] = &cycle->booked[unit];
        }
        pipeline->booked[unit] = (pipeline->booked[unit] & ~1) >> counts_down;
    }
    pipeline->head += counts_down;
}

static void add_issued(const struct macro_context *context, struct cycle *cycle)
{
    if (cycle->issued && cycle->insns[cycle->issued->unit])
        report(context, SFPU_SUSPECT, "is lost, since a macro has booked its sub-unit");
    else if (cycle->issued)
        cycle->insns[cycle->issued->unit] = cycle->issued;
    for (unsigned unit = 0; unit < SFPU_UNITS; unit++)
        if (cycle->insns[unit] && cycle->insns[unit]->opcode == OP_SFPNOP)
            cycle->insns[unit] = NULL;
}

static bool changes_booked_template(struct macro_pipeline *pipeline, const struct sfpu_insn *insn)
{
    if (!insn || insn->opcode != OP_SFPCONFIG || insn->d >= SFPCONFIG_SEQUENCES)
        return false;
    for (unsigned unit = 0; unit < MACRO_UNITS; unit++)
        if (pipeline->booked[unit] & 1 &&
            booking_at(pipeline, unit, 0)->template_bit & SFPU_BIT(insn->d))
            return true;
    return false;
}

static const char *broken_rule(struct macro_pipeline *pipeline, const struct cycle *cycle)
{
    const struct sfpu_insn *simple = cycle->insns[SFPU_UNIT_SIMPLE];
    const struct sfpu_insn *round = cycle->insns[SFPU_UNIT_ROUND];
    uint32_t written = 0;

    if (simple && round &&
        (simple->d == SFPU_REG_MACRO_RESULT) == (round->d == SFPU_REG_MACRO_RESULT))
        return "the simple and round sub-units share a cycle, but not exactly one writes register "
               "16";
    if (simple && simple->opcode == OP_SFPSWAP && cycle->insns[SFPU_UNIT_MAD])
        return "the MAD sub-unit is used in the first cycle of an SFPSWAP";
    if (pipeline->swapping && (simple || round))
        return "the simple or round sub-unit is used in the second cycle of an SFPSWAP";
    if (pipeline->moving_sideways && ((simple && sfpu_shares_lane_rotator(simple)) ||
                                      (round && sfpu_shares_lane_rotator(round))))
        return "a sub-unit is used that the SFPSHFT2 of the cycle before still holds";
    if (changes_booked_template(pipeline, cycle->issued))
        return "changes a template that is booked for the next cycle";
    for (unsigned unit = 0; unit < SFPU_UNITS; unit++) {
        const struct sfpu_insn *insn = cycle->insns[unit];
        if (!insn)
            continue;
        /* Between two issued instructions, that is for sfpu_hazard to say. */
        if (sfpu_needs(insn) &
            (pipeline->late_from_booked | (insn == cycle->issued ? 0 : pipeline->late_from_issued)))
            return insn == cycle->issued
                       ? "reads a booked result one cycle before it is ready"
                       : "a booked instruction reads a result one cycle before it is ready";
        if (insn->writes & written)
            return "two sub-units write one register in the same cycle";
        written |= insn->writes;
    }
    return NULL;
}

/* Exchanges the registers of `mask` with their copies. */
static void exchange(struct sfpu *sfpu, uint32_t (*copies)[SFPU_LANES], uint32_t mask)
{
    for (; mask; mask &= mask - 1) {
        const unsigned reg = __builtin_ctz(mask);
        uint32_t held[SFPU_LANES];
        memcpy(held, copies[reg], sizeof held);
        memcpy(copies[reg], sfpu->reg[reg].lane, sizeof held);
        memcpy(sfpu->reg[reg].lane, held, sizeof held);
        sfpu->reg[reg].range.known = false;
    }
}

/*
 * All read before any writes, so each result is set aside until the last has run. Only the simple
 * sub-unit changes the lane flags, and it goes last.
 */
static void run_together(const struct macro_context *context, const struct cycle *cycle)
{
    static const enum sfpu_unit ORDER[] = {SFPU_UNIT_LOAD, SFPU_UNIT_STORE, SFPU_UNIT_MAD,
                                           SFPU_UNIT_ROUND, SFPU_UNIT_SIMPLE};
    uint32_t copies[SFPU_ALL_REGISTERS][SFPU_LANES], set_aside = 0;

    for (unsigned i = 0; i < SFPU_UNITS; i++) {
        const struct sfpu_insn *insn = cycle->insns[ORDER[i]];
        if (!insn)
            continue;
        for (uint32_t mask = insn->writes; mask; mask &= mask - 1)
            memcpy(copies[__builtin_ctz(mask)], context->sfpu->reg[__builtin_ctz(mask)].lane,
                   sizeof *copies);
        context->execute(context->owner, insn);
        exchange(context->sfpu, copies, insn->writes);
        set_aside |= insn->writes;
    }
    exchange(context->sfpu, copies, set_aside);
}

static void note_unfinished(struct macro_pipeline *pipeline, const struct cycle *cycle)
{
    const struct sfpu_insn *simple = cycle->insns[SFPU_UNIT_SIMPLE];
    const struct sfpu_insn *round = cycle->insns[SFPU_UNIT_ROUND];

    pipeline->late_from_booked = pipeline->late_from_issued = 0;
    for (unsigned unit = 0; unit < SFPU_UNITS; unit++) {
        const struct sfpu_insn *insn = cycle->insns[unit];
        if (insn && insn->latency > 1)
            *(insn == cycle->issued ? &pipeline->late_from_issued : &pipeline->late_from_booked) |=
                insn->writes;
    }
    pipeline->swapping = simple && simple->opcode == OP_SFPSWAP;
    pipeline->moving_sideways = round && sfpu_moves_sideways(round->opcode, round->mode);
}

void macro_cycle(struct macro_pipeline *pipeline, const struct macro_context *context,
                 const struct sfpu_insn *issued)
{
    struct cycle cycle = {.issued = issued};

    take_due(pipeline, context->sfpu, &cycle);
    add_issued(context, &cycle);
    const char *rule = broken_rule(pipeline, &cycle);
    if (rule)
        report(context, SFPU_SUSPECT, rule);
    run_together(context, &cycle);
    note_unfinished(pipeline, &cycle);
}
