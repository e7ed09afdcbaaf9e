/* Brings this core's part of each band, as often as its passes need it. */
#include "ckernels/reduce/walk.h"

/*
 * A face row of 16 bits can be too finely aligned for a read from DRAM. Such reads land in
 * CB_SKEWED, and a second walk then copies them to their places.
 */
enum { SKEW = FACE_SIDE * sizeof(uint16_t), CAN_SKEW = NOC_DRAM_READ_ALIGNMENT > SKEW };
static uint32_t to_skewed;
static bool any_skewed, copying;

static __attribute__((noinline)) void read_with_skew(uint64_t remote, uint32_t local,
                                                     struct noc_runs runs)
{
    for (; runs.count; runs.count--, remote += runs.remote_step, local += runs.local_step) {
        bool skewed = (remote ^ local) & SKEW;
        any_skewed |= skewed;
        if (!copying)
            noc_async_read(remote, local + (skewed ? to_skewed : 0), runs.bytes);
        else if (skewed)
            noc_async_read(get_noc_addr(get_core_index(), local + to_skewed), local, runs.bytes);
    }
}

INLINE void transfer(uint64_t remote, uint32_t local, struct noc_runs runs)
{
    uint32_t steps = runs.count > 1 ? runs.remote_step ^ runs.local_step : 0;
    if (((remote ^ local) | steps) & SKEW && CAN_SKEW && ARGS->input.tensor.memory == MEMORY_DRAM)
        read_with_skew(remote, local, runs);
    else if (!CAN_SKEW || !copying)
        noc_async_read_runs(remote, local, &runs);
}

INLINE void read_block(uint32_t band, uint32_t tile, uint32_t count, uint32_t local)
{
    if (CAN_SKEW && !ARGS->input.whole_tiles)
        to_skewed = get_write_ptr(CB_SKEWED) + SKEW - local;
    walk(&ARGS->input, band, tile, count, local);
    if (CAN_SKEW && any_skewed) {
        noc_async_read_barrier();
        copying = true;
        walk_any(&ARGS->input, band, tile, count, local);
        noc_async_read_barrier();
        copying = any_skewed = false;
    }
}

/*
 * So that DRAM always has requests, a few blocks are on their way at once, each under a transaction
 * of its own. Their pages have to lie end to end, so at the end of the buffer they all arrive
 * first.
 */
INLINE void read_bands(uint32_t cb)
{
    const struct part part = ARGS->part;
    uint32_t band = ARGS->first_band, offset = part.start, a_band = ARGS->reads * part.pages;
    uint32_t left = a_band, unasked = a_band * ARGS->bands, to_end = ARGS->input_pages;
    uint32_t asked = 0, arrived = 0, ahead = 0, most = ARGS->blocks_at_once * part.block;
    while (unasked || ahead) {
        if (unasked && to_end && ahead < most) {
            cb_reserve_back(cb, ahead + part.block);
            noc_async_read_set_trid(1 + asked++ % MOST_BLOCKS_AT_ONCE);
            read_block(band, part.first + offset, part_tiles(&part, offset, part.block),
                       get_write_ptr(cb) + ahead * get_tile_size(cb));
            offset = part_step(&part, offset, part.block);
            ahead += part.block;
            unasked -= part.block;
            to_end -= part.block;
            if (!(left -= part.block)) {
                left = a_band;
                band++;
            }
        } else {
            noc_async_read_barrier_with_trid(1 + arrived++ % MOST_BLOCKS_AT_ONCE);
            cb_push_back(cb, part.block);
            if (!(ahead -= part.block) && !to_end)
                to_end = ARGS->input_pages;
        }
    }
}

void kernel_main(void)
{
    if (ARGS->tilizes)
        read_bands(CB_ROWS);
    else
        read_bands(CB_TILES);
}
