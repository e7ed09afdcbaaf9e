/* What the parts of the matrix unit (FPU) share. Each instruction is an _execute. */
#ifndef CRADLE_MODEL_FPU_H
#define CRADLE_MODEL_FPU_H

#include "host/model/tensix/dst_order.h"
#include "host/model/tensix/src.h"

/* Moves `now` on to when the FPU has the banks named; returns what it waits for if it has not. */
const char *fpu_await_banks(struct thread *thread, bool srca, bool srcb);

/* The word goes in now, or when its unit is free, and is done `latency` cycles later. */
void fpu_issue(struct thread *thread, unsigned latency);

/* The same for a word that uses `rows` rows of Dst from `row` (physical) on, within one block. */
enum fpu_dst_use { FPU_READS_DST = 1, FPU_WRITES_DST = 2 };
void fpu_issue_on_dst(struct thread *thread, unsigned latency, unsigned row, unsigned rows,
                      unsigned use);

/* For a word that works by the configuration, before it issues. Where banks imply their format, it
 * is that of `src`. */
const struct fpu_setup *fpu_setup_for(struct thread *thread, enum src_index src);

static inline const struct fpu_setup *fpu_setup(struct thread *thread)
{
    return fpu_setup_for(thread, SRCA);
}

static inline void fpu_step_counters(struct thread *thread, unsigned modifier)
{
    rwc_apply_modifier(&thread->rwc, thread->config, modifier, true);
}

/* fpu_move.c */
const char *fpu_move_to_dst(struct thread *thread);
const char *fpu_move_from_dst(struct thread *thread);
const char *fpu_move_srcb_to_srca(struct thread *thread);
const char *fpu_transpose_srcb(struct thread *thread);
const char *fpu_shift_srcb(struct thread *thread);

/* fpu_math.c */
const char *fpu_calculate(struct thread *thread);

/* fpu_pool.c */
const char *fpu_max_pool(struct thread *thread);

#endif
