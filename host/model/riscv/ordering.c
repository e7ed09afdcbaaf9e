#include "host/model/riscv/ordering.h"

#include <stdio.h>

#include "host/model/riscv/risc_access.h"

bool ordering_report_overtaken(struct risc *risc, struct rv32 load, uint32_t address,
                               const struct queued_store *store)
{
    return risc_hazard(
        risc,
        "the %u-byte load from 0x%x overlaps a recent %u-byte store to 0x%x, and may "
        "read stale bytes: a load waits only for a store to the very same address. "
        "Use one width for both, or put l1_fence() between them",
        load.size, address, store->size, store->address);
}

/* ---- A store to L1, and another client that reads it */

bool ordering_merges_l1_store(const struct risc *risc, uint32_t address)
{
    enum { BLOCK_BYTES = 16, REACH = 4 };
    if (!L1_STORES_MERGE_CYCLES)
        return false;
    const struct ordering *ordering = &risc->ordering;
    const struct l1_store *last =
        &ordering->l1_stores[(ordering->l1_store_count - 1) % STORES_IN_FLIGHT];
    return last->serial + 1 == risc->pipeline.ready.queue.count &&
           risc->pipeline.now <= last->unsettled.start + L1_STORES_MERGE_CYCLES &&
           (address ^ last->address) < BLOCK_BYTES && address - last->address + REACH <= 2 * REACH;
}

void ordering_note_l1_store(struct risc *risc, uint32_t address, uint32_t size, uint64_t done)
{
    struct ordering *ordering = &risc->ordering;
    struct interval unsettled = {risc->pipeline.now - 1, done + TIME_STORE_CONTENDED};
    ordering->l1_stores[ordering->l1_store_count++ % STORES_IN_FLIGHT] =
        (struct l1_store){address, size, risc->pipeline.ready.queue.count - 1, unsettled};
    risc->core->stores_settled = later(risc->core->stores_settled, unsettled.end);
}

void ordering_note_l1_load(struct risc *risc, uint64_t done)
{
    if (done >= risc->core->stores_settled)
        return;
    struct store_queue *queue = &risc->pipeline.ready.queue;
    unsigned queued = 0;
    while (pipeline_queued_store(&risc->pipeline, queued))
        queued++;
    for (unsigned i = 0; i < STORES_IN_FLIGHT; i++) {
        struct l1_store *store = &risc->ordering.l1_stores[i];
        if (queue->count - store->serial > queued)
            store->unsettled.end = earlier(store->unsettled.end, done);
    }
}

const char *ordering_explain_read(struct core *core, uint32_t address, uint32_t size, uint64_t time)
{
    if (time >= core->stores_settled)
        return NULL;
    for (const struct risc *risc = core->riscs; risc < core->riscs + RISC_COUNT; risc++) {
        for (unsigned i = 0; i < STORES_IN_FLIGHT; i++) {
            const struct l1_store *store = &risc->ordering.l1_stores[i];
            if (time < store->unsettled.start || time >= store->unsettled.end ||
                !ranges_overlap(address, size, store->address, store->size))
                continue;
            snprintf(
                core->message, sizeof core->message,
                "reads 0x%x, which %s's store may not have reached yet: l1_fence() must follow "
                "the store",
                store->address, risc_name(risc->index));
            return core->message;
        }
    }
    return NULL;
}

/* ---- Registers */

/* Whether the store changes what a load from another address reads, so that an old value misleads.
 */
static bool decides(uint32_t store, uint32_t load)
{
    if (is_niu(load))
        return is_niu(store) && niu_of(store) == niu_of(load) &&
               store % NIU_INITIATOR_SIZE == NIU_COMMAND &&
               niu_shows_requests_in_flight(load % NIU_SIZE);
    return load - OVERLAY_BASE < OVERLAY_SIZE && load % STREAM_SIZE == STREAM_SPACE &&
           store == load - STREAM_SPACE + STREAM_BUFFER_SIZE;
}

static bool check_queued_stores(struct risc *risc, uint32_t address)
{
    const struct queued_store *store;
    for (unsigned age = 0; (store = pipeline_queued_store(&risc->pipeline, age)); age++)
        if (decides(store->address, address))
            return risc_hazard(risc,
                               "the load from 0x%x may overtake the store to 0x%x, which changes "
                               "it: load from the stored register first",
                               address, store->address);
    return true;
}

static bool is_semaphore(uint32_t address)
{
    return address - SEMAPHORE(0) < SEMAPHORE(SEMAPHORE_COUNT) - SEMAPHORE(0);
}

static bool is_ttsync(uint32_t address)
{
    return address == TTSYNC_COPROCESSOR || address == TTSYNC_MOP;
}

/* Whether straight code leads here from the latest such load, and nothing has waited for it. */
static bool sync_load_is_in_flight(const struct risc *risc)
{
    const struct ordering *ordering = &risc->ordering;
    if (risc->pc - ordering->sync_pc - 1 >= (INSTRUCTIONS_IN_FLIGHT - 1) * RV32_SIZE)
        return false;
    for (uint32_t pc = ordering->sync_pc + RV32_SIZE; pc <= risc->pc; pc += RV32_SIZE) {
        struct rv32 op = rv32_decode(risc_fetch(risc, pc));
        uint8_t result = ordering->sync_result;
        if (rv32_is_jump(op) || (result != 0 && (op.rs1 == result || op.rs2 == result)))
            return false;
    }
    return true;
}

/* Two errata, of TTSync.md and SyncUnit.md. */
static bool check_sync_loads(struct risc *risc, struct rv32 load, uint32_t address)
{
    struct ordering *ordering = &risc->ordering;
    uint32_t before = ordering->sync_address;
    bool collides = is_ttsync(before) || (is_semaphore(before) && is_semaphore(address));
    if (collides && sync_load_is_in_flight(risc) &&
        !risc_hazard(
            risc,
            "the load from 0x%x starts before the one from %s has returned, which can hang "
            "the RISC: use the first value before the second load",
            address, is_ttsync(before) ? "TTSync" : "a semaphore"))
        return false;
    ordering->sync_pc = risc->pc;
    ordering->sync_address = address;
    ordering->sync_result = load.rd;
    return true;
}

bool ordering_check_register_load(struct risc *risc, struct rv32 load, uint32_t address)
{
    return check_overtaking(risc, load, address) && check_queued_stores(risc, address) &&
           (!is_sync_region(address) || check_sync_loads(risc, load, address));
}
