/*
 * Runs a kernel's words on a bare vector unit, with its Dst, counters and expanders but no RISC and
 * no time. It makes every check of the model, counts slots, and can run the words again at speed.
 */
#ifndef CRADLE_MODEL_RUNNER_H
#define CRADLE_MODEL_RUNNER_H

#include "host/model/sfpu/macro.h"
#include "host/model/tensix/expander.h"
#include "host/model/tensix/rwc.h"

enum { RUNNER_TILE_VALUES = 1024, RUNNER_ERROR_SIZE = 128 };

/* Where a kernel's scratch starts, from its first operand's tile. llk/dst.h leaves it free. */
enum { SCRATCH_ADDRESS = 256 };

/* How a tile's values lie in Dst. A 16-bit one is the low half of its uint32_t. */
enum runner_layout {
    RUNNER_FP32,  /* 32 bits, as SFPU_FORMAT_FP32 and INT32 read and write them */
    RUNNER_BF16,  /* as SFPU_FORMAT_BF16 does */
    RUNNER_RAW16, /* as SFPU_FORMAT_UINT16, LO16_ONLY and HI16_ONLY do */
};

/* Instructions as they were executed: expanded, checked, and with their addresses resolved. */
struct runner_trace {
    struct sfpu_insn *insns; /* the caller frees it */
    size_t count, capacity;
};

struct runner {
    struct sfpu sfpu;
    struct dst dst[SFPU_MAX_UNITS];
    struct rwc rwc;
    uint16_t thread_config[UINT8_MAX + 1];
    struct mop_expander mop; /* the caller writes mop.config, as a RISC would */
    struct replay_expander replay;
    struct sfpu_insn previous;
    /*
     * The caller sets this to admit SFPLOADMACRO, and with it all else that ttsim does not confirm.
     * The instructions of a cycle must then give the same results one by one, the issued one last.
     */
    bool allows_macros;
    unsigned
        pause; /* idle cycles after each word, as a slow RISC would leave; they count no slot */
    struct macro_pipeline macros;
    struct runner_trace *trace; /* if set, runner_push adds to it */
    uint64_t slots;             /* issue cycles so far */
    char error[RUNNER_ERROR_SIZE];
};

/* From 1 to SFPU_MAX_UNITS units in lockstep. NULL if out of memory. Release it with free. */
struct runner *runner_create(const struct sfpu_chip *chip, unsigned units);

/*
 * Runs words: the vector unit's, MOP, REPLAY, SETC16, SETRWC, INCRWC, NOP and STALLWAIT.
 * Returns NULL, or a message that names the word at fault.
 */
const char *runner_push(struct runner *runner, const uint32_t *words, size_t count);

/* The largest exponent field among the sums that a guard has left in the first unit's scratch. */
unsigned runner_guard_exponent(const struct runner *runner);

/* Runs a trace on whatever Dst now holds. */
void runner_replay(struct runner *runner, const struct runner_trace *trace);

/*
 * Tile `tile` of every unit: units * RUNNER_TILE_VALUES values, in the order in which a kernel
 * meets them (the lanes of the vector at address 0, then those at address 2, and so on).
 */
void runner_write_tile(struct runner *runner, unsigned tile, enum runner_layout layout,
                       const uint32_t *values);
void runner_read_tile(const struct runner *runner, unsigned tile, enum runner_layout layout,
                      uint32_t *values);

#endif
