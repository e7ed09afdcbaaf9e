#include "host/sfpasm/emit/encode.h"

#include <stdlib.h>

#include "host/base/float_bits.h"
#include "host/sfpasm/chip.h"
#include "host/sfpasm/emit/encoder.h"
#include "host/sfpasm/fail.h"
#include "host/sfpasm/macro/loop.h"
#include "host/sfpasm/schedule/immediates.h"

/*
 * In tt-metal the FPU owns the upper half of the replay buffer and all address modifiers but the
 * last, which changes nothing; and a constant register must go on holding -1.
 */
enum { TT_METAL_REPLAY_WORDS = REPLAY_WORDS / 2, TT_METAL_MODIFIER = SFPU_MODIFIERS - 1 };

static void add(struct routine *routine, uint32_t word, const struct node *source)
{
    routine_add(routine, (struct line){.word = word, .site = source->site});
}

void load_bits(struct routine *routine, int reg, uint32_t bits)
{
    if (single_load(bits)) {
        routine_add_word(routine, single_load(bits) | ISA(SFPLOADI, .vd = reg));
        return;
    }
    routine_add_word(routine,
                     ISA(SFPLOADI, .vd = reg, .mod0 = SFPLOADI_BF16, .imm16 = bits >> HALF_BITS));
    routine_add_word(routine,
                     ISA(SFPLOADI, .vd = reg, .mod0 = SFPLOADI_LOWER, .imm16 = (uint16_t)bits));
}

void load_constant(struct routine *routine, int reg, const struct node *constant)
{
    if (constant->op == V_CONSTANT) {
        load_bits(routine, reg, constant->value);
        return;
    }
    for (int shift = HALF_BITS; shift >= 0; shift -= HALF_BITS)
        routine_add(routine,
                    (struct line){.kind = LINE_VARYING,
                                  .word = ISA(SFPLOADI, .vd = reg,
                                              .mod0 = shift ? SFPLOADI_BF16 : SFPLOADI_LOWER),
                                  .column = (int)constant->value,
                                  .shift = shift});
}

/* SFPCONFIG takes its value from register 0. */
static void program_register(struct routine *routine, int slot)
{
    routine_add_word(routine, ISA(SFPCONFIG, .vd = SFPU_REG_PROGRAMMABLE + slot));
}

static int strip_address(const struct encoder *encoder, int strip, int row)
{
    return strip * TILE_ADDRESSES / encoder->in->schedule->strips + row * SFPU_ADDRESS_STEP;
}

static int scratch_address(const struct encoder *encoder, int value, int row)
{
    return SCRATCH_ADDRESS + encoder->in->first_scratch * TILE_ADDRESSES +
           strip_address(encoder, encoder->in->schedule->scratch[value], row);
}

uint32_t load_word(const struct encoder *encoder, int reg, int value, int row)
{
    const struct node *node = &encoder->nodes[value];

    if (node->count)
        return ISA(SFPLOAD, .vd = reg, .mod0 = SFPU_FORMAT_INT32,
                   .imm10 = scratch_address(encoder, value, row));
    return ISA(SFPLOAD, .vd = reg,
               .mod0 = node->op == V_INPUT ? encoder->in->modes.load : SFPU_FORMAT_HI16_ONLY,
               .imm10 = node->value * TILE_ADDRESSES + strip_address(encoder, encoder->strip, row));
}

static void load_need(const struct encoder *encoder, struct routine *routine,
                      const struct need *need)
{
    int value = instance_value(need->instance);

    if (is_constant_node(&encoder->nodes[value]))
        load_constant(routine, need->reg, &encoder->nodes[value]);
    else
        routine_add_word(routine,
                         load_word(encoder, need->reg, value, instance_row(need->instance)));
}

static int find_slot(const int *slots, int value)
{
    for (int slot = 0; slot < PROGRAMMABLE_REGISTERS; slot++)
        if (slots[slot] == value)
            return slot;
    return NONE;
}

int constant_register(const struct encoder *encoder, int value)
{
    int fixed = encoder->in->program->values[value].fixed_register;

    return fixed != NONE
               ? fixed
               : SFPU_REG_PROGRAMMABLE + find_slot(encoder->programmed[encoder->pass], value);
}

/* `assigned` is NONE for an operand in a fixed or programmable register, and for no operand. */
static int operand_register(const struct encoder *encoder, int instance, int assigned)
{
    if (assigned != NONE || instance == NONE)
        return assigned == NONE ? 0 : assigned;
    return constant_register(encoder, instance_value(instance));
}

