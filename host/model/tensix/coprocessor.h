/*
 * The coprocessor's state, and what its units ask of each other. All times are cycles.
 *
 * A unit's `_execute` runs the word at its thread's wait gate. It may put `now` off until the unit
 * can take the word, and holds the thread for more than a cycle by setting `next`. If it lacks
 * something it changes nothing and returns what it waits for; otherwise NULL, also after a fault.
 */
#ifndef CRADLE_MODEL_COPROCESSOR_H
#define CRADLE_MODEL_COPROCESSOR_H

#include "firmware/hw/chip.h"
#include "firmware/hw/config.h"
#include "firmware/hw/isa.h"
#include "firmware/hw/isa_modes.h"
#include "firmware/hw/timing.h"
#include "host/model/noc/calendar.h"
#include "host/model/ring.h"
#include "host/model/tensix/adc.h"
#include "host/model/tensix/dst.h"
#include "host/model/tensix/expander.h"
#include "host/model/tensix/rwc.h"
#include "host/model/tensix/setup.h"
#include "host/model/tensix/tensix.h"
#include "host/model/tensix/vector_unit.h"

enum {
    FIFO_RING = 32,
    SEMAPHORE_RING = 32,
    MAILBOX_RISCS = 4,
    MAILBOX_DEPTH = 4,
    SRC_BANKS = 2,
    SRC_ROWS = 64,
    FACE_ROWS = 16,
    DST_BLOCK_ROWS = 8,
    DST_HALF_ROWS = DST_ROWS / 2,
    DST_USERS = TENSIX_PACKERS + 1,
    DST_BOOKINGS = 128,
    HELD_WORDS = 32,
};

/* Where a word came from. An expander's words take the origin of their MOP or REPLAY. */
struct origin {
    uint64_t pushed;
    uint32_t pc;
    uint8_t risc;
    bool is_slot;
};

struct fifo {
    struct fifo_entry {
        struct origin origin;
        uint64_t time; /* of entering, and afterwards of leaving */
        uint32_t word;
    } entries[FIFO_RING];
    unsigned head, tail, capacity;
};

/* NOP is held back only when every kind of instruction is. */
enum { BLOCK_NOP = BLOCK_ALL + 1 };

/* The STALLWAIT or SEMWAIT that the wait gate has latched. */
struct wait {
    uint32_t word;
    unsigned blocks;
    bool unmet;
    bool drains_fpu, drains_scalar_unit; /* of every word so far */
    uint64_t release, release_sequence;
};

/* The recent past of a configuration word or a GPR, from which races are found. */
struct register_history {
    uint64_t visible; /* from when the last write can be relied on */
    uint32_t changed; /* by that write */
    int storing_risc; /* that made it, or -1 for an instruction */
    struct register_use {
        uint64_t time;          /* at which an instruction of this thread last read ... */
        uint32_t sampled;       /* ... some of these bits as it issued */
        uint32_t holders;       /* a bit for each of the thread's holds that has listed the word */
        uint64_t safe_sequence; /* from which the thread may use what it last wrote here */
        uint8_t writing_opcode;
    } uses[TENSIX_THREADS];
};

/* What holds configuration, beside TENSIX_FPU and TENSIX_SFPU: each setup of setup.h. */
enum holder {
    HOLDER_UNPACKER0 = TENSIX_UNITS,
    HOLDER_UNPACKER1 = HOLDER_UNPACKER0 + UNPACK_SETUPS,
    HOLDER_PACKER0 = HOLDER_UNPACKER1 + UNPACK_SETUPS,
    HOLDERS = HOLDER_PACKER0 + PACKER_COUNT,
};

/* The bits of configuration that a setup was decoded from. It is empty once one has changed. */
struct hold {
    uint64_t until; /* the end of the last work by that setup */
    unsigned count;
    uint8_t words[HELD_WORDS];
    uint32_t bits[HELD_WORDS];
};

