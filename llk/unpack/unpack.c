#include "llk/unpack/unpack.h"

#include "llk/unpack/walk.h"

unsigned unpack_mode;

INLINE void set_context(uint32_t context)
{
    thread_config_write(THREAD_UNPACK0_CONTEXT_OFFSET,
                        CFG_BITS(THREAD_UNPACK0_CONTEXT_OFFSET, context));
}

void unpack_start(void)
{
    semaphore_init(SEMAPHORE_CLAIMED, DST_HALVES);
    config_write(CFG_CONTEXT_DEST_ADDRESS,
                 BOTH_CONTEXTS(CFG_CONTEXT_DEST_ADDRESS, UNPACK_FIRST_DATUM));
    config_write(CFG_NTH(CFG_CONTEXT_OFFSET_ADDRESS, 1), 0);
    config_write_again(CFG_NEXT(CFG_CONTEXT_BASE_ADDRESS, 1));
    set_context(0);
}

void unpack_change_source(cradle_dtype format)
{
    if (dst_change_source(format))
        unpack_await_math();
}

void unpack_set_walk(enum data_format format, const struct unpack_walk *walk)
{
    unpack_mode = 0;
    tensix_stall(BLOCK_ALL, UNTIL_UNPACKER0_IDLE);
    unpack_write_format(format);
    unpack_write_steps(format, walk);
}

/* Erratum TEN-3868: an unpack to SrcA must follow the last one to Dst. Math never sees this row. */
INLINE void unpack_dummy_row(void)
{
    unpack_set_target(false);
    set_context(1);
    unpack_set_length(1);
    UNPACK_ROWS();
    tensix_stall(BLOCK_ALL, UNTIL_UNPACKER0_IDLE);
    unpack_set_length(DST_TILE_ROWS);
    set_context(0);
    unpack_set_target(true);
}

void unpack_finish_direct(void)
{
    tensix_stall(BLOCK_ALL, UNTIL_UNPACKER0_IDLE);
    semaphore_post(SEMAPHORE_UNPACKED);
    unpack_dummy_row();
}
