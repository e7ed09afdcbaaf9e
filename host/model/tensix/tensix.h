/*
 * One core's Tensix coprocessor, as its RISCs see it: function, time and checks.
 *
 * A word executes as soon as nothing that it waits for is missing, and is stamped with the cycle
 * at which it would. So every call runs all three threads as far as they can go, and a call that
 * returns TENSIX_BLOCKED can succeed only after another has succeeded or pushed a word.
 */
#ifndef CRADLE_MODEL_TENSIX_H
#define CRADLE_MODEL_TENSIX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "host/model/cycles.h"

enum { TENSIX_THREADS = 3, TENSIX_FUSED_WORDS = 4, TENSIX_TEXT_SIZE = 400 };

enum tensix_status { TENSIX_OK, TENSIX_BLOCKED, TENSIX_FAULT };

enum tensix_unit {
    TENSIX_UNPACKER0,
    TENSIX_UNPACKER1,
    TENSIX_FPU,
    TENSIX_SFPU,
    TENSIX_PACKERS,
    TENSIX_SCALAR,
    TENSIX_UNITS,
};

enum tensix_fault_kind {
    /* Errors: the model cannot say what happens next. */
    TENSIX_UNSUPPORTED, /* the hardware has it, the model does not */
    TENSIX_UNDEFINED,   /* the specification gives it no meaning */
    TENSIX_BAD_ADDRESS,
    /* Hazards: a card may go wrong here, and the model can go on with what was probably meant. */
    TENSIX_SFPU_HAZARD,
    TENSIX_DST_HAZARD,
    TENSIX_SRC_HAZARD,
    TENSIX_SYNC_HAZARD,
    TENSIX_L1_HAZARD, /* tensix_core.l1_access objected */
    TENSIX_CONFIG_RACE,
    TENSIX_UNSET_REGISTER,
    TENSIX_ERRATUM,
};

static inline bool tensix_is_hazard(enum tensix_fault_kind kind)
{
    return kind >= TENSIX_SFPU_HAZARD;
}

/* `risc` pushed the word at fault from `pc` at the cycle `pushed`, maybe in an earlier call. */
struct tensix_fault {
    enum tensix_fault_kind kind;
    unsigned risc;
    uint32_t pc;
    uint64_t pushed;
    char text[TENSIX_TEXT_SIZE];
};

/* What the coprocessor needs of the core around it. Each callback gets `context` first. */
struct tensix_core {
    uint8_t *l1;
    uint32_t l1_size;
    void *context;
    /* STOREREG and LOADREG, at 0xFFB11000 and up. False if there is no such register. */
    bool (*store)(void *context, uint32_t address, uint32_t value, uint64_t time);
    bool (*load)(void *context, uint32_t address, uint32_t *value, uint64_t *time);
    /*
     * A unit reads or writes L1 from `start` to `end`; the range lies inside L1. Returns NULL, or
     * why that is a fault. May itself be NULL.
     */
    const char *(*l1_access)(void *context, uint32_t address, uint32_t size, bool write,
                             uint64_t start, uint64_t end);
    /* CFG_IC_INVALIDATE was written: a bit for each of BRISC, TRISC0-2, NCRISC. May be NULL. */
    void (*invalidate)(void *context, unsigned riscs);
    /* A unit was busy without a break from `start` to `end`. NULL unless tracing. */
    void (*trace)(void *context, enum tensix_unit unit, uint64_t start, uint64_t end);
    /* Is told of each hazard, and returns whether to go on. If it is NULL, hazards are fatal. */
    bool (*hazard)(void *context, const struct tensix_fault *hazard);
    uint8_t *instruction_ram; /* NCRISC's, which the mover fills. May be NULL. */
};

/* Who acts, and when. A call moves `time` on to when the RISC's request is accepted or answered. */
struct tensix_request {
    unsigned risc; /* 0 for BRISC, 1 to 3 for TRISC0 to TRISC2 */
    uint32_t pc;
    uint64_t time;
    bool fused; /* tensix_push: the RISC pushes up to TENSIX_FUSED_WORDS in a cycle */
};

/* Totals since tensix_create. */
struct tensix_counters {
    uint64_t busy[TENSIX_UNITS];     /* cycles */
    uint64_t issued[TENSIX_THREADS]; /* instructions, after expansion */
    uint64_t slots;                  /* issue cycles of words pushed from the slot range */
    uint64_t finished;               /* the cycle at which the last instruction ended */
};

struct tensix;

/* Copies `core`. NULL if out of memory. */
struct tensix *tensix_create(const struct tensix_core *core);
void tensix_destroy(struct tensix *tensix);

/*
 * A run of `count` .ttinsn words (already rotated back), from request->pc on, one a cycle unless
 * the FIFO holds them up. Sets *pushed and moves request->pc past the words taken; request->time
 * ends as the cycle at which the last of them entered the FIFO.
 */
enum tensix_status tensix_push(struct tensix *tensix, struct tensix_request *request,
                               const uint32_t *words, size_t count, size_t *pushed);

/*
 * Word accesses to the coprocessor's regions: MOP configuration (0xFFB80000) and everything from
 * 0xFFE00000 up (GPRs, instruction buffers, TTSync, semaphores, mailboxes, configuration).
 * The RISC's own load latency is not included.
 */
enum tensix_status tensix_store(struct tensix *tensix, struct tensix_request *request,
                                uint32_t address, uint32_t value);
enum tensix_status tensix_load(struct tensix *tensix, struct tensix_request *request,
                               uint32_t address, uint32_t *value);

/*
 * For a RISC that polls `address`: the first cycle after request->time at which a load is known
 * to see a change, or NEVER while no one has made one.
 */
uint64_t tensix_next_change(const struct tensix *tensix, const struct tensix_request *request,
                            uint32_t address);

/* SOFT_RESET has been written, with the RISCs' bits and the coprocessor's. */
void tensix_soft_reset(struct tensix *tensix, uint32_t held, uint64_t time);

/* The coprocessor's registers among the core's shared ones. False if it has none at `address`. */
bool tensix_register_load(struct tensix *tensix, uint32_t address, uint32_t *value, uint64_t *time);
bool tensix_register_store(struct tensix *tensix, uint32_t address, uint32_t value, uint64_t time);

/*
 * For when nothing on the chip can run. A word that would not wait for its bank of SrcA or SrcB on
 * the hardware, but has to in the model (src.h), goes ahead without it. TENSIX_BLOCKED if none
 * does.
 */
enum tensix_status tensix_stop_waiting(struct tensix *tensix);

/* TRISC1's words from PCs in [start, end) count as slots. */
void tensix_set_slot_range(struct tensix *tensix, uint32_t start, uint32_t end);

/*
 * For a new program: no SFPU register counts as set any more, though each keeps its value. A
 * constant that still has the value that BRISC gave it stays set.
 */
void tensix_forget_sfpu(struct tensix *tensix);

/* Ends the trace's open spans. */
void tensix_flush_trace(struct tensix *tensix);

/* Bank 0 of the configuration, for CFG_GET: reset PCs, prefetchers, branch prediction. */
const uint32_t *tensix_config(const struct tensix *tensix);

const struct tensix_counters *tensix_counters(const struct tensix *tensix);
const char *tensix_unit_name(enum tensix_unit unit);

/* Why a call returned TENSIX_FAULT. From then on, every call does. */
const struct tensix_fault *tensix_fault(const struct tensix *tensix);

/* If `thread` is blocked, says at which word and for what in `wait` (all but `kind`). */
bool tensix_thread_wait(const struct tensix *tensix, unsigned thread, struct tensix_fault *wait);

#endif
