/* What the host tells one core of an elementwise op. */
#ifndef CRADLE_ELTWISE_ARGS_H
#define CRADLE_ELTWISE_ARGS_H

#include "firmware/tensor.h"

enum { ELTWISE_MAX_INPUTS = 2 };

/* Input i comes through buffer i. Operands are numbered as their buffers. */
enum { ELTWISE_OUT = ELTWISE_MAX_INPUTS, ELTWISE_OPERANDS };

struct eltwise_args {
    uint32_t first_page, pages;
    uint32_t block; /* pages for each wait: a multiple of dst_tiles() that divides the buffers */
    uint32_t inputs;
    uint32_t in_place; /* the buffers are this core's shards, so nothing is moved */
    int32_t scalar;
    struct tensor operands[ELTWISE_OPERANDS];
};

#endif
