/* Checks a block of consecutive floats at a time, which a sweep of all fp32 needs for its speed. */
#ifndef CRADLE_EVAL_BLOCK_H
#define CRADLE_EVAL_BLOCK_H

#include "host/eval/tally.h"

enum { BLOCK_VALUES = 8192, FLOAT_BLOCKS = (1ull << 32) / BLOCK_VALUES };

/* The block starts at the pattern `start`, a multiple of BLOCK_VALUES. Other operands are 1. */
void block_references(const struct contract *contract, uint32_t start, double *references);

/* The same, by evaluating every one. */
void block_evaluate(const struct contract *contract, uint32_t start, double *values);

/* Counts plain cases in bulk, and leaves every other to contract_check. */
void block_check(const struct contract *contract, uint32_t start, const double *references,
                 const float *results, struct tally *tally);

#endif
