/* The commands of args.h that have files of their own. */
#ifndef CRADLE_POOL_COMMANDS_H
#define CRADLE_POOL_COMMANDS_H

#include "ckernels/pool/script.h"
#include "llk/compute.h"

/* Keeps rarer code out of the loops' way in the instruction cache. */
#define NOT_INLINED __attribute__((noinline))

/* Whether the first half of Dst holds the NaN check's totals. This is ARGS's, but quicker. */
extern bool checks_nans;

/* No count wraps within a launch. */
INLINE void await_movers(uint32_t cb, enum cb_role role, uint32_t count)
{
    uint32_t first, second;
    do {
        first = mmio_read(role == CB_PRODUCER ? CB_POPPED(cb) : CB_PUSHED(cb));
        second = mmio_read(role == CB_PRODUCER ? CB_POPPED(cb + 1) : CB_PUSHED(cb + 1));
    } while ((int32_t)((first - count) | (second - count)) < 0);
    compiler_barrier();
}

/* What the unpack thread last gave unpack_rings_count, as one number; 0 after a set-up. */
extern uint32_t counted_rings;

/* Slides, whose three threads have little in common. */
void slide_unpack(const struct pool_slide *slide);
void slide_math_checked(const struct pool_slide *slide);
void slide_math_unchecked(const struct pool_slide *slide);
void slide_math_to_tiles(const struct pool_slide *slide);
void slide_pack(const struct pool_slide *slide);
void slide_pack_to_tiles(const struct pool_slide *slide);

/* On the pack thread, after the last slide: whether a NaN may have come by. */
bool nan_check_suspects(void);

/* Folds, on all three threads. */
void fold_set_up(const struct pool_setup *setup);
void fold_to_rows(const struct pool_fold *fold);
void fold_to_tiles(const struct pool_fold_to_tiles *run);

#endif
