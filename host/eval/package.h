/* What an op's op.json says for the checker: its reference, its bounds and its kernels' words. */
#ifndef CRADLE_EVAL_PACKAGE_H
#define CRADLE_EVAL_PACKAGE_H

#include <jansson.h>

#include "host/eval/contract.h"
#include "host/model/sfpu/chip.h"

struct package {
    const cradle_op_info *op; /* the one that the call's choice picks */
    cradle_call call;
    cradle_scalars scalars[CRADLE_BFP8_B + 1]; /* by dtype */
    json_t *json;
};

/* For a call's op and arguments, which must last as long. */
cradle_status package_open(struct package *package, const cradle_call *call);
void package_close(struct package *package);

/* The vector unit that its words are for. NULL for a chip that is not known. */
const struct sfpu_chip *package_chip(const struct package *package);

/* Of one result. NULL if the op declares none. */
const char *package_reference(const struct package *package, int result);

/* What sfpasm wrote about the kernel of one format. NULL for a whole program. */
json_t *package_kernel(const struct package *package, cradle_dtype dtype);

/* What the op promises for one result in `dtype`. */
cradle_status package_contract(const struct package *package, cradle_dtype dtype, int result,
                               struct contract *contract);

#endif
