/* The sync unit: semaphores, mutexes, and the waits that a thread's wait gate latches. */
#include "host/model/tensix/coprocessor.h"

#include <stdio.h>

#include "host/model/tensix/src.h"

enum {
    DEFAULT_CONDITIONS =
        UNTIL_SCALAR_IDLE | UNTIL_UNPACKER0_IDLE | UNTIL_UNPACKER1_IDLE | UNTIL_PACKERS_IDLE,
};

static unsigned semaphore_value(const struct semaphore *semaphore)
{
    return semaphore->posts - semaphore->gets;
}

static void semaphore_init(struct semaphore *semaphore, unsigned value, unsigned max, uint64_t time)
{
    *semaphore = (struct semaphore){.posts = value, .max = max, .set_at = time};
    for (unsigned i = 0; i < SEMAPHORE_RING; i++)
        semaphore->posted_at[i] = semaphore->got_at[i] = time;
}

const char *semaphore_step(struct tensix *tensix, unsigned index, bool post, uint64_t time)
{
    struct semaphore *semaphore = &tensix->semaphores[index];
    const char *mistake = NULL;
    if (post ? semaphore_value(semaphore) >= semaphore->max : !semaphore_value(semaphore))
        mistake = post ? "when it is at its maximum" : "when it is zero";
    if (post && semaphore_value(semaphore) < SEMAPHORE_MAX)
        semaphore->posted_at[semaphore->posts++ % SEMAPHORE_RING] = time;
    if (!post && semaphore_value(semaphore) > 0)
        semaphore->got_at[semaphore->gets++ % SEMAPHORE_RING] = time;
    sync_reconsider(tensix);
    return mistake;
}

/* How many of the newest of `count` events are still to come at `time`. */
static unsigned events_after(const uint64_t *events, unsigned count, uint64_t time)
{
    unsigned after = 0;
    while (after < SEMAPHORE_RING && events[(count - after - 1) % SEMAPHORE_RING] > time)
        after++;
    return after;
}

unsigned semaphore_value_at(const struct semaphore *semaphore, uint64_t time)
{
    int value = (int)(semaphore_value(semaphore) -
                      events_after(semaphore->posted_at, semaphore->posts, time) +
                      events_after(semaphore->got_at, semaphore->gets, time));
    return value < 0 ? 0 : value > SEMAPHORE_MAX ? SEMAPHORE_MAX : value;
}

static uint64_t first_event_after(const uint64_t *events, unsigned count, uint64_t time)
{
    unsigned after = events_after(events, count, time);
    return after ? events[(count - after) % SEMAPHORE_RING] : NEVER;
}

uint64_t semaphore_next_change(const struct semaphore *semaphore, uint64_t time)
{
    return earlier(first_event_after(semaphore->posted_at, semaphore->posts, time),
                   first_event_after(semaphore->got_at, semaphore->gets, time));
}

/* These three give the cycle from which a condition holds, or NEVER if it does not yet. */
static uint64_t semaphore_met(const struct semaphore *semaphore, unsigned conditions)
{
    uint64_t met = 0;
    if (conditions & UNTIL_NOT_ZERO) {
        if (semaphore_value(semaphore) == 0)
            return NEVER;
        met = semaphore->posted_at[semaphore->gets % SEMAPHORE_RING];
    }
    if (conditions & UNTIL_BELOW_MAX) {
        if (semaphore_value(semaphore) >= semaphore->max)
            return NEVER;
        met = later(met, semaphore->got_at[(semaphore->posts - semaphore->max) % SEMAPHORE_RING]);
    }
    return met;
}

static uint64_t semwait_met(const struct tensix *tensix, struct isa_SEMWAIT wait)
{
    uint64_t met = 0;
    for (unsigned left = wait.semaphore_mask; left; left &= left - 1)
        met = later(met,
                    semaphore_met(&tensix->semaphores[__builtin_ctz(left)], wait.condition_mask));
    return met;
}

static uint64_t banks_met(struct tensix *tensix, unsigned conditions)
{
    uint64_t met = 0;
    for (unsigned src = SRCA; src <= SRCB; src++) {
        if (conditions & UNTIL_SRCA_FREE << src)
            met = later(met, src_owned_since(src_unpacker_bank(tensix, src), false));
        if (conditions & UNTIL_SRCA_VALID << src)
            met = later(met, src_owned_since(src_fpu_bank(tensix, src), true));
    }
    return met;
}

