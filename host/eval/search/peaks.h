/* The inputs at which an error is largest, for a search to start from. */
#ifndef CRADLE_EVAL_PEAKS_H
#define CRADLE_EVAL_PEAKS_H

#include "host/eval/contract.h"

enum { PEAKS = 64 };

/* Highest first. */
struct peaks {
    struct peak {
        double height;
        struct operands at;
    } list[PEAKS];
    unsigned count;
};

/* A peak up to this height changes nothing. */
static inline double peaks_threshold(const struct peaks *peaks)
{
    return peaks->count < PEAKS ? 0 : peaks->list[PEAKS - 1].height;
}

void peaks_add(struct peaks *peaks, struct peak peak);
void peaks_merge(struct peaks *peaks, const struct peaks *other);

#endif
