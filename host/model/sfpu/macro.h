/*
 * The vector unit as a pipeline of sub-units, for as long as SFPLOADMACRO keeps several at work.
 *
 * A macro is a load that also books up to one instruction on each of the other four sub-units, from
 * one to eight cycles ahead. The hardware checks nothing about them, so here each rule is a report.
 */
#ifndef CRADLE_MODEL_SFPU_MACRO_H
#define CRADLE_MODEL_SFPU_MACRO_H

#include "host/model/sfpu/sfpu.h"

enum { MACRO_UNITS = SFPU_UNIT_LOAD, MACRO_DELAYS = 8 };

/* A sequence has a byte for each sub-unit: a choice, a delay and two flags. */
enum macro_choice {
    MACRO_NOTHING,
    MACRO_NO_SUCH_CHOICE,
    MACRO_NOP,
    MACRO_STORE,
    MACRO_FIRST_TEMPLATE
};
enum {
    MACRO_STEP_BITS = 8,
    MACRO_DELAY_SHIFT = 3,
    MACRO_USES_RESULT = 0x40,
    MACRO_REPLACES_VB = 0x80
};

/* The fields of the settings that all macros share. */
enum {
    MACRO_STORE_FORMAT_MASK = 0xf,
    MACRO_STORES_AS_LOADED_SHIFT = 4,
    MACRO_COUNTS_INSTRUCTIONS_SHIFT = 8
};

struct macro_pipeline {
    struct booking {
        struct sfpu_insn insn;
        uint8_t template_bit; /* of the template that it was made from, if any */
    } ring[MACRO_UNITS][MACRO_DELAYS];
    unsigned head;               /* where in the ring the next cycle's bookings are */
    uint8_t booked[MACRO_UNITS]; /* a bit for each delay, from 0 for the next cycle */
    /* What the latest cycle leaves unfinished: registers, by who wrote them, and a sub-unit. */
    uint32_t late_from_booked, late_from_issued;
    bool swapping, moving_sideways;
};

/* What the pipeline works on, and how it has an instruction run and a problem reported. */
struct macro_context {
    struct sfpu *sfpu;
    void *owner;
    void (*execute)(void *owner, const struct sfpu_insn *insn);
    void (*report)(void *owner, struct sfpu_problem problem);
};

/* One cycle, in which a thread issues `issued` or, if that is NULL, nothing. */
void macro_cycle(struct macro_pipeline *pipeline, const struct macro_context *context,
                 const struct sfpu_insn *issued);

/*
 * Books what the SFPLOADMACRO of the latest cycle asks for. `store` has the format and the address
 * that its store is to have.
 */
void macro_book(struct macro_pipeline *pipeline, const struct macro_context *context,
                const struct sfpu_insn *macro, const struct sfpu_insn *store);

/* Whether the macro books a store. If so, `format` is the mode of that. */
bool macro_stores(const struct sfpu *sfpu, const struct sfpu_insn *macro, uint8_t *format);

/* The cycles until the last booking has run, if none of them waits for instructions; 0 for none. */
static inline unsigned macro_cycles_left(const struct macro_pipeline *pipeline)
{
    unsigned any = 0;

    for (unsigned unit = 0; unit < MACRO_UNITS; unit++)
        any |= pipeline->booked[unit];
    return any ? 32 - __builtin_clz(any) : 0;
}

static inline bool macro_is_idle(const struct macro_pipeline *pipeline)
{
    return !macro_cycles_left(pipeline) && !pipeline->late_from_booked && !pipeline->swapping &&
           !pipeline->moving_sideways;
}

/* Whether a cycle without an instruction would change anything. */
bool macro_is_moving(const struct macro_pipeline *pipeline, const struct sfpu *sfpu);

#endif
