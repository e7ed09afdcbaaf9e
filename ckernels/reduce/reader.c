/* Brings this core's part of each band, as often as its passes need it, and a norm's weights. */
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

INLINE void transfer(uint64_t remote, uint32_t local, struct noc_runs runs, bool in_dram)
{
    uint32_t steps = runs.count > 1 ? runs.remote_step ^ runs.local_step : 0;
    if (CAN_SKEW && in_dram && ((remote ^ local) | steps) & SKEW)
        read_with_skew(remote, local, runs);
    else if (!CAN_SKEW || !copying)
        noc_async_read_runs(remote, local, &runs);
}

static void read_block(uint32_t band, uint32_t tile, uint32_t count)
{
    uint32_t cb = ARGS->tilizes ? CB_ROWS : CB_TILES, block = ARGS->block;
    cb_reserve_back(cb, block);
    uint32_t local = get_write_ptr(cb);
    if (CAN_SKEW && !ARGS->input.whole_tiles)
        to_skewed = get_write_ptr(CB_SKEWED) + SKEW - local;
    walk(&ARGS->input, band, tile, count, local);
    noc_async_read_barrier();
    if (CAN_SKEW && any_skewed) {
        copying = true;
        walk(&ARGS->input, band, tile, count, local);
        noc_async_read_barrier();
        copying = any_skewed = false;
    }
    cb_push_back(cb, block);
}

/* The face rows for the tiles from `tile` to `end` keep their places in their half of a page. */
static void read_columns(const struct view *view, uint32_t tile, uint32_t end, uint32_t local)
{
    uint32_t runs = view->tensor.layout == LAYOUT_TILED ? 2 : 1;
    for (uint32_t run = 0; run < runs && view->tensor.pages; run++) {
        uint32_t first = face_row_of(view, 0, 2 * tile + run);
        move_run(view, first, (end - tile) * 2 / runs,
                 local + first % (PAGE_FACE_ROWS / 2) * face_row_size(view));
    }
}

/* Reads pages of CB_AFFINE from that of `tile` on, until they serve `needed`. Returns how far. */
static uint32_t read_affine(uint32_t tile, uint32_t needed)
{
    uint32_t last = ARGS->first_tile + ARGS->tiles;
    while (tile < needed && (ARGS->weight.tensor.pages || ARGS->bias.tensor.pages)) {
        uint32_t end = min_u32(tile - tile % AFFINE_TILES + AFFINE_TILES, last);
        cb_reserve_back(CB_AFFINE, 1);
        uint32_t local = get_write_ptr(CB_AFFINE);
        read_columns(&ARGS->weight, tile, end, local);
        read_columns(&ARGS->bias, tile, end, local + get_tile_size(CB_AFFINE) / 2);
        noc_async_read_barrier();
        cb_push_back(CB_AFFINE, 1);
        tile = end;
    }
    return tile;
}

static void read_part(uint32_t band, bool with_affine)
{
    uint32_t tile = ARGS->first_tile, end = tile + ARGS->tiles, served = tile;
    for (uint32_t blocks = ARGS->blocks; blocks; blocks--) {
        uint32_t count = min_u32(end - tile, ARGS->block);
        if (with_affine)
            served = read_affine(served, tile + count);
        read_block(band, tile, count);
        tile += count;
    }
}

/* Where the parts stay in L1, the weights do too. */
void kernel_main(void)
{
    uint32_t reads = ARGS->reads;
    for (uint32_t done = 0; done < ARGS->bands && reads; done++) {
        for (uint32_t read = 1; read <= reads; read++)
            read_part(ARGS->first_band + done, reads > 1 && read == reads);
        if (reads == 1 && !done)
            read_affine(ARGS->first_tile, ARGS->first_tile + ARGS->tiles);
    }
}
