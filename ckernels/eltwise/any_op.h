/*
 * Stands in for an op's generated header on TRISC0 and TRISC2, which see only its shape. So every
 * op of one shape shares their ELFs: SHAPE is 0 for a plain copy, 1 or 2 for so many operands and
 * one result, and 3 for any other op, whose counts are then those of the arguments.
 */
#include "ckernels/eltwise/args.h"
#include "llk/sfpu.h"

#define OP                       any_op
#define ANY_OP_ARGS              ((const struct eltwise_args *)get_args())
#define any_op_ARITY             (SHAPE == 3 ? ANY_OP_ARGS->inputs : SHAPE ? SHAPE : 1)
#define any_op_RESULTS           (SHAPE == 3 ? ANY_OP_ARGS->results : 1)
#define any_op_TILE(idst, words) ((void)(words), any_op_tile(idst))

INLINE void any_op_tile_init(void)
{
    if (SHAPE)
        SFPU_INIT(NULL);
}

INLINE void any_op_tile(uint32_t idst)
{
    if (SHAPE)
        SFPU_RUN(NULL, idst, any_op_ARITY, );
    if (any_op_ARITY > 2)
        sfpu_end_extension();
    if (any_op_RESULTS > 1)
        sfpu_account_for_second_result(idst + 1);
}
