/* The lists of reads and of writes between the tensors and L1. */
#include "host/ops/pool/moves.h"

/* Until it is dealt, a header's `await` is the number of strips so far. */
void begin_page(struct script *script, enum pool_page_kind kind)
{
    struct list *moves = &script->lists[kind == PAGE_IN ? SCRIPT_READS : SCRIPT_WRITES];
    script->pages[kind]++;
    moves->latest = moves->size;
    list_append(moves, &(struct pool_page){.kind = kind, .await = script->pages[PAGE_IN]},
                sizeof(struct pool_page));
}

/* Lengthens the page's last move, or repeats it, if either will do. */
static void add_move(const struct tensor_box *in, struct pool_move move)
{
    struct list *moves = in->moves;
    struct pool_page *page = list_at(moves, moves->latest, sizeof *page);
    struct pool_move *last =
        page && page->moves ? list_at(moves, moves->size - sizeof move, sizeof move) : NULL;
    if (last && last->bank == move.bank) {
        uint32_t remote = move.remote - last->remote, local = move.local - last->local;
        if (last->count == 1 && remote == last->bytes && local == last->bytes &&
            last->bytes + move.bytes <= in->problem->chip->noc_packet_bytes) {
            last->bytes += move.bytes;
            return;
        }
        if (last->bytes == move.bytes &&
            list_try_repeat(&last->count, &last->remote_step, &last->local_step, remote, local))
            return;
    }
    if (page)
        page->moves++;
    list_append(moves, &move, sizeof move);
}

void move_bytes(const struct tensor_box *in, uint32_t page, uint32_t offset, uint32_t local,
                uint32_t bytes)
{
    uint32_t page_bytes = format_page_bytes(in->tensor->format);
    for (uint32_t part; bytes; bytes -= part, local += part, offset += part) {
        struct tensor_place place = tensor_locate(in->tensor, page + offset / page_bytes);
        uint32_t within = offset % page_bytes;
        part = pool_min(pool_min(bytes, in->problem->chip->noc_packet_bytes),
                        (int64_t)place.run * page_bytes - within);
        add_move(in,
                 (struct pool_move){place.bank, place.address + within, local, part, .count = 1});
    }
}

void move_rows(const struct tensor_box *in, struct l1_box local)
{
    uint32_t row_bytes = pool_row_bytes(in->tensor->format);
    struct run run;
    for (uint32_t i = 0; find_run(in, &local.pitch, i, &run); i++)
        move_bytes(in, run.first / PAGE_ROWS, run.first % PAGE_ROWS * row_bytes,
                   local.address + run.row * row_bytes, run.count * row_bytes);
}

/* Some face rows of the page at `local`. In bfp8_b a byte of exponent for each starts the page. */
static void move_part(const struct tensor_box *in, uint32_t page, uint32_t row, uint32_t rows,
                      uint32_t local)
{
    uint32_t row_bytes = pool_row_bytes(in->tensor->format);
    uint32_t exponents = format_page_bytes(in->tensor->format) - PAGE_ROWS * row_bytes;
    uint32_t offset = exponents + row * row_bytes;
    move_bytes(in, page, row, local + row, exponents ? rows : 0);
    move_bytes(in, page, offset, local + offset, rows * row_bytes);
}

/* One face of every tile goes before the next face, so that the moves repeat. */
static void move_tile_parts(const struct tensor_box *in, struct page_span span, uint32_t local)
{
    uint32_t page_bytes = format_page_bytes(in->tensor->format);
    for (uint32_t face = 0; face < PAGE_ROWS / FACE_SIDE; face++) {
        int64_t top = face / TILE_GROUPS * FACE_SIDE, first = pool_max(span.from, top);
        int64_t rows = pool_min(span.to, top + FACE_SIDE) - first;
        /* A whole left face takes the right one along. */
        if (rows <= 0 || (rows == FACE_SIDE && face % TILE_GROUPS))
            continue;
        for (uint32_t i = 0; i < span.pages; i++)
            move_part(in, span.page + i, face * FACE_SIDE + first - top,
                      rows == FACE_SIDE ? TILE_GROUPS * rows : rows, local + i * page_bytes);
    }
}

void move_page_parts(const struct tensor_box *in, struct page_span span, uint32_t local)
{
    if (pool_is_tiled(in->problem))
        move_tile_parts(in, span, local);
    else
        move_part(in, span.page, span.from, span.to - span.from, local);
}
