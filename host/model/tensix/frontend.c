/*
 * A thread's front end: a FIFO, the MOP expander, a FIFO, the replay expander, and the wait gate.
 * Each stage has its own clock, and a full FIFO takes a word when an earlier one left it.
 */
#include "host/model/tensix/coprocessor.h"

#include <stdio.h>

#include "host/model/tensix/disasm.h"
#include "host/model/tensix/src.h"

static const char *do_nothing(struct thread *thread)
{
    (void)thread;
    return NULL;
}

// clang-format off
static const struct route {
    const char *(*execute)(struct thread *thread);
    unsigned blocked_by;
} routes[UINT8_MAX + 1] = {
    [OP_NOP]                        = {do_nothing,       BLOCK_NOP},
    [OP_MOVD2A ... OP_INCRWC]       = {fpu_execute,      BLOCK_FPU},
    [OP_XMOV]                       = {mover_execute,    BLOCK_TDMA | BLOCK_MOVER},
    [OP_PACR]                       = {packer_execute,   BLOCK_TDMA | BLOCK_PACKERS},
    [OP_UNPACR ... OP_UNPACR_NOP]   = {unpacker_execute, BLOCK_TDMA | BLOCK_UNPACKERS},
    [OP_SETDMAREG ... OP_LOADIND]   = {scalar_execute,   BLOCK_TDMA | BLOCK_SCALAR},
    [OP_SETADC ... OP_ADDRCRZW]     = {adc_execute,      BLOCK_TDMA},
    [OP_SETDVALID]                  = {src_set_valid,    BLOCK_TDMA},
    [OP_ADDDMAREG ... OP_CMPDMAREG] = {scalar_execute,   BLOCK_TDMA | BLOCK_SCALAR},
    [OP_SETADCXX]                   = {adc_execute,      BLOCK_TDMA},
    [OP_DMANOP ... OP_LOADREG]      = {scalar_execute,   BLOCK_TDMA | BLOCK_SCALAR},
    [OP_SFPLOAD ... OP_SFPARECIP]   = {vector_execute,   BLOCK_SFPU},
    [OP_ATGETM ... OP_ATRELM]       = {sync_execute,     BLOCK_SYNC},
    [OP_STALLWAIT]                  = {sync_execute,     BLOCK_ALL},
    [OP_SEMINIT ... OP_SEMGET]      = {sync_execute,     BLOCK_SYNC},
    [OP_SEMWAIT]                    = {sync_execute,     WAIT_REPLACES_WAIT ? BLOCK_SYNC : BLOCK_ALL},
    [OP_WRCFG ... OP_RMWCIB3]       = {config_execute,   BLOCK_CONFIG},
#if HAS_CFGSHIFTMASK
    [OP_CFGSHIFTMASK]               = {config_shift_execute, BLOCK_CONFIG},
#endif
};
// clang-format on

static const char LATCHED_WAIT[] = "the wait before it";

void frontend_reset(struct thread *thread)
{
    thread->pushed.capacity = thread->index == 0 ? FIFO_WORDS_THREAD0 : FIFO_WORDS_OTHER_THREADS;
    thread->expanded.capacity = FIFO_WORDS_AFTER_MOP;
}

void frontend_drop_pushed(struct thread *thread)
{
    thread->pushed.head = thread->pushed.tail;
    thread->mop.state = MOP_IDLE;
    thread->mop.iterations_left = thread->mops = thread->words_to_load = 0;
    thread->expanding = false;
}

static bool fifo_is_empty(const struct fifo *fifo)
{
    return fifo->head == fifo->tail;
}

static bool fifo_is_full(const struct fifo *fifo)
{
    return fifo->tail - fifo->head == fifo->capacity;
}

/* Returns when the word went in. */
static uint64_t fifo_put(struct fifo *fifo, uint32_t word, struct origin origin, uint64_t time)
{
    time = later(time, fifo->entries[(fifo->tail - fifo->capacity) % FIFO_RING].time);
    fifo->entries[fifo->tail++ % FIFO_RING] = (struct fifo_entry){origin, time, word};
    return time;
}

static const struct fifo_entry *fifo_take(struct fifo *fifo, uint64_t *clock)
{
    struct fifo_entry *entry = &fifo->entries[fifo->head++ % FIFO_RING];
    *clock = entry->time = later(*clock, entry->time);
    return entry;
}

