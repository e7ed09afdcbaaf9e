/*
 * Rounding adds a fraction of the last place and truncates. That fraction is a half, or with
 * stochastic rounding random. The specification does not give the generator, so this is our own.
 */
#ifndef CRADLE_MODEL_DITHER_H
#define CRADLE_MODEL_DITHER_H

#include "host/base/vectorize.h"

enum { DITHER_BITS = 31, DITHER_RUN = 128 };

struct dither {
    uint64_t state;
    uint32_t fractions[2][DITHER_RUN]; /* for a value that is rounded twice */
};

/* DITHER_RUN fractions, which last until the next call for that `rounding`. */
static inline const uint32_t *dither_draw(struct dither *dither, unsigned rounding, bool at_random)
{
    static const uint32_t halves[DITHER_RUN] = {[0 ... DITHER_RUN - 1] = 1u << (DITHER_BITS - 1)};
    if (!at_random)
        return halves;
    for (unsigned i = 0; i < DITHER_RUN; i++) {
        dither->state = dither->state * 6364136223846793005 + 1442695040888963407; /* MMIX's */
        dither->fractions[rounding][i] = dither->state >> (64 - DITHER_BITS);
    }
    return dither->fractions[rounding];
}

/* What to add before dropping up to DITHER_BITS bits. */
LANEWISE uint32_t dither_addend(uint32_t fraction, uint32_t dropped)
{
    return fraction >> (DITHER_BITS - dropped);
}

#endif
