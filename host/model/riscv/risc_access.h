/* What risc.c, which follows the hart's accesses, shares with the rest of this folder. */
#ifndef CRADLE_MODEL_RISC_ACCESS_H
#define CRADLE_MODEL_RISC_ACCESS_H

#include "host/model/chip.h"

static inline void stall(struct risc *risc, uint64_t until)
{
    if (until > risc->pipeline.now) {
        risc_wait(risc, risc->pipeline.now, until);
        risc->pipeline.now = until;
    }
}

static inline bool is_local(const struct risc *risc, uint32_t address)
{
    return address - LOCAL_RAM_BASE < (uint32_t)LOCAL_RAM_SIZE(risc->index);
}

static inline bool is_memory(const struct risc *risc, uint32_t address)
{
    return address < L1_SIZE || is_local(risc, address);
}

/* PC buffers, TTSync, semaphores and mailboxes. */
static inline bool is_sync_region(uint32_t address)
{
    return address >= PC_BUFFER(0) && address < CONFIG_BASE;
}

static inline uint32_t l1_word(const struct core *core, uint32_t address)
{
    uint32_t word;
    memcpy(&word, core->l1 + address, sizeof word);
    return word;
}

static inline const char *access_name(struct rv32 op)
{
    return op.kind == RV32_LOAD ? "load from" : "store to";
}

/* From here on, each is false after its fault. */
static inline bool check_overtaking(struct risc *risc, struct rv32 load, uint32_t address)
{
    const struct queued_store *store = store_queue_load(&risc->pipeline.ready.queue, address,
                                                        load.size, pipeline_work(&risc->pipeline));
    return !store || ordering_report_overtaken(risc, load, address, store);
}

bool risc_access_csr(struct risc *risc, struct rv32 op, uint32_t word); /* if RISC_HAS_CSRS */
bool risc_unmapped(struct risc *risc, struct rv32 op, uint32_t address);
bool risc_check_stack(struct risc *risc, uint32_t address);
bool risc_check_access(struct risc *risc, struct rv32 op, uint32_t address);

#endif
