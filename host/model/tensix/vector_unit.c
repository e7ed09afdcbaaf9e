/* The vector unit in time: issue, addressing and hazards around the function in sfpu.h. */
#include "host/model/tensix/dst_order.h"

enum { DECODED_WORDS = 4096, HASH_MULTIPLIER = 0x3779b1 };

struct decoded_word {
    uint32_t word;
    struct sfpu_insn insn;
};

/* Bits of `unknown` beside the registers': the rows that are being loaded, and the lane flags. */
enum {
    UNKNOWN_ROWS = SFPU_BIT(SFPU_ALL_REGISTERS),
    UNKNOWN_FLAGS = SFPU_BIT(SFPU_ALL_REGISTERS + 1),
};

static void report_hazard(struct thread *thread, const char *text)
{
    thread_fail(thread, TENSIX_SFPU_HAZARD, "hazard: %s", text);
}

static void report(void *thread, struct sfpu_problem problem)
{
    if (problem.kind <= SFPU_SUSPECT)
        report_hazard(thread, problem.text);
    else
        thread_fail(thread, problem.kind == SFPU_UNDEFINED ? TENSIX_UNDEFINED : TENSIX_UNSUPPORTED,
                    "%s", problem.text);
}

/* ---- Running an instruction */

/*
 * What is loaded from rows that ZEROACC left undefined is unknown, and so is all that depends on
 * it. That does no harm until it leaves Dst, so a store only marks its columns for their reader.
 */
static void track_unknown(struct tensix *tensix, const struct sfpu_insn *insn)
{
    struct vector_unit *unit = &tensix->vector;
    const bool loads = insn->unit == SFPU_UNIT_LOAD;
    const uint32_t inputs = insn->reads | UNKNOWN_FLAGS | (loads ? UNKNOWN_ROWS : 0);

    if (unit->unknown & inputs) {
        unit->unknown |= insn->writes | (insn->sets_flags ? UNKNOWN_FLAGS : 0);
        if (insn->opcode == OP_SFPSTORE && !insn->is_template)
            dst_vector_spoil(tensix, insn->imm, sfpu_format_is_wide(insn->mode, true));
    } else if (!insn->merges && sfpu_writes_all_lanes(&unit->sfpu, insn)) {
        unit->unknown &= ~insn->writes;
    }
    unit->unknown &=
        ~((loads ? UNKNOWN_ROWS : 0) | (insn->opcode == OP_SFPENCC ? UNKNOWN_FLAGS : 0));
}

static const char *configure(struct thread *thread, const struct sfpu_insn *insn)
{
    struct vector_unit *unit = &thread->tensix->vector;

    unit->former_lane_config = sfpu_lane_config(&unit->sfpu);
    const char *refusal = sfpu_execute(&unit->sfpu, &thread->tensix->dst, insn);
    if (insn->writes && thread->origin.risc == RISC_BRISC) {
        unit->set_by_brisc |= insn->writes;
        unit->brisc_values[insn->d] = unit->sfpu.reg[insn->d].lane[0];
    }
    return refusal;
}

static inline void execute(void *owner, const struct sfpu_insn *insn)
{
    struct thread *thread = owner;
    struct tensix *tensix = thread->tensix;
    const unsigned unset = sfpu_unset_reads(&tensix->vector.sfpu, insn);

    if (unset)
        thread_fail(thread, TENSIX_UNSET_REGISTER, "reads SFPU register %d, which nothing has set",
                    __builtin_ctz(unset));
    if (tensix->vector.unknown)
        track_unknown(tensix, insn);
    const char *refusal = insn->opcode == OP_SFPCONFIG
                              ? configure(thread, insn)
                              : sfpu_execute(&tensix->vector.sfpu, &tensix->dst, insn);
    if (refusal)
        thread_fail(thread, TENSIX_UNSUPPORTED, "%s", refusal);
}

/* ---- Addresses */

static enum sfpu_format resolve_format(struct thread *thread, enum sfpu_format format)
{
    if (format != SFPU_FORMAT_SRCB)
        return format;
    if (config_hold(thread, TENSIX_SFPU, CFG_SFPU_FP32_ENABLED))
        return SFPU_FORMAT_FP32;
    enum data_format srcb = config_format(thread, TENSIX_SFPU, CFG_SRCB_FORMAT,
                                          CFG_SRCB_FORMAT_OVERRIDE, CFG_SRCB_FORMAT_OVERRIDE_VALUE);
    return has_8_bit_exponent(srcb) ? SFPU_FORMAT_BF16 : SFPU_FORMAT_FP16;
}

static inline unsigned address_of(struct thread *thread, const struct sfpu_insn *insn)
{
    unsigned offset = dst_math_offset(thread);

    if (insn->mode == SFPU_FORMAT_INT32_ALL) {
        const unsigned fixed = CFG_GET(thread->config, THREAD_DEST_OFFSET);
        offset = fixed + (offset - fixed) % (2 * SFPU_ADDRESS_STEP);
    }
    return (insn->imm + offset) % DST_ROWS;
}

