#include "host/model/tensix/registers.h"

#include <assert.h>

/* The words that must lie between a write and its use. */
enum { WORDS_AFTER_WRITE = 1, MOST_WORDS_BETWEEN = 2 };

__attribute__((noinline)) void history_check_time(struct thread *thread,
                                                  const struct register_history *history,
                                                  const char *kind, unsigned index)
{
    if (history->storing_risc == thread->origin.risc &&
        thread->origin.pushed < history->visible - TIME_RISC_STORE)
        thread_fail(thread, TENSIX_CONFIG_RACE,
                    "race: was still queued when its RISC stored to %s %u", kind, index);
    else if (thread->now < history->visible)
        thread_fail(thread, TENSIX_CONFIG_RACE, "race: uses %s %u before a write to it has landed",
                    kind, index);
}

static unsigned words_needed(unsigned writer, unsigned user, unsigned index)
{
    if (writer == OP_REG2FLOP)
        return user == OP_PACR ? 0 : WORDS_AFTER_WRITE;
    if ((writer >= OP_RMWCIB0 && writer <= OP_RMWCIB3) || user >= OP_WRCFG)
        return 0; /* the configuration unit keeps its own words in order */
    bool is_thcon = index >= CFG_THCON_FIRST_WORD && index < CFG_GLOBAL_FIRST_WORD;
    return user == OP_UNPACR && is_thcon ? WORDS_FROM_WRCFG_TO_UNPACKER : WORDS_AFTER_WRITE;
}

/* A gap that only a slow RISC leaves is no excuse, so words count here, not cycles. */
__attribute__((noinline)) void history_check_distance(struct thread *thread,
                                                      const struct register_history *history,
                                                      unsigned index)
{
    const struct register_use *use = &history->uses[thread->index];
    unsigned between = MOST_WORDS_BETWEEN - (use->safe_sequence - thread->sequence);
    unsigned needed = words_needed(use->writing_opcode, isa_opcode(thread->word), index);
    if (between < needed)
        thread_fail(thread, TENSIX_CONFIG_RACE,
                    "hazard: uses configuration word %u too soon after %s wrote it: %s between",
                    index,
                    use->writing_opcode == OP_WRCFG      ? "WRCFG"
                    : use->writing_opcode == OP_REG2FLOP ? "REG2FLOP"
                                                         : "CFGSHIFTMASK",
                    needed == 1 ? "an instruction must lie" : "two instructions must lie");
}

/* The place of `word` in the hold, or `count` if it has none. */
static unsigned find_word(const struct hold *hold, unsigned word)
{
    unsigned i = 0;
    while (i < hold->count && hold->words[i] != word)
        i++;
    return i;
}

uint32_t config_hold(struct thread *thread, unsigned holder, unsigned field)
{
    struct register_history *history = config_history(thread, CFG_WORD(field));
    history_check(thread, history, CFG_MASK(field), "configuration word", CFG_WORD(field));
    history->uses[thread->index].holders |= 1u << holder;

    struct hold *hold = config_hold_of(thread, holder);
    unsigned place = find_word(hold, CFG_WORD(field));
    if (place == hold->count) {
        assert(hold->count < HELD_WORDS);
        hold->words[hold->count] = CFG_WORD(field);
        hold->bits[hold->count++] = 0;
    }
    hold->bits[place] |= CFG_MASK(field);
    if (holder == TENSIX_SFPU)
        hold->until = thread->now + TIME_SFPU;
    return CFG_GET(thread->tensix->config[config_bank(thread)], field);
}

static const char *still_in_use(unsigned holder)
{
    if (holder >= HOLDER_PACKER0)
        return "the packers are still using it";
    if (holder >= HOLDER_UNPACKER1)
        return "unpacker 1 is still using it";
    if (holder >= HOLDER_UNPACKER0)
        return "unpacker 0 is still using it";
    return holder == TENSIX_FPU ? "the FPU is still using it" : "the SFPU is still using it";
}

