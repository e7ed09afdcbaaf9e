/* What atan and atan2 share. */
#ifndef CRADLE_CKERNELS_SFPU_ARCTANGENT_H
#define CRADLE_CKERNELS_SFPU_ARCTANGENT_H

#include "host/sfpasm/sfpasm.h"

/* atan(t) in fp32, for |t| <= 1. Ten slots. */
vec v_atan_reduced(vec t);

#endif
