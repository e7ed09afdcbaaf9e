/* The contract for bfp8_b, in which 16 results share an exponent. */
#ifndef CRADLE_EVAL_GROUP_H
#define CRADLE_EVAL_GROUP_H

#include "host/eval/contract.h"

/*
 * A group is right if the packer makes it from values that are each right as bf16. Errors are in
 * steps of the group. A group whose true values are not all finite is excused.
 */
void group_judge(const struct contract *contract, const float *first, const float *x,
                 const float *results, struct verdict verdicts[BFP_GROUP]);

#endif
