#include "host/model/sfpu/runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/model/sfpu/confirmed.h"
#include "host/model/sfpu/sfpu_units.h"

enum {
    PAIR_ROWS = 2 * SFPU_ADDRESS_STEP, /* two vectors share four rows: even columns, then odd */
};

struct runner *runner_create(const struct sfpu_chip *chip, unsigned units)
{
    struct runner *runner = aligned_alloc(_Alignof(struct runner), sizeof *runner);

    if (!runner)
        return NULL;
    memset(runner, 0, sizeof *runner);
    sfpu_reset(&runner->sfpu, chip);
    runner->sfpu.units = units;
    return runner;
}

static const char *record(struct runner_trace *trace, const struct sfpu_insn *insn)
{
    if (trace->count == trace->capacity) {
        size_t capacity = 2 * trace->capacity + RUNNER_TILE_VALUES;
        struct sfpu_insn *insns = reallocarray(trace->insns, capacity, sizeof *insns);
        if (!insns)
            return "does not fit in memory";
        trace->insns = insns;
        trace->capacity = capacity;
    }
    trace->insns[trace->count++] = *insn;
    return NULL;
}

/* Of all that a modifier can step, only Dst's counter matters here. */
static void apply_modifier(struct runner *runner, unsigned modifier)
{
    const struct sfpu_chip *chip = runner->sfpu.chip;

    if (sfpu_has_upper_modifiers(chip) && runner->thread_config[chip->upper_modifiers_word] & 1)
        modifier += SFPU_MODIFIERS / 2;
    rwc_step_dst(&runner->rwc, runner->thread_config[chip->modifier_words[modifier].dst]);
}

/* Whether a kernel may set this word: Dst's offset, or a modifier that leaves the choice of
 * modifiers alone. */
static bool may_set(const struct sfpu_chip *chip, struct isa_SETC16 set)
{
    bool known = set.cfg_index == chip->dst_offset_word ||
                 (sfpu_has_upper_modifiers(chip) && set.cfg_index == chip->upper_modifiers_word);

    for (unsigned i = 0; i < SFPU_MODIFIERS; i++)
        known |= set.cfg_index == chip->modifier_words[i].sources ||
                 set.cfg_index == chip->modifier_words[i].dst ||
                 (set.cfg_index == chip->modifier_words[i].bias && !set.new_value);
    return known;
}

/* One cycle of the macros' pipeline. */
struct cycle {
    struct runner *runner;
    const struct sfpu_insn *issued;
    uint32_t written; /* by booked instructions so far */
    const char *problem;
};

static const char *execute(struct runner *runner, const struct sfpu_insn *insn)
{
    return sfpu_unset_reads(&runner->sfpu, insn) ? "reads a register that no one set"
                                                 : sfpu_execute(&runner->sfpu, runner->dst, insn);
}

static void note_problem(void *owner, struct sfpu_problem problem)
{
    struct cycle *cycle = owner;

    cycle->problem = cycle->problem ?: problem.text;
}

static const char *record_in_order(struct cycle *cycle, const struct sfpu_insn *insn)
{
    if (sfpu_needs(insn) & cycle->written)
        return "runs in a cycle in which one sub-unit reads what another is booked to write";
    cycle->written |= insn->writes;
    return cycle->runner->trace && insn->opcode != OP_SFPNOP ? record(cycle->runner->trace, insn)
                                                             : NULL;
}

static void execute_in_cycle(void *owner, const struct sfpu_insn *insn)
{
    struct cycle *cycle = owner;

    cycle->problem = cycle->problem ?: execute(cycle->runner, insn);
    if (insn != cycle->issued)
        cycle->problem = cycle->problem ?: record_in_order(cycle, insn);
}

/* `insn` is NULL if nothing is issued. */
static const char *run_cycle(struct runner *runner, const struct sfpu_insn *insn)
{
    struct cycle cycle = {runner, insn, .problem = NULL};
    const struct macro_context context = {&runner->sfpu, &cycle, execute_in_cycle, note_problem};
    const bool books = insn && insn->opcode == OP_SFPLOADMACRO;

    if (books || !macro_is_idle(&runner->macros) || runner->macros.late_from_issued)
        macro_cycle(&runner->macros, &context, insn);
    else if (insn)
        execute_in_cycle(&cycle, insn);
    if (books) {
        struct sfpu_insn store = {.imm = insn->imm};
        macro_stores(&runner->sfpu, insn, &store.mode);
        macro_book(&runner->macros, &context, insn, &store);
    }
    return cycle.problem ?: insn ? record_in_order(&cycle, insn) : NULL;
}

static const char *decode(const struct runner *runner, uint32_t word, struct sfpu_insn *insn)
{
    const char *problem = sfpu_decode(runner->sfpu.chip, word, insn).text;

    if (!runner->allows_macros)
        return problem ?: sfpu_unconfirmed(&runner->sfpu, insn, word);
    if (!sfpu_names_template(insn) || sfpu_lane_config(&runner->sfpu) & SFPU_NO_BACKDOOR)
        return problem;
    *insn = sfpu_as_template(runner->sfpu.chip, word);
    return NULL;
}

