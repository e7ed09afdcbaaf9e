/* Sends this core's blocks to their places in the result. */
#include "ckernels/transpose/blocks.h"

void kernel_main(void)
{
    const struct transpose_args *args = get_args();
    uint32_t pages = args->height * args->width, cb = args->computes ? CB_OUT : CB_IN;
    for (uint32_t index = args->first; index < args->end; index++) {
        struct block block = block_at(args, index);
        if (args->transposes)
            block =
                (struct block){block.matrix, block.column, block.row, block.columns, block.rows};
        cb_wait_front(cb, pages);
        move_block(&args->to, block, get_read_ptr(cb), 0);
        noc_async_writes_flushed();
        cb_pop_front(cb, pages);
    }
}
