/* The words of a pass that is a loop: its templates and sequences, and then cycle by cycle. */
#include "host/model/sfpu/macro.h"
#include "host/sfpasm/chip.h"
#include "host/sfpasm/emit/encoder.h"
#include "host/sfpasm/macro/loop.h"

static const struct loop *loop_of(const struct encoder *encoder)
{
    return encoder->in->schedule->passes[encoder->pass].loop;
}

static int web_register(const struct loop *loop, int version, int row)
{
    return loop->versions[loop->versions[version].web].reg[row % loop->rows];
}

/* 0 where there is no operand. */
static int operand_register(const struct encoder *encoder, const struct task *task, int use,
                            int row)
{
    const struct loop *loop = loop_of(encoder);

    if (task->constant[use] == NONE)
        return task->in[use] == NONE ? 0 : web_register(loop, task->in[use], row);
    for (int i = PROGRAMMABLE_REGISTERS; i < loop->held_count; i++)
        if (loop->held[i].value == task->constant[use])
            return loop->registers + i - PROGRAMMABLE_REGISTERS;
    return constant_register(encoder, task->constant[use]);
}

/* ---- Templates and sequences */

static bool has_operand(const struct task *task, int use)
{
    return task->in[use] != NONE || task->constant[use] != NONE;
}

/* Whether the macro's register is to stand for VB, and not for VC. */
static bool replaces_vb(const struct task *task)
{
    const bool vd_is_vc = ISA_IS(SFPMULI, task->word) || ISA_IS(SFPADDI, task->word);
    const int use = task->via != NONE ? task->via : has_operand(task, USE_D) ? USE_D : USE_C;

    return (use == USE_B || (use == USE_D && !vd_is_vc)) == (task->via != NONE);
}

/* Unless its own VD is an operand, a word becomes a template just by naming one as its VD. */
static struct macro_setting template_of(const struct encoder *encoder, const struct task *task,
                                        int number)
{
    const bool needs_vd = has_operand(task, USE_D) && task->via != USE_D;
    int reg[USES];

    for (int use = 0; use < USES; use++)
        reg[use] = use == task->via ? 0 : operand_register(encoder, task, use, 0);
    reg[USE_D] = needs_vd ? reg[USE_D] : SFPU_REG_BACKDOOR + number;
    return (struct macro_setting){with_registers(task->word, reg),
                                  reg[USE_D] == SFPU_REG_BACKDOOR + number};
}

static uint32_t step_bits(unsigned unit, unsigned choice, unsigned delay, bool vb)
{
    return (choice | delay << MACRO_DELAY_SHIFT | (vb ? MACRO_REPLACES_VB : 0))
           << MACRO_STEP_BITS * unit;
}

/* Even a step that books nothing cancels what is due at its delay, unless that is the longest. */
static uint32_t spare_other_bookings(const struct loop *loop, int macro, uint32_t sequence)
{
    const int next_cycle = loop->tasks[loop->carriers[macro]].time + 1;

    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++) {
        const unsigned unit = sfpu_timing(task->word).unit;
        const unsigned units = SFPU_BIT(unit) | ISA_IS(SFPSWAP, task->word) << SFPU_UNIT_MAD;
        for (unsigned u = 0; u < MACRO_UNITS && is_booked(task); u++)
            if (units >> u & 1 && (task->time - next_cycle) % loop->interval == 0 &&
                !(uint8_t)(sequence >> MACRO_STEP_BITS * u))
                sequence |= step_bits(u, MACRO_NOTHING, MACRO_DELAYS - 1, false);
    }
    return sequence;
}

static int sequence_number(const struct encoder *encoder, int macro)
{
    int number = encoder->first_sequence[encoder->pass];

    while (macro--)
        number += loop_of(encoder)->carriers[macro] != NONE;
    return number % MACROS;
}

static uint32_t sequence_of(struct encoder *encoder, int macro, int *templates)
{
    const struct loop *loop = loop_of(encoder);
    uint32_t sequence = 0;

    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++) {
        if (!is_booked(task) || task->macro != macro)
            continue;
        const unsigned delay = task->time - loop->tasks[loop->carriers[macro]].time - 1;
        if (task->kind == TASK_STORE) {
            sequence |= step_bits(SFPU_UNIT_STORE, MACRO_STORE, delay, false);
            continue;
        }
        const int number = (*templates)++ % TEMPLATES;
        encoder->settings[encoder->pass][SFPCONFIG_TEMPLATES + number] =
            template_of(encoder, task, number);
        sequence |= step_bits(sfpu_timing(task->word).unit, MACRO_FIRST_TEMPLATE + number, delay,
                              replaces_vb(task));
        if (ISA_IS(SFPSWAP, task->word))
            sequence |= step_bits(SFPU_UNIT_MAD, MACRO_NOP, delay, false);
    }
    return spare_other_bookings(loop, macro, sequence);
}

