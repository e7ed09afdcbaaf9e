/*
 * One RISC. A hart outside the model runs its ordinary instructions and reports them; the model
 * keeps its clock, checks its accesses, and carries out whatever touches a device.
 */
#ifndef CRADLE_MODEL_RISC_H
#define CRADLE_MODEL_RISC_H

#include "host/model/riscv/calls.h"
#include "host/model/riscv/ordering.h"
#include "host/model/riscv/pipeline.h"
#include "host/model/riscv/spin.h"

enum { RISC_CODE_WORDS = 1024 };

enum risc_state {
    RISC_IN_RESET,
    RISC_READY,
    RISC_HELD,    /* the NoC command at `pc` waits for other cores to catch up */
    RISC_BLOCKED, /* the coprocessor has not taken the instruction at `pc` */
    RISC_POLLING, /* the load at `pc` waits for a change in one of the words that `spin` lists */
    RISC_HALTED,
};

struct risc {
    struct core *core;
    unsigned index;
    enum risc_state state;
    uint32_t pc;
    uint32_t *registers; /* these two point at the hart's while the RISC is on it */
    uint8_t *ram;
    uint16_t ram_start, ram_end; /* outside these, `ram` is still zero */
    bool one_at_a_time;          /* a debugger may stop it at any instruction */

    uint32_t options; /* its CSR of that name */
    bool fuses;       /* adjacent .ttinsn words into one push */

    uint32_t waits_at; /* the address of a blocked access */

    uint64_t busy, busy_since; /* cycles not spent waiting */
    struct pipeline pipeline;
    struct ordering ordering;
    uint64_t woken; /* the cycle at which its latest poll ended */
    struct spin spin;
    struct calls calls;
    uint32_t own_registers[RV32_REGISTERS];
    uint8_t own_ram[LOCAL_RAM_SIZE_MAX];
};

/* Instructions as a hart has fetched them. One copy for all cores stays in the host's cache. */
struct risc_code {
    uint32_t address;
    uint32_t words[RISC_CODE_WORDS];
    struct rv32 ops[RISC_CODE_WORDS];
};

const char *risc_name(unsigned index);

void risc_init(struct risc *risc, struct core *core, unsigned index);
void risc_start(struct risc *risc, uint32_t pc, uint64_t time);

/* Each chip's options.c: puts the RISC's options as a reset leaves them, and says where it starts;
 * and the register at `address` that bears on that, or NULL. */
uint32_t risc_leave_reset(struct risc *risc);
uint32_t *risc_boot_register(struct core *core, uint32_t address);

/* Moves the registers and the local RAM to where a hart keeps them, and back. `ram` is zero, and
 * is left so. */
void risc_attach(struct risc *risc, uint32_t *registers, uint8_t *ram);
void risc_detach(struct risc *risc);

/* Where these bytes of local RAM are, for one who may write them. */
static inline uint8_t *risc_use_ram(struct risc *risc, uint32_t address, uint32_t size)
{
    uint32_t offset = address - LOCAL_RAM_BASE;
    risc->ram_start = earlier(risc->ram_start, offset);
    risc->ram_end = later(risc->ram_end, offset + size);
    return risc->ram + offset;
}

/* The hart has done `op`, the last before `pc`, which has led to `target`. Moves `pc` there. */
static inline void risc_branch(struct risc *risc, struct rv32 op, uint32_t target)
{
    pipeline_branch(&risc->pipeline, op, target != risc->pc);
    if (rv32_is_jump(op))
        calls_follow(&risc->calls, op, risc->pc - RV32_SIZE, target);
    risc->pc = target;
}

/* Whether there is code at `pc`: in L1, or in NCRISC's instruction RAM. And the word there. */
bool risc_can_fetch(const struct risc *risc, uint32_t pc);
uint32_t risc_fetch(const struct risc *risc, uint32_t pc);

/* The hart has done the load or store `op`, at `pc`, on memory. False on a fault. */
bool risc_observe(struct risc *risc, struct rv32 op, uint32_t address);

/*
 * Carries out the instruction at `pc`, which is a load, a store or one that no hart knows, and
 * then any that follow and touch a device. May change `state`, or end in a fault. Those that lie
 * in `code`, which may be NULL, are taken from there, and others from L1.
 */
void risc_execute(struct risc *risc, const struct risc_code *code);

/* Lets a blocked or polling RISC try again. True if anything happened. */
bool risc_retry(struct risc *risc);

/* Counts the cycles up to `from` as work, and those from there to `until` as a wait. */
void risc_wait(struct risc *risc, uint64_t from, uint64_t until);

/* Faults for the instruction at `pc`, and returns false. */
__attribute__((cold, format(printf, 2, 3))) bool risc_fault(struct risc *risc, const char *format,
                                                            ...);

/* The same for a mistake that the model can run past. True if it is to: see chip_hazard. */
__attribute__((cold, format(printf, 2, 3))) bool risc_hazard(struct risc *risc, const char *format,
                                                             ...);

/* Where the RISC is, without a text. */
struct report risc_report(const struct risc *risc);

#endif