static uint64_t units_idle(const struct thread *thread, unsigned conditions)
{
    static const unsigned condition_of[TENSIX_UNITS] = {
        [TENSIX_UNPACKER0] = UNTIL_UNPACKER0_IDLE,
        [TENSIX_UNPACKER1] = UNTIL_UNPACKER1_IDLE,
        [TENSIX_FPU] = UNTIL_FPU_IDLE,
        [TENSIX_SFPU] = UNTIL_SFPU_IDLE,
        [TENSIX_PACKERS] = UNTIL_PACKERS_IDLE,
        [TENSIX_SCALAR] = UNTIL_SCALAR_IDLE,
    };
    uint64_t idle = conditions & UNTIL_MOVER_IDLE ? thread->tensix->mover.free : 0;
    if (conditions & UNTIL_CONFIG_IDLE)
        idle = later(idle, thread->config_free);
    for (unsigned unit = 0; unit < TENSIX_UNITS; unit++)
        if (conditions & condition_of[unit])
            idle = later(idle, thread->done[unit]);
    return idle;
}

static void reconsider(struct thread *thread)
{
    struct wait *wait = &thread->wait;
    uint64_t met =
        ISA_IS(SEMWAIT, wait->word)
            ? semwait_met(thread->tensix, ISA_DECODE(SEMWAIT, wait->word))
            : banks_met(thread->tensix, ISA_DECODE(STALLWAIT, wait->word).condition_mask);
    wait->unmet = met == NEVER;
    if (!wait->unmet)
        wait->release = later(wait->release, met + TIME_WAIT_GATE);
}

void sync_reconsider(struct tensix *tensix)
{
    tensix->stirred = true;
    for (unsigned i = 0; i < TENSIX_THREADS; i++)
        if (tensix->threads[i].wait.unmet)
            reconsider(&tensix->threads[i]);
}

void sync_check_packer0(struct thread *thread)
{
    if (thread->tensix->packers[0].stuck)
        thread_fail(thread, TENSIX_ERRATUM,
                    "erratum: a debug read of Dst has left packer 0 busy until its soft reset");
    thread->tensix->packers[0].stuck = false;
}

const char *sync_endless_pack(const struct thread *thread)
{
    if (thread->tensix->packers[0].holds_output_of != thread)
        return NULL;
    return "erratum: waits for a packer that keeps its 32-bit rows until the next PACR, and so is "
           "never idle: end the tile with `last` first";
}

static void check_stallwait(struct thread *thread, unsigned conditions)
{
    if (conditions & UNTIL_PACKER0_IDLE && sync_endless_pack(thread))
        thread_fail(thread, TENSIX_ERRATUM, "%s", sync_endless_pack(thread));
    if (conditions & UNTIL_PACKER0_IDLE)
        sync_check_packer0(thread);
    for (unsigned src = SRCA; src <= SRCB; src++)
        if (conditions & UNTIL_SRCA_FREE << src && !(conditions & UNTIL_UNPACKER0_IDLE << src) &&
            thread->flip_lands[src] > thread->now)
            thread_fail(thread, TENSIX_SYNC_HAZARD,
                        "hazard: may look at the bank that an UNPACR is still to hand over, unless "
                        "it also waits for unpacker %u",
                        src);
}

static void latch(struct thread *thread)
{
    const struct wait *earlier_wait = &thread->wait;
    if (earlier_wait->blocks && (earlier_wait->unmet || earlier_wait->release > thread->now + 1))
        thread_fail(thread, TENSIX_SYNC_HAZARD,
                    "hazard: replaces a wait that is not over and does not block the sync unit");
    unsigned blocks = ISA_DECODE(STALLWAIT, thread->word).block_mask;
    unsigned conditions = 0;
    if (ISA_IS(STALLWAIT, thread->word)) {
        conditions = ISA_DECODE(STALLWAIT, thread->word).condition_mask ?: DEFAULT_CONDITIONS;
        check_stallwait(thread, conditions);
    }

    uint64_t met = later(thread->now + 1, units_idle(thread, conditions));
    if (conditions & UNTIL_RISC_STORES_DONE) {
        /* Stores that the RISC made after this word are none of its business. */
        uint64_t at_most = thread->origin.pushed + TIME_RISC_STORE;
        met = later(met, earlier(thread->stores_done, at_most));
    }
    thread->wait = (struct wait){
        .word = thread->word,
        .blocks = blocks == BLOCK_ALL ? BLOCK_ALL | BLOCK_NOP : blocks ?: BLOCK_FPU,
        .drains_fpu = conditions & UNTIL_FPU_IDLE,
        .drains_scalar_unit = conditions & UNTIL_SCALAR_IDLE,
        .release = met + TIME_WAIT_GATE,
        .release_sequence = later(thread->sequence + 1 + TIME_WAIT_GATE,
                                  conditions & UNTIL_FPU_IDLE ? thread->fpu_sequence + TIME_FPU : 0),
    };
    reconsider(thread);
}

