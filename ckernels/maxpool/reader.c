/* Brings each block's input, halo included, from wherever it lies. */
#include "ckernels/maxpool/transfer.h"

/* The pages that each run touches, one after another. */
static void read_pages(struct cursor *input, const struct box *strip, struct runs runs,
                       uint32_t local)
{
    bool tiled = input->tensor->layout == LAYOUT_TILED;
    do {
        struct run run = runs.run;
        uint32_t moves = tiled ? run_pages(run, TILE_SIDE) : 1;
        uint32_t pages = tiled ? (uint32_t)strip->groups / 2 : run_pages(run, PAGE_ROWS);
        for (uint32_t i = 0; i < moves; i++) {
            uint32_t page =
                tiled ? tile_of(strip, run.first + i * TILE_SIDE) : run.first / PAGE_ROWS;
            move(input, page, 0, local, pages * input->page_bytes);
            local += pages * input->page_bytes;
        }
    } while (runs_next(&runs));
}

static void read_blocks(enum pool_engine engine)
{
    const struct pool_plan *plan = &ARGS->plans[engine];
    struct cursor cursor = cursor_on(&ARGS->input);
    struct box block = block_first();
    for (uint32_t left = ARGS->blocks; left; left--, block_next(&block)) {
        struct box input = block_input(plan, &block), strip = strip_first(plan, &input);
        do {
            struct runs runs = input_runs(plan, &strip);
            cb_reserve_back(POOL_CB_IN(engine), 1);
            uint32_t local = get_write_ptr(POOL_CB_IN(engine));
            if (pool_is_paged(&ARGS->input))
                read_pages(&cursor, &strip, runs, local);
            else
                move_rows(&cursor, runs, local);
            noc_async_read_barrier();
            cb_push_back(POOL_CB_IN(engine), 1);
        } while (strip_next(plan, &input, &strip));
    }
}

void kernel_main(void)
{
    if (ARGS->first_engine == ENGINE_GMPOOL) {
        read_blocks(ENGINE_GMPOOL);
        if (verdict_await() == VERDICT_SOUND)
            return;
    }
    read_blocks(ENGINE_SFPSWAP);
}
