/* Gives each page of the result the factors that turn its sums into means, and writes it out. */
#include "ckernels/average/pieces.h"

static uint32_t counted(const struct average_axis *axis, int32_t first)
{
    int32_t end = first + axis->kernel;
    return (end < axis->counted_to ? end : axis->counted_to) -
           (first > axis->counted_from ? first : axis->counted_from);
}

static void fill_row(uint32_t row, float factor)
{
    volatile float *values = (volatile float *)get_write_ptr(AVERAGE_FACTORS) + row * FACE_SIDE;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < FACE_SIDE; i++)
        values[i] = factor;
}

/* The buffer has one page, of which most face rows can stay as they are. A RISC divides slowly. */
static void set_factors(const struct average_args *args, uint32_t page)
{
    static uint32_t divisors[PAGE_ROWS], latest;
    static float factor;

    for (uint32_t row = 0; row < PAGE_ROWS;) {
        const struct piece piece = piece_at(args, page, row);
        for (int32_t pixel = 0; pixel < piece.pixels; pixel++) {
            uint32_t divisor = piece.y == BEYOND_IMAGES
                                   ? 1
                                   : counted(&args->y, piece.y) *
                                         counted(&args->x, piece.x + pixel * args->x.stride);
            if (divisor != latest)
                factor = 1.0f / (float)(latest = divisor);
            for (uint32_t end = row + piece.groups; row < end; row++)
                if (divisors[row] != divisor) {
                    divisors[row] = divisor;
                    fill_row(row, factor);
                }
        }
    }
}

void kernel_main(void)
{
    const struct average_args args = *(const struct average_args *)get_args();

    /* A page's factors go before the result of the page before it. */
    for (uint32_t i = 0; i <= args.pages; i++) {
        if (i < args.pages) {
            cb_reserve_back(AVERAGE_FACTORS, 1);
            if (!args.factor)
                set_factors(&args, args.first_page + i);
            for (uint32_t row = 0; args.factor && !i && row < PAGE_ROWS; row++)
                fill_row(row, args.factor);
            cb_push_back(AVERAGE_FACTORS, 1);
        }
        if (i) {
            cb_wait_front(AVERAGE_OUT, 1);
            noc_async_write_pages(get_read_ptr(AVERAGE_OUT), &args.output, args.first_page + i - 1,
                                  1);
            noc_async_writes_flushed();
            cb_pop_front(AVERAGE_OUT, 1);
        }
    }
}