/* The passes take the templates and the sequences in turn, so that as few as may be are replaced.
 */
void choose_macro_settings(struct encoder *encoder, struct setup *setup)
{
    int templates = 0, sequences = 0, users[MACRO_SETTINGS] = {0};

    for (encoder->pass = 0; encoder->pass < encoder->in->schedule->count; encoder->pass++) {
        struct macro_setting *settings = encoder->settings[encoder->pass];
        encoder->first_sequence[encoder->pass] = sequences;
        for (int macro = 0; macro < MACROS && loop_of(encoder); macro++)
            if (loop_of(encoder)->carriers[macro] != NONE)
                settings[SFPCONFIG_SEQUENCES + sequences++ % MACROS].bits =
                    sequence_of(encoder, macro, &templates);
        for (int i = 0; i < MACRO_SETTINGS; i++)
            if (settings[i].bits)
                setup->settings[i] = users[i]++ ? (struct macro_setting){0} : settings[i];
    }
}

void write_macro_settings(struct routine *routine, const struct macro_setting *settings)
{
    for (int i = 0; i < MACRO_SETTINGS; i++) {
        if (settings[i].is_word)
            routine_add_word(routine, settings[i].bits);
        if (settings[i].is_word && ISA_IS(SFPSWAP, settings[i].bits))
            routine_add_word(routine, ISA(SFPNOP, 0));
    }
    for (int i = 0; i < MACRO_SETTINGS; i++) {
        if (settings[i].is_word || !settings[i].bits)
            continue;
        const bool is_short = settings[i].bits <= UINT16_MAX;
        if (!is_short)
            load_bits(routine, 0, settings[i].bits);
        routine_add_word(routine, ISA(SFPCONFIG, .imm16 = is_short ? settings[i].bits : 0, .vd = i,
                                      .mod1 = is_short));
    }
}

static void set_macro_options(struct encoder *encoder, struct routine *routine, uint32_t options)
{
    if (options != encoder->macro_options)
        routine_add_word(routine, ISA(SFPCONFIG, .imm16 = options, .vd = SFPCONFIG_MACRO_OPTIONS,
                                      .mod1 = SFPU_FROM_IMMEDIATE));
    encoder->macro_options = options;
}

void end_macros(struct encoder *encoder, struct routine *routine)
{
    set_macro_options(encoder, routine, 0);
}

/* A spill is stored as its macro loads, and a result in the kernel's format. */
static void begin_macros(struct encoder *encoder, struct routine *routine)
{
    const struct loop *loop = loop_of(encoder);
    uint32_t options = encoder->macro_options;

    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++) {
        if (!is_booked(task))
            continue;
        const uint32_t as_loaded =
            SFPU_BIT(MACRO_STORES_AS_LOADED_SHIFT + sequence_number(encoder, task->macro));
        options |= (SFPU_BIT(MACRO_UNITS) - 1) << MACRO_COUNTS_INSTRUCTIONS_SHIFT |
                   encoder->in->modes.store;
        if (task->kind == TASK_STORE && encoder->in->modes.store != SFPU_FORMAT_INT32)
            options = encoder->in->program->insns[task->insn].kind == INSN_SPILL
                          ? options | as_loaded
                          : options & ~as_loaded;
    }
    set_macro_options(encoder, routine, options);
}

/* ---- Words */

/* A carrier loads from where its store is to go, or else the first operand. */
static uint32_t carrier_word(const struct encoder *encoder, int macro, int row)
{
    const struct loop *loop = loop_of(encoder);

    for (const struct task *task = loop->tasks; task < loop->tasks + loop->task_count; task++)
        if (task->kind == TASK_STORE && task->macro == macro) {
            const struct insn *store = &encoder->in->program->insns[task->insn];
            return ISA(SFPLOAD,
                       .mod0 =
                           store->kind == INSN_SPILL ? SFPU_FORMAT_INT32 : encoder->in->modes.load,
                       .imm10 = ISA_DECODE(SFPSTORE, store_word(encoder, 0, store, row)).imm10);
        }
    return ISA(SFPLOAD, .mod0 = encoder->in->modes.load, .imm10 = row * SFPU_ADDRESS_STEP);
}

static uint32_t macro_word(const struct encoder *encoder, const struct task *task, int reg, int row)
{
    const struct isa_SFPLOAD load =
        ISA_DECODE(SFPLOAD, task->kind == TASK_CARRIER ? carrier_word(encoder, task->macro, row)
                                                       : load_word(encoder, 0, task->node, row));

    return ISA(SFPLOADMACRO, .macro_index = sequence_number(encoder, task->macro), .vd_lo = reg % 4,
               .mod0 = load.mod0, .imm9 = load.imm10 / 2, .vd_hi = reg / 4);
}

