/* Takes each block through its stages: decoding, pooling by either engine, and encoding. */
#include "ckernels/maxpool/gmpool.h"
#include "ckernels/maxpool/sfpswap.h"

/* Returns where the strip lies as the engine reads it. Only the unpacker knows or needs that. */
INLINE uint32_t take_strip(enum pool_engine engine, const struct box *strip)
{
    const struct pool_plan *plan = &ARGS->plans[engine];
    cb_wait_front(POOL_CB_IN(engine), 1);
    uint32_t page = COMPILE_FOR_UNPACK ? cb_pages(POOL_CB_IN(engine), CB_CONSUMER, 0, 1) : 0;
    if (!plan->decoded)
        return page;
    decode(plan, strip, page);
    stage_barrier();
    return plan->decoded;
}

INLINE void pool_blocks(enum pool_engine engine)
{
    const struct pool_plan *plan = &ARGS->plans[engine];
    /* The unpacker too reads the output's page, to resume a window, so all threads follow it. */
    const struct launch_cb *out = cb_config(POOL_CB_OUT(engine));
    uint32_t page = out->address, second_page = page + (out->pages - 1) * out->page_bytes;
    struct box block = block_first();
    for (uint32_t left = ARGS->blocks; left; left--, block_next(&block)) {
        cb_reserve_back(POOL_CB_OUT(engine), 1);
        uint32_t pages[2] = {page, plan->indices_offset ? page + plan->indices_offset : 0};
        uint32_t results[2] = {plan->result[0] ?: pages[0], plan->result[1] ?: pages[1]};

        struct box input = block_input(plan, &block);
        if (engine == ENGINE_GMPOOL) {
            gmpool_block(plan, &block, &input, take_strip(engine, &input), results[0]);
            cb_pop_front(POOL_CB_IN(engine), 1);
            if (plan->result[0])
                stage_barrier();
        } else {
            struct box strip = strip_first(plan, &input);
            do {
                sfpswap_across(plan, &block, &strip, take_strip(engine, &strip));
                cb_pop_front(POOL_CB_IN(engine), 1);
                sfpswap_down(plan, &block, &input, &strip, results);
            } while (strip_next(plan, &input, &strip));
        }

        for (uint32_t which = 0; which < 2; which++)
            if (plan->result[which])
                encode(plan, &block, which, pages[which]);
        packed_push(POOL_CB_OUT(engine));
        page = page == second_page ? out->address : second_page;
    }
}

void kernel_main(void)
{
    if (ARGS->first_engine == ENGINE_GMPOOL) {
        gmpool_init();
        pool_blocks(ENGINE_GMPOOL);
        gmpool_finish();
        if (verdict_await() == VERDICT_SOUND)
            return;
    }
    sfpswap_init();
    pool_blocks(ENGINE_SFPSWAP);
}
