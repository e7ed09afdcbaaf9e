/* The contract for bfp8_b, in which 16 results share an exponent. */
#ifndef CRADLE_EVAL_GROUP_H
#define CRADLE_EVAL_GROUP_H

#include "host/eval/contract.h"

/*
 * A bfp8_b group is right if the packer makes it from values that are each right as bf16. Errors
 * are in steps of the group. Beside an infinity or a NaN, every other value must be NaN.
 * In the other formats each result is checked alone.
 */
void group_check(const struct contract *contract, const struct operands *at, const float *results,
                 struct verdict verdicts[BFP_GROUP]);

#endif
