/* Multicasts one operand, gathers the chunks' bounds, and writes the results. */
#include "ckernels/matmul/multicast.h"
#include "firmware/strided.h"

static void post_bounds(const struct matmul_args *args, const struct mail *mail, uint32_t semaphore)
{
    cb_wait_front(CB_OWN_BOUNDS, OPERANDS);
    for (uint32_t which = 0; which < OPERANDS; which++) {
        const struct measuring *team = &args->operands[which].measuring;
        if (measures(&args->operands[which]))
            noc_async_write_and_signal(
                get_read_ptr(CB_OWN_BOUNDS) + which * get_tile_size(CB_OWN_BOUNDS),
                (uint32_t)mail->letters[which][team->rank], sizeof **mail->letters, semaphore,
                &(struct noc_cores){team->first, team->step, team->sharers});
    }
    noc_async_writes_flushed();
    cb_pop_front(CB_OWN_BOUNDS, OPERANDS);
}

/* No core can measure a chunk before all have room for it, so no letter is overwritten unread. */
static void gather_bounds(const struct matmul_args *args, const struct chunk *chunk)
{
    const struct operand *left = &args->operands[LEFT], *right = &args->operands[RIGHT];
    uint32_t semaphore = get_semaphore(SEMAPHORE_MAIL + chunk->slot);
    uint32_t letters = left->measuring.measurers + right->measuring.measurers;
    const struct mail *mail = mail_of(chunk);
    if (measures(left) || measures(right))
        post_bounds(args, mail, semaphore);
    cb_reserve_back(CB_BOUNDS, 1);
    noc_semaphore_wait(semaphore, (chunk->round + 1) * letters);
    for (uint32_t which = 0; which < OPERANDS; which++) {
        uint32_t largest = 0; /* the bits of floats that are not negative have their order */
        for (uint32_t rank = args->operands[which].measuring.measurers; rank--;)
            if (*mail->letters[which][rank] > largest)
                largest = *mail->letters[which][rank];
        ((uint32_t *)get_write_ptr(CB_BOUNDS))[which] = largest;
    }
    cb_push_back(CB_BOUNDS, 1);
}

static void write_block(const struct matmul_args *args, const struct block *block)
{
    uint32_t pages = args->band_rows * args->columns.most, across = args->columns.tiles;
    uint32_t row = (args->out_matrix + block->matrix) * args->rows.tiles + block->rows.first;
    struct strided band = {
        IN_PAGES, row * across + block->columns.first,       block->columns.count, across,
        0,        args->columns.most * get_tile_size(CB_OUT)};
    for (uint32_t left = block->rows.count; left; left -= band.count) {
        band.first += band.count * across;
        band.count = min_u32(left, args->band_rows);
        cb_wait_front(CB_OUT, pages);
        noc_async_write_strided(get_read_ptr(CB_OUT), &args->out, &band);
        noc_async_writes_flushed();
        cb_pop_front(CB_OUT, pages);
    }
}

/* A block's first chunk is seen to before the block before it is written, so none is waited for. */
void kernel_main(void)
{
    const struct matmul_args *args = get_args();
    if (args->pads)
        return;
    struct chunk chunk = first_chunk(args);
    struct block block = chunk.block;
    do {
        if (sends(&args->operands[args->writer_operand])) {
            noc_semaphore_wait_min(get_semaphore(SEMAPHORE_READ), chunk.serial + 1);
            multicast_chunk(args, &chunk, args->writer_operand);
        }
        if (args->shares_bounds)
            gather_bounds(args, &chunk);
        if (!chunk.part && chunk.serial)
            write_block(args, &block);
        block = chunk.block;
    } while (next_chunk(args, &chunk));
    write_block(args, &block);
}
