/*
 * The checks on the order of a RISC's loads and stores (MemoryOrdering.md). The model itself keeps
 * them in order, so each place where silicon need not is a hazard. Each check is false on a fault.
 */
#ifndef CRADLE_MODEL_ORDERING_H
#define CRADLE_MODEL_ORDERING_H

#include "host/model/riscv/rv32.h"
#include "host/model/riscv/store_queue.h"

struct core;
struct risc;

struct ordering {
    /* The latest stores to L1. Others can rely on one once a later load from L1 has returned. */
    struct l1_store {
        uint32_t address, size;
        unsigned serial; /* the store queue's count before it */
        struct interval unsettled;
    } l1_stores[STORES_IN_FLIGHT];
    unsigned l1_store_count;

    /* The latest load from a semaphore or TTSync. */
    uint32_t sync_pc, sync_address;
    uint8_t sync_result;
};

bool ordering_report_overtaken(struct risc *risc, struct rv32 load, uint32_t address,
                               const struct queued_store *store);

/* Whether a store to L1 joins the one before it in the queue. */
bool ordering_merges_l1_store(const struct risc *risc, uint32_t address);

/* `done` is when the store would reach L1 if nothing held it up, or the load's value is back. */
void ordering_note_l1_store(struct risc *risc, uint32_t address, uint32_t size, uint64_t done);
void ordering_note_l1_load(struct risc *risc, uint64_t done);

bool ordering_check_register_load(struct risc *risc, struct rv32 load, uint32_t address);

/* NULL, or why the NoC or the coprocessor may read old bytes at `time`. Valid until the next call.
 */
const char *ordering_explain_read(struct core *core, uint32_t address, uint32_t size,
                                  uint64_t time);

#endif
