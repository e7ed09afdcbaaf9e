/* For each page of the result and each tap of the window, gathers the values that the tap meets. */
#include "ckernels/average/pieces.h"

static struct tensor input;
static uint32_t row_bytes, zeros;

/* The face rows of the input that lie end to end with the one that was read last. */
static struct {
    uint32_t first, rows;
    uint64_t address;
} chunk;

__attribute__((noinline)) static void find_chunk(uint32_t row)
{
    struct tensor_place place = tensor_locate(&input, row / PAGE_ROWS);
    uint32_t before = input.chunk_pages - place.run;

    chunk.first = (row / PAGE_ROWS - before) * PAGE_ROWS;
    chunk.rows = input.chunk_pages * PAGE_ROWS;
    chunk.address = tensor_noc_addr(&input, place) - before * PAGE_ROWS * row_bytes;
}

/* Reads `count` runs of `length` face rows, `step` apart. */
INLINE void read_runs(uint32_t row, uint32_t count, uint32_t length, uint32_t step, uint32_t to)
{
    if (step == length) {
        length *= count;
        count = 1;
    }
    for (uint32_t done = 0; count;) { /* face rows of the first run */
        if (UNLIKELY(row + done - chunk.first >= chunk.rows))
            find_chunk(row + done);
        uint32_t within = row + done - chunk.first, room = chunk.rows - within;
        uint32_t rows = min_u32(length - done, room), runs = rows == length ? count : 1;
        if (UNLIKELY((runs - 1) * step + rows > room))
            runs = (room - rows) / step + 1;
        noc_async_read_runs(
            chunk.address + within * row_bytes, to,
            &(struct noc_runs){rows * row_bytes, runs, step * row_bytes, rows * row_bytes});
        to += runs * rows * row_bytes;
        if ((done += rows) == length) {
            done = 0;
            row += runs * step;
            count -= runs;
        }
    }
}

/* From a page of this core's own, which is cleared as far as it is ever needed. */
__attribute__((noinline)) static void read_zeros(uint32_t rows, uint32_t to)
{
    static uint32_t cleared;

    if (!rows)
        return;
    for (; cleared < rows * row_bytes; cleared += sizeof(uint32_t))
        *(volatile uint32_t *)(zeros + cleared) = 0;
    l1_fence();
    noc_async_read(get_noc_addr(get_core_index(), zeros), to, rows * row_bytes);
}

/* How many of a piece's pixels have their tap before the column `limit`. */
static uint32_t pixels_before(int32_t limit, int32_t x, int32_t stride, uint32_t pixels)
{
    if (x + (int32_t)(pixels - 1) * stride < limit)
        return pixels;
    return x < limit ? (limit - x - 1) / stride + 1 : 0;
}

INLINE void gather(const struct average_args *args, const struct piece *piece, int32_t down,
                   int32_t across, uint32_t to)
{
    const int32_t y = piece->y + down, x = piece->x + across, stride = args->x.stride;
    const uint32_t groups = input.columns / FACE_SIDE, bytes = piece->groups * row_bytes;
    uint32_t first = 0, end = piece->pixels;

    if (UNLIKELY((uint32_t)y >= (uint32_t)args->y.size)) {
        read_zeros(end * piece->groups, to);
        return;
    }
    if (UNLIKELY(x < 0 || x + (int32_t)(end - 1) * stride >= args->x.size)) {
        first = pixels_before(0, x, stride, piece->pixels);
        end = pixels_before(args->x.size, x, stride, piece->pixels);
        read_zeros(first * piece->groups, to);
        read_zeros((piece->pixels - end) * piece->groups, to + end * bytes);
    }
    if (first < end)
        read_runs(piece->row + (down * args->x.size + across + first * stride) * groups,
                  end - first, piece->groups, stride * groups, to + first * bytes);
}

void kernel_main(void)
{
    static struct piece pieces[PAGE_ROWS];
    const struct average_args args = *(const struct average_args *)get_args();
    uint32_t filled = 0;

    input = args.input;
    row_bytes = format_page_bytes(input.format) / PAGE_ROWS;
    cb_reserve_back(AVERAGE_ZEROS, 1);
    zeros = get_write_ptr(AVERAGE_ZEROS);
    for (uint32_t page = args.first_page; page < args.first_page + args.pages; page++) {
        struct piece *end = pieces;
        for (uint32_t row = 0; row < PAGE_ROWS; row += end->pixels * end->groups, end++)
            *end = piece_at(&args, page, row);
        for (int32_t down = 0; down < args.y.kernel; down++)
            for (int32_t across = 0; across < args.x.kernel; across++) {
                if (!filled)
                    cb_reserve_back(AVERAGE_TAPS, args.block);
                uint32_t to = get_write_ptr(AVERAGE_TAPS) + filled * PAGE_ROWS * row_bytes;
                for (const struct piece *piece = pieces; piece < end; piece++) {
                    gather(&args, piece, down, across, to);
                    to += piece->pixels * piece->groups * row_bytes;
                }
                if (++filled == args.block) {
                    noc_async_read_barrier();
                    cb_push_back(AVERAGE_TAPS, filled);
                    filled = 0;
                }
            }
    }
    noc_async_read_barrier();
    if (filled)
        cb_push_back(AVERAGE_TAPS, filled);
}