/* Passes on one word of the MOP in hand, if it has any left. */
static bool continue_mop(struct thread *thread)
{
    uint32_t word;
    if (mop_expander_next(&thread->mop, &word)) {
        thread->mop_time =
            fifo_put(&thread->expanded, word, thread->mop_origin, thread->mop_time) + 1;
        thread->mop_words++;
        thread->mop_word = word;
        return true;
    }
    if (PUSHES_ARE_TRACKED)
        push_check_mop(thread);
    thread->expanding = false;
    thread->mops--;
    thread->mop_done = thread->mop_time;
    return false;
}

static void run_mop_expander(struct thread *thread)
{
    while (!fifo_is_full(&thread->expanded)) {
        if (thread->expanding && continue_mop(thread))
            continue;
        if (fifo_is_empty(&thread->pushed))
            return;
        const struct fifo_entry *entry = fifo_take(&thread->pushed, &thread->mop_time);
        if (ISA_IS(MOP, entry->word)) {
            mop_expander_push(&thread->mop, entry->word);
            thread->mop_origin = entry->origin;
            thread->expanding = true;
            thread->mop_words = 0;
            continue;
        }
        uint64_t time = later(thread->mop_time, thread->mop_done + TIME_MOP_TRANSITION);
        if (ISA_IS(MOP_CFG, entry->word))
            mop_expander_push(&thread->mop, entry->word);
        else
            time = fifo_put(&thread->expanded, entry->word, entry->origin, time);
        thread->mop_time = time + 1;
    }
}

/* The hardware may or may not discard such a word. The model does if it was queued before. */
static const char *issue_in_reset(struct thread *thread)
{
    if (thread->origin.pushed <= thread->tensix->reset_at)
        return NULL;
    return thread_fail(thread, TENSIX_UNDEFINED, "its unit is held in soft reset");
}

/* Sends `word` through the wait gate; returns what it waits for if it cannot go yet. */
static inline __attribute__((always_inline)) const char *issue(struct thread *thread)
{
    const struct route *route = &routes[isa_opcode(thread->word)];
    if (!route->execute)
        return thread_fail(thread, TENSIX_UNSUPPORTED, "not modelled");

    struct wait *wait = &thread->wait;
    if (wait->blocks & route->blocked_by) {
        if (wait->unmet)
            return LATCHED_WAIT;
        thread->next = later(thread->next, wait->release);
        thread->sequence = later(thread->sequence, wait->release_sequence);
        if (wait->drains_fpu)
            thread->fpu_words_to_clear = 0;
        if (wait->drains_scalar_unit)
            thread->unawaited_gprs = 0;
        wait->blocks = 0;
    }
    if (route->blocked_by & thread->tensix->units_in_reset && route->blocked_by != BLOCK_ALL)
        return issue_in_reset(thread);
    uint64_t ready = thread->replay_time + TIME_FRONTEND;
    thread->now = later(thread->next, ready);
    if (thread->tensix->vector.macro_thread == thread)
        vector_pass_time(thread);
    const char *waits_for = route->execute(thread);
    if (waits_for)
        return waits_for;

    uint64_t held_up = thread->now - ready;
    thread->replay_time += 1 + later(held_up, FIFO_WORDS_AFTER_REPLAY) - FIFO_WORDS_AFTER_REPLAY;
    thread->next = later(thread->next, thread->now + 1);
    thread->sequence++;
    thread->tensix->counters.issued[thread->index]++;
    thread->tensix->counters.slots += thread->origin.is_slot;
    return NULL;
}

/* Finds the next word for the wait gate, if there is one. */
static inline bool run_replay_expander(struct thread *thread)
{
    if (replay_expander_next(&thread->replay, &thread->word))
        return true;
    for (;;) {
        run_mop_expander(thread);
        if (fifo_is_empty(&thread->expanded))
            return false;
        const struct fifo_entry *entry = fifo_take(&thread->expanded, &thread->replay_time);
        thread->origin = entry->origin;
        replay_expander_push(&thread->replay, entry->word);
        if (thread->replay.to_record + thread->replay.to_replay > REPLAY_WORDS) {
            thread->word = entry->word;
            return thread_fail(thread, TENSIX_UNDEFINED, "the count is more than the buffer holds");
        }
        if (replay_expander_next(&thread->replay, &thread->word))
            return true;
        /* A word that only starts a recording, or is only recorded, still takes its cycle. */
        thread->replay_time++;
    }
}

