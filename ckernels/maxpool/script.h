/* What all five RISCs share: their arguments, and the writer's verdict on the bf16 path. */
#ifndef CRADLE_MAXPOOL_SCRIPT_H
#define CRADLE_MAXPOOL_SCRIPT_H

#include "ckernels/maxpool/args.h"
#include "firmware/risc.h"

#define ARGS ((const struct pool_args *)get_args())

enum verdict { VERDICT_PENDING, VERDICT_SOUND, VERDICT_REDO };

#define VERDICT CB_PUSHED(POOL_CB_VERDICT)

INLINE enum verdict verdict_await(void)
{
    uint32_t verdict;
    do
        verdict = mmio_read(VERDICT);
    while (verdict == VERDICT_PENDING);
    return verdict;
}

#endif
