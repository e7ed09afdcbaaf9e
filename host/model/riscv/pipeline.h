/* When a RISC's instructions issue: operand latencies, the load/store unit, and fetches. */
#ifndef CRADLE_MODEL_PIPELINE_H
#define CRADLE_MODEL_PIPELINE_H

#include <string.h>

#include "host/model/riscv/dcache.h"
#include "host/model/riscv/icache.h"
#include "host/model/riscv/rv32.h"
#include "host/model/riscv/store_queue.h"

struct pipeline {
    uint64_t now; /* the first cycle at which the next instruction can issue */
    struct {
        uint64_t registers[RV32_REGISTERS], loads[LOADS_IN_FLIGHT], stores[STORES_IN_FLIGHT];
        struct store_queue queue;
    } ready;
    unsigned loads, stores;

    struct icache icache;
    uint64_t fetch_waits; /* cycles lost to its misses */
    struct dcache dcache;
};

/* Moves the clock either way, with nothing in flight. */
static inline void pipeline_restart(struct pipeline *pipeline, uint64_t time)
{
    memset(&pipeline->ready, 0, sizeof pipeline->ready);
    pipeline->fetch_waits = 0;
    pipeline->now = pipeline->icache.line_time = time;
}

static inline void pipeline_fetch(struct pipeline *pipeline, uint32_t pc)
{
    if (pc / ICACHE_LINE_BYTES == pipeline->icache.line)
        return;
    uint64_t fetched = icache_enter_line(&pipeline->icache, pc, pipeline->now);
    pipeline->fetch_waits += fetched - pipeline->now;
    pipeline->now = fetched;
}

/* Waits until `op` can issue. Calling it again changes nothing. */
static inline uint64_t pipeline_prepare(struct pipeline *pipeline, uint32_t pc, struct rv32 op)
{
    const uint64_t *ready = pipeline->ready.registers;
    pipeline_fetch(pipeline, pc);
    return pipeline->now = later(pipeline->now, later(ready[op.rs1], ready[op.rs2]));
}

/* When the store queue is empty. */
static inline uint64_t pipeline_drained(const struct pipeline *pipeline)
{
    return later(pipeline->now, pipeline->ready.stores[pipeline->stores % STORES_IN_FLIGHT]);
}

static inline void pipeline_fence(struct pipeline *pipeline)
{
    dcache_empty(&pipeline->dcache, pipeline->now - 1);
    pipeline->now = pipeline_drained(pipeline);
    for (unsigned i = 0; i < LOADS_IN_FLIGHT; i++)
        pipeline->now = later(pipeline->now, pipeline->ready.loads[i]);
    for (unsigned i = 0; i < STORES_IN_FLIGHT; i++)
        pipeline->ready.queue.stores[i].until = 0;
    pipeline->now += TIME_RETIRE;
}

/* Anything but a load or a store. Its result is forwarded to the next instruction. */
static inline void pipeline_compute(struct pipeline *pipeline, uint32_t pc, struct rv32 op)
{
    unsigned cycles = op.kind == RV32_MULTIPLY ? TIME_MULTIPLY : 1;
    if (op.kind == RV32_DIVIDE)
        cycles = TIME_DIVIDE;
    pipeline->now = pipeline_prepare(pipeline, pc, op) + cycles;
    pipeline->ready.registers[op.rd] = 0;
    if (FENCE_DRAINS && op.kind == RV32_FENCE)
        pipeline_fence(pipeline);
}

/* The hardware's predictor is undocumented. This one expects loops to go on, and nothing else. */
static inline void pipeline_branch(struct pipeline *pipeline, struct rv32 op, bool taken)
{
    if (op.kind == RV32_JUMP_INDIRECT ||
        op.kind == (taken ? RV32_BRANCH_FORWARD : RV32_BRANCH_BACK))
        pipeline->now += TIME_MISPREDICT;
}

static inline void pipeline_load(struct pipeline *pipeline, struct rv32 op, unsigned latency)
{
    if (latency > LOADS_IN_FLIGHT) {
        uint64_t *slot = &pipeline->ready.loads[pipeline->loads++ % LOADS_IN_FLIGHT];
        pipeline->now = later(pipeline->now, *slot);
        *slot = pipeline->now + latency - 1;
    }
    if (op.rd != 0)
        pipeline->ready.registers[op.rd] = pipeline->now + latency;
    pipeline->now++;
}

/* The clock of the store queue. */
static inline uint64_t pipeline_work(const struct pipeline *pipeline)
{
    return pipeline->now - pipeline->fetch_waits;
}

static inline struct queued_store *pipeline_queued_store(struct pipeline *pipeline, unsigned age)
{
    return store_queue_at(&pipeline->ready.queue, age, pipeline_work(pipeline));
}

/* The store queue drains in order, an entry in `cycles`. Returns when this one has left it. */
static inline uint64_t pipeline_store(struct pipeline *pipeline, uint32_t address, uint32_t size,
                                      unsigned cycles)
{
    uint64_t previous = pipeline->ready.stores[pipeline->stores++ % STORES_IN_FLIGHT];
    uint64_t *slot = &pipeline->ready.stores[pipeline->stores % STORES_IN_FLIGHT];
    uint64_t issued = later(pipeline->now, *slot);
    pipeline->now = issued + 1;
    *slot = later(issued, previous) + cycles;
    store_queue_add(&pipeline->ready.queue, address, size, *slot - pipeline->fetch_waits);
    return *slot;
}

/* A store to a register, for which the RISC has already waited. */
static inline void pipeline_store_register(struct pipeline *pipeline, uint32_t address)
{
    pipeline->now++;
    store_queue_add(&pipeline->ready.queue, address, sizeof(uint32_t), pipeline_work(pipeline));
}

#endif