struct pc_buffer {
    struct ring words;
    bool is_awaited; /* the TRISC is in a load of it */
    uint64_t awaited_since;
};

struct thread {
    struct tensix *tensix;
    unsigned index;

    uint32_t word; /* at the wait gate */
    struct origin origin;
    const char *waits_for;
    bool stopped_waiting; /* see tensix_stop_waiting */
    uint64_t now, next;
    uint64_t sequence; /* cycles that must have passed however fast the RISC and the units are */
    struct wait wait;
    uint64_t done[TENSIX_UNITS]; /* when the thread's work has left each unit */
    uint64_t stores_done;        /* when its RISC's stores to GPRs and configuration have landed */
    uint64_t semaphore_stored, config_free;
    uint64_t scalar_end;       /* when the scalar unit is through with its last word ... */
    uint64_t unawaited_gprs;   /* ... and what that writes, a bit each, until a wait for it */
    uint64_t config_read;      /* when its last RDCFG ends */
    uint64_t flip_lands[2];    /* when its last UNPACR that hands over a bank has done so */
    unsigned ttsync_stored[2]; /* pushed.tail at its RISC's last store to each TTSync address */

    struct fifo pushed, expanded; /* before and after the MOP expander */
    struct mop_expander mop;
    struct origin mop_origin;
    unsigned mop_words; /* so far, of which the last is ... */
    uint32_t mop_word;
    unsigned mops; /* queued or expanding */
    bool expanding;
    unsigned words_to_load; /* that its RISC has yet to push for a REPLAY that only loads */
    uint64_t mop_time, mop_done;
    struct replay_expander replay;
    uint64_t replay_time;
    struct pc_buffer pc_buffer;

    uint16_t config[THREAD_CFG_WORDS];
    struct rwc rwc;
    struct adc_channel adc[ADC_USERS][2];
    unsigned context_counter[2], srcb_row;
    unsigned fpu_opcode; /* of its last FPU word, like the next */
    uint64_t fpu_sequence;
    uint64_t fpu_free, moves_landed; /* what its FPU words hold up */
    unsigned fpu_words_to_clear;     /* before MOVB2A is safe from its last arithmetic */
    uint32_t gpr[GPR_COUNT];
    struct register_history gpr_histories[GPR_COUNT];
    struct setups setups[CFG_BANKS];
    struct hold holds[CFG_BANKS][HOLDERS];
};

/* The value is posts - gets. The nth get takes what the nth post gave, whichever ran first here. */
struct semaphore {
    unsigned posts, gets, max;
    uint64_t set_at, posted_at[SEMAPHORE_RING], got_at[SEMAPHORE_RING];
};

/* 19-bit values, held as the two halves that a 32-bit Dst would make of them. */
struct src_bank {
    _Alignas(64) uint16_t high[SRC_ROWS][DST_COLUMNS];
    uint16_t low[SRC_ROWS][DST_COLUMNS];
    bool with_fpu;      /* and otherwise with its unpacker */
    bool unpacked_into; /* since the FPU last gave it back */
    uint8_t format;     /* that its unpacker wrote, if SRC_HAS_IMPLIED_FORMATS */
    uint64_t handed_over, unpacked;
};

enum src_index { SRCA, SRCB };
struct src {
    struct src_bank banks[SRC_BANKS];
    unsigned fpu_bank, unpacker_bank;
    unsigned writing_thread; /* whose UNPACR came last ... */
    bool unpacker_wrote_dst; /* ... and where that went */
    uint64_t unpacker_free;
    struct interval wide_fetch; /* its last at more than 16 bytes a cycle */
};

/* Who last used eight rows of Dst. */
struct dst_block {
    uint64_t written, read; /* when the access ends */
    uint64_t writing_sequence;
    uint8_t writer, reader, writing_thread;
    uint8_t undefined; /* a bit for each row that ZEROACC left so */
    /* Rows that have been defined since, but without a write to their even or odd columns. */
    uint8_t unwritten[2];
};