static void run_thread(struct tensix *tensix, struct thread *thread)
{
    while (!tensix->faulted && (thread->waits_for || run_replay_expander(thread))) {
        thread->waits_for = issue(thread);
        if (thread->waits_for) {
            run_mop_expander(thread);
            break;
        }
    }
    tensix->counters.finished = later(tensix->counters.finished, frontend_done(thread));
}

enum tensix_status frontend_run(struct tensix *tensix, struct thread *thread)
{
    run_thread(tensix, thread);
    return frontend_resume(tensix);
}

enum tensix_status frontend_resume(struct tensix *tensix)
{
    while (tensix->stirred) {
        tensix->stirred = false;
        for (unsigned i = 0; i < TENSIX_THREADS; i++)
            if (tensix->threads[i].waits_for)
                run_thread(tensix, &tensix->threads[i]);
    }
    return tensix->faulted ? TENSIX_FAULT : TENSIX_OK;
}

enum tensix_status tensix_stop_waiting(struct tensix *tensix)
{
    struct thread *first = NULL;
    for (struct thread *thread = tensix->threads; thread < tensix->threads + TENSIX_THREADS;
         thread++)
        if (thread->waits_for == SRC_BANK_IN_DOUBT && (!first || thread->now < first->now))
            first = thread;
    if (!first || tensix->faulted)
        return TENSIX_BLOCKED;
    first->stopped_waiting = true;
    first->waits_for = issue(first);
    first->stopped_waiting = false;
    return frontend_run(tensix, first);
}

uint64_t frontend_done(const struct thread *thread)
{
    uint64_t done = later(thread->next, thread->replay_time);
    for (unsigned unit = 0; unit < TENSIX_UNITS; unit++)
        done = later(done, thread->done[unit]);
    return done;
}

bool frontend_accept(struct thread *thread, struct tensix_request *request, uint32_t word)
{
    struct tensix *tensix = thread->tensix;
    /* BRISC's words join the stream behind the MOP expander. */
    struct fifo *fifo = request->risc == RISC_BRISC ? &thread->expanded : &thread->pushed;
    if (fifo_is_full(fifo) && (frontend_run(tensix, thread) != TENSIX_OK || fifo_is_full(fifo)))
        return false;
    if (PUSHES_ARE_TRACKED && request->risc != RISC_BRISC)
        push_check_word(thread, request, word);
    bool is_slot = request->risc == RISC_TRISC1 && request->pc >= tensix->slot_start &&
                   request->pc < tensix->slot_end;
    struct origin origin = {request->time, request->pc, request->risc, is_slot};
    request->time = fifo_put(fifo, word, origin, request->time);
    thread->mops += fifo == &thread->pushed && ISA_IS(MOP, word);
    return true;
}

enum tensix_status tensix_push(struct tensix *tensix, struct tensix_request *request,
                               const uint32_t *words, size_t count, size_t *pushed)
{
    *pushed = 0;
    if (request->risc > RISC_TRISC2)
        return request_fail(tensix, request, TENSIX_UNDEFINED, "NCRISC has no Tensix thread");
    struct thread *thread = &tensix->threads[request->risc ? request->risc - RISC_TRISC0 : 0];
    struct tensix_request step = *request;
    size_t taken = 0;
    for (; taken < count && frontend_accept(thread, &step, words[taken]); taken++) {
        request->time = step.time;
        step.time += !step.fused || taken % TENSIX_FUSED_WORDS == TENSIX_FUSED_WORDS - 1;
        step.pc += sizeof *words;
    }
    request->pc = step.pc;
    *pushed = taken;
    if (frontend_run(tensix, thread) != TENSIX_OK)
        return TENSIX_FAULT;
    return taken == count ? TENSIX_OK : TENSIX_BLOCKED;
}

bool tensix_thread_wait(const struct tensix *tensix, unsigned index, struct tensix_fault *wait)
{
    const struct thread *thread = &tensix->threads[index];
    if (!thread->waits_for)
        return false;
    wait->risc = thread->origin.risc;
    wait->pc = thread->origin.pc;
    wait->pushed = thread->origin.pushed;
    char latched[TENSIX_TEXT_SIZE / 4];
    sync_describe_wait(thread, latched, sizeof latched);
    snprintf(wait->text, sizeof wait->text, "%s waits for %s", disasm(thread->word).text,
             thread->waits_for == LATCHED_WAIT ? latched : thread->waits_for);
    return true;
}