static const char *issue_vector(struct runner *runner, uint32_t word)
{
    struct sfpu_insn insn;
    const char *problem = decode(runner, word, &insn) ?: sfpu_hazard(&runner->previous, &insn);

    if (problem)
        return problem;
    const bool transfer = sfpu_accesses_dst(&insn) && !insn.is_template;
    const bool stalls = sfpu_stalls(&runner->previous, &insn);
    if (transfer && insn.mode == SFPU_FORMAT_SRCB)
        return "takes its format from configuration, which a kernel cannot count on";
    if (transfer)
        insn.imm +=
            runner->rwc.dst.value + runner->thread_config[runner->sfpu.chip->dst_offset_word];
    if ((stalls && (problem = run_cycle(runner, NULL))) || (problem = run_cycle(runner, &insn)))
        return problem;
    if (transfer)
        apply_modifier(runner, insn.modifier);
    runner->slots += stalls;
    runner->previous = insn;
    for (unsigned i = 0; i < runner->pause && !problem; i++)
        problem = run_cycle(runner, NULL);
    return problem;
}

static const char *issue(struct runner *runner, uint32_t word)
{
    struct isa_SETC16 set = ISA_DECODE(SETC16, word);

    runner->slots++;
    if (sfpu_owns(word))
        return issue_vector(runner, word);
    runner->previous = (struct sfpu_insn){0};
    const char *problem = run_cycle(runner, NULL);
    if (problem)
        return problem;
    switch (isa_opcode(word)) {
    case OP_SETC16:
        if (!may_set(runner->sfpu.chip, set))
            return "sets what is not the vector unit's";
        runner->thread_config[set.cfg_index] = set.new_value;
        return NULL;
    case OP_SETRWC:
        rwc_set(&runner->rwc, word);
        return NULL;
    case OP_INCRWC:
        rwc_increment(&runner->rwc, word);
        return NULL;
    case OP_NOP:
    case OP_STALLWAIT:
        return NULL;
    default:
        return "needs another unit than the SFPU";
    }
}

const char *runner_push(struct runner *runner, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        for (mop_expander_push(&runner->mop, words[i]); mop_expander_next(&runner->mop, &word);)
            for (replay_expander_push(&runner->replay, word);
                 replay_expander_next(&runner->replay, &word);) {
                const char *problem = issue(runner, word);
                if (problem) {
                    snprintf(runner->error, sizeof runner->error, "0x%08x %s", word, problem);
                    return runner->error;
                }
            }
    }
    return NULL;
}

void runner_replay(struct runner *runner, const struct runner_trace *trace)
{
    for (size_t i = 0; i < trace->count; i++)
        sfpu_execute(&runner->sfpu, runner->dst, &trace->insns[i]);
}

unsigned runner_guard_exponent(const struct runner *runner)
{
    unsigned largest = 0;

    for (unsigned i = 0; i < PAIR_ROWS * DST_COLUMNS; i++) {
        uint32_t sum = dst_read32(runner->dst, SCRATCH_ADDRESS + i / DST_COLUMNS, i % DST_COLUMNS);
        unsigned exponent = float_exponent(dst_decode_fp32(sum));
        largest = exponent > largest ? exponent : largest;
    }
    return largest;
}

LANEWISE size_t first_pair(unsigned tile, unsigned row, enum runner_layout layout)
{
    row = (tile * DST_TILE_ROWS + row) % DST_ROWS;
    return (layout == RUNNER_FP32 ? dst_high_row(row) : row) * SFPU_LANE_COLUMNS;
}

/* A value as Dst holds it, with a 16-bit one in the high half. */
LANEWISE uint32_t stored(uint32_t value, enum runner_layout layout)
{
    value = layout == RUNNER_FP32 ? value : value << HALF_BITS;
    return layout == RUNNER_RAW16 ? value : dst_encode_fp32(value);
}

LANEWISE uint32_t loaded(uint32_t value, enum runner_layout layout)
{
    value = layout == RUNNER_RAW16 ? value : dst_decode_fp32(value);
    return layout == RUNNER_FP32 ? value : value >> HALF_BITS;
}

VECTORIZED void runner_write_tile(struct runner *runner, unsigned tile, enum runner_layout layout,
                                  const uint32_t *values)
{
    const size_t lanes = sfpu_lanes(&runner->sfpu);

    for (unsigned row = 0; row < DST_TILE_ROWS; row += PAIR_ROWS, values += lanes)
        for (unsigned unit = 0; unit < runner->sfpu.units; unit++, values += SFPU_LANES) {
            uint32_t *pairs = runner->dst[unit].pairs + first_pair(tile, row, layout);
            const uint32_t *even = values, *odd = values + lanes;
            FOR_LANES (i, SFPU_LANES)
                pairs[i] =
                    stored(even[i], layout) >> HALF_BITS | (stored(odd[i], layout) & ~LOW_HALF);
            if (layout != RUNNER_FP32)
                continue;
            FOR_LANES (i, SFPU_LANES)
                pairs[i + LOW_HALF_PAIRS] = (even[i] & LOW_HALF) | odd[i] << HALF_BITS;
        }
}

VECTORIZED void runner_read_tile(const struct runner *runner, unsigned tile,
                                 enum runner_layout layout, uint32_t *values)
{
    const size_t lanes = sfpu_lanes(&runner->sfpu);
    const size_t low_half = layout == RUNNER_FP32 ? LOW_HALF_PAIRS : 0;

    for (unsigned row = 0; row < DST_TILE_ROWS; row += PAIR_ROWS, values += lanes)
        for (unsigned unit = 0; unit < runner->sfpu.units; unit++, values += SFPU_LANES) {
            const uint32_t *pairs = runner->dst[unit].pairs + first_pair(tile, row, layout);
            FOR_LANES (i, SFPU_LANES) {
                uint32_t high = pairs[i], low = pairs[i + low_half];
                values[i] = loaded(high << HALF_BITS | (low & LOW_HALF), layout);
                values[lanes + i] = loaded((high & ~LOW_HALF) | low >> HALF_BITS, layout);
            }
        }
}
