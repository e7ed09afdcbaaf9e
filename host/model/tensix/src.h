/*
 * SrcA and SrcB: two banks each, which pass back and forth between an unpacker and the FPU.
 *
 * Some words hand a bank over, or write it, without waiting for their side to have it. In the model
 * the other thread may only be behind, and about to pass the bank at an earlier cycle. So such a
 * word does wait here, at no cost in time, and the two cycles are then compared.
 */
#ifndef CRADLE_MODEL_SRC_H
#define CRADLE_MODEL_SRC_H

#include "host/model/tensix/coprocessor.h"

/* What such a word waits for, until tensix_stop_waiting. */
extern const char SRC_BANK_IN_DOUBT[];

static inline struct src_bank *src_fpu_bank(struct tensix *tensix, enum src_index src)
{
    return &tensix->src[src].banks[tensix->src[src].fpu_bank];
}

static inline struct src_bank *src_unpacker_bank(struct tensix *tensix, enum src_index src)
{
    return &tensix->src[src].banks[tensix->src[src].unpacker_bank];
}

/* NEVER while the bank is with the other side. */
static inline uint64_t src_owned_since(const struct src_bank *bank, bool by_fpu)
{
    return bank->with_fpu == by_fpu ? bank->handed_over : NEVER;
}

/* Whether a word that does not wait for the bank on the hardware has to here. */
static inline bool src_in_doubt(const struct thread *thread, const struct src_bank *bank,
                                bool by_fpu)
{
    return bank->with_fpu != by_fpu && !thread->stopped_waiting;
}

/* The row at which the thread starts to fill a bank of SrcB. */
unsigned srcb_first_row(const struct thread *thread);

/* The unpacker hands its bank over at `time`, and turns to the other. */
void src_give_to_fpu(struct thread *thread, enum src_index src, uint64_t time);

/* The same by the word that clears it, which keeps its row and is free of erratum TEN-3868. */
void src_give_cleared_to_fpu(struct thread *thread, enum src_index src, uint64_t time);

/* The FPU's flips: each bank goes back, unless that is disabled, and the FPU moves on. */
bool src_flip_in_doubt(struct thread *thread, bool srca, bool srcb);
void src_flip(struct thread *thread, bool srca, bool srcb);

/* Reports an FPU word that uses the bank now, if an unpacker may yet write it. */
void src_check_settled(struct thread *thread, const struct src_bank *bank);

/* All ones count as minus infinity. */
void src_fill(struct src_bank *bank, bool ones);

/* The face that starts at `row`. It is with the FPU's moves, which are compiled for rows. */
void src_transpose_face(struct src_bank *bank, unsigned row);

/* Gives both banks to the unpacker, and turns both sides to the first. */
void src_reset(struct tensix *tensix, enum src_index src, uint64_t time);

/* SETDVALID, CLEARDVALID and ZEROSRC, each an _execute. */
const char *src_set_valid(struct thread *thread);
const char *src_clear_valid(struct thread *thread);
const char *src_zero(struct thread *thread);

#endif