/* Dst's counter is at row `counted`. */
static struct line task_line(const struct encoder *encoder, const struct task *task, int row,
                             int counted)
{
    struct line line = {.site = encoder->nodes[task->node].site};
    int reg[USES];

    for (int use = 0; use < USES; use++)
        reg[use] = operand_register(encoder, task, use, row);
    if (task->out != NONE)
        reg[USE_D] = web_register(loop_of(encoder), task->out, row);
    if (task->kind == TASK_CONSTANT) {
        struct routine load = {0};
        load_constant(&load, reg[USE_D], &encoder->nodes[task->node]);
        line = load.lines[task->in[USE_D] != NONE];
        routine_clear(&load);
    } else if (task->kind == TASK_STORE) {
        line.word = store_word(encoder, reg[task->via], &encoder->in->program->insns[task->insn],
                               row - counted);
    } else if (task->macro != NONE) {
        line.word = macro_word(encoder, task, reg[USE_D], row - counted);
    } else {
        line.word = task->kind == TASK_LOAD
                        ? load_word(encoder, reg[USE_D], task->node, row - counted)
                        : with_registers(task->word, reg);
    }
    return line;
}

/* Adds the words of the loop's constants that are due at this time. */
static void load_held_at(const struct encoder *encoder, struct routine *routine, int time)
{
    const struct loop *loop = loop_of(encoder);

    for (int i = PROGRAMMABLE_REGISTERS; i < loop->held_count; i++) {
        struct routine load = {0};
        load_constant(&load, loop->registers + i - PROGRAMMABLE_REGISTERS,
                      &encoder->nodes[loop->held[i].value]);
        for (int word = 0; word < load.count; word++)
            if (loop->held[i].times[word] == time)
                routine_add(routine, load.lines[word]);
        routine_clear(&load);
    }
}

static void add_cycles(const struct encoder *encoder, struct routine *routine, int from, int end,
                       int counted, bool all)
{
    const struct loop *loop = loop_of(encoder);

    for (int time = from; time < end; time++) {
        const struct task *task = loop_issued_at(loop, time);
        const int before = routine->count;
        if (task)
            routine_add(routine, task_line(encoder, task, loop_row_at(loop, task, time), counted));
        else
            load_held_at(encoder, routine, time);
        if (routine->count == before && (all || loop_waits_at(loop, time)))
            routine_add_word(routine, ISA(SFPNOP, 0));
    }
}

static void load_for_loop(struct encoder *encoder, struct routine *routine,
                          const struct setup *setup)
{
    struct macro_setting changed[MACRO_SETTINGS] = {0};

    for (int i = 0; i < MACRO_SETTINGS; i++)
        if (!setup->settings[i].bits)
            changed[i] = encoder->settings[encoder->pass][i];
    write_macro_settings(routine, changed);
    begin_macros(encoder, routine);
    load_held_at(encoder, routine, NONE);
}

/*
 * The body begins where the pipeline is full, and repeats for as long as it is. What is left of
 * that time is the start of the body once more, so it too comes from the replay buffer if it can.
 */
void encode_loop(struct encoder *encoder, struct routine *routine, const struct setup *setup)
{
    const struct loop *loop = loop_of(encoder);
    const int length = loop->rows * loop->interval, full_until = TILE_VECTORS * loop->interval;
    const int start = loop_full_from(loop);
    struct routine body = {0};
    const int times = (full_until - start) / length, rest = (full_until - start) % length;

    load_for_loop(encoder, routine, setup);
    add_cycles(encoder, &body, 0, 1, 0, true);
    if (ISA_IS(SFPLOADMACRO, body.lines->word) && routine->count &&
        ISA_IS(SFPCONFIG, routine->lines[routine->count - 1].word))
        routine_add_word(routine, ISA(SFPNOP, 0));
    routine_clear(&body);

    add_cycles(encoder, routine, 0, start, 0, false);
    add_cycles(encoder, &body, start, start + length, 0, true);
    const int stepping = add_row_step(&body, loop->rows);
    routine_add_loop(routine, &body, times, REPLAY_WORDS);
    routine_clear(&body);

    const int replayed = length <= REPLAY_WORDS ? rest : 0;
    if (replayed)
        routine_add_word(routine, ISA(REPLAY, .count = replayed));
    add_cycles(encoder, routine, full_until - rest + replayed,
               full_until - loop->interval + loop_span(loop),
               (times + (replayed > stepping)) * loop->rows, false);
}
