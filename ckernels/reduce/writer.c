/* Exchanges this core's shares with its team, and sends the results to their tensor. */
#include "ckernels/reduce/walk.h"

INLINE void transfer(uint64_t remote, uint32_t local, struct noc_runs runs, bool in_dram)
{
    (void)in_dram;
    noc_async_write_runs(local, remote, &runs);
}

/*
 * Every core of a round gets all its shares, in one order, and so finds the same bits. A peer's
 * page is free: it sent the share before last only when it had taken in that page's last shares.
 */
static void exchange(void)
{
    static uint32_t page, laps;
    uint32_t bytes = ARGS->share_bytes, rounds = ARGS->rounds;
    for (const struct round *round = ARGS->round; round < ARGS->round + rounds; round++) {
        uint32_t semaphore = get_semaphore(page++), senders = round->senders;
        const struct noc_cores receivers = {round->first_core, round->step, round->receivers};
        cb_reserve_back(CB_SHARES, 1);
        uint32_t to = get_write_ptr(CB_SHARES) + round->place * bytes;
        cb_wait_front(CB_SHARE, 1);
        noc_async_write_and_signal(get_read_ptr(CB_SHARE), to, bytes, semaphore, &receivers);
        if (!senders)
            return;
        noc_async_writes_flushed();
        cb_pop_front(CB_SHARE, 1);
        noc_semaphore_wait_min(semaphore, (laps + 1) * senders);
        cb_push_back(CB_SHARES, 1);
    }
    if (page == SHARES_A_ROUND * rounds) {
        page = 0;
        laps++;
    }
}

/* A result of the input's shape. */
static void write_part(uint32_t band)
{
    uint32_t end = ARGS->first_tile + ARGS->tiles, block = ARGS->out_block;
    for (uint32_t tile = ARGS->first_tile; tile < end; tile += block) {
        cb_wait_front(CB_OUT, block);
        walk(&ARGS->output, band, tile, min_u32(end - tile, block), get_read_ptr(CB_OUT));
        noc_async_writes_flushed();
        cb_pop_front(CB_OUT, block);
    }
}

/* ---- Results that belong to rows of a tile, which have to lie side by side in the tensor */

INLINE uint32_t left_face_row(uint32_t tile, uint32_t row, uint32_t size)
{
    return tile + (row + (row & FACE_SIDE)) * FACE_SIDE * size;
}

/* From the first column of `count` rows; then the last is repeated up to `padded`. */
#define GATHER(type)                                                                               \
    do {                                                                                           \
        volatile type *next = (volatile type *)to;                                                 \
        type value = *next;                                                                        \
        for (uint32_t i = 1; i < count; i++) {                                                     \
            type ahead = *(volatile type *)left_face_row(tile, row + i, sizeof(type));             \
            *next++ = value;                                                                       \
            value = ahead;                                                                         \
        }                                                                                          \
        for (uint32_t i = count; i <= padded; i++)                                                 \
            *next++ = value;                                                                       \
    } while (0)

static void gather(uint32_t to, uint32_t tile, uint32_t row, uint32_t count, uint32_t padded,
                   uint32_t size)
{
    if (size == sizeof(uint16_t))
        GATHER(uint16_t);
    else
        GATHER(uint32_t);
}

static uint64_t face_row_address(const struct view *view, uint32_t face_row)
{
    struct tensor_place place = tensor_locate(&view->tensor, face_row / PAGE_FACE_ROWS);
    return tensor_noc_addr(&view->tensor, place) + face_row % PAGE_FACE_ROWS * face_row_size(view);
}