/* A load to a constant register, or a template, only steps the counters. */
static bool moves_data(const struct sfpu_insn *insn)
{
    return insn->opcode == OP_SFPSTORE ? !insn->is_template
                                       : sfpu_accesses_dst(insn) && insn->writes;
}

/* Gives a load or a store its format and its place, and waits until it can have that half of Dst.
 */
static inline void reach_dst(struct thread *thread, struct sfpu_insn *insn, unsigned address)
{
    const bool store = insn->opcode == OP_SFPSTORE;

    insn->mode = resolve_format(thread, insn->mode);
    const struct vector_access access =
        dst_vector_access(thread, address, sfpu_format_is_wide(insn->mode, store), store);
    insn->imm = (int32_t)access.address;
    if (access.is_undefined && insn->mode != SFPU_FORMAT_ZERO)
        thread->tensix->vector.unknown |= UNKNOWN_ROWS;
}

/* ---- SFPLOADMACRO */

static struct macro_context macro_context(struct thread *thread)
{
    return (struct macro_context){&thread->tensix->vector.sfpu, thread, execute, report};
}

/* Runs the cycles before `time`, in which nothing issued. */
static void catch_up(struct thread *thread, uint64_t time)
{
    struct vector_unit *unit = &thread->tensix->vector;
    const struct macro_context context = macro_context(thread);

    for (; unit->macro_time + 1 < time && macro_is_moving(&unit->macros, &unit->sfpu);
         unit->macro_time++)
        macro_cycle(&unit->macros, &context, NULL);
    if (macro_is_idle(&unit->macros))
        unit->macro_thread = NULL;
}

void vector_drain(struct thread *thread)
{
    struct vector_unit *unit = &thread->tensix->vector;

    catch_up(thread, UINT64_MAX);
    if (unit->macro_thread)
        report_hazard(thread,
                      "the SFPU will never be idle: what SFPLOADMACRO booked waits for more "
                      "of its instructions");
}

static bool is_fpu_access(unsigned opcode)
{
    return opcode >= OP_MOVD2A && opcode <= OP_GAPOOL;
}

void vector_pass_time(struct thread *thread)
{
    struct vector_unit *unit = &thread->tensix->vector;

    if (ISA_IS(STALLWAIT, thread->word) &&
        ISA_DECODE(STALLWAIT, thread->word).condition_mask & UNTIL_SFPU_IDLE) {
        vector_drain(thread);
        return;
    }
    catch_up(thread, thread->now);
    if (!is_fpu_access(isa_opcode(thread->word)))
        return;
    /* The FPU waits while the SFPU holds a half of Dst, but a booked store can outlast that. */
    catch_up(thread, later(thread->now, unit->store_booked + TIME_SFPU_HOLDS_DST - 1));
    if (unit->macros.booked[SFPU_UNIT_STORE])
        thread_fail(thread, TENSIX_DST_HAZARD,
                    "hazard: may use Dst before a store that SFPLOADMACRO booked, or lose its own "
                    "write to that");
}

/* The top bit of its register is the lowest of its address. Returns the store that it may book. */
static struct sfpu_insn start_macro(struct thread *thread, struct sfpu_insn *macro,
                                    unsigned address)
{
    enum { TOP_BIT = SFPU_WORKING_REGISTERS / 2 };
    struct sfpu_insn store = {.opcode = OP_SFPSTORE};
    const bool stores = macro_stores(&thread->tensix->vector.sfpu, macro, &store.mode);

    if (address % 2 != macro->d / TOP_BIT) {
        report_hazard(thread, "loads another register than it names, since its Dst offset is odd");
        macro->d ^= TOP_BIT;
        sfpu_decode_operands(macro);
    }
    reach_dst(thread, macro, address);
    if (stores) {
        reach_dst(thread, &store, address);
        thread->tensix->vector.store_booked = thread->now;
    }
    return store;
}

static void issue_among_macros(struct thread *thread, struct sfpu_insn insn)
{
    struct vector_unit *unit = &thread->tensix->vector;
    const struct macro_context context = macro_context(thread);
    struct sfpu_insn store;

    if (insn.opcode == OP_SFPLOADMACRO)
        store = start_macro(thread, &insn, address_of(thread, &insn));
    else if (moves_data(&insn))
        reach_dst(thread, &insn, address_of(thread, &insn));
    catch_up(thread, thread->now);
    macro_cycle(&unit->macros, &context, &insn);
    if (insn.opcode == OP_SFPLOADMACRO)
        macro_book(&unit->macros, &context, &insn, &store);
    unit->macro_time = thread->now;
    unit->macro_thread = macro_is_idle(&unit->macros) ? NULL : thread;
    thread->done[TENSIX_SFPU] = later(thread->done[TENSIX_SFPU],
                                      thread->now + macro_cycles_left(&unit->macros) + TIME_SFPU);
}

