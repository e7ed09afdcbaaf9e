/* The pieces of 2^x = 2^n * 2^rest, for exp2 and pow. */
#ifndef CRADLE_CKERNELS_SFPU_EXPONENTIALS_EXP2_H
#define CRADLE_CKERNELS_SFPU_EXPONENTIALS_EXP2_H

#include "host/sfpasm/sfpasm.h"

/* x is clamped to this magnitude, where 2^x is 0 or infinite. */
#define EXP2_LIMIT 160.0f

struct exp2_parts {
    vec minus_n;
    vec rest;          /* at most 1/2 in magnitude, or NaN if x is */
    vec first, second; /* two factors of 2^n, which need not be a float itself */
};

struct exp2_parts v_exp2_split(vec x);

/* 2^rest, exactly at 0: six slots in fp32, else three. */
vec v_exp2_reduced(vec rest);

#endif
