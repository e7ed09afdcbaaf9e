/* The vector unit as the rest of the coprocessor sees it. */
#ifndef CRADLE_MODEL_VECTOR_UNIT_H
#define CRADLE_MODEL_VECTOR_UNIT_H

#include "host/model/sfpu/macro.h"

struct thread;

struct vector_unit {
    struct sfpu sfpu;
    struct sfpu_insn previous;
    const struct thread *previous_thread;
    uint64_t previous_time, previous_sequence;
    uint32_t former_lane_config; /* before the latest SFPCONFIG */
    uint32_t unknown;            /* a bit for each register that depends on undefined rows of Dst */
    uint32_t set_by_brisc, brisc_values[SFPU_REGISTERS]; /* of the programmable constants */

    const struct thread *macro_thread; /* that last issued, while `macros` is not idle */
    uint64_t macro_time;               /* the latest cycle that `macros` has run */
    uint64_t store_booked;             /* the latest in which a macro booked a store */
    struct macro_pipeline macros;
};

void vector_reset(struct vector_unit *unit);

/*
 * What a macro booked runs only when it is asked for. So `macro_thread` calls the first of these
 * before each of its words, and the second when its RISC waits for it.
 */
void vector_pass_time(struct thread *thread);
void vector_drain(struct thread *thread);

#endif
