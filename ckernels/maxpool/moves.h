/* Carries out one page's moves: inward on the reader, outward on the writer. */
#ifndef CRADLE_MAXPOOL_MOVES_H
#define CRADLE_MAXPOOL_MOVES_H

#include "ckernels/maxpool/script.h"
#include "firmware/noc.h"

/* Returns where the next page's are. */
INLINE const uint32_t *move_page(const uint32_t *list)
{
    const struct pool_move *next = (const void *)(list + 1), *end = next + *list;
    for (bool in_l1 = ARGS->memory == MEMORY_L1; next != end; next++) {
        struct pool_move move = *next;
        uint64_t bank = in_l1 ? get_noc_addr(move.bank, 0) : get_dram_noc_addr(move.bank, 0);
        do {
            if (RISC == RISC_NCRISC)
                noc_async_read(bank + move.remote, move.local, move.bytes);
            else
                noc_async_write(move.local, bank + move.remote, move.bytes);
            move.remote += move.remote_step;
            move.local += move.local_step;
        } while (--move.count);
    }
    return (const uint32_t *)end;
}

#endif
