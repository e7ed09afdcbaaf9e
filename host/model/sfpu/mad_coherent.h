/* The multiply-add again, several times as fast where many lanes hold nearly equal values. */
#ifndef CRADLE_MODEL_MAD_COHERENT_H
#define CRADLE_MODEL_MAD_COHERENT_H

#include <stdbool.h>
#include <stdint.h>

#include "host/model/sfpu/mad.h"

enum { MAD_COHERENT_LANES = 256 };

/* Bounds on the lanes' magnitudes. With both signs among them, `low` is taken as zero. */
struct lane_range {
    uint32_t low, high;
    bool negative, uniform;
    bool known; /* whoever writes the lanes clears this */
};

struct lane_vector {
    struct lane_range range;
    _Alignas(64) uint32_t lane[MAD_COHERENT_LANES];
};

static inline struct lane_range lane_range_uniform(uint32_t value)
{
    const uint32_t size = value & INT32_MAX;
    return (struct lane_range){size, size, value != size, .uniform = true, .known = true};
}

/* Finds the operands' ranges where they are not known. `result` may be one of them. */
void mad_coherent(enum mad_kind kind, struct lane_vector *result, struct lane_vector *a,
                  struct lane_vector *b, struct lane_vector *c);

#endif
