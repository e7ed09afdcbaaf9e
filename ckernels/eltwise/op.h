/* The op named OP, whose generated header the build includes first, under fixed names. */
#ifndef CRADLE_ELTWISE_OP_H
#define CRADLE_ELTWISE_OP_H

#include "llk/compute.h"

#define JOIN(name, suffix) name##suffix
#define OF(name, suffix)   JOIN(name, suffix)

#define ARITY   OF(OP, _ARITY)
#define RESULTS OF(OP, _RESULTS)
#define OP_TILE OF(OP, _TILE)

#endif
