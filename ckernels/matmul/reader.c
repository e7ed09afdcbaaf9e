/* Feeds the operand of which more comes from memory, since its NoC is the better for reading. */
#include "ckernels/matmul/feed.h"

void kernel_main(void)
{
    const struct matmul_args *args = get_args();
    struct feed feed = {args, args->reader_operand, 0};
    for (uint32_t turn = args->first; turn < args->end; turn += args->step) {
        struct block block = block_at(args, turn);
        for (uint32_t chunk = 0; chunk < args->depth.parts; chunk++)
            feed_chunk(&feed, &block, chunk);
    }
}