/* ---- Issue */

/* A gap that only a slow RISC leaves does not excuse a hazard, so words count here, not cycles. */
static bool follows_at_once(const struct thread *thread)
{
    const struct vector_unit *unit = &thread->tensix->vector;

    return unit->previous_thread == thread && unit->previous_sequence + 1 == thread->sequence;
}

/* Only a word that always means the same, and has nothing wrong with it, is remembered. */
static __attribute__((noinline)) bool decode_anew(struct thread *thread, struct decoded_word *entry)
{
    struct vector_unit *unit = &thread->tensix->vector;
    const uint32_t config = sfpu_lane_config(&unit->sfpu);
    const struct sfpu_problem problem = sfpu_decode(unit->sfpu.chip, thread->word, &entry->insn);

    entry->word = 0;
    if (sfpu_names_template(&entry->insn)) {
        if (follows_at_once(thread) && unit->previous.opcode == OP_SFPCONFIG &&
            (config ^ unit->former_lane_config) & SFPU_NO_BACKDOOR)
            report_hazard(thread, "may or may not become a template: the SFPCONFIG before it has "
                                  "only just changed that");
        if (!(config & SFPU_NO_BACKDOOR)) {
            entry->insn = sfpu_as_template(unit->sfpu.chip, thread->word);
            return true;
        }
    } else if (!problem.kind && !entry->insn.is_indirect) {
        entry->word = thread->word;
    }
    if (problem.kind)
        report(thread, problem);
    sfpu_resolve_indirect(&unit->sfpu, &entry->insn);
    return problem.kind <= SFPU_SUSPECT;
}

/* Kernels repeat a few hundred words, so each is decoded once for all cores. NULL if it cannot run.
 */
static const struct sfpu_insn *decode(struct thread *thread)
{
    static struct decoded_word decoded[DECODED_WORDS];
    uint32_t hash = thread->word * HASH_MULTIPLIER;
    struct decoded_word *entry = &decoded[hash / (UINT32_MAX / DECODED_WORDS + 1)];

    return entry->word == thread->word || decode_anew(thread, entry) ? &entry->insn : NULL;
}

static void follow_previous(struct thread *thread, const struct sfpu_insn *insn)
{
    struct vector_unit *unit = &thread->tensix->vector;
    const char *hazard = sfpu_hazard(&unit->previous, insn);

    if (hazard)
        report_hazard(thread, hazard);
    if (sfpu_stalls(&unit->previous, insn)) {
        uint64_t stall = unit->previous_time + 1;
        unit_occupy(thread, TENSIX_SFPU, stall, stall + 1, stall + 1);
        thread->now = later(thread->now, stall + 1);
        thread->sequence++;
        thread->tensix->counters.slots += thread->origin.is_slot;
    }
}

const char *vector_execute(struct thread *thread)
{
    struct vector_unit *unit = &thread->tensix->vector;
    const struct sfpu_insn *insn = decode(thread);

    if (!insn)
        return NULL;
    if (follows_at_once(thread))
        follow_previous(thread, insn);
    if (unit->macro_thread || insn->opcode == OP_SFPLOADMACRO) {
        issue_among_macros(thread, *insn);
    } else if (moves_data(insn)) {
        struct sfpu_insn placed = *insn;
        reach_dst(thread, &placed, address_of(thread, insn));
        execute(thread, &placed);
    } else {
        execute(thread, insn);
    }
    if (sfpu_accesses_dst(insn))
        rwc_apply_modifier(&thread->rwc, thread->config, insn->modifier, false);

    unit->previous = *insn;
    unit->previous_thread = thread;
    unit->previous_time = thread->now;
    unit->previous_sequence = thread->sequence;
    unit_occupy(thread, TENSIX_SFPU, thread->now, thread->now + 1, thread->now + TIME_SFPU);
    return NULL;
}

void vector_reset(struct vector_unit *unit)
{
    sfpu_reset(&unit->sfpu, sfpu_chip_named(CHIP_QUOTE(CRADLE_CHIP)));
    unit->macros = (struct macro_pipeline){0};
    unit->macro_thread = NULL;
    unit->unknown = unit->set_by_brisc = 0;
}

/* tt-metal's firmware sets one constant at boot, for every kernel after it. */
void tensix_forget_sfpu(struct tensix *tensix)
{
    struct vector_unit *unit = &tensix->vector;

    sfpu_forget(&unit->sfpu);
    unit->unknown = 0;
    for (unsigned reg = 0; reg < SFPU_REGISTERS; reg++)
        if (unit->sfpu.reg[reg].lane[0] == unit->brisc_values[reg])
            unit->sfpu.defined |= unit->set_by_brisc & SFPU_BIT(reg);
}
