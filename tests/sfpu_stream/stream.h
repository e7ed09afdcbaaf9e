/* In the place of an op's generated header: each tile gets the next stream from `address` on. */
#include "llk/sfpu.h"
#include "tests/sfpu_stream/layout.h"

#define stream_ARITY             1
#define stream_SHAPE             1
#define stream_RESULTS           1
#define stream_TILE(idst, words) stream_tile(idst, (words)[0])

static void stream_setup(void)
{
}

INLINE void stream_tile_init(void)
{
    SFPU_INIT(stream_setup);
}

INLINE void stream_rows(int32_t address)
{
    static uint32_t done;
    const struct word_stream *stream = (const struct word_stream *)address + done++;

    mop_wait();
    for (uint32_t i = 0; i < MOP_CFG_WORDS; i++)
        mop_write(i, stream->mop_config[i]);
    for (uint32_t i = 0; i < stream->count; i++)
        tensix_push(stream->words[i]);
}

INLINE void stream_tile(uint32_t idst, int32_t address)
{
    SFPU_RUN(stream_setup, idst, stream_ARITY, stream_rows(address));
    MATH(dst_forget_sources()); /* copy_tile must program the MOP again */
}