uint32_t store_word(const struct encoder *encoder, int reg, const struct insn *store, int row)
{
    if (store->kind == INSN_SPILL)
        return ISA(SFPSTORE, .vd = reg, .mod0 = SFPU_FORMAT_INT32,
                   .imm10 = scratch_address(encoder, store->node, row));
    return ISA(SFPSTORE, .vd = reg, .mod0 = encoder->in->modes.store,
               .imm10 = store->tile * TILE_ADDRESSES + strip_address(encoder, encoder->strip, row));
}

uint32_t with_registers(uint32_t word, const int *reg)
{
    /* An interlock takes SFPSTOCHRND to read VB. */
    const bool repeats_vc = ISA_IS(SFPSTOCHRND, word) && sfpasm_chip()->has_interlock;

    if (ISA_IS(SFPLOADI, word))
        return word | ISA(SFPLOADI, .vd = reg[USE_D]);
    if (ISA_IS(SFPLUT, word))
        return word | ISA(SFPLUT, .vd = reg[USE_D]);
    if (ISA_IS(SFPLUTFP32, word))
        return word | ISA(SFPLUTFP32, .vd = reg[USE_D]);
    /* All the others have their registers where SFPMAD has. */
    return word | (ISA(SFPMAD, .va = reg[USE_A], .vb = reg[repeats_vc ? USE_C : USE_B],
                       .vc = reg[USE_C], .vd = reg[USE_D]) ^
                   ISA(SFPMAD, 0));
}

static uint32_t step_word(const struct encoder *encoder, const struct step *step)
{
    const struct insn *insn = step->insn;
    int reg[USES];

    for (int use = 0; use < USES; use++)
        reg[use] = operand_register(encoder, step->use[use], step->reg[use]);
    if (insn->kind == INSN_LOAD)
        return load_word(encoder, reg[USE_D], insn->node, step->row);
    if (insn->kind == INSN_SPILL || insn->kind == INSN_STORE)
        return store_word(encoder, reg[insn->use[USE_C] == NONE ? USE_D : USE_C], insn, step->row);
    return with_registers(step->word, reg);
}

static void encode_step(const struct encoder *encoder, struct routine *body, int t)
{
    const struct placement *placement = &encoder->placement;
    const struct step *step = &placement->steps[t];
    const struct node *source = &encoder->nodes[step->insn->node];

    for (const struct need *n = placement->needs; n < placement->needs + placement->need_count; n++)
        if (n->loaded && n->from == t)
            load_need(encoder, body, n);
    if (step->after_nop)
        add(body, ISA(SFPNOP, 0), source);
    for (int use = 0; use < USES; use++)
        if (step->copied[use])
            add(body,
                ISA(SFPMOV, .vc = operand_register(encoder, step->use[use], step->copied_from[use]),
                    .vd = step->reg[use], .mod1 = SFPMOV_ALL_LANES),
                source);
    add(body, step_word(encoder, step), source);
}

/* Where a word may not follow SFPSWAP, an SFPNOP takes the slot that the stall would have taken. */
static void add_nops_after_swaps(struct routine *body)
{
    struct routine spaced = {0};
    struct sfpu_insn previous = {0}, next;

    for (const struct line *line = body->lines; line < body->lines + body->count; line++) {
        sfpu_decode(sfpasm_chip(), line->word, &next);
        if (sfpu_stalls(&previous, &next) && sfpu_hazard(&previous, &next))
            routine_add(&spaced, (struct line){.word = ISA(SFPNOP, 0), .site = line[-1].site});
        routine_add(&spaced, *line);
        previous = next;
    }
    routine_clear(body);
    *body = spaced;
}

int add_row_step(struct routine *body, int rows)
{
    int last = body->count - 1;

    while (last >= 0 && !accesses_dst(&body->lines[last]))
        last--;
    if (last < 0)
        fail(op_site(), "internal error: a pass neither loads nor stores");
    body->lines[last].word |= sfpu_modifier_field(sfpasm_chip(), row_modifier(rows));
    return last;
}

/* The same by a word of its own, which needs no address modifier. */
static void add_drop_in_row_step(struct routine *body, int rows)
{
    for (struct line *line = body->lines; line < body->lines + body->count; line++)
        if (accesses_dst(line))
            line->word |= sfpu_modifier_field(sfpasm_chip(), TT_METAL_MODIFIER);
    routine_add_word(body, ISA(INCRWC, .dst_inc = rows * SFPU_ADDRESS_STEP));
}

unsigned guard_exponent(float limit)
{
    return float_exponent(float_to_bits(limit * limit)) + 1;
}

/*
 * A sum that starts here keeps the guard's exponent until about 0.95 limit^2 has been added. That
 * lies between one value at the limit and a lane's 32 values at a sixth of it, and is a bf16.
 */