void sync_describe_wait(const struct thread *thread, char *text, size_t size)
{
    snprintf(text, size, "a bank of SrcA or SrcB to change hands (STALLWAIT)");
    if (!ISA_IS(SEMWAIT, thread->wait.word))
        return;
    struct isa_SEMWAIT wait = ISA_DECODE(SEMWAIT, thread->wait.word);
    for (unsigned i = 0; i < SEMAPHORE_COUNT; i++) {
        const struct semaphore *semaphore = &thread->tensix->semaphores[i];
        if (wait.semaphore_mask >> i & 1 && semaphore_met(semaphore, wait.condition_mask) == NEVER)
            snprintf(text, size, "a %s of semaphore %u, which stands at %u of %u",
                     semaphore_value(semaphore) ? "get" : "post", i, semaphore_value(semaphore),
                     semaphore->max);
    }
}

static void change_semaphores(struct thread *thread)
{
    struct isa_SEMINIT init = ISA_DECODE(SEMINIT, thread->word);
    const struct wait *wait = &thread->wait;
    if (wait->blocks && ISA_IS(SEMWAIT, wait->word) &&
        ISA_DECODE(SEMWAIT, wait->word).semaphore_mask & init.semaphore_mask)
        thread_fail(thread, TENSIX_SYNC_HAZARD,
                    "hazard: may pass the SEMWAIT on its semaphore, which does not block the sync "
                    "unit");
    for (unsigned left = init.semaphore_mask; left; left &= left - 1) {
        unsigned index = __builtin_ctz(left);
        const char *mistake;
        if (ISA_IS(SEMINIT, thread->word)) {
            mistake = init.new_value > init.new_max ? "beyond its maximum" : NULL;
            semaphore_init(&thread->tensix->semaphores[index], init.new_value, init.new_max,
                           thread->now + 1);
            sync_reconsider(thread->tensix);
        } else {
            mistake = semaphore_step(thread->tensix, index, ISA_IS(SEMPOST, thread->word),
                                     thread->now + 1);
        }
        if (mistake)
            thread_fail(thread, TENSIX_SYNC_HAZARD, "hazard: changes semaphore %u %s", index,
                        mistake);
    }
}

static const char *use_mutex(struct thread *thread)
{
    unsigned index = ISA_DECODE(ATGETM, thread->word).index;
    if (index == MUTEX_MISSING || index >= MUTEX_COUNT)
        return thread_fail(thread, TENSIX_UNDEFINED, "there is no such mutex");
    struct mutex *mutex = &thread->tensix->mutexes[index];
    if (ISA_IS(ATGETM, thread->word)) {
        if (mutex->holder && mutex->holder != thread)
            return "another thread to release the mutex";
        if (mutex->holder)
            thread_fail(thread, TENSIX_SYNC_HAZARD, "hazard: the thread has that mutex already");
        mutex->holder = thread;
        thread->now = later(thread->now, mutex->released);
    } else if (mutex->holder == thread) {
        *mutex = (struct mutex){.released = thread->now + 1};
        thread->tensix->stirred = true;
    } else {
        thread_fail(thread, TENSIX_SYNC_HAZARD, "hazard: the thread does not have that mutex");
    }
    return NULL;
}

const char *sync_execute(struct thread *thread)
{
    switch (isa_opcode(thread->word)) {
    case OP_ATGETM:
    case OP_ATRELM:
        return use_mutex(thread);
    case OP_STALLWAIT:
    case OP_SEMWAIT:
        if (ISA_IS(SEMWAIT, thread->word) && !ISA_DECODE(SEMWAIT, thread->word).condition_mask)
            return thread_fail(thread, TENSIX_UNDEFINED, "it has no condition");
        latch(thread);
        return NULL;
    default:
        change_semaphores(thread);
        return NULL;
    }
}