/* Ends the holds on bits that change at `time`, so that their units decode their setups anew. */
static const char *release_holds(struct tensix *tensix, unsigned bank, unsigned index,
                                 uint32_t changed, uint64_t time)
{
    const char *race = NULL;
    for (unsigned i = 0; i < TENSIX_THREADS; i++) {
        unsigned holders = tensix->config_histories[bank][index].uses[i].holders;
        for (; holders; holders &= holders - 1) {
            struct hold *hold = &tensix->threads[i].holds[bank][__builtin_ctz(holders)];
            unsigned place = find_word(hold, index);
            if (place == hold->count || !(hold->bits[place] & changed))
                continue;
            if (hold->until > time)
                race = still_in_use(__builtin_ctz(holders));
            hold->count = 0;
        }
    }
    return race;
}

static const char *record_write(uint32_t *value, struct register_history *history,
                                struct register_write write)
{
    uint32_t changed = *value ^ write.value;
    if (!changed)
        return NULL;
    const char *race = NULL;
    for (struct register_use *use = history->uses; use < history->uses + TENSIX_THREADS; use++) {
        if (use->sampled & changed && use->time > write.earliest)
            race = "an instruction that needs the old value has yet to issue";
        use->sampled &= ~changed;
    }
    *value = write.value;
    history->changed = changed;
    history->visible = write.visible;
    history->storing_risc = write.storing_risc;
    return race;
}

static const char *write_bank(struct tensix *tensix, unsigned bank, unsigned index,
                              struct register_write write)
{
    uint32_t *value = &tensix->config[bank][index];
    const char *held = release_holds(tensix, bank, index, *value ^ write.value, write.earliest);
    const char *sampled = record_write(value, &tensix->config_histories[bank][index], write);
    return held ?: sampled;
}

const char *config_write(struct tensix *tensix, unsigned bank, unsigned index,
                         struct register_write write)
{
    const char *race = write_bank(tensix, bank, index, write);
    if (index >= CFG_GLOBAL_FIRST_WORD)
        race = write_bank(tensix, !bank, index, write) ?: race;

    if (index == CFG_WORD(CFG_IC_INVALIDATE) && tensix->core.invalidate)
        tensix->core.invalidate(tensix->core.context, CFG_VALUE(write.value, CFG_IC_INVALIDATE));
    if (index == CFG_WORD(CFG_PRNG_SEED))
        sfpu_seed(&tensix->vector.sfpu, write.value);
    if (index == CFG_WORD(CFG_STATE_RESET)) {
        write.value = 0;
        for (unsigned i = 0; i < CFG_GLOBAL_FIRST_WORD; i++)
            race = write_bank(tensix, bank, i, write) ?: race;
    }
    return race;
}

const char *gpr_write(struct thread *owner, unsigned index, struct register_write write)
{
    return record_write(&owner->gpr[index], &owner->gpr_histories[index], write);
}

static struct register_write by_instruction(const struct thread *thread, uint32_t value,
                                            uint64_t latency)
{
    return (struct register_write){value, thread->now, thread->now + latency, BY_INSTRUCTION};
}

void config_set(struct thread *thread, unsigned index, uint32_t value, unsigned latency)
{
    if (thread->tensix->config[config_bank(thread)][index] != value) {
        struct register_use *use = &config_history(thread, index)->uses[thread->index];
        use->writing_opcode = isa_opcode(thread->word);
        use->safe_sequence = thread->sequence + 1 + MOST_WORDS_BETWEEN;
    }
    const char *race = config_write(thread->tensix, config_bank(thread), index,
                                    by_instruction(thread, value, latency));
    if (race)
        thread_fail(thread, TENSIX_CONFIG_RACE, "race: changes configuration word %u while %s",
                    index, race);
}

void config_from_gprs(struct thread *thread, unsigned index, unsigned gpr, bool four_words,
                      unsigned latency)
{
    unsigned count = four_words ? GPR_GROUP : 1;
    if (thread->unawaited_gprs >> (gpr & -count) & ((1u << count) - 1))
        thread_fail(
            thread, TENSIX_CONFIG_RACE,
            "race: reads GPR %u, which the scalar unit may not have written yet: a STALLWAIT "
            "for that unit must lie between",
            gpr);
    for (unsigned i = 0; i < count; i++)
        config_set(thread, (index & -count) + i, gpr_get(thread, (gpr & -count) + i), latency);
}

void gpr_set(struct thread *thread, unsigned index, uint32_t value, uint64_t latency)
{
    const char *race = gpr_write(thread, index, by_instruction(thread, value, latency));
    if (race)
        thread_fail(thread, TENSIX_CONFIG_RACE, "race: changes GPR %u while %s", index, race);
}