static uint32_t guard_start(float limit)
{
    float next_binade = float_from_bits(float_with_exponent(0, guard_exponent(limit) + 1));

    return float_to_bits(next_binade - 0.95f * limit * limit) >> HALF_BITS << HALF_BITS;
}

/* The sums go to scratch twice, so that they fill whole Dst rows for llk/math/guard.h. */
static void store_sums(struct routine *routine)
{
    routine_add_word(routine, ISA(SETRWC, .dst = 1));
    for (int address = 0; address <= SFPU_ADDRESS_STEP; address += SFPU_ADDRESS_STEP)
        routine_add_word(routine, ISA(SFPSTORE, .vd = GUARD_REGISTER, .mod0 = SFPU_FORMAT_INT32,
                                      .imm10 = SCRATCH_ADDRESS + address));
}

/* The constants that a pass wants in programmable registers. Returns how many. */
static int list_programmed(struct encoder *encoder, const struct pass *pass, int *values)
{
    int count = 0;

    if (pass->loop) {
        for (; count < pass->loop->held_count && count < PROGRAMMABLE_REGISTERS; count++)
            values[count] = pass->loop->held[count].value;
        return count;
    }
    place(&encoder->placement, encoder->in->program, pass);
    for (; count < encoder->placement.programmed_count; count++)
        values[count] = encoder->placement.programmed[count];
    return count;
}

/* A constant stays in its register for as long as no later pass needs the room. */
static void choose_slots(struct encoder *encoder)
{
    const struct schedule *schedule = encoder->in->schedule;

    for (int pass = 0; pass < schedule->count; pass++) {
        int *slots = encoder->programmed[pass];
        bool wanted[PROGRAMMABLE_REGISTERS] = {0};

        int values[PROGRAMMABLE_REGISTERS];
        const int count = list_programmed(encoder, &schedule->passes[pass], values);
        for (int slot = 0; slot < PROGRAMMABLE_REGISTERS; slot++) {
            slots[slot] = pass ? encoder->programmed[pass - 1][slot] : NONE;
            for (int i = 0; i < count; i++)
                wanted[slot] |= slots[slot] == values[i];
        }
        for (int i = 0; i < count; i++) {
            if (find_slot(slots, values[i]) != NONE)
                continue;
            int slot = find_slot(slots, NONE);
            while (slot == NONE || wanted[slot])
                slot++;
            slots[slot] = values[i];
            wanted[slot] = true;
        }
    }
}

static void leave_to_setup(const struct encoder *encoder, struct setup *setup)
{
    int passes = encoder->in->schedule->count;

    for (int slot = 0; slot < PROGRAMMABLE_REGISTERS; slot++) {
        int last = encoder->programmed[passes - 1][slot];
        setup->holds[slot] = last != NONE && encoder->nodes[last].op == V_CONSTANT;
        for (int pass = 0; pass < passes; pass++)
            setup->holds[slot] &=
                encoder->programmed[pass][slot] == NONE || encoder->programmed[pass][slot] == last;
        if (setup->holds[slot])
            setup->constants[slot] = encoder->nodes[last].value;
    }
}

static void load_programmed(const struct encoder *encoder, struct routine *routine,
                            const struct setup *setup)
{
    for (int slot = 0; slot < PROGRAMMABLE_REGISTERS; slot++) {
        int value = encoder->programmed[encoder->pass][slot];
        int before = encoder->pass ? encoder->programmed[encoder->pass - 1][slot] : NONE;
        if (value != before && !(encoder->in->usual && setup->holds[slot])) {
            load_constant(routine, 0, &encoder->nodes[value]);
            program_register(routine, slot);
        }
    }
}

static void load_resident(const struct encoder *encoder, struct routine *routine)
{
    const struct placement *placement = &encoder->placement;

    for (const struct need *n = placement->needs; n < placement->needs + placement->need_count; n++)
        if (is_resident(n))
            load_need(encoder, routine, n);
    if (placement->table == NONE)
        return;
    const struct node *lookup = &encoder->nodes[placement->table];
    for (int word = 0; word < lookup->count - 1; word++)
        load_constant(routine, table_register(word), &encoder->nodes[lookup->in[1 + word]]);
}