/* Each run is gathered in the face row of its first result. The last of a row fills the padding. */
static void write_rows(uint32_t page, uint32_t band, uint32_t count)
{
    const struct view *view = &ARGS->output;
    uint32_t size = face_row_size(view) / FACE_SIDE, columns = ARGS->result_columns;
    uint32_t index = ARGS->walk == WALK_ROWS ? band * TILE_SIDE : band;
    uint32_t row = index / columns, column = index - row * columns;
    for (uint32_t done = 0; done < count;) {
        uint32_t offset = column % FACE_SIDE, to = left_face_row(page, done, size) + offset * size;
        uint32_t run = min_u32(min_u32(count - done, FACE_SIDE - offset), columns - column);
        uint32_t padded = column + run == columns ? FACE_SIDE - offset : run;
        uint64_t remote = face_row_address(view, face_row_of(view, row, column / FACE_SIDE));
        if (run > 1)
            gather(to, page, done, run, padded, size);
        noc_async_write(to, remote + offset * size, padded * size);
        done += run;
        column += run;
        if (column == columns) {
            column = 0;
            row++;
        }
    }
}

/* The index that a walk over several rows finds counts their padding. */
static void drop_padding_from_index(uint32_t tile)
{
    uint32_t index = mmio_read(tile), pitch = ARGS->input.tensor.columns;
    index -= index / pitch * (pitch - ARGS->columns);
    for (uint32_t i = 0; i < FACE_SIDE; i++)
        mmio_write(tile + i * sizeof index, index);
}

/* A few at a time, since each write slows its bank's reads for a while. */
static void write_results(uint32_t band, uint32_t count)
{
    uint32_t how = ARGS->walk;
    cb_wait_front(CB_OUT, count);
    uint32_t page = get_read_ptr(CB_OUT), bytes = get_tile_size(CB_OUT);
    for (uint32_t end = band + count; band < end; band++, page += bytes) {
        if (ARGS->layer == LAYER_ARGMAX && how >= WALK_TILES)
            drop_padding_from_index(page);
        if (how == WALK_ROWS)
            write_rows(page, band, min_u32(ARGS->rows - band * TILE_SIDE, TILE_SIDE));
        else if (how >= WALK_TILES)
            write_rows(page, band, 1);
        else
            walk(&ARGS->output, band, 0, 1, page);
    }
    noc_async_writes_flushed();
    cb_pop_front(CB_OUT, count);
}

/* LAYER_PAD, for 32 rows of fp32. */
static void pad_rows(uint32_t band)
{
    enum { SIZE = sizeof(uint32_t), ROW_SIZE = FACE_SIDE * SIZE };
    const struct view *view = &ARGS->output;
    uint32_t rows = min_u32(ARGS->rows - band * TILE_SIDE, TILE_SIDE), last = ARGS->columns - 1;
    uint32_t local = get_write_ptr(CB_OUT);
    uint64_t remote[TILE_SIDE];
    for (uint32_t row = 0; row < rows; row++) {
        remote[row] =
            face_row_address(view, face_row_of(view, band * TILE_SIDE + row, last / FACE_SIDE));
        noc_async_read(remote[row], local + row * ROW_SIZE, ROW_SIZE);
    }
    noc_async_read_barrier();
    for (uint32_t row = 0; row < rows; row++, local += ROW_SIZE) {
        uint32_t value = mmio_read(local + last % FACE_SIDE * SIZE);
        for (uint32_t column = last % FACE_SIDE + 1; column < FACE_SIDE; column++)
            mmio_write(local + column * SIZE, value);
        noc_async_write(local, remote[row], ROW_SIZE);
    }
    noc_async_write_barrier();
}

void kernel_main(void)
{
    uint32_t layer = ARGS->layer, end = ARGS->first_band + ARGS->bands;
    for (uint32_t band = ARGS->first_band, unwritten = band; band < end; band++) {
        exchange();
        if (layer == LAYER_PAD) {
            pad_rows(band);
        } else if (layer >= LAYER_SOFTMAX) {
            write_part(band);
        } else if (!ARGS->first_tile && band + 1 == min_u32(unwritten + ARGS->out_block, end)) {
            write_results(unwritten, band + 1 - unwritten);
            unwritten = band + 1;
        }
    }
}
