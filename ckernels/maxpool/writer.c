/* Sends each block's results to their tensors, and judges whether GMPOOL's can stand. */
#include "ckernels/maxpool/transfer.h"

/* Some rows of the page at `local`. Its other rows belong to other blocks. */
static void write_part(struct cursor *output, uint32_t page, uint32_t row, uint32_t rows,
                       uint32_t local)
{
    uint32_t row_bytes = pool_row_bytes(output->tensor->format);
    uint32_t exponents = output->page_bytes - PAGE_ROWS * row_bytes;
    if (exponents)
        move(output, page, row, local + row, rows);
    uint32_t offset = exponents + row * row_bytes;
    move(output, page, offset, local + offset, rows * row_bytes);
}

/* Pixels `from` to `to` of a tile: its upper two faces hold the first 16, and the lower the rest.
 */
static void write_tile_part(struct cursor *output, uint32_t page, uint32_t from, uint32_t to,
                            uint32_t local)
{
    for (uint32_t top = 0; top < TILE_SIDE; top += FACE_SIDE) {
        int32_t first = max_i32(from, top), rows = min_i32(to, top + FACE_SIDE) - first;
        if (rows == FACE_SIDE)
            write_part(output, page, 2 * top, 2 * FACE_SIDE, local);
        for (uint32_t face = 0; face < 2 && rows > 0 && rows < FACE_SIDE; face++)
            write_part(output, page, top + first + face * FACE_SIDE, rows, local);
    }
}

/* The pages that each run touches lie one after another. */
static void write_pages(struct cursor *output, const struct box *block, struct runs runs,
                        uint32_t local)
{
    bool tiled = output->tensor->layout == LAYOUT_TILED;
    uint32_t side = tiled ? TILE_SIDE : PAGE_ROWS, pages = tiled ? block->groups / 2 : 1;
    do {
        for (uint32_t at = runs.run.first, end = at + runs.run.count, next; at < end; at = next) {
            uint32_t from = at & (side - 1), to = min_u32(from + end - at, side);
            uint32_t page = tiled ? tile_of(block, at) : at / PAGE_ROWS;
            next = at + to - from;
            /* Nobody owns the padding at the tensor's end, so the last pages can go whole. */
            if (next == ARGS->output_end)
                to = side;
            if (to - from == side)
                move(output, page, 0, local, pages * output->page_bytes);
            else if (!tiled)
                write_part(output, page, from, to - from, local);
            for (uint32_t i = 0; tiled && to - from < side && i < pages; i++)
                write_tile_part(output, page + i, from, to, local + i * output->page_bytes);
            local += pages * output->page_bytes;
        }
    } while (runs_next(&runs));
}

static void write_block(struct cursor *output, const struct box *block, const struct runs *runs,
                        uint32_t local)
{
    if (pool_is_paged(output->tensor))
        write_pages(output, block, *runs, local);
    else
        move_rows(output, *runs, local);
}

static void write_blocks(enum pool_engine engine)
{
    const struct pool_plan *plan = &ARGS->plans[engine];
    struct cursor values = cursor_on(&ARGS->outputs[0]), indices = cursor_on(&ARGS->outputs[1]);
    struct box block = block_first();
    for (uint32_t left = ARGS->blocks; left; left--, block_next(&block)) {
        struct runs runs = output_runs(plan, &block);
        cb_wait_front(POOL_CB_OUT(engine), 1);
        uint32_t local = get_read_ptr(POOL_CB_OUT(engine));
        write_block(&values, &block, &runs, local);
        if (plan->indices_offset)
            write_block(&indices, &block, &runs, local + plan->indices_offset);
        noc_async_writes_flushed();
        cb_pop_front(POOL_CB_OUT(engine), 1);
    }
}

/* Whether a row of bf16 has a magnitude of 2^65 or more: the exponent's top two bits are set. */
INLINE bool is_huge(const uint32_t *row)
{
    enum { TOP_EXPONENT_BITS = 0x40004000 };
    uint32_t both = 0;
#pragma GCC unroll 8
    for (uint32_t pair = 0; pair < FACE_SIDE / 2; pair++)
        both |= row[pair] & row[pair] << 1;
    return both & TOP_EXPONENT_BITS;
}

static enum verdict judge(void)
{
    cb_wait_front(POOL_CB_WATCH, 1);
    const uint32_t(*rows)[FACE_SIDE / 2] = (const void *)get_read_ptr(POOL_CB_WATCH);
    bool huge = false;
    for (uint32_t ring = 0; ring < QUAD_ROWS; ring++, rows += WATCH_RING_ROWS)
        huge = huge || is_huge(rows[WATCH_SUM_ROW]) || is_huge(rows[WATCH_MAX_ROW]);
    cb_pop_front(POOL_CB_WATCH, 1);
    return huge ? VERDICT_REDO : VERDICT_SOUND;
}

void kernel_main(void)
{
    if (ARGS->first_engine == ENGINE_GMPOOL) {
        write_blocks(ENGINE_GMPOOL);
        enum verdict verdict = judge();
        mmio_write(VERDICT, verdict);
        if (verdict == VERDICT_SOUND)
            return;
        noc_async_write_barrier();
    }
    write_blocks(ENGINE_SFPSWAP);
}
