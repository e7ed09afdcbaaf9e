/* A Tensix thread's read-write counters: where the FPU and the SFPU are in SrcA, SrcB and Dst. */
#ifndef CRADLE_MODEL_RWC_H
#define CRADLE_MODEL_RWC_H

#include <stdbool.h>
#include <stdint.h>

/* `mark` is the specification's carriage-return value, _Cr. */
struct rwc_counter {
    unsigned value, mark;
};

struct rwc {
    struct rwc_counter srca, srcb, dst;
    unsigned fidelity;
    bool upper_modifiers; /* address modifiers 4 to 7 are in use, by the bias counter */
};

/*
 * Applies an instruction's address modifier. `thread_config` is the thread's SETC16
 * words. SFPLOAD and SFPSTORE leave the fidelity phase alone.
 */
void rwc_apply_modifier(struct rwc *rwc, const uint16_t *thread_config, unsigned modifier,
                        bool step_fidelity);

/* The part of that which steps Dst's counter, given the modifier's word for it. */
void rwc_step_dst(struct rwc *rwc, uint32_t word);

/* Executes INCRWC. */
void rwc_increment(struct rwc *rwc, uint32_t word);

/* Executes SETRWC, less its flips of the SrcA and SrcB banks. */
void rwc_set(struct rwc *rwc, uint32_t word);

#endif
