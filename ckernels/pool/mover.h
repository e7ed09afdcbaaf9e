/* The kernel of both movers: brings each strip in, halo included, and sends each block's results.
 */
#ifndef CRADLE_POOL_MOVER_H
#define CRADLE_POOL_MOVER_H

#include "ckernels/pool/script.h"
#include "firmware/cb.h"
#include "firmware/noc.h"

enum { MOVER = RISC == RISC_BRISC };

/* The wait comes as late as it can, so that the first move is ready when it ends. */
INLINE void start_moves(struct pool_page page, const struct pool_move *next, const void *end)
{
    struct niu_lane lane = niu_lane_for(page.kind == PAGE_OUT);
    uint32_t counter = page.kind == PAGE_OUT ? CB_PUSHED(POOL_CB_OUT) : CB_POPPED(POOL_CB_IN);
    uint32_t await = page.await;
    for (bool in_l1 = ARGS->memory == MEMORY_L1; next != end; next++) {
        struct pool_move move = *next;
        uint64_t remote = UNLIKELY(!in_l1) ? get_dram_noc_addr(move.bank, move.remote)
                                           : get_noc_addr(move.bank, move.remote);
        for (; UNLIKELY(await); await = 0)
            while (mmio_read(counter) < await)
                continue;
        niu_lane_send(lane, remote, move.local,
                      (struct noc_runs){move.bytes, move.count, move.remote_step, move.local_step});
    }
}

INLINE void move_pages(enum pool_path path)
{
    for (const struct pool_page *next = (const void *)ARGS->scripts[path].moves[MOVER];;) {
        struct pool_page page = *next;
        const struct pool_move *first = (const void *)(next + 1);
        next = (const void *)(first + page.moves);
        start_moves(page, first, next);
        if (page.shows[PAGE_OUT]) {
            noc_async_writes_flushed();
            cb_show(POOL_CB_OUT + MOVER, CB_CONSUMER, page.shows[PAGE_OUT]);
        }
        if (page.shows[PAGE_IN]) {
            niu_await(niu_state.base + NIU_COUNTER(NIU_READS_ANSWERED), niu_state.reads);
            cb_show(POOL_CB_IN + MOVER, CB_PRODUCER, page.shows[PAGE_IN]);
        }
        if (page.last)
            return;
    }
}

/* The SFPSWAP path writes the same results again, and maybe by the other mover. */
void kernel_main(void)
{
    for (enum pool_path path = ARGS->first_path; path != PATHS; path = PATH_SFPSWAP) {
        move_pages(path);
        if (path == PATH_SFPSWAP || !await_outcome(OUTCOME_SUSPECT + MOVER))
            return;
        noc_async_write_barrier();
        announce(OUTCOME_SUSPECT + MOVER + 1);
        await_outcome(OUTCOME_FALL_BACK);
    }
}

#endif
