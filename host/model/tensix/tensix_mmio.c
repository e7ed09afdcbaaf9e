/* The coprocessor's regions of a RISC's address space. */
#include "host/model/tensix/registers.h"

enum {
    WORD = sizeof(uint32_t),
    BANK_BYTES = CFG_WORDS * WORD,
    THREAD_CONFIG_BASE_OFFSET = (CFG_BANKS + CONFIG_HAS_DUAL_WRITE) * BANK_BYTES,
};

static bool within(uint32_t address, uint32_t base, uint32_t size)
{
    return address - base < size;
}

static bool is_semaphore(const struct tensix_request *request, uint32_t address)
{
    return RISC_IS_TRISC(request->risc) && within(address, SEMAPHORE(0), SEMAPHORE_COUNT * WORD);
}

static bool is_mailbox(const struct tensix_request *request, uint32_t address)
{
    return request->risc < MAILBOX_RISCS &&
           within(address, MAILBOX(0), MAILBOX(MAILBOX_RISCS) - MAILBOX(0));
}

/* NULL for BRISC. */
static struct thread *own_thread(struct tensix *tensix, const struct tensix_request *request)
{
    return RISC_IS_TRISC(request->risc) ? &tensix->threads[request->risc - RISC_TRISC0] : NULL;
}

/* A TRISC sees its own thread's GPRs, and BRISC those of all three. NULL if `address` is none. */
static struct thread *gpr_owner(struct tensix *tensix, struct thread *own, uint32_t address)
{
    uint32_t group = (address - GPR_BASE) / (GPR_COUNT * WORD);
    if (own)
        return group == 0 ? own : NULL;
    return group < TENSIX_THREADS ? &tensix->threads[group] : NULL;
}

static struct thread *pushed_to(struct tensix *tensix, struct thread *own, uint32_t address)
{
    if (own)
        return address == INSTRUCTION_BUFFER(0) ? own : NULL;
    for (unsigned i = 0; i < TENSIX_THREADS; i++)
        if (address == INSTRUCTION_BUFFER(i))
            return &tensix->threads[i];
    return NULL;
}

/* NULL unless BRISC has its end of a PC buffer at `address`. */
static struct thread *pc_buffer_owner(struct tensix *tensix, const struct thread *own,
                                      uint32_t address)
{
    uint32_t index = (address - PC_BUFFER(0)) / (PC_BUFFER(1) - PC_BUFFER(0));
    return !own && index < TENSIX_THREADS ? &tensix->threads[index] : NULL;
}

static enum tensix_status unmodelled(struct tensix *tensix, const struct tensix_request *request,
                                     const char *access, uint32_t address)
{
    return request_fail(tensix, request, TENSIX_BAD_ADDRESS,
                        "%s %#x, where this RISC has no modelled register", access, address);
}

static struct register_write by_risc(struct thread *own, const struct tensix_request *request,
                                     uint32_t value)
{
    uint64_t visible = request->time + TIME_RISC_STORE;
    if (own)
        own->stores_done = visible;
    return (struct register_write){value, request->time, visible, (int)request->risc};
}

static enum tensix_status check_race(struct tensix *tensix, const struct tensix_request *request,
                                     const char *kind, unsigned index, const char *race)
{
    if (!race)
        return TENSIX_OK;
    return request_fail(tensix, request, TENSIX_CONFIG_RACE, "race: a store changes %s %u while %s",
                        kind, index, race);
}

static const char *mop_config_write(struct thread *thread, unsigned index, uint32_t value,
                                    uint64_t time)
{
    bool changes = thread->mop.config[index] != value;
    thread->mop.config[index] = value;
    return changes && (thread->mops || thread->mop_done > time) ? "an earlier MOP has yet to expand"
                                                                : NULL;
}

