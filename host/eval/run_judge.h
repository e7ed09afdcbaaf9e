/* The judge of a full fp32 sweep, which takes a run of consecutive floats at a time. */
#ifndef CRADLE_EVAL_RUN_JUDGE_H
#define CRADLE_EVAL_RUN_JUDGE_H

#include "host/eval/tally.h"

enum { RUN_VALUES = 8192 };

/* References for RUN_VALUES floats from the pattern `start`, a multiple of RUN_VALUES. */
void run_references(const struct expression *reference, uint32_t start, double *values);

/* Counts plain cases in bulk, and leaves every other to contract_judge. */
void run_judge(const struct contract *contract, uint32_t start, const float *results,
               struct tally *tally);

#endif
