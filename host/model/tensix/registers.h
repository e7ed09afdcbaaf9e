/* Reads and writes of configuration words and GPRs, each checked against the others for races. */
#ifndef CRADLE_MODEL_REGISTERS_H
#define CRADLE_MODEL_REGISTERS_H

#include "host/model/tensix/coprocessor.h"

enum { BY_INSTRUCTION = -1 };

/* A write may land at any time from `earliest` until it is `visible`. */
struct register_write {
    uint32_t value;
    uint64_t earliest, visible;
    int storing_risc; /* or BY_INSTRUCTION */
};

/* These make the write, and return NULL or what it races with. */
const char *config_write(struct tensix *tensix, unsigned bank, unsigned index,
                         struct register_write write);
const char *gpr_write(struct thread *owner, unsigned index, struct register_write write);

/* An instruction's writes, of which the result is there `latency` cycles after it issues. */
void config_set(struct thread *thread, unsigned index, uint32_t value, unsigned latency);
void config_from_gprs(struct thread *thread, unsigned index, unsigned gpr, bool four_words,
                      unsigned latency);
void gpr_set(struct thread *thread, unsigned index, uint32_t value, uint64_t latency);

/* Report the word at the gate if it comes too soon after a write: in cycles, and in words. */
void history_check_time(struct thread *thread, const struct register_history *history,
                        const char *kind, unsigned index);
void history_check_distance(struct thread *thread, const struct register_history *history,
                            unsigned index);

static inline __attribute__((always_inline)) void
history_check(struct thread *thread, const struct register_history *history, uint32_t bits,
              const char *kind, unsigned index)
{
    if (!(history->changed & bits))
        return;
    if (thread->sequence < history->uses[thread->index].safe_sequence)
        history_check_distance(thread, history, index);
    else if (thread->origin.pushed < history->visible)
        history_check_time(thread, history, kind, index);
}

static inline __attribute__((always_inline)) void history_sample(struct thread *thread,
                                                                 struct register_history *history,
                                                                 uint32_t bits, const char *kind,
                                                                 unsigned index)
{
    history_check(thread, history, bits, kind, index);
    history->uses[thread->index].sampled |= bits;
    history->uses[thread->index].time = thread->now;
}

static inline uint32_t gpr_get(struct thread *thread, unsigned index)
{
    history_sample(thread, &thread->gpr_histories[index], UINT32_MAX, "GPR", index);
    return thread->gpr[index];
}

static inline unsigned config_bank(const struct thread *thread)
{
    return CFG_GET(thread->config, THREAD_STATE_ID);
}

static inline struct register_history *config_history(const struct thread *thread, unsigned index)
{
    return &thread->tensix->config_histories[config_bank(thread)][index];
}

/* A field that the instruction reads as it issues. */
static inline __attribute__((always_inline)) uint32_t config_sample(struct thread *thread,
                                                                    unsigned field)
{
    history_sample(thread, config_history(thread, CFG_WORD(field)), CFG_MASK(field),
                   "configuration word", CFG_WORD(field));
    return CFG_GET(thread->tensix->config[config_bank(thread)], field);
}

/* `holder` is TENSIX_FPU, TENSIX_SFPU or an enum holder. */
static inline struct hold *config_hold_of(struct thread *thread, unsigned holder)
{
    return &thread->holds[config_bank(thread)][holder];
}

/* A field that has to stay as it is until `holder` has done the thread's work ... */
uint32_t config_hold(struct thread *thread, unsigned holder, unsigned field);

/* ... which now lasts until `done`. For the SFPU, config_hold itself sees to that. */
static inline void config_hold_until(struct thread *thread, unsigned holder, uint64_t done)
{
    struct hold *hold = config_hold_of(thread, holder);
    hold->until = later(hold->until, done);
}

/* The format of SrcA, SrcB or the packers' input: `field`, unless it is overridden. */
static inline enum data_format config_format(struct thread *thread, unsigned holder, unsigned field,
                                             unsigned override, unsigned value)
{
    return config_hold(thread, holder, config_hold(thread, holder, override) ? value : field);
}

#endif