/* When each unit has had a half of Dst. */
struct dst_half {
    enum tensix_unit user;  /* the last to ask for it in the model ... */
    uint64_t others_leave;  /* ... and when all the others' bookings are over */
    uint64_t zeroed;        /* the end of the last ZEROACC */
    unsigned vector_thread; /* of the latest SFPLOAD or SFPSTORE */
    struct dst_bookings {
        uint64_t resumes; /* the end of the work that the SFPU has put off */
        unsigned last;
        struct interval ring[DST_BOOKINGS];
    } bookings[DST_USERS];
};

struct packer {
    uint32_t opened_at; /* in units of 16 bytes */
    uint32_t data_address, exponent_address;
    bool open;                            /* the next PACR appends */
    bool stuck;                           /* by a debug read of Dst */
    const struct thread *holds_output_of; /* until the next PACR, so that it is never idle */
    unsigned values_read, values_written; /* since it was opened */
    uint8_t edge_row, edge_face;          /* where the chip counts rows for the edge masks */
    uint64_t free;
};

struct tensix {
    struct tensix_core core;
    struct tensix_counters counters;
    bool faulted;
    bool stirred; /* something has happened that a blocked thread may wait for */
    uint32_t slot_start, slot_end;
    uint32_t soft_reset, disabled_features, array_enable, array_command; /* registers */
    unsigned units_in_reset;                                             /* as a block mask ... */
    uint64_t reset_at;                                                   /* ... and since when */
    struct interval spans[TENSIX_UNITS];                                 /* the trace's open ones */

    struct thread threads[TENSIX_THREADS];
    struct semaphore semaphores[SEMAPHORE_COUNT];
    struct mutex {
        const struct thread *holder;
        uint64_t released;
    } mutexes[MUTEX_COUNT];
    struct ring mailboxes[MAILBOX_RISCS][MAILBOX_RISCS]; /* from, to */
    struct calendar scalar_calendar;
    struct mover {
        uint32_t parameters[MOVER_PARAMETERS];
        uint32_t clock_gate, clock_hysteresis; /* only stored */
        uint64_t free;
    } mover;

    uint32_t config[CFG_BANKS][CFG_WORDS];
    struct register_history config_histories[CFG_BANKS][CFG_WORDS];
    struct src src[2];
    struct dst dst;
    struct dst_block dst_blocks[DST_ROWS / DST_BLOCK_ROWS];
    struct dst_half dst_halves[DST_ROWS / DST_HALF_ROWS];
    uint64_t dst_unpacked; /* the end of the last unpack to Dst */
    /* The latest ZEROACC, and the latest write by the SFPU or unpacker 0 to undefined rows. */
    struct dst_marking {
        struct interval during;
        const struct thread *thread;
    } dst_markings[2];
    struct packer packers[PACKER_COUNT];
    struct dither dither;
    struct vector_unit vector;
    struct tensix_fault fault;
};

static inline uint64_t divide_up(uint64_t value, uint64_t unit)
{
    return (value + unit - 1) / unit;
}

/*
 * tensix.c: all faults go through these, and only the first is kept. After an error an _execute
 * returns thread_fail's NULL. After a hazard it carries on, since the run may.
 */
__attribute__((cold, format(printf, 3, 4))) const char *
thread_fail(struct thread *thread, enum tensix_fault_kind kind, const char *format, ...);
__attribute__((cold, format(printf, 4, 5))) enum tensix_status
request_fail(struct tensix *tensix, const struct tensix_request *request,
             enum tensix_fault_kind kind, const char *format, ...);
void unit_trace(struct tensix *tensix, enum tensix_unit unit, uint64_t start, uint64_t end);