static enum tensix_status store_semaphore(struct thread *own, struct tensix_request *request,
                                          unsigned index, bool post)
{
    own->semaphore_stored = request->time + TIME_SEMAPHORE_STORE;
    const char *mistake = semaphore_step(own->tensix, index, post, own->semaphore_stored);
    if (mistake)
        request_fail(own->tensix, request, TENSIX_SYNC_HAZARD, "hazard: a store %s semaphore %u %s",
                     post ? "posts" : "gets", index, mistake);
    return frontend_resume(own->tensix);
}

enum tensix_status tensix_store(struct tensix *tensix, struct tensix_request *request,
                                uint32_t address, uint32_t value)
{
    if (tensix->faulted || request->risc > RISC_TRISC2 || address % WORD)
        return unmodelled(tensix, request, "a store to", address);
    struct thread *own = own_thread(tensix, request), *target = pushed_to(tensix, own, address);
    if (target) {
        bool accepted = frontend_accept(target, request, value);
        enum tensix_status status = frontend_run(tensix, target);
        return status == TENSIX_OK && !accepted ? TENSIX_BLOCKED : status;
    }
    if (is_semaphore(request, address))
        return store_semaphore(own, request, (address - SEMAPHORE(0)) / WORD,
                               !(value & SEMAPHORE_GET));
    if (own && (address == TTSYNC_COPROCESSOR || address == TTSYNC_MOP)) {
        own->ttsync_stored[address == TTSYNC_MOP] = own->pushed.tail;
        return TENSIX_OK;
    }
    if (own && within(address, MOP_CONFIG_BASE, MOP_CONFIG_SIZE)) {
        unsigned index = (address - MOP_CONFIG_BASE) / WORD;
        return check_race(tensix, request, "MOP word", index,
                          mop_config_write(own, index, value, request->time));
    }
    if (within(address, CONFIG_BASE, THREAD_CONFIG_BASE_OFFSET)) {
        unsigned word = (address - CONFIG_BASE) / WORD, index = word % CFG_WORDS;
        const char *race = NULL;
        for (unsigned bank = 0; bank < CFG_BANKS; bank++)
            if (word / CFG_WORDS == bank || word / CFG_WORDS == CFG_BANKS)
                race = config_write(tensix, bank, index, by_risc(own, request, value)) ?: race;
        return check_race(tensix, request, "configuration word", index, race);
    }
    struct thread *owner = gpr_owner(tensix, own, address);
    if (owner) {
        unsigned index = (address - GPR_BASE) / WORD % GPR_COUNT;
        return check_race(tensix, request, "GPR", index,
                          gpr_write(owner, index, by_risc(own, request, value)));
    }
    if (is_mailbox(request, address))
        return mailbox_store(tensix, request, address, value);
    if (own && address == PC_BUFFER(0))
        return TENSIX_OK; /* discarded */
    target = pc_buffer_owner(tensix, own, address);
    if (target)
        return pc_buffer_push(target, request, value);
    return unmodelled(tensix, request, "a store to", address);
}

/* A load can pass the RISC's recent stores, pushes among them, unless one is to its own address. */
static bool may_pass_a_push(struct thread *thread, const struct tensix_request *request,
                            uint32_t address)
{
    const struct fifo *fifo = &thread->pushed;
    unsigned *stored = &thread->ttsync_stored[address == TTSYNC_MOP];
    bool pushed_since = *stored != fifo->tail;
    *stored = fifo->tail;
    return pushed_since &&
           fifo->entries[(fifo->tail - 1) % FIFO_RING].origin.pushed + TIME_RISC_STORE >
               request->time;
}

