/* For a kernel that has to do without scratch, and so must keep few values at a time. */
#ifndef CRADLE_CKERNELS_SFPU_AFTER_H
#define CRADLE_CKERNELS_SFPU_AFTER_H

#include "ckernels/sfpu/polynomial.h"

/* x again. With no scratch, what is made of it is made anew, and not before `y` is there. */
static inline vec after(vec x, vec y)
{
    return sfpu_has(SFPU_SCRATCH) ? x : v_or(v_and(y, 0), x);
}

#endif