/* `unit` takes nothing else from `start` to `end`, and the result is out at `done`. */
static inline void unit_occupy(struct thread *thread, enum tensix_unit unit, uint64_t start,
                               uint64_t end, uint64_t done)
{
    struct tensix *tensix = thread->tensix;
    thread->done[unit] = later(thread->done[unit], done);
    tensix->counters.busy[unit] += end - start;
    if (tensix->core.trace)
        unit_trace(tensix, unit, start, end);
}

/* `rows` pieces of `size` bytes, `stride` apart. */
struct l1_access {
    uint64_t address, size, rows, stride;
    bool write;
    uint64_t start, end;
};

/* The first of those bytes, or NULL after a fault. */
uint8_t *thread_l1(struct thread *thread, const struct l1_access *access);

/* frontend.c */
void frontend_reset(struct thread *thread);
/* Forgets the MOP in hand and the words before the MOP expander. */
void frontend_drop_pushed(struct thread *thread);
/* False if the thread has no room for the word. */
bool frontend_accept(struct thread *thread, struct tensix_request *request, uint32_t word);
/* Runs `thread`, and then resumes the threads whose waits may have ended. */
enum tensix_status frontend_run(struct tensix *tensix, struct thread *thread);
enum tensix_status frontend_resume(struct tensix *tensix);
uint64_t frontend_done(const struct thread *thread);

/* If PUSHES_ARE_TRACKED, the chip's push_rules.c checks each word that a TRISC pushes, at the start
 * of the front end, and each MOP as its expansion ends. */
void push_check_word(struct thread *thread, const struct tensix_request *request, uint32_t word);
void push_check_mop(struct thread *thread);

/* sync_unit.c */
const char *sync_execute(struct thread *thread);
/* Call when a semaphore or a bank's owner has changed. */
void sync_reconsider(struct tensix *tensix);
void sync_describe_wait(const struct thread *thread, char *text, size_t size);
/* For a word that uses packer 0, or waits for it. */
void sync_check_packer0(struct thread *thread);
/* NULL, or why the thread would wait for the packers for ever. */
const char *sync_endless_pack(const struct thread *thread);
/* Makes the step, and returns NULL or what is wrong with it. */
const char *semaphore_step(struct tensix *tensix, unsigned index, bool post, uint64_t time);
unsigned semaphore_value_at(const struct semaphore *semaphore, uint64_t time);
uint64_t semaphore_next_change(const struct semaphore *semaphore, uint64_t time);

/* mailbox.c */
enum tensix_status mailbox_store(struct tensix *tensix, struct tensix_request *request,
                                 uint32_t address, uint32_t value);
enum tensix_status mailbox_load(struct tensix *tensix, struct tensix_request *request,
                                uint32_t address, uint32_t *value);
uint64_t mailbox_next_change(const struct tensix *tensix, const struct tensix_request *request,
                             uint32_t address);

/* pc_buffer.c. BRISC pushes and awaits; the thread's TRISC pops. */
enum tensix_status pc_buffer_push(struct thread *thread, struct tensix_request *request,
                                  uint32_t value);
enum tensix_status pc_buffer_pop(struct thread *thread, struct tensix_request *request,
                                 uint32_t *value);
enum tensix_status pc_buffer_await_idle(struct thread *thread, struct tensix_request *request);

/* mover.c. False if there is no such register, or the command is undefined or not modelled. */
bool mover_store(struct tensix *tensix, uint32_t address, uint32_t value, uint64_t time);
bool mover_load(struct tensix *tensix, uint32_t address, uint32_t *value, uint64_t *time);

const char *mover_execute(struct thread *thread);
const char *adc_execute(struct thread *thread);
const char *config_execute(struct thread *thread);
const char *config_shift_execute(struct thread *thread); /* if HAS_CFGSHIFTMASK */
const char *scalar_execute(struct thread *thread);
const char *unpacker_execute(struct thread *thread);
const char *fpu_execute(struct thread *thread);
const char *vector_execute(struct thread *thread);
const char *packer_execute(struct thread *thread);

#endif
