/* The kernel of both movers: brings each strip in, halo included, and sends each block's results. */
#ifndef CRADLE_POOL_MOVER_H
#define CRADLE_POOL_MOVER_H

#include "ckernels/pool/script.h"
#include "firmware/cb.h"
#include "firmware/noc.h"

enum { MOVER = RISC == RISC_BRISC };

INLINE void move_all(bool reading, const struct pool_move *next, const struct pool_move *end)
{
    for (bool in_l1 = ARGS->memory == MEMORY_L1; next != end; next++) {
        struct pool_move move = *next;
        uint64_t remote = UNLIKELY(!in_l1) ? get_dram_noc_addr(move.bank, move.remote)
                                           : get_noc_addr(move.bank, move.remote);
        struct noc_runs runs = {move.bytes, move.count, move.remote_step, move.local_step};
        if (UNLIKELY(move.bytes > NOC_MAX_PACKET_SIZE))
            reading ? noc_async_read(remote, move.local, move.bytes)
                    : noc_async_write(move.local, remote, move.bytes);
        else if (reading)
            noc_async_read_runs(remote, move.local, &runs);
        else
            noc_async_write_runs(move.local, remote, &runs);
    }
}

INLINE void move_pages(enum pool_path path)
{
    for (const struct pool_page *next = (const void *)ARGS->scripts[path].moves[MOVER];;) {
        struct pool_page page = *next;
        const struct pool_move *first = (const void *)(next + 1), *end = first + page.moves;
        next = (const void *)end;
        if (page.kind == PAGE_IN) {
            if (UNLIKELY(page.await))
                cb_await(POOL_CB_IN, CB_PRODUCER, 0, 0, page.await);
            move_all(true, first, end);
            noc_async_read_barrier();
            cb_show(POOL_CB_IN + MOVER, CB_PRODUCER, page.show);
        } else if (page.kind == PAGE_OUT) {
            cb_await(POOL_CB_OUT, CB_CONSUMER, 0, 0, page.await);
            move_all(false, first, end);
            noc_async_writes_flushed();
            cb_show(POOL_CB_OUT + MOVER, CB_CONSUMER, page.show);
        } else {
            return;
        }
    }
}

/* The SFPSWAP path writes the same results again, and maybe by the other mover. */
void kernel_main(void)
{
    for (enum pool_path path = ARGS->first_path;; path = PATH_SFPSWAP) {
        move_pages(path);
        if (path == PATH_SFPSWAP || !await_outcome(OUTCOME_SUSPECT + MOVER))
            return;
        noc_async_write_barrier();
        announce(OUTCOME_SUSPECT + MOVER + 1);
        await_outcome(OUTCOME_FALL_BACK);
    }
}

#endif