static void encode_pass(struct encoder *encoder, struct routine *routine, struct setup *setup)
{
    const struct encoding *in = encoder->in;
    const struct pass *pass = &in->schedule->passes[encoder->pass];
    bool sums = in->guard_limit > 0 && encoder->pass == in->schedule->count - 1;
    struct routine body = {0};

    if (encoder->strip || encoder->pass)
        routine_add_word(routine, ISA(SETRWC, .dst = 1));
    load_programmed(encoder, routine, setup);
    setup->row_steps |= pass->rows;
    if (pass->loop) {
        encode_loop(encoder, routine, setup);
        return;
    }
    place(&encoder->placement, in->program, pass);
    if (!assign_registers(&encoder->placement))
        fail(op_site(), "internal error: a pass has no registers for its values");
    load_resident(encoder, routine);
    if (sums)
        load_bits(routine, GUARD_REGISTER, guard_start(in->guard_limit));

    for (int t = 0; t < encoder->placement.step_count; t++)
        encode_step(encoder, &body, t);
    add_nops_after_swaps(&body);
    if (in->drop_in)
        add_drop_in_row_step(&body, pass->rows);
    else
        add_row_step(&body, pass->rows);
    routine_add_loop(routine, &body, TILE_VECTORS / pass->strips / pass->rows,
                     in->drop_in ? TT_METAL_REPLAY_WORDS : REPLAY_WORDS);
    routine_clear(&body);
    if (sums)
        store_sums(routine);
}

static void load_held(struct routine *routine, const struct setup *setup, int slot)
{
    if (!setup->holds[slot])
        return;
    load_bits(routine, 0, setup->constants[slot]);
    program_register(routine, slot);
}

static void set_thread_word(struct routine *routine, unsigned word, uint32_t value)
{
    routine_add_word(routine, ISA(SETC16, .cfg_index = word, .new_value = value));
}

static void choose_upper_modifiers(struct routine *routine, bool upper)
{
    if (sfpu_has_upper_modifiers(sfpasm_chip()))
        set_thread_word(routine, sfpasm_chip()->upper_modifiers_word, upper);
}

static void enter_from_tt_metal(struct routine *routine)
{
    choose_upper_modifiers(routine, true);
    routine_add_word(routine, sfpasm_chip()->wait_for_fpu);
}

static void return_to_tt_metal(struct routine *routine)
{
    routine_add_word(routine,
                     ISA(SFPCONFIG, .vd = SFPU_REG_PROGRAMMABLE, .mod1 = SFPU_FROM_IMMEDIATE));
    routine_add_word(routine, ISA(SETRWC, .dst = 1));
    routine_add_word(routine, sfpasm_chip()->wait_for_sfpu);
    choose_upper_modifiers(routine, false);
}

void encode_routine(struct routine *routine, struct setup *setup, const struct encoding *encoding)
{
    struct encoder *encoder = allocate(sizeof *encoder);
    int passes = encoding->schedule->count;

    encoder->in = encoding;
    encoder->nodes = encoding->program->graph->nodes;
    choose_slots(encoder);
    if (encoding->usual) {
        leave_to_setup(encoder, setup);
        choose_macro_settings(encoder, setup);
    }
    if (encoding->drop_in)
        enter_from_tt_metal(routine);
    for (encoder->strip = 0; encoder->strip < encoding->schedule->strips; encoder->strip++)
        for (encoder->pass = 0; encoder->pass < passes; encoder->pass++)
            encode_pass(encoder, routine, setup);
    end_macros(encoder, routine);
    for (int slot = 0; slot < PROGRAMMABLE_REGISTERS && !encoding->usual; slot++)
        if (encoder->programmed[passes - 1][slot] != NONE)
            load_held(routine, setup, slot);
    if (encoding->drop_in)
        return_to_tt_metal(routine);
    free(encoder);
}

static void set_modifier(struct routine *routine, unsigned modifier, int rows)
{
    set_thread_word(routine, sfpasm_chip()->modifier_words[modifier].sources, 0);
    set_thread_word(routine, sfpasm_chip()->modifier_words[modifier].dst, rows * SFPU_ADDRESS_STEP);
    set_thread_word(routine, sfpasm_chip()->modifier_words[modifier].bias, 0);
}

static void reset_lanes(struct routine *routine)
{
    routine_add_word(routine, ISA(SFPENCC, .imm2 = SFPENCC_PREDICATE | SFPENCC_FLAGS,
                                  .mod1 = SFPENCC_FROM_IMMEDIATE | SFPENCC_FLAGS_FROM_IMMEDIATE));
    routine_add_word(routine, ISA(SFPCONFIG, .vd = SFPCONFIG_LANES, .mod1 = SFPU_FROM_IMMEDIATE));
}

void encode_setup(struct routine *routine, const struct setup *setup)
{
    for (int rows = 1; rows <= MAX_ROWS; rows *= 2)
        if (setup->row_steps & rows)
            set_modifier(routine, row_modifier(rows), rows);
    reset_lanes(routine);
    for (int slot = 0; slot < PROGRAMMABLE_REGISTERS; slot++)
        load_held(routine, setup, slot);
    write_macro_settings(routine, setup->settings);
}

void encode_drop_in_setup(struct routine *routine)
{
    set_modifier(routine, TT_METAL_MODIFIER, 0);
    reset_lanes(routine);
}
