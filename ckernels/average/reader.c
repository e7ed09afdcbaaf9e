/* For each page of the result and each tap of the window, gathers the values that the tap meets. */
#include "ckernels/average/pieces.h"

static struct tensor input;
static uint32_t row_bytes, zeros;

/*
 * Where a face row of the input lies, and how many from it on lie end to end. Row-major, `at`
 * counts face rows. Tiled, it counts pixels, of which a face holds 16 for one group.
 */
static uint64_t locate(uint32_t at, uint32_t group, uint32_t *extent)
{
    uint32_t page = at / PAGE_ROWS, row = at % PAGE_ROWS;

    if (input.layout == LAYOUT_TILED) {
        page = at / TILE_SIDE * (input.columns / TILE_SIDE) + group / 2;
        row = at / FACE_SIDE % 2 * TILE_SIDE + group % 2 * FACE_SIDE + at % FACE_SIDE;
    }
    struct tensor_place place = tensor_locate(&input, page);
    *extent =
        input.layout == LAYOUT_TILED ? FACE_SIDE - at % FACE_SIDE : place.run * PAGE_ROWS - row;
    return tensor_noc_addr(&input, place) + row * row_bytes;
}

/* Reads `count` runs of `length` face rows, `step` apart. */
static void read_runs(uint32_t at, uint32_t group, uint32_t count, uint32_t length, uint32_t step,
                      uint32_t to)
{
    if (step == length) {
        length *= count;
        count = 1;
    }
    for (uint32_t done = 0; count;) { /* face rows of the first run */
        uint32_t extent, runs = 1;
        uint64_t from = locate(at + done, group, &extent);
        uint32_t rows = min_u32(length - done, extent);
        if (rows == length && count > 1)
            runs = min_u32(count, (extent - length) / step + 1);
        noc_async_read_runs(
            from, to,
            &(struct noc_runs){rows * row_bytes, runs, step * row_bytes, rows * row_bytes});
        to += runs * rows * row_bytes;
        if ((done += rows) == length) {
            done = 0;
            at += runs * step;
            count -= runs;
        }
    }
}

/* From a page of this core's own, which is cleared as far as it is ever needed. */
static void read_zeros(uint32_t rows, uint32_t to)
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

static void gather(const struct average_args *args, const struct piece *piece, int32_t down,
                   int32_t across, uint32_t to)
{
    const int32_t y = piece->y + down, x = piece->x + across, stride = args->x.stride;
    const uint32_t bytes = piece->groups * row_bytes;
    const uint32_t first = pixels_before(0, x, stride, piece->pixels);
    const uint32_t end = pixels_before(args->x.size, x, stride, piece->pixels);

    if (y < 0 || y >= args->y.size || first == end) {
        read_zeros(piece->pixels * piece->groups, to);
        return;
    }
    const uint32_t pixel = piece->image + y * args->x.size + x + first * stride;
    const uint32_t pitch = input.layout == LAYOUT_TILED ? 1 : input.columns / FACE_SIDE;
    read_zeros(first * piece->groups, to);
    read_runs(pixel * pitch + (input.layout == LAYOUT_TILED ? 0 : piece->group), piece->group,
              end - first, piece->groups, stride * pitch, to + first * bytes);
    read_zeros((piece->pixels - end) * piece->groups, to + end * bytes);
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