static enum tensix_status ttsync(struct thread *thread, struct tensix_request *request,
                                 uint32_t address)
{
    if (may_pass_a_push(thread, request, address) &&
        request_fail(thread->tensix, request, TENSIX_SYNC_HAZARD,
                     "hazard: a load from TTSync may pass the words just pushed, unless a store to "
                     "the same address comes first") == TENSIX_FAULT)
        return TENSIX_FAULT;
    if (address == TTSYNC_MOP) {
        if (thread->mops)
            return TENSIX_BLOCKED;
        request->time = later(request->time, thread->mop_done);
        return TENSIX_OK;
    }
    if (thread->waits_for)
        return TENSIX_BLOCKED;
    if (thread->tensix->vector.macro_thread == thread)
        vector_drain(thread);
    if (sync_endless_pack(thread))
        request_fail(thread->tensix, request, TENSIX_ERRATUM, "%s", sync_endless_pack(thread));
    if (thread->tensix->faulted)
        return TENSIX_FAULT;
    request->time = later(request->time, later(frontend_done(thread), thread->mop_done));
    thread->sequence += TIME_FPU;
    thread->fpu_words_to_clear = 0;
    thread->unawaited_gprs = 0;
    return TENSIX_OK;
}

/* A load follows the RISC's own stores, and does not see a value before it is written. */
static enum tensix_status load_after_writes(const struct thread *own,
                                            struct tensix_request *request,
                                            const struct register_history *history)
{
    request->time = later(request->time, later(history->visible, own ? own->stores_done : 0));
    return TENSIX_OK;
}

enum tensix_status tensix_load(struct tensix *tensix, struct tensix_request *request,
                               uint32_t address, uint32_t *value)
{
    *value = 0;
    if (tensix->faulted || request->risc > RISC_TRISC2 || address % WORD)
        return unmodelled(tensix, request, "a load from", address);
    struct thread *own = own_thread(tensix, request);
    if (is_semaphore(request, address)) {
        const struct semaphore *semaphore = &tensix->semaphores[(address - SEMAPHORE(0)) / WORD];
        request->time = later(request->time, later(own->semaphore_stored, semaphore->set_at));
        *value = semaphore_value_at(semaphore, request->time);
        return TENSIX_OK;
    }
    if (own && (address == TTSYNC_COPROCESSOR || address == TTSYNC_MOP))
        return ttsync(own, request, address);
    if (within(address, CONFIG_BASE, CFG_BANKS * BANK_BYTES)) {
        unsigned word = (address - CONFIG_BASE) / WORD;
        *value = tensix->config[word / CFG_WORDS][word % CFG_WORDS];
        return load_after_writes(own, request,
                                 &tensix->config_histories[word / CFG_WORDS][word % CFG_WORDS]);
    }
    uint32_t entry = (address - CONFIG_BASE - THREAD_CONFIG_BASE_OFFSET) / THREAD_CONFIG_STRIDE;
    if (entry < TENSIX_THREADS * THREAD_CFG_WORDS && address % THREAD_CONFIG_STRIDE == 0) {
        *value = tensix->threads[entry / THREAD_CFG_WORDS].config[entry % THREAD_CFG_WORDS];
        return TENSIX_OK;
    }
    struct thread *owner = gpr_owner(tensix, own, address);
    if (owner) {
        unsigned index = (address - GPR_BASE) / WORD % GPR_COUNT;
        *value = owner->gpr[index];
        return load_after_writes(own, request, &owner->gpr_histories[index]);
    }
    if (is_mailbox(request, address))
        return mailbox_load(tensix, request, address, value);
    if (own && address == PC_BUFFER(0))
        return pc_buffer_pop(own, request, value);
    owner = pc_buffer_owner(tensix, own, address);
    if (owner)
        return pc_buffer_await_idle(owner, request);
    return unmodelled(tensix, request, "a load from", address);
}

uint64_t tensix_next_change(const struct tensix *tensix, const struct tensix_request *request,
                            uint32_t address)
{
    if (is_semaphore(request, address))
        return semaphore_next_change(&tensix->semaphores[(address - SEMAPHORE(0)) / WORD],
                                     request->time);
    if (is_mailbox(request, address))
        return mailbox_next_change(tensix, request, address);
    return NEVER;
}
