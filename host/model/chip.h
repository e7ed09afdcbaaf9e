/* The chip: its cores, made when first used; the NoC and DRAM; and which RISC runs next. */
#ifndef CRADLE_MODEL_CHIP_H
#define CRADLE_MODEL_CHIP_H

#include "host/model/core.h"
#include "host/model/noc/noc.h"
#include "host/model/report.h"
#include "host/model/trace.h"

struct chip_setup {
    unsigned cores; /* whole rows of them, up to WORKER_COUNT: the chip lacks the other rows */
    uint8_t *l1;    /* of those cores, end to end */
    int dram;       /* a file: the groups lie end to end from `dram_offset` on */
    uint64_t dram_offset;
    uint8_t *mapped_dram; /* or NULL: the same bytes, which saves a system call for each read */
    FILE *trace;
    uint64_t seed; /* not 0: RISCs run in a random order, and the NoC answers late */
    /* If set, it is told of each hazard and the run goes on. Otherwise a hazard is a fault. */
    void (*on_hazard)(void *context, const struct report *hazard);
    void *context;
};

#define OUT_OF_MEMORY "the model is out of memory"

enum chip_state { CHIP_RUNNING, CHIP_IDLE, CHIP_FAULTED, CHIP_PAST_LIMIT };

struct chip {
    struct chip_setup setup;
    enum chip_state state;
    struct report fault;
    struct core *cores[WORKER_COUNT];
    uint64_t random;

    uint64_t begun, limit; /* of the launch */

    uint64_t host_time; /* of the host's latest access */
    bool ran;           /* since then */
    uint64_t noc_time;

    /* The schedule */
    uint64_t wakes[WORKER_COUNT]; /* no RISC of the core can run before this */
    struct core *current;
    uint64_t turn_start, since_pause;
    int slice; /* the running RISC gives way when this is used up */

    struct timeline spare; /* takes the accesses of a register that could not be made */
    struct noc noc;
};

/* NULL if out of memory. */
struct chip *chip_create(const struct chip_setup *setup);
void chip_destroy(struct chip *chip);

/* NULL, and a fault, if out of memory. */
struct core *chip_core(struct chip *chip, unsigned index);

/* Only the first fault is kept. */
void chip_fault(struct chip *chip, const struct report *fault);

/* A fault that no RISC has caused. */
void chip_fail(struct chip *chip, const char *text);

/* A mistake that silicon may punish, but that the model can run past. Returns whether it does. */
bool chip_hazard(struct chip *chip, const struct report *hazard);

/* Reads into `to` or else writes from `from`. False on a fault. */
bool chip_access_dram(struct chip *chip, uint64_t offset, void *to, const void *from, size_t size);

/* Under `bound`; always 0 without a seed. */
uint32_t chip_random(struct chip *chip, uint32_t bound);

/* ---- The host's side. It acts when everything that has begun has ended. */

void chip_host_wrote_l1(struct chip *chip, unsigned core);
void chip_host_store(struct chip *chip, unsigned core, uint32_t address, uint32_t value);
uint32_t chip_host_load(struct chip *chip, unsigned core, uint32_t address);

/* Leaves a core's coprocessor as it is at power-on. Its RISCs must be in reset. */
void chip_renew_coprocessor(struct chip *chip, unsigned core);

/* Restarts the counters and the limit. TRISC1's words from PCs in the range count as slots. */
void chip_begin(struct chip *chip, uint64_t limit, uint32_t slots_start, uint32_t slots_end);
struct measurement chip_measure(struct chip *chip);

/* Fills in at most REPORTS_A_CORE reports for each core, and returns their number. */
unsigned chip_report_waits(const struct chip *chip, struct report *reports);

/* ---- The schedule (schedule.c) */

/* Whether no other core is so far behind that a request from `risc` would jump its queue. */
bool chip_noc_is_open(const struct chip *chip, const struct risc *risc);

/* Something may have woken a RISC of `core` at `time`. */
static inline void chip_wake(struct chip *chip, const struct core *core, uint64_t time)
{
    chip->wakes[core->index] = earlier(chip->wakes[core->index], time);
}

/*
 * The RISC to run, given the one that was running or NULL. Returns NULL when it is the host's
 * turn: at intervals while `state` is CHIP_RUNNING, and in every other state.
 */
struct risc *chip_schedule(struct chip *chip, struct risc *running);

#endif
